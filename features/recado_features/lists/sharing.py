"""Making a list the household's, which merges it with one of the same name."""

from recado_core.errors import Problem
from recado_core.identity import contacts, households
from recado_core.identity.ids import new_id
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button
from recado_core.storage.collection import Items, Scope
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten
from recado_features.household import home
from recado_features.lists import cards, editing
from recado_features.lists.data import LISTS, Checklist, ListTap, store_or_drop
from recado_features.lists.reach import Held, Lists, twin_of

_OFFERED_AT_ONCE = 5


class NotShareable(Problem):
    """A list cannot become the household's."""


async def give_to_the_household(scope: Scope, held: Held) -> Checklist:
    """Move one of the asker's lists, so that it can be undone. Raises `NotShareable`."""
    items, mine, own = Lists(scope).of_the_household, scope.asker.home, held.list
    if items is None or mine is None:
        raise NotShareable.of("door_no_household")
    if own.household:
        return own
    if held.owner or not mine.accounts.issuperset(own.members):
        raise NotShareable.of("list_has_outsiders")
    if (was := twin_of(own, await items.all())) is None:
        await items.make_room(1)
        was = _empty_copy(own, items)
    going = [entry.but(adopted=entry.by not in mine.accounts) for entry in own.entries]
    now = was.but(entries=editing.merged(was.entries, going))
    gone = own.but(entries=(), members=())
    editing.remember(scope, was, now)
    editing.remember(scope, own, gone)
    await cards.save(scope, Held(was, items, was.name), now)
    await cards.save(scope, held, gone)
    return now


def _empty_copy(one: Checklist, items: Items[Checklist]) -> Checklist:
    return one.but(
        id=new_id(), revision="", entries=(), members=(), cards=(), household=items.audience
    )


def button(one: Checklist, language: str, *, merges: bool = False) -> Button:
    key = "list_button_merge" if merges else "list_button_share"
    words = label(key, language, name=shorten(one.name, 20))
    return ListTap(action="share", checklist=one.id).button(words)


async def on_joining(event: home.Joined) -> None:
    """Take over what the home group had, and offer to merge the lists that are in both places."""
    ctx, household = event.ctx, event.household
    shared = await _adopt_the_groups(event)
    mine = await households.with_people(ctx.store, ctx.settings, household)
    for person in mine.people if event.has_new_group else [event.person]:
        own = await LISTS.of(ctx.store, person.audience)
        doubled = [one for one in own if one.open and twin_of(one, shared)]
        if doubled and (to := await contacts.reach(ctx.store, ctx.settings, person)):
            for one in doubled[:_OFFERED_AT_ONCE]:
                offer = text(
                    "list_merge_offer", to.language, name=one.name, items=cards.items_of(one)
                )
                outbox.reply(
                    ctx.batch, to, offer, buttons=[[button(one, to.language, merges=True)]]
                )


async def _adopt_the_groups(event: home.Joined) -> list[Checklist]:
    """Move a new home group's items, or those of someone who has only now joined."""
    batch, household, account = event.ctx.batch, event.household, event.person.accounts[0]
    items = Items(LISTS, batch, household.id, account)
    before = await items.all()
    shared = {one.id: one for one in before}
    in_group = Items(LISTS, batch, household.group, account) if household.group else None
    for one in await in_group.all() if in_group else []:
        going = [e for e in one.entries if event.has_new_group or e.by in event.person.accounts]
        if in_group and going:
            twin = twin_of(one, shared.values())
            # It keeps its id where it moves whole, so that its cards in the group go on working.
            twin = twin or _empty_copy(one, items).but(
                id=one.id if event.has_new_group else new_id()
            )
            kept = [e.but(adopted=True) for e in going]
            shared[twin.id] = twin.but(entries=editing.merged(twin.entries, kept))
            store_or_drop(
                in_group, one.but(entries=tuple(e for e in one.entries if e not in going))
            )
    for one in shared.values():
        if one not in before:
            items.put(one)
    return list(shared.values())
