"""A command in a real pseudo-terminal."""

import asyncio
import io
import signal
import tempfile
from pathlib import Path

import pexpect

from tests.standins.telegram import USERNAME
from tests.support.service_managers import ServiceManagers
from tests.support.waiting import PATIENCE


class Terminal:
    def __init__(self, installation, env, *arguments, no_systemd=True):
        env = installation.env | env
        if no_systemd:  # so that the set-up never reaches this machine's own
            folder = Path(tempfile.mkdtemp(dir=installation.values["home"].parent), "bin")
            env["PATH"] = ServiceManagers(folder, "systemctl").first_on(env["PATH"])
        self.child = pexpect.spawn(
            installation.program,
            list(arguments),
            env=env,
            cwd=installation.folder,
            # A suite that was started in the background would pass on that it ignores Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            encoding="utf-8",
            timeout=PATIENCE,
        )
        self.child.logfile_read = self.screen = io.StringIO()
        installation._remember(self.child.pid)

    async def sees(self, pattern):
        await asyncio.to_thread(self.child.expect, pattern)
        return self.child.match

    async def answers(self, *pairs):
        for question, answer in pairs:
            await self.sees(f"{question}[^\n]*: ")
            self.child.sendline(answer)

    async def code(self):
        return (await self.sees(rf"t\.me/{USERNAME}\?start=(\w+) "))[1]

    async def status(self):
        await self.sees(pexpect.EOF)
        assert "Traceback" not in self.screen.getvalue()
        return await asyncio.to_thread(self.child.wait)
