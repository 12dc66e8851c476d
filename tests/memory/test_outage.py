"""Chroma, killed."""

import contextlib

import psutil
import pytest

from recado_core.oversight import health
from recado_core.process import children
from recado_memory import server
from recado_memory.open_indexes import OpenIndexes
from tests.standins.model import call, say
from tests.support.memory import briefing, flushed, notes, plan_captures, remembered
from tests.support.waiting import until


@contextlib.contextmanager
def chroma_killed(recado):
    """The supervisor cannot bring it back until the block ends."""
    command = children.python_module(server.__name__, str(recado.settings.home))
    [chroma] = [child for child in psutil.Process().children() if child.cmdline() == command]

    async def refuse(*_, **__):
        raise OSError("the test keeps it down")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(children, "spawn", refuse)
        chroma.kill()
        yield


@pytest.mark.settings(capture_delay_seconds=0)
async def test_messages_are_answered_and_nothing_is_missing_afterwards(
    recado, model, ada, monkeypatch
):
    monkeypatch.setattr("recado_workers.upkeep.memory._DOWN_AFTER_SECONDS", 1)
    await ada.asks("My cat is Miso", "You said")
    await ada.asks("I fear geese", "You said")
    await flushed(recado)

    with chroma_killed(recado):

        async def reported():
            return "memory" in (await health.check(recado.store, recado.settings)).problems

        await until(reported)
        recado.services.get(OpenIndexes)._held.clear()  # one that is up to date needs no Chroma
        # Twice, since a capture that overlaps the /forget is made again.
        plan_captures(model, *[notes("Lives in Lisbon.")] * 2)
        model.will(call("remember", text="Likes tea"), say("Kept."))
        await ada.asks("I have lived in Lisbon for years, and I like tea.", "Kept.")
        await ada.asks("/forget geese", "as soon as I can")

    ada.presses(await ada.sees_card("geese"), "Forget")
    await ada.sees("Forgotten")

    async def noted():
        return await remembered(recado, ada) == ["Likes tea", "Lives in Lisbon."]

    await until(noted)
    await flushed(recado)
    assert len(await remembered(recado, ada, episodes=True)) == 2
    await ada.asks("/new")
    await ada.asks("What is my cat called?", "You said")
    assert "Miso" in briefing(model.last)
