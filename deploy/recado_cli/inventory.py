"""All that an installation stores. Backups follow this list."""

import functools
from pathlib import Path

import recado_bot.inventory
import recado_workers.inventory
from recado_cli.updating import handover
from recado_console import sessions
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, Data, wordless

STAGING = ".restoring"  # in the files folder
MARKS = "backups:marks"  # one for each backup that was made of this data, oldest first
REPLACED = "restoring:replaced"  # who had access before the restore that is under way
_OWN = [
    wordless("marks of backups", MARKS, lasts="for ever"),
    wordless("Redis's own files", folders=("redis",), lasts="as its keys do", backup=Backup.NEVER),
    wordless("sockets", folders=("run",), lasts="while Recado runs", backup=Backup.NEVER),
    wordless(
        "a set-up, an update or a restore under way",
        REPLACED,
        folders=("setup-*", handover.FOLDER, f"files/{STAGING}"),
        lasts="until it ends",
        backup=Backup.NEVER,
    ),
    # A backup with secrets has these too, merged with those from outside the home.
    wordless("settings", folders=(".env", "mcp.json"), lasts="for ever", backup=Backup.NEVER),
]


@functools.cache
def everything() -> list[Data]:
    return [
        *recado_workers.inventory.everything(),
        *recado_bot.inventory.DATA,
        sessions.DATA,
        *_OWN,
    ]


def folders(backup: Backup) -> list[str]:
    return [folder for data in everything() if data.backup is backup for folder in data.folders]


def top_folders(backup: Backup) -> list[str]:
    return sorted({folder.partition("/")[0] for folder in folders(backup)})


def is_backed_up(key: str, *, secrets: bool) -> bool:
    """A key that nothing declares is kept: it may be that of a feature that is not installed now."""
    left_out = {Backup.NEVER} if secrets else {Backup.NEVER, Backup.WITH_SECRETS}
    return not any(data.has_key(key) for data in everything() if data.backup in left_out)


def not_worth_saving(settings: Settings) -> set[Path]:
    listings = (data.not_worth_saving for data in everything() if data.not_worth_saving)
    return {path.resolve() for listing in listings for path in listing(settings)}
