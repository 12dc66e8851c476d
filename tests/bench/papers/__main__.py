"""Finding papers: how often the right one is among the first five, and what many of them cost.

python -m tests.bench.papers [COUNT ...]
"""

import asyncio
import re
import statistics
import sys
import time

from recado_features.papers.index import sources
from recado_features.papers.index.database import PaperDatabase
from tests.bench.papers import corpus
from tests.bench.staging import staged
from tests.standins.model import call, echo, say

READER, OTHER = 1, 2


async def search(stage, query):
    """The result, and the seconds from the model's call to the request that brings it back."""
    moments, results = [], []

    def script(request):
        if not request.said.startswith("find"):
            return echo(request)
        moments.append(time.monotonic())
        if request.messages[-1]["role"] != "tool":
            return call("search_files", query=query)
        results.append(request.results[-1])
        return say(f"You said: {request.said}")

    stage.model.script = script
    await stage.exchange(READER, f"find {time.time()}")
    return results[-1], moments[-1] - moments[-2]


async def measure(count):
    papers = corpus.papers(count)
    contents = {paper.name: paper.content() for paper in papers}
    async with staged(max_messages_per_minute=1000) as stage:
        await stage.warm()
        home = stage.installation.values["home"]
        await search(stage, "nothing yet")  # which makes their workspace
        [folder] = (home / "files/workspaces").iterdir()
        await stage.exchange(OTHER, "My garden has figs")
        quiet = [await stage.exchange(OTHER, f"hi {n}") for n in range(5)]
        before, cpu, started = stage.pss_mib(), stage.cpu_seconds(), time.monotonic()
        for name, content in contents.items():
            (folder / name).write_bytes(content)
        database = PaperDatabase(file := home / sources.FOLDER / f"{folder.name}.sqlite")
        greetings, peak = [], 0
        while len(database.stamps()) < count or database.state().waiting:
            greetings.append(await stage.exchange(OTHER, f"hi {time.time()}"))
            peak = max(peak, stage.pss_mib())
            await asyncio.sleep(3)
        print(
            f"{count} papers, {database.size()} passages: indexed in {time.monotonic() - started:.0f} s "
            f"({stage.cpu_seconds() - cpu:.0f} s of CPU), {file.stat().st_size / 2**20:.1f} MiB of words; "
            f"memory from {before:.0f} to {peak:.0f} MiB"
        )
        print(f"  Another's hi: {spread(greetings)}. Before: {spread(quiet)}")
        await ask(stage, papers)


async def ask(stage, papers):
    ranks, seconds = [], []
    for paper in papers:
        for question in paper.questions:
            result, took = await search(stage, question)
            named = re.findall(r"^(.+?), (?:page \d+, )?offset", result, re.M)
            first = list(dict.fromkeys(named))[:5]
            ranks.append(first.index(paper.name) if paper.name in first else None)
            seconds.append(took)
            if ranks[-1] is None:
                print(f"  Missed: {question}")
    found = len(ranks) - ranks.count(None)
    print(f"  Of {len(ranks)} questions, {found} in the first five and {ranks.count(0)} first")
    print(f"  A search: {spread(seconds)}")


def spread(seconds):
    slow = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return (
        f"median {statistics.median(seconds):.2f} s, 95% {slow:.2f} s, slowest {max(seconds):.2f} s"
    )


async def main():
    for count in map(int, sys.argv[1:] or (200, 500, 5000)):
        await measure(count)


if __name__ == "__main__":
    asyncio.run(main())
