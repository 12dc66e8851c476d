"""How long a backup holds Redis, and how long it and a restore take.

    python -m tests.bench.backup

The store is as full as the default limits let it get: 5,000 traces, 50,000 entries in the audit
log, and the longest history for each of 100 people.
"""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from recado_cli.stores import running_stores
from recado_core.settings import Settings
from tests.support.installation import Installation


def words(size):
    return os.urandom(size // 2).hex()


async def main():
    with tempfile.TemporaryDirectory() as folder:
        home, file = Path(folder, "home"), Path(folder, "backup.tar.gz")
        installation = Installation(Path(folder), {"home": home})
        async with running_stores(Settings(home=home, redis_url=None)) as store:
            filling = store.redis.pipeline(transaction=False)
            for person in range(100):
                filling.hset(f"traces:of:{person}", mapping={n: words(4000) for n in range(50)})
                filling.rpush(f"history:{person}", *(words(600) for _ in range(200)))
            for number in range(50_000):
                filling.xadd("audit:log", {"entry": words(400)})
                filling.hset("audit:content", number, words(400))
            await filling.execute()
            size = (await store.redis.info("memory"))["used_memory"] / 2**20
            started = time.monotonic()
            assert (await installation.command("backup", file)).status == 0
            took = time.monotonic() - started
            held = (await store.redis.info("commandstats"))["cmdstat_eval_ro"]["usec"] / 1e6
        installation.values["home"], started = Path(folder, "new"), time.monotonic()
        assert (await installation.command("restore", file)).status == 0
        print(
            f"{size:.0f} MiB in Redis: the backup takes {took:.1f} s, and holds it for {held:.1f} s"
        )
        print(f"The restore takes {time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    asyncio.run(main())
