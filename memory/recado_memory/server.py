"""The embedded Chroma server. Run as a module, it serves a folder on a free loopback port."""

import contextlib
import fcntl
import shutil
import socket
import sqlite3
import sys
from pathlib import Path

# Of a log entry that the metadata has taken in, Chroma still needs only the vector.
_SCRUB = """
UPDATE embeddings_queue SET metadata = NULL WHERE seq_id <= (
    SELECT min(seq_id) FROM max_seq_id
    WHERE segment_id IN (SELECT id FROM segments WHERE scope = 'METADATA')
);
INSERT INTO embedding_fulltext_search(embedding_fulltext_search) VALUES ('optimize');
VACUUM;
"""


def folder(home: Path) -> Path:
    return home / "chroma"


def database(home: Path) -> Path:
    return folder(home) / "data" / "chroma.sqlite3"


def changed_at(home: Path) -> int | None:
    with contextlib.suppress(FileNotFoundError):
        return database(home).stat().st_mtime_ns
    return None


def flaw(home: Path) -> str | None:
    """What SQLite finds wrong with Chroma's file, if it has one."""
    if not (file := database(home)).exists():
        return None
    try:
        with contextlib.closing(
            sqlite3.connect(f"{file.as_uri()}?mode=rw", 30, uri=True)
        ) as opened:
            found = [row for [row] in opened.execute("PRAGMA quick_check")]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        found = [str(error)]
    # Recado never reads Chroma's text index, which another version of SQLite may have written.
    return next((f"{file}: {row}" for row in found if row != "ok" and "FTS5" not in row), None)


def url(home: Path) -> str | None:
    """None unless it is running: a port that it had before may be another program's by now."""
    if not database(home).exists():  # what it took now would go into a deleted file
        return None
    try:
        with (folder(home) / "port").open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return f"http://127.0.0.1:{port}" if (port := file.read()) else None
    except FileNotFoundError:
        return None
    return None


def drop_vectors(home: Path) -> None:
    """Chroma reads nothing if these files are damaged, though Recado keeps nothing in them."""
    for segment in database(home).parent.iterdir():
        if segment.is_dir():
            shutil.rmtree(segment)


def scrub(home: Path) -> None:
    """Clear what a deletion leaves in Chroma's file: its log, its text index and its free pages.

    Chroma has no call for this. SQLite's own locks make it safe while the server runs.
    """
    if not (file := database(home)).exists():
        return
    with contextlib.closing(sqlite3.connect(file, timeout=30, isolation_level=None)) as opened:
        opened.executescript(_SCRUB)


def _serve(home: Path) -> None:
    # What `chroma run` calls, without the 70 MB of the Python client that it imports first.
    import chromadb_rust_bindings  # type: ignore[import-untyped]

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    with (folder(home) / "port").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(port)
        file.flush()
        where = ["--path", str(folder(home) / "data"), "--host", "127.0.0.1", "--port", port]
        chromadb_rust_bindings.cli(["chroma", "run", *where])


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
