"""Joining a list that was shared, undoing a change, and what is due for the morning brief."""

from recado_core.brief import Day, supplies
from recado_core.identity import people
from recado_core.text.catalogue import text
from recado_core.text.markdown import literal
from recado_features.household import home
from recado_features.household.letters import Offer
from recado_features.lists import DUE, cards, editing, sharing
from recado_features.lists.data import (
    JOINED,
    LISTS,
    SHARED,
    UNDO,
    Joined,
    ListBefore,
    behind,
    joined_by,
)
from recado_features.lists.reach import Held, Lists
from recado_workers.runtime.jobs import JobContext, handles


@handles(SHARED)
async def join(ctx: JobContext, offer: Offer) -> None:
    """Join a list that was offered.

    Nothing happens if its owner stopped sharing while the offer waited.
    """
    kept, language = ctx.data(JOINED), ctx.origin.language
    owner = await people.by_account(ctx.store, offer.sender)
    every = await LISTS.of(ctx.store, owner.audience) if owner else []
    every += [one for _, one in await joined_by(ctx.batch, owner.audience)] if owner else []
    shared = next((one for one in every if one.id == offer.about), None)
    if shared is None or not (own := {*ctx.asker.person.accounts} & {*shared.members}):
        return
    others = [one for one in await kept.all() if one.id != shared.id]
    if len(others) >= JOINED.most:
        ended = [one for one in others if await behind(ctx.batch, one) is None]
        kept.remove((ended or others)[0])
    joined = await kept.get(shared.id) or Joined(id=shared.id, owner=shared.account)
    kept.put(joined.but(account=min(own), owner=shared.account))
    notice = text("list_joined", language, person=offer.name, name=shared.name)
    ctx.reply(notice, buttons=[[cards.open_button(shared, language)]])


home.joined(sharing.on_joining)


@handles(UNDO)
async def restore(ctx: JobContext, before: ListBefore) -> None:
    held = await ctx.data(Lists).get(before.id)
    if held is None and before.deleted:
        items = ctx.data(Lists).of_the_household if before.household else ctx.data(LISTS)
        if items and before.household in (None, items.audience):
            held = Held(before.deleted.but(revision=""), items, before.deleted.name)
    if held is None:
        return ctx.say("list_gone")
    await cards.save(ctx, held, editing.restored(held.list, before))


@supplies(DUE)
async def due(ctx: JobContext, day: Day) -> list[str]:
    """Today's, and what is overdue."""
    every = (entry for held in await ctx.data(Lists).all() for entry in held.list.open)
    found = [entry for entry in every if entry.due and entry.due <= day.date]
    found.sort(key=lambda entry: entry.due or day.date)
    return [literal(cards.with_due(entry, day.zone.key, ctx.origin.language)) for entry in found]
