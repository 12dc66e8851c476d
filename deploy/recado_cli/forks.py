"""The first gateway and workers are forks of `recado run`, so they share what it has imported.

Each loads the rest while Redis starts, and then waits for the word. One that dies is replaced by an
ordinary process: by then the supervisor has threads, and forking it would not be safe.
"""

import asyncio
import contextlib
import gc
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from setproctitle import setproctitle

from recado_cli.errors import plain_errors
from recado_core.process import children


class Fork:
    def __init__(self, role: str, load: Callable[[], object], play: Callable[[], None]) -> None:
        forking, parent = multiprocessing.get_context("fork"), os.getpid()
        word, self._word = forking.Pipe(duplex=False)

        def live() -> None:
            os.setsid()
            children.die_with(parent)
            os.environ["SPT_NOENV"] = "1"  # or the title may overwrite the environment
            setproctitle(f"recado {role}")
            with plain_errors():
                load()
                with word:
                    word.recv()
                play()

        self._process = forking.Process(target=live, name=role)
        self._process.start()
        word.close()
        self._ended = asyncio.Event()

    def begin(self) -> None:
        loop, sentinel = asyncio.get_running_loop(), self._process.sentinel

        def note_the_end() -> None:
            loop.remove_reader(sentinel)
            self._ended.set()

        loop.add_reader(sentinel, note_the_end)
        with self._word, contextlib.suppress(BrokenPipeError):  # then `wait` says how it ended
            self._word.send(True)

    @property
    def returncode(self) -> int | None:
        return self._process.exitcode

    async def wait(self) -> int:
        await self._ended.wait()
        while (status := self.returncode) is None:  # its files close a moment before it is gone
            await asyncio.sleep(0.01)
        return status

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()


@contextlib.contextmanager
def forking() -> Iterator[Callable[[str, Callable[[], object], Callable[[], None]], Fork | None]]:
    """Gives what makes a fork, or None where that is unsafe. No fork outlives the block."""
    made: list[Fork] = []

    def fork(role: str, load: Callable[[], object], play: Callable[[], None]) -> Fork | None:
        if sys.platform != "linux" or len([*Path("/proc/self/task").iterdir()]) > 1:
            return None
        gc.freeze()  # collecting writes to every object, which would end the sharing
        made.append(Fork(role, load, play))
        return made[-1]

    try:
        yield fork
    finally:
        for one in made:
            one.kill()
