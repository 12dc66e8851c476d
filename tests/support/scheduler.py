"""A scheduler in a process of its own, which can die at the moment of firing.

python -m tests.support.scheduler REDIS_URL [before|after]

It says "ready", and ticks once when it is given a line.
"""

import asyncio
import os
import signal
import sys

from recado_core.identity import people
from recado_core.mailbox.messages import Chat, Origin, Sender
from recado_core.schedules import stored
from recado_core.schedules.schedule import Schedule
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Store
from recado_workers.runtime.loading import load_handlers
from recado_workers.runtime.scheduler import tick

ACCOUNT = "telegram:1001"


async def fill(store, count, at, kind="reminder"):
    """Store `count` yearly schedules of the owner's, first due `at`."""
    person = await people.register(store, people.newcomer(Sender(account=ACCOUNT, name="Ada")))
    chat = Chat(platform="telegram", id="1001")
    origin = Origin(
        account=ACCOUNT, person=person.id, audience=person.id, chat=chat, name="Ada", language="en"
    )
    batch, fields = store.batch(), {"origin": origin, "zone": "UTC", "cron": "0 0 1 1 *"}
    made = [Schedule(kind=kind, text=f"number {n}", next_at=at, **fields) for n in range(count)]
    for schedule in made:
        stored.save(batch, schedule)
    await batch.commit()
    return made


async def main(url, dies=None):
    store, commit = Store(url), Batch.commit

    async def fatal_commit(batch):
        if dies == "after":
            await commit(batch)
        os.kill(os.getpid(), signal.SIGKILL)

    load_handlers()
    if dies:
        Batch.commit = fatal_commit
    print("ready", flush=True)
    input()
    await tick(store, Settings(owners=ACCOUNT, timezone="UTC"))
    await store.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
