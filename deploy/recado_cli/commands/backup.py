"""recado backup and recado restore"""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recado_cli import migrations, redis_files
from recado_cli.commands import app, prepare
from recado_cli.stores import are_in_use, make_folders, running_stores
from recado_core.errors import SetupError
from recado_core.oversight import damage
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage import backups, formats
from recado_core.storage.declared import Backup
from recado_core.text.markdown import visible

if TYPE_CHECKING:
    from recado_cli.backups.contents import Contents


@app.command()
def backup(
    file: Annotated[
        Path | None, typer.Argument(help="Without one, it joins the daily backups.")
    ] = None,
    secrets: Annotated[
        bool,
        typer.Option("--secrets", help="Also .env, mcp.json, logins, and the key to passwords."),
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Even in place of a backup that holds much more.")
    ] = False,
) -> None:
    """Save everything in one archive. Recado can keep running."""
    from recado_cli.backups import rotating

    settings = prepare("backup", quiet=True)
    if secrets and not file:
        raise SetupError("The daily backups hold no secrets. Name a file for this one.")
    target = Path(os.path.realpath(file)) if file else None
    replaces = bool(target and _check_target(settings, target))
    if target is None:
        os.nice(10)  # no one waits for the daily one, and chat comes first

    async def run() -> tuple[Path, "Contents"]:
        async with _opened(settings, "No backup was made") as resources:
            await _require_sound(resources)
            if target is None:
                return await rotating.save(resources, force=force)
            return target, await _save_as(resources, target, secrets, replaces and not force)

    file, saved = asyncio.run(run())
    print(f"Saved {saved} from {settings.home}.")
    print(f"{file} is not encrypted{', and holds your keys' * secrets}. Keep it private.")
    if saved.missed:
        raise SetupError(visible("\n".join(["These could not be read:", *saved.missed])))


async def _require_sound(resources: Resources) -> None:
    from recado_memory import witness

    if await witness.check(resources.store, resources.settings):
        raise SetupError(f"No backup was made. {damage.in_words(resources.settings)}")


async def _save_as(resources: Resources, file: Path, secrets: bool, compare: bool) -> "Contents":
    from recado_cli.backups import contents, restoring, saving

    if compare and not await restoring.holds_data(resources):
        raise SetupError(
            f"There is no data in {resources.settings.home}, so {file} is left as it is. "
            "Check RECADO_HOME."
        )
    held = contents.of(file) if compare else contents.Contents()

    def refuse_much_less(new: "Contents") -> None:
        if new.is_much_less_than(held):
            raise SetupError(
                f"{file} holds {held}, and this backup only {new}, so it is left as it is. "
                "Choose another name, or add --force to replace it."
            )

    return await saving.save(resources, file, secrets=secrets, before_placing=refuse_much_less)


def _check_target(settings: Settings, file: Path) -> bool:
    """Refuse a target that must not be replaced, and say whether it is an earlier backup.

    The archive is renamed over it, which would end a device.
    """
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
    file: Annotated[
        Path | None, typer.Argument(help="Without one, the latest daily backup.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace what is stored here.")] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="After damage, go on with what is left.")
    ] = False,
) -> None:
    """Verify a backup, and bring it back."""
    from recado_cli.backups import restoring

    settings = prepare("restore", quiet=True)
    if accept_loss:
        if file or force:
            raise SetupError("--accept-loss restores nothing, so it goes alone.")
        return asyncio.run(_accept_loss(settings))
    file = file or _latest(settings)
    if not file.is_file():
        raise SetupError(f"{file} is not a file. Name an archive that `recado backup` made.")
    make_folders(settings)
    try:
        with restoring.unpacked(settings, file) as staging:
            print("\n".join(asyncio.run(_restore_all(settings, staging, force))))
    except OSError as error:
        raise SetupError(f"It was not restored: {error}.") from None
    print(f"Restored into {settings.home}. Start it with `recado run`.")


def _latest(settings: Settings) -> Path:
    if not (found := backups.listed(settings)):
        raise SetupError(
            f"There is no backup in {settings.backups_dir}. Name one, or run `recado restore "
            "--accept-loss` to go on with what is left."
        )
    print(f"Using {found[0].path}")
    return found[0].path


async def _restore_all(settings: Settings, staging: Path, force: bool) -> list[str]:
    from recado_cli.backups import restoring, saving

    async with _opened(settings, "It was not restored", as_it_is=True, anyhow=force) as resources:
        if await are_in_use(resources.store):
            raise SetupError("Recado is running on these stores. Stop it first.")
        was_interrupted = await resources.store.redis.get(formats.KEY) == formats.RESTORING
        if not was_interrupted and await restoring.holds_data(resources):
            if not force:
                raise SetupError(
                    f"There is already data in {settings.home} or its stores. Nothing was "
                    "changed. Add --force to replace it, or set another RECADO_HOME."
                )
            await _migrate_what_is_left(resources)
            kept = settings.home / time.strftime("replaced-%Y%m%d-%H%M%S.tar.gz")
            await saving.save(resources, kept, secrets=True)
            print(f"What was here is now in {kept}")
        return await restoring.restore(resources, staging)


async def _accept_loss(settings: Settings) -> None:
    from recado_memory import witness

    async with _opened(settings, "It was not mended", as_it_is=True, anyhow=True) as resources:
        await _migrate_what_is_left(resources)
        witness.start_again(batch := resources.store.batch())
        await batch.commit()
    print("Recado goes on with what is left.")


async def _migrate_what_is_left(resources: Resources) -> None:
    from recado_cli.backups import restoring
    from recado_memory import from_chroma

    try:
        await migrations.bring_up_to_date(resources.store, resources.settings)
    except from_chroma.ChromaUnreadable:
        restoring.set_aside(resources.settings, from_chroma.old_folder(resources.settings))
        await from_chroma.take_in(resources.store, [])
        await migrations.bring_up_to_date(resources.store, resources.settings)


@contextlib.asynccontextmanager
async def _opened(
    settings: Settings, otherwise: str, *, as_it_is: bool = False, anyhow: bool = False
) -> AsyncIterator[Resources]:
    """Open the stores. To open them `anyhow`, files that Redis cannot read are set aside."""
    from recado_cli.backups import restoring

    try:
        async with contextlib.AsyncExitStack() as stack:
            try:
                await stack.enter_async_context(running_stores(settings, as_it_is=as_it_is))
            except redis_files.RedisFilesDamaged:
                if not anyhow:
                    raise
                restoring.set_aside(settings, redis_files.folder(settings))
                await stack.enter_async_context(running_stores(settings, as_it_is=as_it_is))
            yield await stack.enter_async_context(Resources(settings))
    except OSError as error:
        raise SetupError(f"{otherwise}: {error}.") from None
