"""One read-only query over some files. This runs in a parser's process."""

import contextlib
import sqlite3
import time
from pathlib import Path
from typing import TypedDict

from recado_tools.documents import parsers, tables
from recado_tools.documents.kinds import Kind
from recado_tools.parsing.errors import Unreadable

MOST_ROWS = 200
SECONDS = 10

_MOST_CHARS = 16_000
_LONGEST_CELL = 500
_LOOKING = ("table_info", "table_xinfo", "table_list", "index_list", "foreign_key_list")


class Source(TypedDict):
    path: str
    kind: str
    size: int  # of its part of the data. A database has none: it is opened where it is


def query(
    data: bytes, *, sources: list[Source], sql: str, decimal: str | None, limit: float
) -> str:
    with contextlib.closing(sqlite3.connect(":memory:", uri=True, timeout=2)) as database:
        database.execute("PRAGMA trusted_schema = OFF")
        database.execute("PRAGMA temp_store = MEMORY")
        notes = []
        for source in sources:
            content, data, path = data[: source["size"]], data[source["size"] :], source["path"]
            try:
                if source["kind"] == Kind.SQLITE:
                    _attach(database, Path(path))
                else:
                    notes += _load(database, Path(path), source["kind"], content, decimal)
            except (Unreadable, sqlite3.Error) as error:
                raise Unreadable(f"{Path(path).name} cannot be read: {error}") from None
        database.commit()
        database.execute("PRAGMA query_only = ON")
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2**25)
        deadline = time.monotonic() + limit
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        schema = _schema(database, samples=not sql.strip())
        database.set_authorizer(_authorize)
        try:
            answer = _rows(database.execute(sql), MOST_ROWS) if sql.strip() else schema
        except sqlite3.Error as error:
            if time.monotonic() > deadline:
                raise Unreadable(f"the query took more than {limit:g} s") from None
            if any(word in str(error) for word in ("readonly", "authoriz")):
                raise Unreadable("the files are read-only, so only SELECT works") from None
            raise Unreadable(f"{error}. The tables are:\n{schema}") from None
    return "\n".join([answer, *(f"[{note}.]" for note in notes[:20])])


def _authorize(action: int, first: str | None, *_: str | None) -> int:
    """The engine refuses writes. This keeps that switched on, and other files out."""
    pragma = action == sqlite3.SQLITE_PRAGMA and first not in (*_LOOKING, "data_version")
    denied = pragma or action in (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_DETACH)
    return sqlite3.SQLITE_DENY if denied else sqlite3.SQLITE_OK


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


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
        raise Unreadable("it is a link")  # swapped in since the path was checked


def _load(
    database: sqlite3.Connection, path: Path, kind: str, content: bytes, decimal: str | None
) -> list[str]:
    if kind == Kind.EXCEL:
        found = {name: tables.from_rows(rows, decimal) for name, rows in parsers.sheets(content)}
    else:
        found = {path.stem: tables.from_csv(content.decode(), decimal)}
    if not (filled := {title: table for title, table in found.items() if table}):
        raise Unreadable("it is empty")
    notes = []
    for title, table in filled.items():
        taken = [name for (name,) in database.execute("SELECT name FROM main.sqlite_master")]
        name = tables.identifier(title if len(filled) > 1 else path.stem, taken)
        declared = (
            f"{_quoted(column)} {_type({type(row[n]) for row in table.rows})}"
            for n, column in enumerate(table.names)
        )
        database.execute(f"CREATE TABLE {_quoted(name)} ({', '.join(declared)})")
        places = ", ".join("?" * len(table.names))
        database.executemany(f"INSERT INTO {_quoted(name)} VALUES ({places})", table.rows)
        notes += [f"In {name}, {note}" for note in table.notes]
    return notes


def _type(held: set[type]) -> str:
    # Whole numbers are REAL too, or 7 / 2 would be 3.
    return "REAL" if int in held or float in held else "TEXT"


def _schema(database: sqlite3.Connection, *, samples: bool) -> str:
    lines = []
    for _, schema, _ in database.execute("PRAGMA database_list").fetchall():
        listing = (
            f"SELECT name FROM {_quoted(schema)}.sqlite_master WHERE type IN ('table', 'view')"
        )
        for (name,) in database.execute(f"{listing} LIMIT 200").fetchall():
            try:
                info = database.execute(f"PRAGMA {_quoted(schema)}.table_info({_quoted(name)})")
                described = ", ".join(f"{row[1]} {row[2]}".strip() for row in info)
                lines.append(f"{'' if schema == 'main' else schema + '.'}{name}({described})")
                if samples:
                    first = f"SELECT * FROM {_quoted(schema)}.{_quoted(name)} LIMIT 3"
                    lines += [
                        "  " + line for line in _rows(database.execute(first), 3).split("\n")[1:]
                    ]
            except sqlite3.Error as error:
                lines.append(f"{name} cannot be read: {error}")
    return "\n".join(lines)[:_MOST_CHARS] or "(no tables)"


def _rows(cursor: sqlite3.Cursor, most: int) -> str:
    lines, size = [" | ".join(column[0] for column in cursor.description or ())], 0
    for row in cursor:
        if len(lines) > most or size > _MOST_CHARS:
            return "\n".join([*lines, f"[Only the first {len(lines) - 1} rows. There are more.]"])
        lines.append(" | ".join(map(_shown, row)))
        size += len(lines[-1])
    return "\n".join(lines if len(lines) > 1 else [*lines, "(no rows)"])


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, bytes):
        return f"<{len(value)} bytes>"
    text = "NULL" if value is None else str(value).replace("\n", "\\n").replace("|", "\\|")
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
