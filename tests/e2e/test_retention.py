"""Nothing grows without bound, and a full disk loses nothing."""

import os
import sys
import time
from pathlib import Path

import psutil
import pytest

from recado_cli import supervisor
from recado_core.identity import file_owners
from recado_core.oversight import health
from recado_core.storage import disk
from recado_tools.workspace.declared import prune_downloads
from recado_workers.runtime.services import Services
from tests.support.installation import COMMAND
from tests.support.waiting import needs, until


async def test_a_full_disk_stops_intake_before_the_cursor_moves(
    recado, telegram, ada, monkeypatch, caplog
):
    await ada.asks("before", "You said")
    with monkeypatch.context() as full:
        full.setattr(disk, "free_mb", lambda _: 3)
        ada.says("during")
        await until(lambda: "The disk is full" in caplog.text)
        assert "3 MB" in (await health.check(recado.store, recado.settings)).problems["disk"]
        await recado.restart()
        assert "during" not in str(ada.texts)
    await ada.sees("You said: during")


async def test_under_the_minimum_the_owner_is_told_and_status_answers(
    recado, model, ada, bea, monkeypatch
):
    await ada.asks("before", "You said")
    with monkeypatch.context() as low:
        low.setattr(disk, "free_mb", lambda _: 60)
        await ada.sees("60 MB are free")
        await bea.asks("during", "I have kept your message")
        await ada.asks("/status", "disk: only 60 MB")
        assert len(model.requests) == 1
    await bea.sees("You said: during")
    await ada.sees("room again")
    assert len(bea.texts) == 2


@pytest.mark.settings(download_days=30)
async def test_old_downloads_are_removed(recado, ada):
    workspace, audience = await recado.workspace(ada), (await recado.person(ada)).audience
    partial, batch = recado.settings.files_dir / "partial" / "x", recado.store.batch()
    ages = {"received/old": 31, "received/new": 29, "mine": 400, partial: 2}
    for name, days in ages.items():
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / name).touch()
        os.utime(workspace / name, (time.time() - days * 86_400,) * 2)
    file_owners.note(batch, audience, "received/old", ada.account)
    await batch.commit()

    async with Services(recado.settings) as services:
        await prune_downloads(services)

    assert [name for name in ages if (workspace / name).exists()] == ["received/new", "mine"]
    assert not await file_owners.bringers(recado.store, audience)


async def test_a_stores_log_is_trimmed(tmp_path):
    (log := tmp_path / "log").write_text("old\n" * supervisor.LARGEST_LOG)
    command = [sys.executable, "-uc", "import time; print('new'); time.sleep(60)"]
    async with supervisor.supervising(supervisor.Service("talker", command, output=log)):
        await until(lambda: log.read_text().endswith("old\nnew\n"))
    assert log.stat().st_size < supervisor.LARGEST_LOG


@pytest.mark.slow
@needs("bwrap")
@pytest.mark.settings(min_free_mb=0)
async def test_a_disk_that_really_fills_loses_nothing(installation, ada, tmp_path):
    """With no margin, so that Redis itself fails to write."""
    (home := tmp_path / "home").mkdir()
    small_disk = ["--dev-bind", "/", "/", "--size", str(16 * 2**20), "--tmpfs", str(home)]
    installation.process = installation.launch(*small_disk, COMMAND, "run", program="bwrap")
    await installation.healthy()
    await ada.asks("before", "You said")
    [inside] = psutil.Process(installation.process.pid).children()
    filler = Path(f"/proc/{inside.pid}/root{home}/filler")
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(16 * 2**20))

    ada.says("during " + "x" * 4000)
    await until(lambda: "The redis ended" in installation.log, lambda: installation.log)
    assert "0 MB" in (await installation.health()).json()["problems"]["disk"]
    filler.unlink()
    await ada.sees("You said: during")
    await ada.asks("after", "You said: after")
    assert sum("You said" in text for text in ada.texts) == 3
