"""The embedded Chroma is stopped while no one uses it, and no one can tell."""

import pytest

from recado_core.oversight import damage, health
from recado_memory import server, server_rest, tally
from recado_memory.chroma import Chroma
from recado_memory.open_indexes import OpenIndexes
from tests.support.memory import briefing, flushed
from tests.support.waiting import until


@pytest.fixture
async def at_rest(recado, ada, monkeypatch):
    await ada.asks("The boiler code is 4417", "You said")
    await ada.asks("/new")
    await flushed(recado)
    rest = server_rest.Rest(home := recado.settings.home)
    monkeypatch.setattr(server_rest, "IDLE_SECONDS", 6)  # the stores are compared every 5
    await until(lambda: rest.is_undisturbed() and not server.url(home))
    return rest


async def test_checks_let_it_rest_and_a_recall_wakes_it(recado, model, ada, at_rest, monkeypatch):
    monkeypatch.setattr("recado_workers.turns.prompt._RECALL_SECONDS", 30)  # not a test of speed
    await recado.services.get(Chroma).check()
    await tally.check(recado.services)
    assert not (await health.check(recado.store, recado.settings)).problems.get("memory")
    assert at_rest.is_undisturbed() and not server.url(recado.settings.home)

    recado.services.get(OpenIndexes)._held.clear()
    await ada.asks("Remind me of the boiler's code", "You said")
    assert "4417" in briefing(model.last)
    assert not at_rest.was_stopped()


async def test_a_loss_while_it_rests_is_noticed(recado, at_rest):
    server.database(recado.settings.home).unlink()

    async def noticed():
        return damage.Kind.MEMORY in await damage.noted(recado.store)

    await until(noticed)
