"""The real `recado run`, with its defaults, between the stand-ins."""

import asyncio
import contextlib
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import psutil

from recado_core.settings import Settings
from recado_memory import embedder
from tests.standins.model import API_KEY, Model
from tests.standins.telegram import TOKEN, Telegram
from tests.support.installation import Installation
from tests.support.memory import answer_memory_calls
from tests.support.waiting import until

KINDS = {  # by a word of the command line
    "recado run": "console",
    "gateway": "gateway",
    "recado worker": "worker",
    "-server": "redis",
    "vectors.server": "index",
    "parsing": "parser",
    "backup": "backup",
}


@dataclass
class Stage:
    installation: Installation
    telegram: Telegram
    model: Model

    def pss_mib(self):
        return self.pss_by_process().total()

    def pss_by_process(self):
        """MiB, by what each process is."""
        sizes = Counter()
        for process in self.installation.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                command = " ".join(process.cmdline())
                kind = next((kind for word, kind in KINDS.items() if word in command), "other")
                sizes[kind] += process.memory_full_info().pss / 2**20
        return sizes

    def cpu_seconds(self):
        return sum(sum(p.cpu_times()[:2]) for p in self.installation.processes())

    async def exchange(self, user, text):
        """Seconds from a message to its whole answer, by the stand-in's own clock."""
        asked, wanted = self.telegram.say(user, text), f"You said: {text}"

        async def answer():
            await asyncio.sleep(0.02)
            return next((m for m in self.telegram.replies(user)[-1:] if m.text == wanted), None)

        found = await until(answer, lambda: self.installation.log, timeout=600)
        return found.versions[-1][0] - asked.sent_at

    async def warm(self):
        """Until the embedder is loaded, as it is in daily use."""
        await self.exchange(1, "hi")
        processes = self.installation.processes
        await until(lambda: any("recado_memory.vectors.server" in p.cmdline() for p in processes()))
        await asyncio.sleep(5)


@contextlib.asynccontextmanager
async def staged(**settings):
    await embedder.download(cache := Settings().cache_dir)
    with tempfile.TemporaryDirectory() as folder:
        async with Telegram() as telegram, Model() as model:
            model.asides.append(answer_memory_calls)
            values = {
                "home": Path(folder, "home"),
                "cache_dir": cache,
                "model": "openai/standin",
                "model_api_base": f"{model.url}/v1",
                "model_api_key": API_KEY,
                "model_price": "0.001,0.001",
                "telegram_token": TOKEN,
                "telegram_api_url": telegram.url,
                "owners": "telegram:1",
                "allow": "*",
            }
            installation = Installation(Path(folder), values | settings)
            try:
                await installation.start()
                yield Stage(installation, telegram, model)
            finally:
                await installation.kill()
