"""The daily backups: a new one, and the removal of the old."""

import asyncio
import shutil
import time
from pathlib import Path

from recado_cli.backups import contents, saving
from recado_cli.backups.contents import Contents
from recado_core.identity import owners
from recado_core.oversight import damage, health
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage import backups
from recado_core.text.catalogue import text


async def save(resources: Resources, *, force: bool) -> tuple[Path, Contents]:
    """Make the nightly backup.

    If it holds much less than the last, that one leaves the rotation, and owners are told.
    """
    settings, store = resources.settings, resources.store
    last = next((one.path for one in backups.listed(settings) if not one.is_kept), None)
    held = await asyncio.to_thread(contents.of, last) if last and not force else Contents()
    path = backups.new_path(settings, backups.DAILY, backups.SUFFIX)
    batch, kept = store.batch(), []

    def keep_the_last(new: Contents) -> None:
        if last and new.is_much_less_than(held, unless_erased=True):
            kept.append(last.rename(last.with_name(last.name.replace(backups.DAILY, backups.KEPT))))

    saved = await saving.save(resources, path, secrets=False, before_placing=keep_the_last)
    if kept:
        print(f"The last backup holds {held}, so it is kept as {kept[0]}")
        await owners.tell(
            batch, settings, lambda language: text("backup_shrank", language, file=kept[0])
        )
    health.clear_failures(batch, backups.DATA.name)
    await batch.commit()
    await damage.tell_it_is_over(store, settings, backups.DATA.name, "backup_works")
    if settings.backup_days:
        _remove_old(settings)
    return path, saved


def _remove_old(settings: Settings) -> None:
    oldest = time.time() - settings.backup_days * 86_400
    for prefix in (backups.DAILY, backups.DAMAGED):
        for path in settings.backups_dir.glob(f"{prefix}*"):
            if path.stat().st_mtime < oldest:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
