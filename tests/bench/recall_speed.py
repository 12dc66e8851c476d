"""How long a turn's recall takes for one person with many messages.

    python -m tests.bench.recall_speed [MESSAGES ...]

It is timed from the query to the lines of the prompt, on real Redis and Chroma, with the real
embedder for the query. Before each query one more message is stored, as in a chat. The stored
messages are made up, with Zipf's word frequencies and random vectors: the time does not depend on
the vectors' values, and making real ones would take most of an hour.
"""

import asyncio
import base64
import math
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC

import numpy as np

from recado_cli.opened_memory import opened
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_memory import flushing, recall, shelves
from recado_memory.embedder import Embedder
from recado_memory.memory import Kind, Memory

ACCOUNT = "telegram:1"
QUERIES = 200
random = np.random.default_rng(5)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = ["".join(random.choice(SYLLABLES, 3)) for _ in range(30_000)]
FREQUENCY = np.cumsum(1 / np.arange(10, len(WORDS) + 10))


def sentence(words):
    drawn = np.searchsorted(FREQUENCY, random.random(words) * FREQUENCY[-1])
    return "I " + " ".join(WORDS[n] for n in drawn)


def message(number, embedder):
    return Memory(
        shelf=ACCOUNT,
        account=ACCOUNT,
        kind=Kind.EPISODE if number % 500 else Kind.NOTE,
        speaker="Ada",
        text=sentence(20),
        thread="chat",
        at=1.6e9 + number // 20 * 7200 + number % 20,
        embedder=embedder,
        vector=base64.b64encode(random.bytes(384)).decode(),
    )


async def measure(own, count):
    resources = own.memories.resources
    await own.load_embedder()

    async def store(numbers):
        batch = resources.store.batch()
        shelves.put(batch, [message(n, resources.get(Embedder).name) for n in numbers])
        await batch.commit()
        await flushing.flush(resources, ACCOUNT)

    for start in range(0, count, 500):
        await store(range(start, min(start + 500, count)))
    started = time.perf_counter()
    assert len(await own.memories.all()) == count
    loading, times = time.perf_counter() - started, []
    await own.memories.save_index()
    async with Resources(resources.settings) as restarted:
        await restarted.get(Embedder).load()
        memories, started = replace(own.memories, resources=restarted), time.perf_counter()
        await memories.recall(sentence(6), recall.RELATED, "chat", math.inf)
        first = time.perf_counter() - started
    for number in range(count, count + QUERIES):
        await store([number])
        query, started = sentence(6), time.perf_counter()
        notes, related = await own.memories.recall(query, recall.RELATED, "chat", math.inf)
        recall.briefing(notes, related, query, UTC)
        times.append(1000 * (time.perf_counter() - started))
    p50, p95 = np.percentile(times, [50, 95])
    print(f"{count:>7} messages: p50 {p50:.0f} ms, p95 {p95:.0f} ms")
    print(f"  The first after a restart: {first:.2f} s. Building the index once: {loading:.1f} s")


async def main():
    for count in map(int, sys.argv[1:] or [10_000, 100_000]):
        with tempfile.TemporaryDirectory() as home:
            settings = Settings(home=home, redis_url=None, chroma_url=None, embedder="local")
            async with opened(settings, ACCOUNT) as own:
                await measure(own, count)


if __name__ == "__main__":
    asyncio.run(main())
