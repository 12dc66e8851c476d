"""SQL over an audience's files. Each is read once, and kept as a database for later queries."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from recado_core.errors import Unreadable
from recado_core.identity.ids import AudienceId, new_id
from recado_core.process.resources import Resources
from recado_core.storage.caches import Cache
from recado_tools.context import ToolContext
from recado_tools.documents import loading
from recado_tools.documents import sql as engine
from recado_tools.documents.kinds import FileKind, kind_of
from recado_tools.parsing.pool import parse
from recado_tools.tool import ToolError
from recado_tools.workspace import textfiles
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.tools.reading import note_source

TABLES = Cache(name="tables", seconds=86_400, most_bytes=300 * 2**20)
_LOADING_SECONDS = 60


async def query(
    ctx: ToolContext,
    paths: Sequence[str],
    sql: str,
    decimal: str | None = None,
    most_rows: int = engine.MOST_ROWS,
) -> engine.QueryResult:
    reach, sources = Reach.of(ctx), []
    for real in dict.fromkeys(map(reach.resolve, paths)):
        try:
            loaded = await _loaded(ctx.resources, ctx.origin.audience, real, decimal)
        except Unreadable as error:
            raise ToolError(f"{real.name} cannot be read: {error}.") from None
        sources.append(engine.TableSource(path=str(real), loaded=loaded))
        note_source(ctx, reach, real)
    try:
        return await _ask(ctx.resources, sources, sql, most_rows)
    except Unreadable as error:
        raise ToolError(str(error)) from None


async def describe(resources: Resources, audience: AudienceId, real: Path) -> str:
    """A file's tables, with their first rows. Raises `Unreadable` or `ToolError`."""
    source = engine.TableSource(
        path=str(real), loaded=await _loaded(resources, audience, real, None)
    )
    return (await _ask(resources, [source], ""))["text"]


async def _ask(
    resources: Resources,
    sources: list[engine.TableSource],
    sql: str,
    most_rows: int = engine.MOST_ROWS,
) -> engine.QueryResult:
    options = {"sources": sources, "sql": sql, "limit": engine.SECONDS, "most_rows": most_rows}
    return await parse(resources, engine.query, b"", seconds=engine.SECONDS + 20, **options)


async def _loaded(
    resources: Resources, audience: AudienceId, real: Path, decimal: str | None
) -> str | None:
    kind, content, digest = await asyncio.to_thread(_table_file, real)
    if kind is FileKind.SQLITE:
        return None
    folder = TABLES.folder(resources.settings, audience).resolve()
    kept = folder / f"{digest}-{ord(decimal or '?')}.sqlite"
    if not kept.exists():
        # Queries that come together wait for the one that reads it.
        async with resources.leases.hold(f"table:{audience}:{digest}", wait=True):
            if not kept.exists():
                await _load(resources, content, kind, decimal, kept)
    return str(kept)


async def _load(
    resources: Resources, content: bytes, kind: FileKind, decimal: str | None, kept: Path
) -> None:
    kept.parent.mkdir(parents=True, exist_ok=True)
    await asyncio.to_thread(TABLES.trim, kept.parent)
    draft = kept.with_name(f".{new_id()}")
    options = {"is_workbook": kind is FileKind.EXCEL, "decimal": decimal, "into": str(draft)}
    try:
        await parse(resources, loading.load, content, seconds=_LOADING_SECONDS, **options)
        draft.replace(kept)
    finally:
        draft.unlink(missing_ok=True)


def _table_file(real: Path) -> tuple[FileKind, bytes, str]:
    if real.is_file():
        with real.open("rb") as file:
            if file.read(16) == b"SQLite format 3\0":
                return FileKind.SQLITE, b"", ""  # of any size, since it is opened where it is
    content = textfiles.read_bytes(real)
    if (kind := kind_of(content, real.name)) not in (FileKind.TEXT, FileKind.EXCEL):
        raise ToolError(f"{real.name} is not a CSV, Excel or SQLite file.")
    return kind, content, textfiles.checksum(content)
