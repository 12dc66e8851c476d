"""`recado update`, while someone keeps writing."""

import asyncio
import contextlib
import itertools
import os
import re
import subprocess

import pytest

from recado_core.settings import Settings
from recado_core.storage import formats
from recado_core.storage.store import Store
from tests.standins.telegram import File
from tests.support.releases import QUICK_MAKEFILE, Publisher, git
from tests.support.terminal import Terminal
from tests.support.waiting import needs, until

pytestmark = [pytest.mark.slow, needs("git"), needs("make"), pytest.mark.timeout(1500)]
FORMATS, GATEWAY = "core/recado_core/storage/formats.py", "bot/recado_bot/gateway.py"
MIGRATION = """
import dataclasses, os
async def _migrate(resources, batch):
    await resources.store.redis.set("migrated", "yes")
    if {fails}:
        await resources.store.redis.delete("accounts")
        raise RuntimeError("The migration is broken")
DATA = dataclasses.replace(DATA, migrations={{CURRENT: _migrate}})
CURRENT += 1
"""
IS_REAL = "'RECADO_TELEGRAM_TOKEN' in __import__('os').environ"  # a copy has no app
TELEGRAM = "bot/recado_bot/adapters/telegram/adapter.py"
WRONG_TOKEN = """
_init = TelegramAdapter.__init__
TelegramAdapter.__init__ = lambda self, token, url: _init(self, token + "x", url)
"""
VOICE_NOTE = b"OggS" + bytes(24) + b"OpusHead" + bytes(200)


@pytest.fixture
def publisher(tmp_path):
    return Publisher(tmp_path / "origin")


@pytest.fixture
def clone(publisher, installation, tmp_path):
    (publisher.folder / "Makefile").write_text(QUICK_MAKEFILE)
    publisher.publish()
    folder = publisher.clone(tmp_path / "clone")
    subprocess.run(["make", "-s", "-C", folder, "install"], check=True)
    installation.program = str(folder / ".venv/bin/recado")
    return folder


@contextlib.asynccontextmanager
async def traffic(phone):
    """Write all through the block, and once after it. Each message must be answered once."""
    sent = []

    async def write():
        for number in itertools.count():
            phone.says(text := f"<{number}>")
            sent.append(text)
            await asyncio.sleep(2)

    writing = asyncio.create_task(write())
    try:
        yield
    finally:
        writing.cancel()
    await phone.asks("the end", "the end")
    assert re.findall(r"<\d+>", "".join(phone.texts)) == sent


def as_it_is(clone):
    releases = [*clone.glob(".releases/*")]
    return git(clone, "rev-parse", "HEAD"), (clone / ".venv").is_symlink(), releases


async def stored(installation, *keys):
    store = Store(Settings(home=installation.values["home"]).store_url)
    try:
        return await store.redis.mget(keys)
    finally:
        await store.close()


async def test_a_fresh_clone_is_set_up_by_make_and_updated(publisher, installation, tmp_path, ada):
    """The one test with the real Makefile, so it downloads packages."""
    publisher.publish()
    clone = installation.folder = publisher.clone(tmp_path / "clone")
    installation.variables = {n: v for n, v in os.environ.items() if not n.startswith("MAKE")}
    installation.values |= {"timezone": None, "owner_digest": "07:00"}
    (tmp_path / "home").mkdir()
    (tmp_path / "home/setup-unfinished").touch()
    installation.program = "make"
    terminal = Terminal(installation, {"TERM": "dumb"}, "run")
    terminal.child.timeout = 600
    await terminal.answers(("Your city", "Bilbao"), ("Install Voice", "n"), ("Install OCR", "y"))
    await terminal.sees("Console: ")
    await ada.asks("", f"{clone}/.venv/bin/recado install voice", voice=File("", VOICE_NOTE))
    watching = asyncio.create_task(terminal.status())  # or its screen would fill up

    publisher.append("CHANGELOG.md", "- **Feed the cat** before you update.")
    publisher.append(GATEWAY, "log.warning('This is the new gateway')")
    commit, installation.program = publisher.publish(), str(clone / ".venv/bin/recado")
    async with traffic(ada):
        ran = await installation.command("update")
    assert (ran.status, ran.err) == (0, "")
    assert "Feed the cat" in ran.out and "format 3" not in ran.out
    assert "This is the new gateway" in terminal.screen.getvalue()
    assert (git(clone, "rev-parse", "HEAD"), git(clone, "status", "--short")) == (commit, "")
    packages = {path.name for path in clone.glob(".venv/lib/*/site-packages/*")}
    assert "rapidocr" in packages and "faster_whisper" not in packages
    assert subprocess.run(["make", "-q", "-C", clone, "install"]).returncode == 0
    assert (await installation.command("update")).out == "This is the newest release.\n"
    terminal.child.sendintr()
    await watching


