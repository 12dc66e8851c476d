"""How long the console's list of traces takes with many turns stored.

    python -m tests.bench.trace_list [TURNS]

Each page is timed over HTTP on loopback, from the request to its last byte, on a real Redis. The
turns are made up: five steps each, shared among 20 people.
"""

import asyncio
import statistics
import sys
import tempfile
import time

from recado_cli.stores import running_stores
from recado_core.mailbox.messages import Chat, Origin
from recado_core.oversight import traces
from recado_core.settings import Settings
from tests.support.console import serving
from tests.support.installation import free_port

REQUESTS = 100


def turn(number):
    person = f"p{number % 20}"
    origin = Origin(
        account=f"telegram:{number % 20}",
        person=person,
        audience=person,
        chat=Chat(platform="telegram", id=str(number % 20)),
        name=person,
        language="en",
    )
    steps = [
        traces.Step(kind=kind, title=kind, content="some words " * 15, tokens_in=900, usd=0.001)
        for kind in ("message", "recall", "gate", "tool", "model")
    ]
    return traces.Trace(id=f"t{number}", kind="chat", origin=origin, state="answered", steps=steps)


async def main(count):
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=home, console_port=free_port(), console_shows="all")
        async with running_stores(settings) as store:
            for start in range(0, count, 500):
                batch = store.batch()
                for number in range(start, min(start + 500, count)):
                    traces.save(batch, turn(number))
                await batch.commit()
            used = (await store.redis.info("memory"))["used_memory"] / 2**20
            print(f"{await traces.count(store):,} turns, {used:.0f} MiB in Redis")
            async with serving(settings, store, worker=False) as console:
                await console.sign_in()
                for skip in (0, count // 2, max(count - 50, 0)):
                    times = []
                    for _ in range(REQUESTS):
                        began = time.perf_counter()
                        page = await console.get("/traces", skip=skip)
                        times.append((time.perf_counter() - began) * 1000)
                        assert page.text.count('href="/traces/') == min(count - skip, 50)
                    p50, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
                    print(f"from turn {skip + 1:,}: p50 {p50:.1f} ms, p95 {p95:.1f} ms")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
