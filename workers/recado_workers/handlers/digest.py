"""/digest, and the digest that the set-up offers to the owner."""

import asyncio
import contextlib
import re

from recado_core import contacts, people
from recado_core.people import Role
from recado_core.schedules import changes, digests
from recado_core.schedules.errors import BadSchedule
from recado_core.schedules.times import parse_time, plain
from recado_core.settings.news import OFF
from recado_core.store import Conflict
from recado_core.texts import text
from recado_tools.news import digest_setup
from recado_tools.news.digest_setup import Wishes
from recado_workers import hooks
from recado_workers.digest import pipeline
from recado_workers.jobs import JobContext, handles
from recado_workers.services import Services

_APPLIED = "digest:owner"  # the last RECADO_OWNER_DIGEST that was applied
_ADD, _REMOVE = ("add", "anadir"), ("remove", "delete", "quitar", "borrar")


@handles("command.digest")
@handles("button.digest")
async def command(ctx: JobContext) -> None:
    origin, asker, given = ctx.origin, ctx.asker, ctx.job.text.strip()
    if plain(given) in ("", "status", "help", "estado", "ayuda"):
        zone = asker.person.zone(ctx.desk.settings).key
        digest = await digests.digest_for(ctx.desk.store, origin, zone)
        return digest_setup.show(
            ctx.batch, digest, origin, asker, text("digest_usage", origin.language)
        )
    if asker.role is Role.GUEST:
        return ctx.say("members_only")
    if plain(given) in ("now", "send", "ahora"):
        started = await digest_setup.send_now(ctx.batch, origin)
        return ctx.say("digest_started" if started else "digest_busy")
    if (wishes := _wishes(given)) is None:
        return ctx.say("digest_usage")
    try:
        digest = await digest_setup.change(ctx.desk.services, ctx.batch, origin, asker, wishes)
    except BadSchedule as error:
        return ctx.reply(error.explain(origin.language))
    digest_setup.show(ctx.batch, digest, origin, asker)


def _wishes(given: str) -> Wishes | None:
    word, rest = [*given.split(maxsplit=1), ""][:2]
    match plain(word).rstrip(":"), rest.replace(", ", " ").split():
        case "on" | "activar", _:
            return Wishes(on=True, time=rest or None)
        case "off" | "desactivar", []:
            return Wishes(on=False)
        case ("here" | "aqui", []) | ("chat", [] | ["here" | "aquí" | "aqui"]):
            return Wishes(here=True)
        case "time" | "at" | "hora", [_, *_]:
            return Wishes(time=rest)
        case "days" | "dias", [_, *_]:
            return Wishes(days=rest)
        case "topics" | "temas", [_, *_]:
            return Wishes(topics=re.split(r"[,;\n]", rest))
        case "feed" | "feeds" | "fuentes", [action, *named] if plain(action) in _REMOVE:
            return Wishes(remove_feeds=named) if named else None
        case "feed" | "feeds" | "fuentes", [action, *named]:
            named = named if plain(action) in _ADD else [action, *named]
            return Wishes(add_feeds=named) if named else None
    return Wishes(time=given) if given[0].isdecimal() else None


@handles(digest_setup.SEND)
async def send_now(ctx: JobContext) -> None:
    zone = ctx.asker.person.zone(ctx.desk.settings).key
    digest = await digests.digest_for(ctx.desk.store, ctx.origin, zone)
    await pipeline.send(ctx, digest.but(origin=ctx.origin))


@hooks.standing_task
async def set_up_owners_digest(services: Services) -> None:
    """It is tried each second until the owner has written to the bot, and then it is done."""
    store, settings, wanted = services.store, services.settings, services.settings.owner_digest
    if wanted is None or (applied := await store.redis.get(_APPLIED)) == wanted:
        await asyncio.Event().wait()
        return
    owner = await people.by_account(store, people.owner_account(settings))
    if owner is None or (origin := await contacts.reach(store, settings, owner)) is None:
        return
    batch = store.batch()
    batch.require("GET", _APPLIED, equals=applied)
    batch.add("SET", _APPLIED, wanted)
    digest = await digests.digest_for(store, origin, owner.zone(settings).key)
    if wanted != OFF:
        changes.update(
            batch, digest, digests.retimed(digest.but(paused=None), parse_time(wanted)), None
        )
    elif digest.revision:
        changes.pause(batch, digest)
    with contextlib.suppress(Conflict):  # another worker did it
        await batch.commit()
