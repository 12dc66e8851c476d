"""Sending a digest, and the digest that the set-up offers to the owner."""

import contextlib

from recado_core.handlers import NoArguments
from recado_core.identity import contacts, people
from recado_core.mailbox import outbox
from recado_core.people import Role
from recado_core.schedules import changes, stored
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.times import parse_time
from recado_core.storage.store import Conflict
from recado_core.text.catalogue import dated, label, text
from recado_features.accounts import connection
from recado_features.digest import (
    OFFER,
    SEND,
    SEND_NEWS,
    SHOW_DAY,
    data,
    day,
    pipeline,
    preferences,
    sections,
)
from recado_features.digest.contents import contents_of, with_contents
from recado_features.digest.settings import OFF, NewsSettings
from recado_features.digest.taps import BriefTap
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.runtime.scheduler import runs
from recado_workers.runtime.services import Services
from recado_workers.turns import tasks

_APPLIED = "digest:owner"  # the last RECADO_OWNER_DIGEST that was applied


@runs(data.KIND)
async def run(ctx: JobContext, digest: Schedule) -> None:
    SEND.post(ctx.batch, ctx.locked.conversation, digest.origin, NoArguments())


@handles(SEND)
async def send(ctx: JobContext, _: NoArguments) -> None:
    digest = await _digest(ctx)
    await pipeline.send(ctx, digest, sections.chosen(digest))
    if _lacks_the_offer(digest):
        OFFER.post(ctx.batch, ctx.locked.conversation, ctx.origin, NoArguments())


@handles(SEND_NEWS)
async def send_news(ctx: JobContext, _: NoArguments) -> None:
    await pipeline.send(ctx, await _digest(ctx), [sections.NEWS])


async def _digest(ctx: JobContext) -> Schedule:
    zone = ctx.asker.person.zone(ctx.settings).key
    return (await data.digest_for(ctx.store, ctx.origin, zone)).but(origin=ctx.origin)


def _lacks_the_offer(digest: Schedule) -> bool:
    return contents_of(digest).not_chosen and not contents_of(digest).offered


@handles(OFFER)
async def offer_the_rest(ctx: JobContext, _: NoArguments) -> None:
    """A job of its own: a digest that was changed meanwhile must not cost a second model call."""
    digest = await stored.get(ctx.store, data.digest_id(ctx.origin.audience))
    if digest and _lacks_the_offer(digest):
        stored.save(ctx.batch, with_contents(digest, offered=True))
        language, new = ctx.origin.language, sections.possible(digest)[:-1]
        names = ", ".join(f"{one.icon} {sections.title(one, language)}" for one in new)
        buttons = [
            BriefTap(action="all").button(label("brief_button_add", language)),
            BriefTap().button(label("digest_button_sections", language)),
        ]
        ctx.reply(text("brief_offer", language, names=names), buttons=[buttons])


@handles(SHOW_DAY)
async def show_day(ctx: JobContext, _: NoArguments) -> None:
    """The day comes at once. The news is slow and costs a call, so it follows once a day."""
    digest, origin, language = await _digest(ctx), ctx.origin, ctx.origin.language
    wanted = (
        sections.possible(digest) if contents_of(digest).not_chosen else sections.chosen(digest)
    )
    today = day.today(digest, ctx.asker)
    own = await day.write(ctx, today, wanted)
    heading = text("brief_heading", language, day=dated("pattern_day", language, today.now))
    blocks = [heading, *(own.blocks or [text("brief_empty", language)])]
    tasks.add_to_history(
        ctx.batch, origin, "[The day's brief]", "\n\n".join(blocks), own.provenance
    )
    buttons = []
    if ctx.asker.role is not Role.GUEST:
        blocks += preferences.town_hint(wanted, today.town, language)
        if origin.chat.private and not (
            own.blocks or await connection.of(ctx.store, ctx.settings, ctx.asker.person)
        ):
            blocks.append(text("brief_connect", language))
        buttons.append(BriefTap().button(label("digest_button_sections", language)))
        had = await data.news_sent_since(ctx.store, origin.audience, today.start.timestamp())
        if sections.NEWS in wanted and preferences.is_on(digest) and not had:
            await preferences.send_now(ctx.batch, origin, SEND_NEWS)
            blocks.append(text("digest_started", language))
        elif sections.NEWS in wanted:
            buttons.insert(0, BriefTap(action="news").button(label("brief_button_news", language)))
    outbox.reply(ctx.batch, origin, "\n\n".join(blocks), buttons=[buttons] if buttons else [])


@hooks.every(1)
async def set_up_owners_digest(services: Services) -> None:
    """Set up the digest that the settings ask for.

    It is tried until the owner has written to the bot, and then it is done.
    """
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
