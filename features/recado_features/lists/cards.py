"""A list as one message with a button for each item, and keeping each such message up to date."""

import math
from typing import Any

from recado_core.identity.access import asker_of
from recado_core.identity.ids import MessageId, new_id
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Origin
from recado_core.process import clock
from recado_core.schedules import wording
from recado_core.schedules.recurrence import day_of
from recado_core.storage.collection import Scope
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import literal, shorten
from recado_features.household import members
from recado_features.lists.data import JOINED, Card, Checklist, ListItem, ListTap, store_or_drop
from recado_features.lists.reach import Held

ON_A_PAGE = 20  # Discord allows 25 buttons
_SHORT_LABEL = 16  # two of these fit side by side on a phone
_KEPT_SECONDS = 86_400  # for ticked items, and for cards that follow changes


def with_due(entry: ListItem, zone: str, language: str) -> str:
    words = shorten(entry.text, 70)
    if entry.due is None or entry.done_at:
        return words
    day = wording.day(entry.due, day_of(clock.now(), zone), language)
    return label("list_due", language, text=words, day=day)


def items_of(one: Checklist) -> str:
    return shorten(", ".join(entry.text for entry in one.open), 600)


def open_button(one: Checklist, language: str) -> Button:
    return ListTap(action="open", checklist=one.id).button(label("list_button_open", language))


async def save(
    scope: Scope,
    held: Held,
    changed: Checklist,
    *,
    show_page: int | None = None,
    rewrites: MessageId | None = None,
) -> None:
    """Store it, and rewrite the cards that show it. With `show_page`, the asker gets a new card."""
    now, cards = clock.now(), []
    fresh = (e for e in changed.entries if e.done_at is None or e.done_at > now - _KEPT_SECONDS)
    changed = changed.but(entries=tuple(fresh))
    if differs := changed != held.list:
        changed = changed.but(changed_at=now)
    for card in changed.cards:
        replaced = show_page is not None and card.origin.chat == scope.origin.chat
        if not replaced and card.at > now - _KEPT_SECONDS:
            cards.append(card)
            if differs:
                await _draw(scope, held, changed, card)
    if show_page is not None:
        cards.append(Card(origin=scope.origin, handle=f"list.{new_id()}", page=show_page, at=now))
        await _draw(scope, held, changed, cards[-1], rewrites=rewrites)
    store_or_drop(held.items, changed.but(cards=tuple(cards)))


async def release(scope: Scope, every: list[Held]) -> None:
    """The message that was pressed is about to show something else, so no list may rewrite it."""
    for held in every:
        kept = tuple(card for card in held.list.cards if card.origin.chat != scope.origin.chat)
        if kept != held.list.cards:
            held.items.put(held.list.but(cards=kept))


async def _draw(scope: Scope, held: Held, one: Checklist, card: Card, **more: Any) -> None:
    store, settings, origin = scope.batch.store, scope.resources.settings, card.origin
    viewer, language = await asker_of(store, settings, origin), origin.language
    is_member = viewer is not None and not {*viewer.person.accounts}.isdisjoint(one.members)
    is_at_home = viewer and viewer.home and viewer.home.audience == held.items.audience
    if viewer is None or not (origin.audience == held.items.audience or is_member or is_at_home):
        return  # it is no longer theirs to see
    pages = max(math.ceil(len(one.entries) / ON_A_PAGE), 1)
    page, zone = card.page % pages, viewer.person.zone(settings).key
    shown = one.entries[page * ON_A_PAGE :][:ON_A_PAGE]
    name = held.name if origin.audience == scope.origin.audience else one.name
    lines: list[str] = [text("list_title", language, name=name[:1].upper() + name[1:])]
    is_only_theirs = viewer.home and origin.audience == held.items.audience and not one.is_shared
    if one.household:
        lines.append(text("list_for_household", language))
    elif is_only_theirs and origin.chat.private:
        lines.append(text("list_for_you", language))
    elif others := await _shared_with(scope, one, origin):
        lines.append(text("list_shared_with", language, names=", ".join(others)))
    for entry in shown:
        words = literal(with_due(entry, zone, language))
        lines.append(f"✅ ~~{words}~~" if entry.done_at else f"⬜ {words}")
    if not shown:
        lines.append(text("list_empty", language))

    def button(words: str, action: str, entry: str = "", page: int = page) -> Button:
        return ListTap(action=action, checklist=one.id, item=entry, page=page).button(words)

    # Each says what it does, so two people who tick the same item at once leave it ticked.
    ticks = [
        button(f"✅ {shorten(e.text, 30)}", "untick", e.id)
        if e.done_at
        else button(shorten(e.text, 32), "tick", e.id)
        for e in shown
    ]
    across = 2 if all(len(entry.text) <= _SHORT_LABEL for entry in shown) else 1
    last = []
    if len(one.open) < len(one.entries):
        last.append(button(label("list_button_clear", language), "clear"))
    if pages > 1:
        more_items = label("list_button_more", language, page=page + 1, pages=pages)
        last.append(button(more_items, "page", page=(page + 1) % pages))
    if is_only_theirs and shown:
        last.append(
            button(label("list_button_share", language, name=shorten(one.name, 20)), "share")
        )
    last.append(button(label("list_button_all", language), "all"))
    rows = [*(ticks[at : at + across] for at in range(0, len(ticks), across)), last]
    outbox.reply(scope.batch, origin, "\n".join(lines), buttons=rows, handle=card.handle, **more)


async def _shared_with(scope: Scope, one: Checklist, viewer: Origin) -> list[str]:
    """Name a list's owner, and those who have accepted it."""
    if not one.members:
        return []
    store, names = scope.batch.store, []
    for member in await members.everyone(store, scope.resources.settings):
        theirs, audience = {*member.person.accounts}, member.person.audience
        joined = theirs & {*one.members} and any(
            j.id == one.id for j in await JOINED.of(store, audience)
        )
        if (joined or one.account in theirs) and audience != viewer.audience:
            names.append(member.name)
    return names
