"""Damage is noticed, the owners are told, and one command mends it."""

import asyncio
import os
import shutil
import time

import pytest

from recado_cli.backups import archive
from recado_cli.backups.contents import Contents
from recado_core.oversight import health
from recado_core.storage import backups
from recado_memory import witness
from recado_workers.runtime.services import Services
from recado_workers.upkeep.backups import back_up
from tests.standins.model import call
from tests.support.memory import remembered
from tests.support.waiting import until

DAY = 86_400


async def remembers(recado, model, phone, *facts):
    for fact in facts:
        model.will(call("remember", text=fact))
        await phone.asks(f"remember: {fact}", "Noted")
    await recado.settles()
    assert not await witness.check(recado.store, recado.settings)


async def problems(recado):
    return (await health.check(recado.store, recado.settings)).problems


async def succeeds(installation, *command):
    ran = await installation.command(*command)
    assert ran.status == 0, ran


def overwrite(file, start, end=None):
    content = bytearray(file.read_bytes())
    content[start:end] = b"\xa5" * len(content[start:end])
    file.write_bytes(content)


@pytest.mark.slow
async def test_with_no_backup_the_loss_can_be_accepted(recado, installation, model, ada):
    await remembers(recado, model, ada, "The boat is Quokka")
    await recado.stop()
    shutil.rmtree(recado.settings.home / "redis")
    assert "--accept-loss" in (await installation.command("backup")).err
    await succeeds(installation, "restore", "--accept-loss")
    await recado.start()
    await remembers(recado, model, ada, "The cat is Miso")
    await succeeds(installation, "backup")
    assert await remembered(recado, ada) == ["The cat is Miso"]


def append_only_file(recado):
    return max((recado.settings.home / "redis" / "appendonlydir").glob("*.incr.aof"))


@pytest.mark.parametrize(
    "end", [bytes(1024), b"*3\r\n$3\r\nSET\r\n$9\r\nha" + bytes(4096)], ids=len
)
async def test_a_broken_end_of_the_append_only_file_is_repaired(recado, model, ada, end):
    await ada.asks("before", "You said")
    await recado.stop()
    file = append_only_file(recado)
    file.write_bytes(broken := file.read_bytes() + end)
    await recado.start()
    await ada.sees("power cut")
    [copy] = recado.settings.backups_dir.glob("damaged-*")
    assert copy.read_bytes() == broken
    await ada.asks("after", "You said: after")
    assert "before" in model.last.text("user")


@pytest.mark.slow
@pytest.mark.parametrize("unreadable", [False, True])
async def test_lost_records_are_noticed_and_come_back(recado, installation, model, ada, unreadable):
    await remembers(recado, model, ada, "The boat is Quokka")
    await succeeds(installation, "backup")
    await recado.stop()
    if unreadable:
        overwrite(append_only_file(recado), 0, 200)
        assert "recado restore --force" in (await installation.command("run")).err
    else:
        shutil.rmtree(recado.settings.home / "redis")
        await recado.start()
        await ada.sees("recado restore --force")
        assert "records" in await problems(recado)
        await recado.stop()
    await succeeds(installation, "restore", "--force")
    await recado.start()
    await ada.asks("/memory", "Quokka")
    assert "records" not in await problems(recado)


@pytest.mark.slow
async def test_daily_backups_rotate_but_keep_one_that_held_much_more(
    recado, installation, model, ada, tmp_path
):
    os.environ.update({k: v for k, v in installation.env.items() if k.startswith("RECADO_")})
    await remembers(recado, model, ada, "The boat is Quokka")
    (papers := await recado.workspace(ada) / "papers").mkdir()
    for number in range(20):
        (papers / str(number)).touch()

    async def after(days):
        for one in backups.listed(recado.settings):
            os.utime(one.path, (one.at - days * DAY,) * 2)
        await recado.store.redis.delete(backups.TRIED)
        async with Services(recado.settings) as services:
            await back_up(services)
        found = backups.listed(recado.settings)
        return [(round((time.time() - one.at) / DAY), one.is_kept) for one in found]

    assert await after(0) == await after(0) == [(0, False)]
    usual = shutil.copy(backups.listed(recado.settings)[0].path, tmp_path / "usual")
    assert await after(5) == [(0, False), (5, False)]
    shutil.rmtree(papers)
    assert await after(8) == [(0, False), (8, True)]
    await ada.sees("holds much less")
    await ada.forgets("boat")
    assert "until an owner deletes" in str(ada.texts)

    before = usual.read_bytes()
    assert "--force" in (await installation.command("backup", usual)).err
    assert usual.read_bytes() == before
    await succeeds(installation, "backup", usual, "--force")
    assert usual.read_bytes() != before

    os.environ["RECADO_MIN_FREE_MB"] = str(2**40)
    assert await after(8) == [(8, False), (16, True)]
    await ada.sees("would fill the disk")
    assert "backups" in (await health.check(recado.store, recado.settings)).warnings


def test_what_people_erased_is_no_loss():
    old, new = Contents(keys=200, memories=100), Contents(keys=30, memories=2, erased=98)
    assert new.is_much_less_than(old) and not new.is_much_less_than(old, unless_erased=True)
    assert Contents(keys=200, memories=2).is_much_less_than(old, unless_erased=True)


async def test_the_next_backup_removes_a_killed_ones_draft(installation, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (files := tmp_path / "home" / "files").mkdir(parents=True)
    with (files / "large").open("wb") as large:
        large.truncate(2**28)
    installation.launch("backup", folder / "first")
    await until(lambda: any(folder.iterdir()))
    await asyncio.sleep(0.1)
    await installation.kill()
    [draft] = folder.iterdir()
    assert draft.name != "first"
    with archive.writing(folder / "second"), archive.writing(folder / "third"):
        pass  # the draft of one that is under way is left alone
    assert sorted(file.name for file in folder.iterdir()) == ["second", "third"]
