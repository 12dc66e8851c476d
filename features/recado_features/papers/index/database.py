"""One source's passages and their words, in a SQLite file. Its methods block, so use a thread."""

import contextlib
import json
import logging
import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from recado_core.storage import atomic

log = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE papers (id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp, saved_at, problem, cause);
CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT, paper, place, start, vector, waits, text);
CREATE INDEX passages_by_paper ON passages (paper);
CREATE INDEX passages_by_vector ON passages (vector);
CREATE INDEX passages_waiting ON passages (id) WHERE waits;
CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = "ascii tokenchars '~'", detail = none);
CREATE TABLE state (embedder, scrub_at, dirty_since);
INSERT INTO state VALUES ('', NULL, NULL);
"""
_PAPER = "path, stamp, saved_at, problem, cause"
_AMONG = "IN (SELECT value FROM json_each(?))"
_WAIT_SECONDS = 60  # for a writer, which at worst rewrites the file


@dataclass(frozen=True)
class Paper:
    path: str  # in its source
    stamp: str
    saved_at: float
    problem: str = ""  # why some or all of it is unread
    cause: str = ""  # the same, as a key

    @property
    def name(self) -> str:
        return Path(self.path).name


class Passage(NamedTuple):
    place: str  # such as "page 3", if the file has such
    start: int  # its offset, for `read_file`
    text: str
    terms: str
    vector: str  # the id of its vector in Chroma. Empty if it is found by its words alone


class IndexState(NamedTuple):
    embedder: str = ""  # that the passages which no longer wait were embedded by
    scrub_at: float | None = None  # when the traces of removed text are due to go
    dirty_since: float | None = None
    waiting: int = 0  # passages, for their vectors


class PaperDatabase:
    """A file that is missing, or damaged, reads as an empty one."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def stamps(self) -> dict[str, str]:
        return {
            os.fsdecode(path): stamp for path, stamp in self._rows("SELECT path, stamp FROM papers")
        }

    def state(self) -> IndexState:
        rows = self._rows("SELECT *, (SELECT count(*) FROM passages WHERE waits) FROM state")
        return IndexState(*rows[0]) if rows else IndexState()

    def unread(self) -> list[Paper]:
        return [
            _paper(row) for row in self._rows(f"SELECT {_PAPER} FROM papers WHERE problem != ''")
        ]

    def wordings(self) -> Iterator[tuple[Paper, str]]:
        """Yield each paper with all of its text."""
        with self._open() as database:
            for paper_id, *row in database.execute(f"SELECT id, {_PAPER} FROM papers").fetchall():
                texts = database.execute(
                    "SELECT text FROM passages WHERE paper = ? ORDER BY id", [paper_id]
                )
                yield _paper(row), "".join(text for (text,) in texts)

    def size(self) -> int:
        return sum(count for (count,) in self._rows("SELECT count(*) FROM passages"))

    def holding(self, terms: Collection[str]) -> dict[int, int]:
        """Give the passages that have any of these terms, each with its paper's id."""
        found = "SELECT id, paper FROM words JOIN passages ON id = words.rowid WHERE words MATCH ?"
        return dict(self._rows(found, " OR ".join(f'"{term}"' for term in terms)))

    def with_vectors(self, vectors: Collection[str]) -> list[tuple[int, int, str]]:
        """Give the passages that have these vectors: each one's id, its paper's and its vector's."""
        return self._rows(
            f"SELECT id, paper, vector FROM passages WHERE vector {_AMONG}", _listed(vectors)
        )

    def paths(self, papers: Collection[int]) -> dict[int, str]:
        rows = self._rows(f"SELECT id, path FROM papers WHERE id {_AMONG}", _listed(papers))
        return {paper: os.fsdecode(path) for paper, path in rows}

    def passages(self, ids: Collection[int]) -> dict[int, tuple[Paper, Passage]]:
        rows = self._rows(
            f"SELECT passages.id, place, start, text, '', vector, {_PAPER} "
            f"FROM passages JOIN papers ON papers.id = paper WHERE passages.id {_AMONG}",
            _listed(ids),
        )
        return {row[0]: (_paper(row[6:]), Passage(*row[1:6])) for row in rows}

    def vectors(self) -> set[str]:
        return {
            vector for (vector,) in self._rows("SELECT vector FROM passages WHERE vector != ''")
        }

    def waiting(self, most: int) -> list[int]:
        return [
            passage
            for (passage,) in self._rows("SELECT id FROM passages WHERE waits LIMIT ?", most)
        ]

    def put(self, papers: Sequence[tuple[Paper, Sequence[Passage]]], scrub_within: float) -> None:
        """Store papers, in place of their earlier versions."""
        with self._open(create=True) as database:
            _remove(database, [paper.path for paper, _ in papers], scrub_within)
            for paper, passages in papers:
                row = (
                    os.fsencode(paper.path),
                    paper.stamp,
                    paper.saved_at,
                    paper.problem,
                    paper.cause,
                )
                added = database.execute(
                    f"INSERT INTO papers ({_PAPER}) VALUES (?, ?, ?, ?, ?)", row
                )
                for one in passages:
                    passage = database.execute(
                        "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                        (
                            added.lastrowid,
                            one.place,
                            one.start,
                            one.vector,
                            bool(one.vector),
                            one.text,
                        ),
                    )
                    database.execute(
                        "INSERT INTO words (rowid, terms) VALUES (?, ?)",
                        (passage.lastrowid, one.terms),
                    )

    def remove(self, paths: Collection[str]) -> None:
        with self._open() as database:
            _remove(database, paths, scrub_within=0)

    def doubt(self, causes: Collection[str]) -> None:
        """Have the papers that were unread for these causes read again."""
        self._rows(f"UPDATE papers SET stamp = '' WHERE cause {_AMONG}", _listed(causes))

    def note_embedded(self, passages: Collection[int]) -> None:
        self._rows(f"UPDATE passages SET waits = 0 WHERE id {_AMONG}", _listed(passages))

    def embed_again(self, embedder: str) -> None:
        with self._open() as database:
            database.execute("UPDATE passages SET waits = vector != ''")
            database.execute("UPDATE state SET embedder = ?", [embedder])

    def rewrite(self) -> None:
        """Write the file anew, so that it keeps no trace of what was removed."""
        with self._open() as database:
            database.execute("INSERT INTO words (words) VALUES ('rebuild')")
            database.commit()
            database.execute("VACUUM")

    def note_scrubbed(self) -> None:
        self._rows("UPDATE state SET scrub_at = NULL, dirty_since = NULL")

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with self._open() as database:
            return database.execute(sql, values).fetchall()
        return []  # the file was damaged

    @contextlib.contextmanager
    def _open(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        if create and not self._file.exists():
            with contextlib.closing(_empty()) as empty:
                atomic.write(self._file, empty.serialize(), private=True)
        try:
            database = sqlite3.connect(
                f"{self._file.absolute().as_uri()}?mode=rw", _WAIT_SECONDS, uri=True
            )
        except sqlite3.OperationalError:
            if self._file.exists():
                raise
            database = _empty()
        try:
            with contextlib.closing(database), database:
                yield database
        except sqlite3.DatabaseError as error:
            is_damaged = error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
            if not is_damaged and "no such table" not in str(error):
                raise
            log.warning("An index of papers is damaged, so it is built again: %s", error)
            self._file.unlink(missing_ok=True)


def _empty() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.executescript(_SCHEMA)
    return database


def _remove(database: sqlite3.Connection, paths: Collection[str], scrub_within: float) -> None:
    for path in paths:
        for (paper,) in database.execute(
            "SELECT id FROM papers WHERE path = ?", [os.fsencode(path)]
        ).fetchall():
            database.execute(
                "DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE paper = ?)",
                [paper],
            )
            database.execute("DELETE FROM passages WHERE paper = ?", [paper])
            database.execute("DELETE FROM papers WHERE id = ?", [paper])
            database.execute(
                "UPDATE state SET scrub_at = min(coalesce(scrub_at, :due), :due), "
                "dirty_since = coalesce(dirty_since, :now)",
                {"now": time.time(), "due": time.time() + scrub_within},
            )


def _paper(row: Sequence[Any]) -> Paper:
    return Paper(os.fsdecode(row[0]), *row[1:])


def _listed(values: Collection[object]) -> str:
    return json.dumps(list(values))
