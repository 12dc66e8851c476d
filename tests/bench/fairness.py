"""Another person's "hi" during each heavy job, and the first reply after a rest.

python -m tests.bench.fairness
"""

import asyncio
import time

from recado_memory.vectors.server import IDLE_SECONDS
from tests.bench.staging import staged
from tests.bench.tables import workbook
from tests.standins.model import Reply, call, echo, say
from tests.standins.telegram import File
from tests.support.documents import picture, voice_note
from tests.support.waiting import until

HEAVY, OTHER = 1, 2


def answered(stage, user, after):
    return any(m.id > after.id and "You said" in m.text for m in stage.telegram.replies(user))


async def meanwhile(stage, name, sent, **other_sends):
    """The slowest "hi", and how long the other person's own file took."""
    times, peak, started = [], 0, time.monotonic()
    await asyncio.sleep(2)
    if other_sends:
        own, began = stage.telegram.say(OTHER + 1, "", **other_sends), time.monotonic()
        await until(lambda: answered(stage, OTHER + 1, own), timeout=900)
        name += f" (another's {next(iter(other_sends))}: {time.monotonic() - began:.1f} s)"
    while not times or not answered(stage, HEAVY, sent):
        times.append(await stage.exchange(OTHER, f"hi about the bus, {time.time()}"))
        peak = max(peak, stage.pss_mib())
        await asyncio.sleep(1)
    print(
        f"{name}: {time.monotonic() - started:.0f} s, {peak:.0f} MiB in all; slowest hi {max(times):.2f} s"
    )


async def main():
    async with staged() as stage:
        await stage.warm()
        rows = (f"{n},shop {n % 97},word{n % 5003} and some more words\n" for n in range(250_000))
        files = {"big.csv": "".join(rows).encode(), "big.xlsx": workbook(200_000)}
        await stage.exchange(OTHER, "My garden has figs")
        jobs = {
            "Six searches of 10 MB": [
                call("search_files", query=f"word{n}", path="received/big.csv") for n in range(6)
            ],
            "Four queries on 200,000 rows": [
                call(
                    "query_sql",
                    paths=["received/big.xlsx"],
                    sql=f"SELECT sum(amount) + {n} FROM big",
                )
                for n in range(4)
            ],
        }

        def script(request):
            if request.said not in jobs:
                return echo(request)
            done = request.messages[-1]["role"] == "tool"
            return say("You said so.") if done else sum(jobs[request.said], Reply())

        stage.model.script = script
        for (name, content), job in zip(files.items(), jobs, strict=True):
            sent = stage.telegram.say(HEAVY, "", document=File(name, content))
            await until(lambda sent=sent: answered(stage, HEAVY, sent), timeout=600)
            await meanwhile(
                stage, job, stage.telegram.say(HEAVY, job), photo=File("p.jpg", picture())
            )

        sentence = "Please remind me to call my mother tomorrow morning, and to buy some bread. "
        long = stage.telegram.say(HEAVY, "", voice=File("", voice_note(sentence * 190)))
        await meanwhile(stage, "A long voice note", long, voice=File("", voice_note(sentence)))

        stage.telegram.say(OTHER, "/new")  # or the history has it, and nothing is recalled
        await asyncio.sleep(95 + IDLE_SECONDS + 15)  # notes are taken first
        resting, seconds = stage.pss_mib(), await stage.exchange(OTHER, "What grows in my garden?")
        assert "figs" in stage.model.last.text(), "it was not recalled"
        print(f"At rest: {resting:.0f} MiB. The first reply, with recall: {seconds:.2f} s")


if __name__ == "__main__":
    asyncio.run(main())