async def test_a_release_that_migrates_takes_over(publisher, clone, installation, ada):
    await installation.start()
    publisher.append(FORMATS, MIGRATION.format(fails=False))
    commit = publisher.publish("v9.10.0")
    publisher.append("Makefile", "$(error This is not released yet)")
    publisher.publish("v9.11.0-rc1")
    async with traffic(ada):
        ran = await installation.command("update")
    assert (ran.status, ran.err) == (0, "")
    assert git(clone, "rev-parse", "HEAD") == commit and installation.process.poll() is None
    assert await stored(installation, formats.KEY, "migrated") == [str(formats.CURRENT + 1), "yes"]
    assert [*installation.values["home"].glob("backups/daily-*")]
    assert all((clone / name).stat().st_mode & 0o004 for name in (FORMATS, ".venv/bin/recado"))


BROKEN = {
    "install": ("Makefile", "\tno-such-installer", "could not be installed", "no-such-installer"),
    "migration": (FORMATS, MIGRATION.format(fails=True), "could not migrate", "is broken"),
    "start": (GATEWAY, "raise RuntimeError('No start')", "did not start", "No start"),
    "real migration": (FORMATS, MIGRATION.format(fails=IS_REAL), "open the data", "is broken"),
    "real start": (GATEWAY, f"assert not {IS_REAL}, 'No start'", "your settings", "No start"),
    "migrated start": (GATEWAY, f"assert not {IS_REAL}, 'No start'", "your settings", "No start"),
    "migrated sign-in": (TELEGRAM, WRONG_TOKEN, "your settings", "telegram: "),
}


@pytest.mark.parametrize("fault", BROKEN)
async def test_the_old_release_goes_on_after_a_failed(publisher, clone, installation, ada, fault):
    file, addition, *reasons = BROKEN[fault]
    publisher.append(file, addition)
    if fault.startswith("migrated"):
        publisher.append(FORMATS, MIGRATION.format(fails=False))
    publisher.publish()
    before = as_it_is(clone)
    await installation.start()
    async with traffic(ada):
        ran = await installation.command("update")
    assert ran.status == 1 and all(reason in ran.err for reason in reasons), ran.err
    assert as_it_is(clone) == before and installation.process.poll() is None
    assert await stored(installation, formats.KEY, "migrated") == [str(formats.CURRENT), None]


async def test_killing_it_leaves_one_release_answering(publisher, clone, installation, ada):
    async def kill_it_at(words):
        update = installation.launch("update")
        await until(lambda: words in installation.log, lambda: installation.log, timeout=600)
        update.kill(), update.wait()

    old, new = git(clone, "rev-parse", "HEAD"), publisher.publish()
    await installation.start()
    async with traffic(ada):
        await kill_it_at("on a copy of the data")
        await ada.asks("still there?", "still there?")
        assert git(clone, "rev-parse", "HEAD") == old
        await until(lambda: not (installation.values["home"] / "updating").exists())

        await kill_it_at("Stopping for an update")
        await until(lambda: "Switched" in installation.log, lambda: installation.log, timeout=600)
    assert git(clone, "rev-parse", "HEAD") == new


async def test_a_file_that_someone_changed_is_not_overwritten(publisher, clone, installation):
    (clone / "deploy/Caddyfile").write_text("mine")
    publisher.append("deploy/Caddyfile", "theirs")
    publisher.publish()
    ran = await installation.command("update")
    assert ran.status == 1 and "deploy/Caddyfile" in ran.err
    assert (clone / "deploy/Caddyfile").read_text() == "mine"


async def test_a_feature_of_ones_own_is_part_of_the_trial(publisher, clone, installation):
    (own := clone / "features/recado_features/own").mkdir()
    (own / "__init__.py").write_text(
        "from recado_core.feature import Feature\n"
        "from recado_core.people import Role\n"
        "assert Role.__doc__ != 'changed', 'Mine no longer fits'\n"
        "FEATURE = Feature('own', about='Mine.')\n"
    )
    await installation.start()
    publisher.append("core/recado_core/people.py", "Role.__doc__ = 'changed'")
    publisher.publish()
    before, ran = as_it_is(clone), await installation.command("update")
    assert ran.status and "Mine no longer fits" in ran.err and as_it_is(clone) == before


async def test_checking_shows_the_steps_and_changes_nothing(publisher, clone, installation):
    publisher.append("CHANGELOG.md", "- **Feed the cat**\n  before you update.")
    publisher.publish()
    before, ran = as_it_is(clone), await installation.command("update", "--check")
    assert ran.out.split("changelog:")[1].split() == [
        "-",
        *["Feed", "the", "cat", "before", "you", "update."],
    ]
    assert as_it_is(clone) == before
