"""Memory and Redis's keys over many turns.

    python -m tests.bench.soak [TURNS]

25 people talk as fast as Telegram's limit lets the bot answer, and every tenth turn uses a tool.
"""

import asyncio
import sys

from recado_core.settings import Settings
from recado_core.storage.store import Store
from tests.bench.staging import staged
from tests.standins.model import call, echo

PEOPLE, ROUND = 25, 1000


def script(request):
    wants_tool = request.said.endswith("0") and request.messages[-1]["role"] != "tool"
    return call("list_files") if wants_tool else echo(request)


async def main():
    async with staged(max_messages_per_minute=1000) as stage:
        stage.model.script = script
        await stage.warm()
        store = Store(Settings(home=stage.installation.values["home"], redis_url=None).store_url)

        async def talk(user, first):
            for turn in range(first, first + ROUND // PEOPLE):
                await stage.exchange(user, f"I am planning the week, and this is thought {turn}")

        print("Turns   PSS MiB   Redis MiB   Keys   Lasting keys   PSS of each process")
        for done in range(0, int(sys.argv[1]) if sys.argv[1:] else 10_000, ROUND):
            await asyncio.gather(*(talk(100 + n, done + 40 * n) for n in range(PEOPLE)))
            for kept in (stage.model.requests, stage.model.aside_requests, stage.telegram.calls):
                kept.clear()
            info = await store.redis.info()
            keys, used = info["db0"]["keys"], info["used_memory"] / 2**20
            lasting = keys - info["db0"]["expires"]
            sizes = stage.pss_by_process()
            print(
                f"{done + ROUND:>5} {sizes.total():>9.0f} {used:>11.1f} {keys:>6} {lasting:>14}  ",
                ", ".join(f"{kind} {size:.0f}" for kind, size in sorted(sizes.items())),
                flush=True,
            )
        await store.close()


if __name__ == "__main__":
    asyncio.run(main())
