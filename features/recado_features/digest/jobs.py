"""Sending a digest, and the digest that the set-up offers to the owner."""

import contextlib

from recado_core.handlers import NoArguments
from recado_core.identity import contacts, people
from recado_core.schedules import changes
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.times import parse_time
from recado_core.storage.store import Conflict
from recado_features.digest import SEND, data, pipeline
from recado_features.digest.settings import OFF, NewsSettings
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.runtime.scheduler import runs
from recado_workers.runtime.services import Services

_APPLIED = "digest:owner"  # the last RECADO_OWNER_DIGEST that was applied


@runs(data.KIND)
async def run(ctx: JobContext, digest: Schedule) -> None:
    SEND.post(ctx.batch, ctx.locked.conversation, digest.origin, NoArguments())


@handles(SEND)
async def send(ctx: JobContext, _: NoArguments) -> None:
    zone = ctx.asker.person.zone(ctx.settings).key
    digest = await data.digest_for(ctx.store, ctx.origin, zone)
    await pipeline.send(ctx, digest.but(origin=ctx.origin))


@hooks.every(1)
async def set_up_owners_digest(services: Services) -> None:
    """It is tried until the owner has written to the bot, and then it is done."""
    store, settings, wanted = (
        services.store,
        services.settings,
        services.settings.section(NewsSettings).owner_digest,
    )
    if wanted is None or (applied := await store.redis.get(_APPLIED)) == wanted:
        return
    owner = await people.by_account(store, people.owner_account(settings))
    if owner is None or (origin := await contacts.reach(store, settings, owner)) is None:
        return
    batch = store.batch()
    batch.require("GET", _APPLIED, equals=applied)
    batch.add("SET", _APPLIED, wanted)
    digest = await data.digest_for(store, origin, owner.zone(settings).key)
    if wanted != OFF:
        changes.update(
            batch, digest, data.retimed(digest.but(paused=None), parse_time(wanted)), None
        )
    elif digest.revision:
        changes.pause(batch, digest)
    with contextlib.suppress(Conflict):  # another worker did it
        await batch.commit()
