"""Files that were written while a third party's text was in view.

Reading one marks a conversation as that text did. Otherwise a page could leave its instructions in
a file, to be obeyed after /new.
"""

import asyncio
import os
from pathlib import Path

from recado_core.identity.ids import AudienceId
from recado_core.storage.declared import Backup, Because, Data, Moving
from recado_core.storage.store import Batch, Store
from recado_tools.context import ToolContext
from recado_tools.workspace.paths import Reach

_EVERY_FILE = "*"
_MOST = 5000


def _key(audience: AudienceId) -> str:
    return f"foreign-files:{audience}"


async def of(store: Store, audience: AudienceId) -> frozenset[str]:
    return frozenset(await store.redis.smembers(_key(audience)))


def holds(ctx: ToolContext, reach: Reach, real: Path) -> bool:
    return is_among(ctx.foreign_files, reach, real)


def is_among(marked: frozenset[str], reach: Reach, real: Path) -> bool:
    return bool({_EVERY_FILE, _name(reach, real)} & marked)


def _name(reach: Reach, real: Path) -> str:
    """Plain ASCII, whatever bytes the name has."""
    return ascii(reach.show(real))


async def note(ctx: ToolContext, files: list[Path]) -> None:
    """Mark files as foreign at once, and not with the call's result, which a crash could lose."""
    reach, key = Reach.of(ctx), _key(ctx.origin.audience)
    if files:
        full = len(files) + await ctx.store.redis.scard(key) > _MOST
        batch = ctx.lease.batch()
        batch.add("SADD", key, *([_EVERY_FILE] if full else (_name(reach, one) for one in files)))
        await batch.commit()


async def follow(batch: Batch, audience: AudienceId, reach: Reach, old: Path, new: Path) -> None:
    """Keep a file's mark through a change of name."""
    if await batch.store.redis.sismember(_key(audience), _name(reach, old)):
        batch.add("SADD", _key(audience), _name(reach, new))


def drop(batch: Batch, audience: AudienceId, path: str) -> None:
    """Drop the mark of a file that is erased for good."""
    batch.add("SREM", _key(audience), ascii(path))


async def changed_since(ctx: ToolContext, moment: float) -> list[Path]:
    """List the files that changed, by the time of their last change of any kind, which a command
    cannot set.
    """
    reach = Reach.of(ctx)

    def look() -> list[Path]:
        walked = (one for root in (reach.workspace, *reach.extra) for one in os.walk(root))
        files = (Path(folder, name) for folder, _, names in walked for name in names)
        return [one for one in files if reach.allows(one) and one.lstat().st_ctime >= moment]

    return await asyncio.to_thread(look)


async def _copy(move: Moving) -> None:
    if names := await of(move.store, move.source):
        move.batch.add("SADD", _key(move.target), *names)


async def _move(move: Moving) -> None:
    await _copy(move)
    move.batch.add("DEL", _key(move.source))


_OF_FILES = Because("They are names of files, and go by the same rules.")
DATA = Data(
    name="files with others' text",
    keys=("foreign-files:*",),
    forget=_OF_FILES,
    link=_move,
    unlink=_copy,
    export=_OF_FILES,
    retention=Because(f"Past {_MOST} names, every file counts."),
    backup=Backup.ALWAYS,
)
