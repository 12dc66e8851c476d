"""One read-only query over some files. This runs in a parser's process."""

import contextlib
import json
import sqlite3
import time
from pathlib import Path
from typing import TypedDict

from recado_core.errors import Unreadable
from recado_tools.documents import tables
from recado_tools.documents.loading import quoted

MOST_ROWS = 200
SECONDS = 10

_MOST_CHARS = 16_000
_LONGEST_CELL = 500
_MOST_NOTES = 60
_LOOKING = ("table_info", "table_xinfo", "table_list", "index_list", "foreign_key_list")


class TableSource(TypedDict):
    path: str
    loaded: str | None  # the database that `loading` made of it, unless it is one itself


class QueryResult(TypedDict):
    text: str
    names: list[str]
    rows: list[list[str | float | None]]  # those that the text shows
    more: bool
    notes: str  # on how the files were read. The text ends with them


def query(
    _: bytes, *, sources: list[TableSource], sql: str, limit: float, most_rows: int = MOST_ROWS
) -> QueryResult:
    with contextlib.closing(sqlite3.connect(":memory:", uri=True, timeout=2)) as database:
        database.execute("PRAGMA trusted_schema = OFF")
        database.execute("PRAGMA temp_store = MEMORY")
        notes = []
        for source in sources:
            path = Path(source["path"])
            try:
                if source["loaded"]:
                    notes += _copy_in(database, path, source["loaded"])
                else:
                    _attach(database, path)
            except (Unreadable, sqlite3.Error) as error:
                raise Unreadable(f"{path.name} cannot be read: {error}") from None
        database.execute("PRAGMA query_only = ON")
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2**25)
        deadline = time.monotonic() + limit
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        schema = _schema(database, samples=not sql.strip())
        database.set_authorizer(_authorize)
        answer = QueryResult(text=schema, names=[], rows=[], more=False, notes="")
        try:
            if sql.strip():
                answer = _rows(database.execute(sql), most_rows)
        except sqlite3.Error as error:
            if time.monotonic() > deadline:
                raise Unreadable(f"the query took more than {limit:g} s") from None
            if any(word in str(error) for word in ("readonly", "authoriz")):
                raise Unreadable("the files are read-only, so only SELECT works") from None
            raise Unreadable(f"{error}. The tables are:\n{schema}") from None
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [
            f"{len(notes) - _MOST_NOTES} more notes. Query fewer files to see them"
        ]
    answer["notes"] = "".join(f"\n[{note}.]" for note in notes)
    answer["text"] += answer["notes"]
    return answer


def _authorize(action: int, first: str | None, *_: str | None) -> int:
    """The engine refuses writes. This keeps that switched on, and other files out."""
    pragma = action == sqlite3.SQLITE_PRAGMA and first not in (*_LOOKING, "data_version")
    denied = pragma or action in (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_DETACH)
    return sqlite3.SQLITE_DENY if denied else sqlite3.SQLITE_OK


def _attach(database: sqlite3.Connection, path: Path) -> None:
    with path.open("rb") as file:
        logs_ahead = file.read(20)[18:] == b"\2\2"
    # Even a reader would leave -wal and -shm files beside a closed database of that kind.
    closed = logs_ahead and not path.with_name(f"{path.name}-wal").exists()
    taken = [row[1] for row in database.execute("PRAGMA database_list")]
    name = tables.identifier(path.stem, [*taken, "temp"])
    uri = f"{path.as_uri()}?mode=ro&immutable={int(closed)}"
    database.execute("ATTACH ? AS ?", (uri, name))
    if database.execute("PRAGMA database_list").fetchall()[-1][2] != str(path):
        raise Unreadable.of("cause_link")  # swapped in since the path was checked


def _copy_in(database: sqlite3.Connection, path: Path, loaded: str) -> list[str]:
    """Copy in a file's tables.

    Its tables get their names only now, since those depend on the other files.
    """
    database.execute("ATTACH ? AS _loaded", (f"{Path(loaded).as_uri()}?mode=ro&immutable=1",))
    found = database.execute("SELECT name, title, notes FROM _loaded.contents").fetchall()
    notes = []
    for stored, title, remarks in found:
        taken = [name for (name,) in database.execute("SELECT name FROM main.sqlite_master")]
        name = tables.identifier(title if len(found) > 1 else path.stem, taken)
        database.execute(f"CREATE TABLE main.{quoted(name)} AS SELECT * FROM _loaded.{stored}")
        notes += [f"In {name}, {note}" for note in json.loads(remarks)]
    database.execute("DETACH _loaded")
    return notes


def _schema(database: sqlite3.Connection, *, samples: bool) -> str:
    lines = []
    for _, schema, _ in database.execute("PRAGMA database_list").fetchall():
        listing = f"SELECT name FROM {quoted(schema)}.sqlite_master WHERE type IN ('table', 'view')"
        for (name,) in database.execute(f"{listing} LIMIT 200").fetchall():
            try:
                info = database.execute(f"PRAGMA {quoted(schema)}.table_info({quoted(name)})")
                described = ", ".join(f"{row[1]} {row[2]}".strip() for row in info)
                lines.append(f"{'' if schema == 'main' else schema + '.'}{name}({described})")
                if samples:
                    first = f"SELECT * FROM {quoted(schema)}.{quoted(name)} LIMIT 3"
                    shown = _rows(database.execute(first), 3)["text"].split("\n")[1:]
                    lines += ["  " + line for line in shown]
            except sqlite3.Error as error:
                lines.append(f"{name} cannot be read: {error}")
    return "\n".join(lines)[:_MOST_CHARS] or "(no tables)"


def _rows(cursor: sqlite3.Cursor, most: int) -> QueryResult:
    names = [column[0] for column in cursor.description or ()]
    lines, size, more = [" | ".join(names)], 0, False
    rows: list[list[str | float | None]] = []
    for row in cursor:
        if more := len(rows) == most or size > _MOST_CHARS * most / MOST_ROWS:
            lines.append(f"[Only the first {len(rows)} rows. There are more.]")
            break
        rows.append([_shown(cell) if isinstance(cell, str | bytes) else cell for cell in row])
        lines.append(" | ".join(map(_shown, row)))
        size += len(lines[-1])
    text = "\n".join(lines if rows else [*lines, "(no rows)"])
    return QueryResult(text=text, names=names, rows=rows, more=more, notes="")


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, bytes):
        return f"<{len(value)} bytes>"
    text = "NULL" if value is None else str(value).replace("\n", "\\n").replace("|", "\\|")
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
