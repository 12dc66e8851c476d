"""How long a turn's recall takes for one person with many messages.

    python -m tests.bench.recall_speed [MESSAGES ...]

It is timed from the query to the lines of the prompt, on real Redis and Chroma, with the real
embedder for the query. Before each query one more message is stored, as in a chat. The stored
messages are made up, with Zipf's word frequencies and random vectors: making real ones would take
a quarter of an hour, so that time is worked out from 200 real ones.
"""

import asyncio
import math
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC
from unittest import mock

import numpy as np

from recado_cli.opened_memory import opened
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_memory import recall, shelves
from recado_memory.embedder import Embedder
from recado_memory.memory import Memory, MemoryKind
from recado_memory.vectors.indexer import Indexer
from recado_memory.vectors.link import ServerLink

ACCOUNT = "telegram:1"
QUERIES = 200
random = np.random.default_rng(5)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = ["".join(random.choice(SYLLABLES, 3)) for _ in range(30_000)]
FREQUENCY = np.cumsum(1 / np.arange(10, len(WORDS) + 10))


TOPICS = random.normal(0, 1, (200, 384))
REAL = "Ada: I took the dog to the vet this morning, and he said that it is only an ear infection."


def sentence(words):
    drawn = np.searchsorted(FREQUENCY, random.random(words) * FREQUENCY[-1])
    return "I " + " ".join(WORDS[n] for n in drawn)


def message(number):
    return Memory(
        shelf=ACCOUNT,
        account=ACCOUNT,
        kind=MemoryKind.EPISODE if number % 500 else MemoryKind.NOTE,
        speaker="Ada",
        text=sentence(20),
        thread="chat",
        at=1.6e9 + number // 20 * 7200 + number % 20,
    )


async def made_up_vectors(texts, _):
    """In 200 clusters, as talk has topics. Chroma is far slower with vectors that are all noise."""
    return TOPICS[random.integers(200, size=len(texts))] + random.normal(0, 0.5, (len(texts), 384))


async def timed(work):
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def measure(own, count):
    resources = own.memories.resources
    redis, embedder = resources.store.redis, resources.get(Embedder)
    await own.load_embedder()
    each = await timed(embedder.embed([REAL] * 200)) / 200

    async def store(numbers):
        shelves.put(batch := resources.store.batch(), map(message, numbers))
        await batch.commit()

    async def index():
        with mock.patch.object(embedder, "embed", made_up_vectors):
            await resources.get(Indexer).catch_up(ACCOUNT)

    async def recalled(memories):
        query = sentence(6)
        notes, related = await memories.recall(query, recall.RELATED, "chat", math.inf)
        recall.briefing(notes, related, query, UTC)

    empty = (await redis.info("memory"))["used_memory"]
    for start in range(0, count, 500):
        await store(range(start, min(start + 500, count)))
    used = ((await redis.info("memory"))["used_memory"] - empty) / 2**20
    by_words, by_meaning = await timed(own.memories.notes()), await timed(index())
    await own.memories.save_index()
    times = []
    for number in range(count, count + QUERIES):
        await store([number])
        await index()
        times.append(1000 * await timed(recalled(own.memories)))
    await resources.get(ServerLink).close()
    rested = await timed(recalled(own.memories))
    await resources.get(ServerLink).close()
    async with Resources(resources.settings) as restarted:
        restarted.get(Embedder).ready = True
        first = await timed(recalled(replace(own.memories, resources=restarted)))
    p50, p95 = np.percentile(times, [50, 95])
    print(f"{count:>7} messages: p50 {p50:.0f} ms, p95 {p95:.0f} ms. Redis holds {used:.0f} MiB")
    print(f"  The first after a rest: {rested:.2f} s. After a restart: {first:.2f} s")
    print(
        f"  A rebuild: words {by_words:.0f} s, Chroma {by_meaning:.0f} s, embedding {each * count:.0f} s"
    )


async def main():
    for count in map(int, sys.argv[1:] or [10_000, 100_000]):
        with tempfile.TemporaryDirectory() as home:
            settings = Settings(home=home, redis_url=None, chroma_url=None, embedder="local")
            async with opened(settings, ACCOUNT) as own:
                await measure(own, count)


if __name__ == "__main__":
    asyncio.run(main())
