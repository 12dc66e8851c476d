"""What each release stored must open, whole, in this one."""

import itertools
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from recado_cli import inventory, migrations
from recado_core.errors import SetupError
from recado_core.settings import Settings
from recado_core.storage import formats
from tests.standins.model import say
from tests.support.running import Recado


@pytest.mark.parametrize("source", ["home", "backup"])
@pytest.mark.parametrize("version", range(1, formats.CURRENT + 1))
async def test_it_opens(version, source, values, installation, model, ada, bea):
    file = Path(__file__).with_name(f"format-{version}") / f"{source}.tar.gz"
    if source == "backup":
        assert (ran := await installation.command("restore", file)).status == 0, ran
    else:
        with tarfile.open(file) as tar:
            tar.extractall(values["home"], filter="data")
    ada.telegram._update_ids = itertools.count(10_000)  # past those that were already taken in
    await (recado := Recado(values)).start()
    try:
        model.will(say("Written too."))
        await ada.asks("/approve", "Written too.")
        workspace = await recado.workspace(ada)
        assert [f.read_text() for f in sorted(workspace.glob("*.txt"))] == ["kept", "waiting"]
        await ada.asks("/memory", "Quokka")
        await bea.asks("/memory hamster", "Biscuit")
        await ada.asks("/usage", "$77")
        await ada.asks("/schedules", "Paint the boat")
        await ada.asks("/digest", "08:15")
        await ada.asks("hello", "You said")
        assert "remember my boat" in model.last.text() and "Europe/Madrid" in model.last.text()
        await ada.in_group().mentions("hello", "You said")
        assert "we meet on Fridays" in model.last.text()
        assert (await installation.command("audit", "--verify")).status == 0
    finally:
        await recado.stop()


@pytest.mark.parametrize(
    ("stored", "reason"),
    [(formats.CURRENT + 1, "newer Recado"), (formats.RESTORING, "interrupted")],
)
async def test_data_that_it_cannot_read_is_refused_untouched(store, installation, stored, reason):
    await store.redis.set(formats.KEY, stored)
    ran = await installation.command("run")
    assert ran.status == 1 and reason in ran.err and "Traceback" not in ran.err
    assert await store.redis.keys() == [formats.KEY]


async def test_migrations_run_in_order_and_a_failed_one_is_run_again(store, tmp_path, monkeypatch):
    first, failures = formats.CURRENT, [SetupError("no room")]

    async def one(_, batch):
        batch.add("RPUSH", "done", "one")

    async def two(_, batch):
        batch.add("RPUSH", "done", "two")
        if failures:
            raise failures.pop()

    monkeypatch.setattr(formats, "CURRENT", first + 2)
    declared = replace(formats.DATA, migrations={first: one, first + 1: two})
    monkeypatch.setattr(inventory, "everything", lambda: [declared])
    settings = Settings(home=tmp_path / "home")
    with pytest.raises(SetupError):
        await migrations.bring_up_to_date(store, settings)
    await migrations.bring_up_to_date(store, settings)
    assert await store.redis.lrange("done", 0, -1) == ["one", "two"]
    assert await formats.version_of(store) == first + 2
