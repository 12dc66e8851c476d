"""Gateways and workers as on several machines: each reaches one Redis by a link of its own."""

import asyncio
import contextlib
import signal
import subprocess
import time
from dataclasses import dataclass

import redis

from recado_core.oversight import health
from recado_core.process.background import alongside
from recado_core.storage.store import Store
from tests.support.installation import free_port
from tests.support.waiting import until


class Link:
    """A TCP relay. While it is cut, what is sent vanishes, and no one is told until it is mended."""

    def __init__(self, to):
        self._to = to
        self._ends = set()
        self.is_cut = False

    async def open(self):
        self.server = await asyncio.start_server(self._relay, "127.0.0.1", 0, backlog=1024)
        self.url = f"redis://127.0.0.1:{self.server.sockets[0].getsockname()[1]}"

    def reset(self):
        for end in list(self._ends):
            end.transport.abort()

    async def _relay(self, reader, writer):
        ends = {writer}
        with contextlib.suppress(OSError):  # Redis is down, which the client sees as a reset
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._to)
            self._ends |= (ends := {writer, far_writer})
            await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))
        self._ends -= ends
        for end in ends:
            end.close()

    async def _copy(self, reader, writer):
        with contextlib.closing(writer):
            while chunk := await reader.read(2**16):
                if not self.is_cut:
                    writer.write(chunk)


@dataclass
class Member:
    role: str  # redis, gateway or worker
    link: Link | None = None
    process: subprocess.Popen | None = None


@dataclass
class Fault:
    kind: str
    role: str
    began: float
    ended: float


class Cluster:
    """Like `restart: always`, it starts again whatever ends."""

    def __init__(self, installation, *, workers, gateways):
        self.installation = installation
        self.port = free_port()
        roles = ["worker"] * workers + ["gateway"] * gateways
        self.members = [Member("redis"), *(Member(role, Link(self.port)) for role in roles)]
        self.store = Store(f"redis://127.0.0.1:{self.port}")
        self.faults = []

    @contextlib.asynccontextmanager
    async def running(self):
        for member in self.members[1:]:
            await member.link.open()
        try:
            async with alongside(self._keep()):
                await self.whole()
                yield self
        finally:
            await self.installation.kill()
            self.members[0].process.kill()
            for member in self.members:
                member.process.wait()
                if member.link:
                    member.link.server.close()
            await self.store.close()

    async def whole(self):
        async def all_report():
            with contextlib.suppress(redis.RedisError):
                parts = await health.live_parts(self.store)
                workers = sum(name.startswith("worker:") for name in parts)
                return "telegram" in parts and workers >= len(self.of("worker"))

        await until(all_report, lambda: self.installation.log, timeout=180)

    def of(self, role):
        return [member for member in self.members if member.role == role]

    async def _keep(self):
        while True:
            for member in self.members:
                if member.process is None or member.process.poll() is not None:
                    member.process = self._start(member)
            await asyncio.sleep(0.2)

    def _start(self, member):
        if member.link:
            self.installation.values["redis_url"] = member.link.url
            return self.installation.launch(member.role)
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        options += ["--appendonly", "yes", "--appendfsync", "always", "--loglevel", "warning"]
        return subprocess.Popen(
            ["redis-server", *options], cwd=self.installation.folder, stdout=subprocess.DEVNULL
        )

    async def suffer(self, kind, member, seconds):
        """`kind` is kill, pause or cut. Cutting Redis off cuts every link."""
        began, process = time.monotonic(), member.process
        self.installation.processes()  # so that none of its children is lost sight of
        if kind == "kill":
            process.kill()
        elif kind == "pause":
            process.send_signal(signal.SIGSTOP)
            await asyncio.sleep(seconds)
            process.send_signal(signal.SIGCONT)
        else:
            links = [m.link for m in self.members[1:] if member in (m, self.members[0])]
            for link in links:
                link.is_cut = True
            await asyncio.sleep(seconds)
            for link in links:
                link.reset()
                link.is_cut = False
        self.faults.append(Fault(kind, member.role, began, time.monotonic()))
