"""/lists and its buttons. None of it calls a model."""

from recado_core.identity.ids import MessageId
from recado_core.oversight import undo
from recado_core.process import clock
from recado_core.storage.collection import Full
from recado_core.text.catalogue import text
from recado_features.lists import SHOW, cards, editing, sharing
from recado_features.lists.data import ListTap
from recado_features.lists.reach import Held, Lists
from recado_workers.runtime.jobs import JobContext, handles

_LISTS_OFFERED = 24


@handles(SHOW)
async def show(ctx: JobContext) -> None:
    """The one that is named, or else the one that changed last."""
    lists, name = ctx.data(Lists), ctx.job.text.strip()
    every = await lists.all()
    latest = max(every, key=lambda held: held.list.changed_at, default=None)
    if held := await lists.named(name) if name else latest:
        await cards.save(ctx, held, held.list, show_page=0)
    else:
        _offer(ctx, every)


def _offer(ctx: JobContext, every: list[Held], rewrites: MessageId | None = None) -> None:
    newest = sorted(every, key=lambda held: -held.list.changed_at)[:_LISTS_OFFERED]
    rows = [
        [
            ListTap(action="page", checklist=held.list.id).button(
                f"{'🏠 ' if held.list.household else ''}{held.name} ({len(held.list.open)})"
            )
        ]
        for held in newest
    ]
    words = text("lists_which" if every else "lists_none", ctx.origin.language)
    ctx.reply(words, buttons=rows, rewrites=rewrites)


@handles(ListTap)
async def press(ctx: JobContext, tap: ListTap) -> None:
    action = tap.action
    # "Open" is under a receipt, whose message may hold an answer too.
    lists, pressed = ctx.data(Lists), None if action == "open" else ctx.origin.message_id
    if action == "all":
        await cards.release(ctx, every := await lists.all())
        return _offer(ctx, every, pressed)
    if (held := await lists.get(tap.checklist)) is None:
        # A guest's tap must not take a card from the others, and Share may be under an answer.
        stays = action == "share" or not ctx.origin.chat.private
        return ctx.reply(
            text("list_gone", ctx.origin.language), rewrites=None if stays else pressed
        )
    if action == "share":
        return await _share(ctx, held)
    changed = held.list
    if action == "clear":
        changed = changed.but(entries=tuple(changed.open))
    elif action in ("tick", "untick"):
        done_at = clock.now() if action == "tick" else None
        entries = (
            one.but(done_at=done_at and (one.done_at or done_at)) if one.id == tap.item else one
            for one in changed.entries
        )
        changed = changed.but(entries=tuple(entries))
    if editing.takes_from_others(ctx.asker, held.list, changed):
        return ctx.say("list_not_yours")
    editing.remember(ctx, held.list, changed)
    await cards.save(ctx, held, changed, show_page=max(tap.page, 0), rewrites=pressed)


async def _share(ctx: JobContext, held: Held) -> None:
    language = ctx.origin.language
    try:
        shared = await sharing.give_to_the_household(ctx, held)
    except (sharing.NotShareable, Full) as error:
        return ctx.reply(error.explain(language))
    said = text("list_now_household", language, name=shared.name, items=cards.items_of(shared))
    ctx.reply(said, buttons=[[cards.open_button(shared, language), undo.button(ctx.origin)]])
