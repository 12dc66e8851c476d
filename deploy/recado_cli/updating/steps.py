"""The steps of `recado update`, as its user sees them."""

import asyncio
import os
import time
from collections.abc import Mapping
from pathlib import Path

import redis

from recado_cli import locks, programs
from recado_cli.stores import connect, make_folders
from recado_cli.updating import changelog, handover, rehearsal, switch
from recado_cli.updating.clone import Clone
from recado_cli.updating.release import Release, remove_the_unused
from recado_core.errors import SetupError
from recado_core.oversight import health
from recado_core.process import children, program
from recado_core.settings import Settings
from recado_core.storage import backups
from recado_core.storage.store import Store

_RESTART_SECONDS = 180


async def update(clone: Clone, settings: Settings, env: Mapping[str, str], *, check: bool) -> None:
    """Move to the newest release; or with `check`, only show it. Raises `SetupError`."""
    if not os.access(clone.root, os.W_OK):
        raise SetupError(f"This user cannot write in {clone.root}. Make it theirs, with chown -R.")
    make_folders(settings)
    if locks.is_held(locks.of_update(settings)) or handover.is_under_way(settings):
        raise SetupError("Another update is under way.")
    with locks.holding(locks.of_update(settings)):
        if clone.root != program.SOURCE and not check:  # a power cut came in the last one's switch
            Release(program.SOURCE).move_the_clone()
        remove_the_unused(clone)
        if (commit := clone.newest_release()) is None:
            return _say("This is the newest release.")
        name, steps = changelog.describe(clone, commit), changelog.steps_to(clone, commit)
        _say(f"Recado {name} is available.")
        if steps:
            _say(f"\nFrom its changelog:\n\n{steps}\n")
        if not check:
            await _move_to(clone, commit, settings, env)
            _say(f"Updated to {name}.")


async def _move_to(clone: Clone, commit: str, settings: Settings, env: Mapping[str, str]) -> None:
    release = Release.in_a_new_folder(clone)
    handover.clear(settings)
    try:
        migrates, backup = await _prepare(release, commit, settings)
        if not _is_running(settings):
            _say("Switching. Recado is not running, and is not started.")
            return await switch.switch(release, settings, env, migrates=migrates, apps=None)
        _say("Switching. Messages wait on their apps meanwhile.")
        request = handover.SwitchRequest(release=str(release.folder), migrates=migrates)
        await handover.ask(settings, request)
    except (SetupError, OSError) as error:
        raise SetupError(f"{error}\nNot updated: the old release goes on as it was.") from None
    finally:
        if not handover.is_under_way(settings):  # after Ctrl-C, a switch goes on and needs these
            handover.clear(settings)
            remove_the_unused(clone)
    await _until_it_answers(settings, backup)


async def _prepare(release: Release, commit: str, settings: Settings) -> tuple[bool, Path]:
    """Do all that changes nothing. Returns whether the release migrates the data, and the backup."""
    release.clone.require_room_for(commit)
    if not _is_running(settings):
        await switch.require_stopped(release, settings)
    elif not locks.is_held(release.clone.root):
        raise SetupError(f"The Recado that uses {settings.home} does not run from this clone.")
    _say("Taking a backup…")
    saving = children.python_module("recado_cli", "backup")
    await programs.run_as_child(*saving, failure="No backup could be made")
    _say(f"It is {(backup := backups.listed(settings)[0].path)}")
    _say("Installing the new release beside this one…")
    await release.install(commit)
    _say("Trying its migration and its start on a copy of the data…")
    handover.folder(settings).mkdir()
    copy = handover.folder(settings) / "copy"
    return await rehearsal.rehearse(release, settings, backup, copy), backup


def _is_running(settings: Settings) -> bool:
    return locks.is_held(locks.of_run(settings))


async def _until_it_answers(settings: Settings, backup: Path) -> None:
    store, deadline = connect(settings), time.monotonic() + _RESTART_SECONDS
    try:
        while not await _has_a_worker(store):
            if time.monotonic() > deadline:
                raise SetupError(
                    "The new release passed its trial and is installed, but has not started. "
                    f"Its log says why. The data from before the update is in {backup}."
                )
            await asyncio.sleep(0.5)
    finally:
        await store.close()


async def _has_a_worker(store: Store) -> bool:
    try:
        return any(name.startswith("worker:") for name in await health.live_parts(store))
    except redis.RedisError:
        return False  # it has not started yet


def _say(line: str) -> None:
    print(line, flush=True)
