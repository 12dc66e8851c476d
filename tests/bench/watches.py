"""A chat's reply time beside 1,000 watches whose pages do not change.

python -m tests.bench.watches

Each page has a script and a token that are new at every visit, so every check parses it. The
watches are checked every 300 s, the shortest interval: first spread evenly, then all at once.
"""

import asyncio
import contextlib
import itertools
import time
from statistics import median, quantiles

from aiohttp import web

from recado_core.identity import contacts, people
from recado_core.schedules import stored
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Conflict, Store
from recado_features.watches.data import LastSeen, Snapshot
from recado_features.watches.parsing import readable
from tests.bench.staging import staged
from tests.standins.web import Site, article
from tests.support.waiting import until

WATCHES, PEOPLE, INTERVAL = 1000, 20, 300
_visits, _chatters = itertools.count(), itertools.count(100)


def page():
    n = next(_visits)
    lines = (f"Part {number} costs {number + 5} €." for number in range(200))
    head = f"<script>var now = {n}</script>"
    return article("Parts", *lines, f"Request 9f8e7d6c5b4a39281{n}", head=head)


async def serve(_):
    return web.Response(text=page(), content_type="text/html")


async def fill(stage, store, settings, url):
    seen = Snapshot(lines=readable(page().encode(), url=url, content_type="text/html")["lines"])
    for user in range(2, 2 + PEOPLE):
        await stage.exchange(user, "hi")
        person, batch = await people.by_account(store, f"telegram:{user}"), store.batch()
        fields = {"origin": await contacts.reach(store, settings, person), "zone": "UTC"}
        fields |= {"kind": "watch", "text": "a price falls", "pace": Pace(seconds=INTERVAL)}
        for number in range(WATCHES // PEOPLE):
            watch = Schedule(details={"url": f"{url}?{user}-{number}"}, next_at=2e9, **fields)
            stored.keep_state(batch, watch, LastSeen(seen=seen).dump())
            stored.save(batch, watch)
        await batch.commit()


async def make_due(store, over):
    while True:
        batch, now = store.batch(), time.time()
        for number, watch in enumerate(await stored.everything(store)):
            stored.save(batch, watch.but(next_at=now + over * number / WATCHES))
        with contextlib.suppress(Conflict):  # one of them fired meanwhile
            return await batch.commit()


async def chat(stage, site, name, goes_on):
    """Each time a new person, since a longer history is slower by itself."""
    await stage.exchange(user := next(_chatters), "hi")
    times, visits, cpu, began = [], len(site.visits), stage.cpu_seconds(), time.monotonic()
    while goes_on(len(site.visits) - visits, time.monotonic() - began):
        times.append(
            1000 * await stage.exchange(user, f"Message {next(_visits)}, about the garden")
        )
        await asyncio.sleep(0.5)
    seconds = time.monotonic() - began
    print(
        f"{name}: reply p50 {median(times):.0f} ms, p95 {quantiles(times, n=20)[-1]:.0f} ms; "
        f"{len(site.visits) - visits} checks in {seconds:.0f} s, "
        f"{100 * (stage.cpu_seconds() - cpu) / seconds:.0f}% of a core",
        flush=True,
    )


async def main():
    async with Site() as site, staged(fetch_allow=site.endpoint) as stage:
        await stage.warm()
        settings = Settings(**stage.installation.values)
        store = Store(settings.store_url)
        await fill(stage, store, settings, site.page("/parts", serve))
        await asyncio.sleep(10)
        await chat(stage, site, "None due", lambda _, seconds: seconds < 30)
        await make_due(store, over=INTERVAL)
        await chat(stage, site, "Spread", lambda _, seconds: seconds < 30)
        await make_due(store, over=0)
        before = len(site.visits)
        await chat(stage, site, "All at once", lambda _, seconds: seconds < 30)
        visits, began = len(site.visits), time.monotonic()
        await until(lambda: len(site.visits) >= before + WATCHES, timeout=900)
        print(
            f"With no chat, the other {len(site.visits) - visits} took {time.monotonic() - began:.0f} s"
        )

        await asyncio.sleep(3)  # for the last of them to be compared
        calls = sum("end_watch" in request.tools for request in stage.model.requests)
        told = sum(len(stage.telegram.replies(user)) - 1 for user in range(2, 2 + PEOPLE))
        print(f"{len(site.visits):,} checks made {calls} model calls and {told} messages")
        await store.close()


if __name__ == "__main__":
    asyncio.run(main())
