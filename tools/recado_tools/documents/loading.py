"""A CSV file or a workbook as a SQLite file. This runs in a parser's process."""

import contextlib
import gc
import json
import operator
import sqlite3
from pathlib import Path

from recado_core.errors import Unreadable
from recado_core.text.decoding import decode
from recado_tools.documents import tables
from recado_tools.documents.excel import reading as workbooks

_DETAILS_UP_TO = 2**20  # of a workbook, unpacked. A query is waiting


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def load(data: bytes, *, is_workbook: bool, decimal: str | None, into: str) -> None:
    gc.disable()  # it would search the rows for cycles again and again, for a third of the time
    try:
        _load(data, is_workbook, decimal, into)
    finally:
        gc.enable()


def _load(data: bytes, is_workbook: bool, decimal: str | None, into: str) -> None:
    if is_workbook:
        found = {
            sheet.name: _of_sheet(sheet, decimal)
            for sheet in workbooks.sheets(data, _DETAILS_UP_TO)
        }
    else:
        text = decode(data).replace("\r\n", "\n")
        found = {"": tables.from_csv(text if "\n" in text else text.replace("\r", "\n"), decimal)}
    if not (filled := {title: table for title, table in found.items() if table}):
        raise Unreadable.of("cause_empty")
    try:
        with contextlib.closing(sqlite3.connect(Path(into))) as database, database:
            database.execute("CREATE TABLE contents (name, title, notes)")
            for number, (title, table) in enumerate(filled.items()):
                _store(database, f"t{number}", title, table)
    except sqlite3.Error as error:
        raise Unreadable(str(error)) from None


def _of_sheet(sheet: workbooks.Sheet, decimal: str | None) -> tables.Table | None:
    if table := tables.from_rows(sheet.rows, decimal):
        table.notes.extend(workbooks.notes_on(sheet))
    return table


def _store(database: sqlite3.Connection, name: str, title: str, table: tables.Table) -> None:
    declared = (
        f"{quoted(column)} {_type(set(map(type, map(operator.itemgetter(n), table.rows))))}"
        for n, column in enumerate(table.names)
    )
    database.execute(f"CREATE TABLE {name} ({', '.join(declared)})")
    places = ", ".join("?" * len(table.names))
    database.executemany(f"INSERT INTO {name} VALUES ({places})", table.rows)
    database.execute(
        "INSERT INTO contents VALUES (?, ?, ?)", (name, title, json.dumps(table.notes))
    )


def _type(held: set[type]) -> str:
    # Whole numbers are REAL too, or 7 / 2 would be 3.
    return "REAL" if int in held or float in held else "TEXT"
