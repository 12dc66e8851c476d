"""The switch to a release that has passed its rehearsal. Recado is stopped meanwhile."""

import contextlib
import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path

from recado_cli import locks, programs
from recado_cli.backups import restoring, saving
from recado_cli.stores import are_in_use, running_stores
from recado_cli.updating import handover
from recado_cli.updating.release import Release
from recado_core.errors import SetupError
from recado_core.process.resources import Resources
from recado_core.settings import Settings

log = logging.getLogger(__name__)


async def on_request(
    request: handover.SwitchRequest, settings: Settings, env: Mapping[str, str], apps: list[str]
) -> str:
    """Switch for `recado run`. Returns why it failed, or "" if it did not."""
    release = Release(Path(request.release))
    try:
        await switch(release, settings, env, migrates=request.migrates, apps=apps)
    except Exception as error:  # whatever it was, the old release must start again
        log.error("Not updated: %s", error, exc_info=not isinstance(error, SetupError))
        return str(error) or repr(error)
    log.info("Switched to the new release")
    return ""


async def switch(
    release: Release,
    settings: Settings,
    env: Mapping[str, str],
    *,
    migrates: bool,
    apps: Sequence[str] | None,
) -> None:
    """Make a release the clone's, or raise `SetupError` and leave all as it was.

    `apps` are those that it must connect to, or None if Recado was not running.
    """
    await require_stopped(release, settings)
    async with _undone_on_failure(settings) if migrates else contextlib.nullcontext():
        with release.taking_over():
            failure = "The new release could not open the data"
            await programs.run_as_child(release.command, "migrate", failure=failure, env=env)
            if apps is not None:
                # Putting the data back would lose the messages that a full trial takes in.
                trial = "--dry-trial" if migrates else "--trial"
                await programs.run_as_child(
                    release.command,
                    *("run", trial, *(f"--app={app}" for app in apps)),
                    failure="The new release did not start with your settings",
                    env=env,
                )
            release.move_the_clone()


async def require_stopped(release: Release, settings: Settings) -> None:
    if locks.is_held(release.clone.root):
        raise SetupError(
            f"A Recado with another home than {settings.home} runs from this clone. "
            "Stop it, or update with its settings."
        )
    async with running_stores(settings, as_it_is=True) as store:
        if await are_in_use(store):
            raise SetupError(
                "A worker, a gateway or a `recado chat` is running that cannot be started again "
                "from here. Stop it first."
            )


@contextlib.asynccontextmanager
async def _undone_on_failure(settings: Settings) -> AsyncIterator[None]:
    """Put the data back if the block fails. The backup cannot do that: it lacks what came since."""
    snapshot = handover.folder(settings) / "snapshot.tar.gz"
    async with running_stores(settings), Resources(settings) as resources:
        await saving.save(resources, snapshot, secrets=True, exact=True)
    try:
        yield
    except BaseException:
        with restoring.unpacked(settings, snapshot) as staging:
            async with running_stores(settings, as_it_is=True), Resources(settings) as resources:
                await restoring.put_back(resources, staging)
        raise
