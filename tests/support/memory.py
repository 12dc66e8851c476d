"""Helpers for the model calls that memory makes in the background."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import psutil

from recado_core.process import children
from recado_core.process.resources import Resources
from recado_memory import extraction, shelves, summaries
from recado_memory.embedder import Embedder
from recado_memory.memories import Memories
from recado_memory.vectors.indexer import Indexer
from tests.standins.model import say, text_of
from tests.support.clean_calls import answer_clean_calls
from tests.support.waiting import until


def is_capture(request):
    return request.text("system") == extraction.INSTRUCTIONS


def is_summary(request):
    return request.text("system") == summaries.INSTRUCTIONS


def answer_memory_calls(request):
    """Every test's aside. A test that wants other replies puts its own before it."""
    if is_capture(request):
        return say('{"notes": []}')
    return say("They talked.") if is_summary(request) else answer_clean_calls(request)


def notes(*found, **profile):
    """A reply to a capture call. A note is its text, or its fields."""
    listed = [{"text": note} if isinstance(note, str) else note for note in found]
    return say(f"```json\n{json.dumps({'notes': listed, 'profile': profile})}\n```")


def plan_captures(model, *replies):
    """Each is a Reply, or a function from the request to one."""
    planned = list(replies)

    def aside(request):
        if planned and is_capture(request):
            reply = planned.pop(0)
            return reply(request) if callable(reply) else reply

    model.asides.insert(0, aside)


def briefing(request):
    """What Recado put before the person's last message."""
    last = next(m for m in reversed(request.messages) if m["role"] == "user")
    return text_of(last).rpartition("</context>")[0]


@contextlib.asynccontextmanager
async def memories_of(recado, phone):
    """As another process would see them."""
    async with Resources(recado.settings) as resources:
        yield Memories.of_person(resources, await recado.person(phone))


async def indexed(recado):
    """Wait until Chroma has everything, and what was erased has left the files."""
    await recado.settles()
    embedder, indexer = recado.services.get(Embedder), recado.services.get(Indexer)

    async def done():
        is_loaded = embedder.ready or not embedder.enabled
        return is_loaded and not (
            await shelves.scrub_wanted(recado.store) or await indexer.behind()
        )

    await until(done)


async def remembered(recado, phone, *, episodes=False):
    async with memories_of(recado, phone) as memories:
        return sorted(m.wording for m in await memories.all() if m.is_episode == episodes)


@contextlib.asynccontextmanager
async def outside_chroma(folder, port):
    program = Path(sys.executable).with_name("chroma")
    where = ["--path", folder, "--host", "127.0.0.1", "--port", str(port)]
    chroma = await children.spawn([program, "run", *where], stdout=subprocess.DEVNULL)
    try:
        await until(
            lambda: any(c.laddr.port == port for c in psutil.Process(chroma.pid).net_connections())
        )
        yield f"http://127.0.0.1:{port}"
    finally:
        await children.end(chroma, grace=1)
