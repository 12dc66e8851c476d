"""Recado as users run it: the real command, in processes that a test can kill."""

import asyncio
import contextlib
import errno
import fcntl
import functools
import os
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from tests.support.waiting import until

COMMAND = str(Path(sys.executable).with_name("recado"))
_PORTS = iter(range(20_000, 32_000))


@functools.cache
def _claims():
    """A process that locks the nth byte has claimed port n, until it ends."""
    path = Path(tempfile.gettempdir()) / f"recado-test-ports-{os.getuid()}"
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def free_port():
    """A port that stays free until it is used, and while its server restarts.

    It is below those that the system hands out, and pytest's other workers see the claim on it.
    """
    for port in _PORTS:
        try:
            fcntl.lockf(_claims(), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError as error:
            if error.errno not in (errno.EAGAIN, errno.EACCES, errno.EADDRINUSE):
                raise
        else:
            return port
    raise AssertionError("No port is free")


def alive(process):
    """A killed process is a zombie once its first thread ends. The others still hold its locks."""
    try:
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False


@dataclass
class Ran:
    status: int
    out: str
    err: str


class Installation:
    def __init__(self, folder, values):
        self.folder = folder
        self.values = {"console_port": free_port(), **values}
        self.variables = {}  # that are not Recado's own settings
        self.program = COMMAND
        self.process = None
        self._started = set()

    @property
    def env(self):
        """Nothing of the machine's own settings or keys."""
        given = {name: value for name, value in self.values.items() if value is not None}
        ours = {f"RECADO_{name.upper()}": str(value) for name, value in given.items()}
        basics = {"PATH": os.defpath, "HOME": str(self.folder), "LANG": "C.UTF-8"}
        return basics | ours | self.variables

    @property
    def log(self):
        return (self.folder / "recado.log").read_text()

    async def command(self, *arguments, typed=""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        child = await asyncio.create_subprocess_exec(
            self.program, *map(str, arguments), env=self.env, cwd=self.folder, **pipes
        )
        self._remember(child.pid)
        out, err = await child.communicate(typed.encode())
        return Ran(child.returncode, out.decode(), err.decode())

    def launch(self, *arguments, program=None, env=None):
        with (self.folder / "recado.log").open("ab") as log:
            process = subprocess.Popen(
                [program or self.program, *arguments],
                env=env or self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._remember(process.pid)
        return process

    async def start(self, *, wait=True):
        self.process = self.launch("run")
        if wait:
            await self.healthy()

    async def health(self):
        url = f"http://127.0.0.1:{self.values['console_port']}/healthz"
        async with httpx.AsyncClient(trust_env=False, verify=False) as client:
            with contextlib.suppress(httpx.TransportError):  # not listening yet
                return await client.get(url)

    async def healthy(self):
        async def ok():
            await asyncio.sleep(0.1)
            assert self.process.poll() is None, self.log
            return (response := await self.health()) and response.status_code == 200

        await until(ok, lambda: self.log)

    def _remember(self, pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            self._started.add(psutil.Process(pid))

    def processes(self):
        """All that this installation started, orphans included."""
        for process in list(self._started):
            with contextlib.suppress(psutil.NoSuchProcess):
                self._started.update(process.children(recursive=True))
        return [process for process in self._started if alive(process)]

    def children(self, role):
        found, names = [], ("redis", "valkey") if role == "redis" else (role,)
        for child in psutil.Process(self.process.pid).children():
            with contextlib.suppress(psutil.NoSuchProcess):
                if alive(child) and (
                    role in child.cmdline() or any(n in child.name() for n in names)
                ):
                    found.append(child)
        return found

    def child(self, role):
        """`role` is redis, gateway or worker."""
        return self.children(role)[0]

    async def kill(self):
        """As a power cut would."""
        while left := self.processes():
            for sent in (signal.SIGSTOP, signal.SIGKILL):
                for process in left:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        process.send_signal(sent)
            await asyncio.sleep(0.02)
        if self.process:
            self.process.wait()

    async def stop(self, sent=signal.SIGTERM):
        self.processes()
        self.process.send_signal(sent)
        await until(lambda: self.process.poll() is not None, lambda: self.log)
        return self.process.returncode
