"""Checks of Redis, Chroma and the embedder."""

import asyncio
import time
from collections.abc import AsyncIterator

import redis

from recado_cli.doctor import Diagnosis, fault, ok, warning
from recado_core.errors import SetupError
from recado_core.oversight import damage, health
from recado_core.process.resources import Resources
from recado_core.storage import backups, formats
from recado_memory import witness
from recado_memory.embedder import Embedder
from recado_memory.embedders import local_model
from recado_memory.errors import RecallDown
from recado_memory.memory import Shelf
from recado_memory.vectors.index import VectorIndex

_DURABLE = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}


async def check_redis(resources: Resources) -> AsyncIterator[Diagnosis]:
    store = resources.store
    try:
        await formats.version_of(store)
    except SetupError as error:
        yield fault("Data", *str(error).split(". ", 1))
    try:
        found = await store.redis.config_get(*_DURABLE)
    except redis.ResponseError:
        wanted = ", ".join(f"{name} {value}" for name, value in _DURABLE.items())
        yield warning("Redis", "It does not show its settings.", f"Make sure that it has {wanted}.")
        return
    wrong = {name: value for name, value in _DURABLE.items() if found.get(name) != value}
    for name, value in wrong.items():
        what = f"It has {name} {found.get(name)}, so it can lose messages that were accepted."
        yield fault("Redis", what, f"Put `{name} {value}` in its configuration.")
    if not wrong:
        yield ok("Redis", "It syncs every write to disk, and evicts nothing.")


async def check_records(resources: Resources) -> AsyncIterator[Diagnosis]:
    if seen := await witness.check(resources.store, resources.settings):
        yield fault("Data", f"{seen}.", damage.in_words(resources.settings))


async def check_chroma(resources: Resources) -> AsyncIterator[Diagnosis]:
    index, probe = resources.get(VectorIndex), Shelf("doctor")
    if not resources.get(Embedder).enabled:
        yield ok("Chroma", "It is not needed, since there is no embedder.")
        return
    try:
        await index.describe(probe)
        await index.drop(probe)
        yield ok("Chroma", "It answers.")
    except RecallDown as error:
        fix = "" if index.is_embedded else "Start it, or unset RECADO_CHROMA_URL."
        yield fault("Chroma", f"{error}. Recall is by words alone.", fix)


async def check_backups(resources: Resources) -> AsyncIterator[Diagnosis]:
    found = backups.listed(settings := resources.settings)
    for one in backups.every_file(settings)[:1]:
        if not await asyncio.to_thread(one.is_whole):
            yield warning(
                "Backups", f"{one.path} is damaged.", "Delete it, and run `recado backup`."
            )
            return
    if not settings.backup_days:
        yield ok("Backups", "The daily ones are off.")
    elif not found:
        yield ok("Backups", "The first is made ten minutes after Recado starts.")
    elif (days := (time.time() - found[0].at) / 86_400) > 2:
        yield warning("Backups", f"The latest is {days:.0f} days old.", "Run `recado backup`.")
    else:
        yield ok("Backups", f"The latest is {found[0].path}.")
    for kept in (one.path for one in found if one.is_kept):
        what = f"{kept} is kept, because the next backup held much less."
        yield warning("Backups", what, "Restore it if something was lost, or else delete it.")


async def check_embedder(resources: Resources) -> AsyncIterator[Diagnosis]:
    embedder = resources.get(Embedder)
    if not embedder.enabled:
        yield ok("Embedder", "It is off, so recall is by words alone.")
    elif embedder.local and not local_model.folder(resources.settings.cache_dir).exists():
        what = "It is not downloaded yet, so recall is by words alone."
        yield warning(
            "Embedder", what, "Run `recado prefetch`, or wait for `recado run` to get it."
        )
    else:
        try:
            await embedder.load()
            await embedder.embed(["A check."])
            yield ok("Embedder", "It works.")
        except RecallDown as error:
            hosted = "Check RECADO_EMBEDDER, and its key."
            yield fault("Embedder", f"{error}.", "" if embedder.local else hosted)


async def check_running(resources: Resources) -> AsyncIterator[Diagnosis]:
    if not await health.live_parts(resources.store):
        yield ok("Running", "It is not running now.")
        return
    found, fix = await health.check(resources.store, resources.settings), "Its log has more."
    for part, problem in found.problems.items():
        yield fault("Running", f"{part}: {problem}", fix)
    for part, problem in found.warnings.items():
        yield warning("Running", f"{part}: {problem}", fix)
    if not found.problems:
        yield ok("Running", "It is running, and healthy.")
