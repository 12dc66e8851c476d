"""recado backup and recado restore"""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

import typer

from recado_cli.commands import app, prepare
from recado_cli.stores import make_folders, running_stores
from recado_core.errors import SetupError
from recado_core.oversight import health
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage import formats
from recado_core.storage.declared import Backup
from recado_core.text.markdown import visible
from recado_memory.errors import MemoryDown


@app.command()
def backup(
    file: Path,
    secrets: Annotated[
        bool,
        typer.Option("--secrets", help="Also .env, mcp.json, logins, and the key to passwords."),
    ] = False,
) -> None:
    """Save everything in one archive. Recado can keep running."""
    from recado_cli.backups import restoring, saving

    settings, file = prepare("backup", quiet=True), Path(os.path.realpath(file))
    replaces = _check_target(settings, file)

    async def run() -> saving.Saved:
        async with _opened(settings, "No backup was made") as resources:
            if replaces and not await restoring.holds_data(resources):
                raise SetupError(
                    f"There is no data in {settings.home}, so {file} is left as it is. "
                    "Check RECADO_HOME."
                )
            return await saving.save(resources, file, secrets=secrets)

    saved = asyncio.run(run())
    counts = f"{saved.keys:,} records, {saved.memories:,} memories and {saved.files:,} files"
    print(f"Saved {counts} from {settings.home}.")
    print(f"{file} is not encrypted{', and holds your keys' * secrets}. Keep it private.")
    if saved.missed:
        raise SetupError(visible("\n".join(["These could not be read:", *saved.missed])))


def _check_target(settings: Settings, file: Path) -> bool:
    """True if it is an earlier backup. The archive is renamed over it, which would end a device."""
    from recado_cli.backups import archive
    from recado_cli.inventory import top_folders

    if not file.parent.is_dir() or (os.path.lexists(file) and not file.is_file()):
        raise SetupError(f"Cannot write {file}: name an ordinary file, in a folder that exists.")
    if not os.access(file.parent, os.W_OK):
        raise SetupError(f"Cannot write {file}: this user may not write in {file.parent}.")
    if any(
        file.is_relative_to((settings.home / name).resolve()) for name in top_folders(Backup.ALWAYS)
    ):
        raise SetupError(f"{file} is among the files that it would hold. Choose another folder.")
    taken = file.exists() and file.stat().st_size > 0
    if taken and not archive.is_one(file):
        raise SetupError(f"{file} exists, and is not an earlier backup. Choose another name.")
    return taken


@app.command()
def restore(
    file: Path,
    force: Annotated[bool, typer.Option("--force", help="Replace what is stored here.")] = False,
) -> None:
    """Verify a backup, and bring it back."""
    from recado_cli.backups import restoring, saving

    settings = prepare("restore", quiet=True)
    if not file.is_file():
        raise SetupError(f"{file} is not a file. Name an archive that `recado backup` made.")
    make_folders(settings)

    async def run() -> None:
        with restoring.unpacked(settings, file) as staging:
            async with _opened(settings, "It was not restored", as_it_is=True) as resources:
                await _require_stopped(resources)
                interrupted = await resources.store.redis.get(formats.KEY) == formats.RESTORING
                if not interrupted and await restoring.holds_data(resources):
                    if not force:
                        raise SetupError(
                            f"There is already data in {settings.home} or its stores. Nothing was "
                            "changed. Add --force to replace it, or set another RECADO_HOME."
                        )
                    await formats.bring_up_to_date(resources.store, settings)
                    kept = settings.home / time.strftime("replaced-%Y%m%d-%H%M%S.tar.gz")
                    await saving.save(resources, kept, secrets=True)
                    print(f"What was here is now in {kept}")
                await restoring.restore(resources, staging)

    try:
        asyncio.run(run())
    except OSError as error:
        raise SetupError(f"It was not restored: {error}.") from None
    print(f"Restored into {settings.home}. Start it with `recado run`.")


@contextlib.asynccontextmanager
async def _opened(
    settings: Settings, otherwise: str, *, as_it_is: bool = False
) -> AsyncIterator[Resources]:
    from recado_memory.chroma import Chroma

    try:
        async with running_stores(settings, as_it_is=as_it_is), Resources(settings) as resources:
            await resources.get(Chroma).wait()
            yield resources
    except (MemoryDown, OSError) as error:
        raise SetupError(f"{otherwise}: {error}.") from None


async def _require_stopped(resources: Resources) -> None:
    """A killed process's last health report outlives it, so this waits for a newer one, or none."""

    async def latest() -> float:
        return max((r.at for r in (await health.live_parts(resources.store)).values()), default=0)

    first = await latest()
    while now := await latest():
        if now > first:
            raise SetupError("Recado is running on these stores. Stop it first.")
        await asyncio.sleep(0.2)
