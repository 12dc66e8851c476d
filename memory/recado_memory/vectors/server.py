"""The process that holds the local embedder and Chroma's client, behind a private socket.

    python -m recado_memory.vectors.server SOCKET

A connection carries one line of JSON each way. The process ends when it is idle.
"""

import fcntl
import functools
import json
import logging
import os
import socketserver
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy  # noqa: F401 - two threads that import it at once would break it

from recado_core.process import heap
from recado_memory.vectors import packing

log = logging.getLogger(__name__)

IDLE_SECONDS = 60
MOST_OPEN = 16  # enough for a large household. Each embedded collection has its threads and memory


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128
    timeout = 1

    def __init__(self, socket: Path) -> None:
        super().__init__(str(socket), _Request)
        self.used_at = time.monotonic()
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._open: dict[str, Any] = {}  # collections, the longest unused first

    @property
    def is_idle(self) -> bool:
        is_working = any(lock.locked() for lock in list(self._locks.values()))
        return not is_working and time.monotonic() - self.used_at > IDLE_SECONDS

    def answer(self, action: str, place: str, name: str = "", **arguments: Any) -> Any:
        """Run an action on the embedder in the folder `place`, or on a collection at `place`."""
        if action == "embed":
            with self._locks[place]:
                model = _model(place)
            if arguments.get("can_wait") and sys.platform == "linux":
                os.nice(5)  # there, it is only this request's thread that gives way
            return packing.pack(model.embed(arguments["texts"]))
        self._close_the_oldest()
        with self._locks[key := place + name]:
            self._open[key] = collection = self._open.pop(key, None) or _collection(place, name)
            return getattr(collection, action)(**arguments)

    def _close_the_oldest(self) -> None:
        for key in list(self._open)[:-MOST_OPEN]:
            if (lock := self._locks[key]).acquire(blocking=False):
                try:
                    if collection := self._open.pop(key, None):
                        collection.close()
                        heap.trim()
                finally:
                    lock.release()


class _Request(socketserver.StreamRequestHandler):
    server: _Server

    def handle(self) -> None:
        self.server.used_at = time.monotonic()
        if not (line := self.rfile.readline()).endswith(b"\n"):
            return  # the caller has given up
        try:
            reply = {"result": self.server.answer(**json.loads(line))}
        except BaseException as error:  # a panic in Chroma's Rust is no `Exception`
            log.exception("A request failed")
            reply = {"error": f"{type(error).__name__}: {error}".splitlines()[0][:300]}
        self.server.used_at = time.monotonic()
        self.wfile.write(json.dumps(reply).encode() + b"\n")


@functools.cache
def _model(folder: str) -> Any:
    from recado_memory.embedders.local import LocalModel

    return LocalModel(Path(folder))


def _collection(place: str, name: str) -> Any:
    from recado_memory.vectors.collection import ShelfCollection

    return ShelfCollection(place, name)


def serve(socket: Path) -> None:
    """Serve the vectors.

    Return at once if another process serves this socket: two must never share Chroma's files.
    """
    with socket.with_suffix(".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        socket.unlink(missing_ok=True)
        with _Server(socket) as server:
            while not server.is_idle and socket.exists():
                server.handle_request()
            socket.unlink(missing_ok=True)
        os._exit(0)  # with the lock still held, since Chroma's threads have the files open


if __name__ == "__main__":
    os.umask(0o077)
    heap.share_between_threads()  # or each of Chroma's many threads keeps what it has freed
    serve(Path(sys.argv[1]))
