"""Stores a little of everything with this release, for later releases to open.

    python -m tests.released.write

Run it once for each new format, and never change what it wrote for a released one.
"""

import asyncio
import os
import sys
import tarfile
import tempfile
from pathlib import Path

from recado_cli.stores import running_stores
from recado_core.storage import formats
from tests.standins.model import API_KEY, Model, call, say
from tests.standins.telegram import TOKEN, Telegram
from tests.support.installation import Installation
from tests.support.memory import answer_memory_calls, indexed
from tests.support.phone import Phone
from tests.support.running import Recado

FOLDER = Path(__file__).with_name(f"format-{formats.CURRENT}").absolute()
_A_CENTURY = 100 * 365 * 86_400


async def use(recado, model, ada, bea):
    await ada.asks("/timezone Europe/Madrid", "Madrid")
    await ada.asks("/usage limit month 77", "77")
    await ada.asks("/digest 8:15", "08:15")
    await bea.asks("My hamster is called Biscuit", "You said")
    await ada.in_group().asks("/enable", "I am now on")
    await ada.in_group().mentions("we meet on Fridays", "You said")
    model.will(call("remember", text="The boat is called Quokka"))
    await ada.asks("remember my boat", "Noted")
    model.will(call("set_reminder", text="Paint the boat", at="2031-05-01T09:00"), say("Set."))
    await ada.asks("remind me", "Set.")
    model.will(call("write_file", path="kept.txt", content="kept"), say("Written."))
    ada.says("write one")
    await ada.approves("kept.txt")
    await ada.sees("Written.")
    model.will(call("write_file", path="waiting.txt", content="waiting"))
    ada.says("write another")
    await ada.sees_card("waiting.txt")
    await indexed(recado)


async def main():
    if FOLDER.exists():
        sys.exit(f"{FOLDER.name} is already written.")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        async with Telegram() as telegram, Model() as model:
            model.asides.append(answer_memory_calls)
            values = {
                "home": (home := Path(folder, "home")),
                "model": "openai/standin",
                "model_api_base": f"{model.url}/v1",
                "model_api_key": API_KEY,
                "model_price": "0.1,0.4",
                "telegram_token": TOKEN,
                "telegram_api_url": telegram.url,
                "owners": "telegram:1001",
                "allow": "telegram:1002",
                "embedder": "none",
                "timezone": "UTC",
                "worker_threads": 2,
                "approval_timeout_seconds": _A_CENTURY,
            }
            await (recado := Recado(values)).start()
            await use(recado, model, Phone(telegram, 1001), Phone(telegram, 1002))
            await recado.stop()
        FOLDER.mkdir()
        installation = Installation(Path(folder), values)
        assert (await installation.command("backup", FOLDER / "backup.tar.gz")).status == 0
        await compact(recado.settings)
        with tarfile.open(FOLDER / "home.tar.gz", "w:gz") as tar:
            for name in ("redis/appendonlydir", "files"):
                tar.add(home / name, name)


async def compact(settings):
    """Redis's log names the machine that wrote it."""
    async with running_stores(settings) as store:
        await store.redis.delete("health", *await store.redis.keys("rq:*"))
        await store.redis.bgrewriteaof()
        while (await store.redis.info("persistence"))["aof_rewrite_in_progress"]:
            await asyncio.sleep(0.05)


if __name__ == "__main__":
    asyncio.run(main())
