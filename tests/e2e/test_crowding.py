"""More conversations on hung streams than there are threads."""

import asyncio

import pytest

from recado_core.oversight import health
from tests.standins.model import call, say
from tests.support.phone import Phone
from tests.support.waiting import until


@pytest.mark.parametrize(
    ("threads", "hung"), [(4, 6), pytest.param(64, 70, marks=pytest.mark.slow)]
)
@pytest.mark.settings(allow="*")
async def test_commands_and_approved_actions_run_and_newcomers_are_told(
    recado, telegram, model, ada, bea, monkeypatch, threads, hung
):
    monkeypatch.setattr("recado_workers.runtime.waiting.STALLED_SECONDS", 1)
    await recado.restart(worker_threads=threads)
    workspace = await recado.workspace(ada)
    model.will(call("write_file", path="a", content="x"))
    ada.says("write a file")
    card = await ada.sees_card()
    model.script = lambda _: say("At last.", wait=flowing)
    flowing, asked = asyncio.Event(), len(model.requests)
    crowd = [Phone(telegram, 7000 + number) for number in range(hung)]
    for phone in crowd:
        phone.says("hello")
    await until(lambda: len(model.requests) == asked + threads)

    await bea.asks("hello", "very busy")
    assert "threads" in (await health.check(recado.store, recado.settings)).warnings["load"]
    await bea.asks("/stop", "Stopped")
    await ada.asks("/usage")
    ada.presses(card, "Approve")
    await until((workspace / "a").exists)

    flowing.set()
    for phone in crowd:
        await phone.sees("At last.")
    assert sum("very busy" in str(phone.texts) for phone in crowd) == hung - threads

    async def calm():
        return "load" not in (await health.check(recado.store, recado.settings)).warnings

    await until(calm)
