"""/memory, its buttons, and undoing a change to a note."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from recado_core.identity.ids import is_group
from recado_core.mailbox.messages import Button, File
from recado_core.oversight import undo
from recado_core.text.catalogue import dated, label, means, text
from recado_core.text.markdown import Markdown, literal, shorten, visible
from recado_features.memory import MEMORY, note_cards
from recado_features.memory.note_cards import MemoryTap
from recado_features.memory.sharing import as_shared
from recado_memory import export, notes, recall, shelves
from recado_memory.memories import Memories
from recado_memory.memory import Memory
from recado_memory.topics import Topic, quotes_of
from recado_workers.personal_data import exporting, forgetting
from recado_workers.runtime.jobs import JobContext, handles

_PAGE = 8
_IN_A_ROW = 4
_LINE_CHARS = 220
_LARGEST_EXPORT = 10_000_000  # characters; larger files are refused by the chat apps


def may_erase(ctx: JobContext, memory: Memory) -> bool:
    """Say whether the asker may erase a memory.

    In a group, only an owner may erase what others said. A shared note is any of its people's.
    """
    theirs = memory.account in ctx.asker.person.accounts
    return theirs or memory.is_shared or ctx.asker.is_owner or not is_group(ctx.origin.audience)


@handles(MEMORY)
async def memory(ctx: JobContext) -> None:
    query, memories = ctx.job.text.strip(), ctx.data(Memories.here)
    if not query:
        return await _list(ctx, memories, 0)
    if means("export", query):
        return await _export(ctx, memories)
    hits = [
        h for h in await memories.search(query, _PAGE) if ctx.asker.may_change(h.memory.account)
    ]
    if best := [hit for hit in hits if hit.related] or hits:
        show(ctx, text("memory_found", ctx.origin.language), [hit.memory for hit in best], query)
    else:
        ctx.say("memory_none_found")


@handles(MemoryTap)
async def press(ctx: JobContext, tap: MemoryTap) -> None:
    action, memories = tap.action, ctx.data(Memories.here)
    if action == "from" and tap.memory.isdecimal():
        await _list(ctx, memories, int(tap.memory))
    elif not (found := await memories.get(tap.memory)):
        ctx.say("memory_gone")
    elif not all(may_erase(ctx, one) for one in found):
        ctx.say("memory_not_yours")
    elif action == "show":
        note_cards.offer(ctx.batch, ctx.origin, found[0])
    elif action == "share":
        _share(ctx, found[0])
    elif action == "keep" and not found[0].is_episode:
        await memories.guard(ctx.batch)
        shelves.put(ctx.batch, [found[0].but(untrusted=False)])
        kept = text("memory_noted", ctx.origin.language, note=found[0].text)
        ctx.reply(kept, rewrites=None if tap.place == "listed" else ctx.origin.message_id)
    elif action == "drop":
        shelves.delete(ctx.batch, found)
        ctx.reply(text("memory_not_kept", ctx.origin.language), rewrites=ctx.origin.message_id)
    elif found[0].is_episode:
        await forgetting.forget(ctx, Topic(quotes=tuple(quotes_of(found))))
        shelves.delete(ctx.batch, found)
        ctx.say("memory_erased_one")
    else:
        notes.change(ctx.batch, ctx.origin, delete=found)
        ctx.say("memory_deleted", note=shorten(found[0].wording, 80))


def _share(ctx: JobContext, note: Memory) -> None:
    if not ctx.asker.home or note.is_episode:
        return ctx.say("memory_no_household")
    if not note.is_shared:
        notes.change(ctx.batch, ctx.origin, put=[as_shared(note, ctx.asker)], delete=[note])
    shared = note_cards.receipt(note.text, [], ctx.origin.language, "memory_for_household")
    ctx.reply(shared.text, buttons=[[undo.button(ctx.origin)]])


async def _list(ctx: JobContext, memories: Memories, start: int) -> None:
    language = ctx.origin.language
    visible_here = [one for one in await memories.all() if ctx.asker.may_change(one.account)]
    kept = [memory for memory in reversed(visible_here) if not memory.is_episode]
    episodes = len(visible_here) - len(kept)
    if not kept:
        return ctx.say("memory_no_notes", episodes=episodes)
    start = start if start < len(kept) else 0
    more = [
        MemoryTap(action="from", memory=str(start + _PAGE)).button(label("memory_more", language))
    ]
    title = text("memory_list", language, notes=len(kept), episodes=episodes)
    page = kept[start : start + _PAGE]
    show(ctx, title, page, first=start + 1, also=more if start + _PAGE < len(kept) else [])


def show(
    ctx: JobContext,
    title: Markdown,
    memories: Sequence[Memory],
    query: str = "",
    *,
    first: int = 1,
    also: Sequence[Button] = (),
) -> None:
    """A numbered list, with a button to delete each."""
    zone, lines, buttons = ctx.asker.person.zone(ctx.settings), [], []
    for number, one in enumerate(memories, first):
        said_at = datetime.fromtimestamp(one.at, zone)
        day = dated("pattern_said_on", ctx.origin.language, said_at) + " " if one.is_episode else ""
        day += "🏠 " if one.is_shared else ""
        lines.append(f"{number}. {literal(day + recall.excerpt(one.wording, query, _LINE_CHARS))}")
        if one.untrusted and not one.is_episode:
            lines[-1] += " " + text("memory_unconfirmed", ctx.origin.language)
            name = label("memory_keep_number", ctx.origin.language, number=number)
            whole = len(one.wording) <= _LINE_CHARS and visible(one.wording) == one.wording
            tap = MemoryTap(action="keep" if whole else "show", memory=one.id, place="listed")
            buttons.append(tap.button(name))
        name = label("memory_delete", ctx.origin.language, number=number)
        buttons.append(MemoryTap(action="delete", memory=one.id).button(name))
    rows = [buttons[start : start + _IN_A_ROW] for start in range(0, len(buttons), _IN_A_ROW)]
    ctx.reply(f"{title}\n\n" + "\n".join(lines), buttons=[*rows, also] if also else rows)


async def _export(ctx: JobContext, memories: Memories) -> None:
    # Whoever is in a group gets its export, so only one in private has the household's things.
    home = ctx.asker.home if ctx.origin.chat.private else None
    kept = [one for one in await memories.all() if home or not one.is_shared]
    zone = ctx.asker.person.zone(ctx.settings)
    accounts = ctx.asker.person.accounts if ctx.origin.chat.private else ()
    if (own := ctx.asker.confined_to) is None:
        rest = await exporting.everything_else(ctx.resources, ctx.origin.audience, accounts)
    else:  # an answer may quote what others said
        kept, rest = [one.but(answer="") for one in kept if one.account in own], {}
    if home:
        shared = await exporting.everything_else(ctx.resources, home.audience, ())
        rest |= {f"the household's {name}": rows for name, rows in shared.items()}
    as_json = await asyncio.to_thread(export.as_json, kept, rest)
    if len(as_json) > _LARGEST_EXPORT:
        return ctx.say("memory_export_large", account=Markdown(ctx.origin.account))
    as_markdown = await asyncio.to_thread(export.as_markdown, kept, rest, zone, ctx.origin.language)
    ctx.reply("", file=File(name="memory.md", text=as_markdown))
    done = text("memory_exported", ctx.origin.language, count=len(kept))
    ctx.reply(done, file=File(name="memory.json", text=as_json))


@handles(notes.UNDO)
async def undo_note(ctx: JobContext, before: notes.Changed) -> None:
    mine = ctx.data(Memories.here).shelves
    added, removed = (
        [note for note in part if note.shelf in mine] for part in (before.added, before.removed)
    )
    if not all(may_erase(ctx, note) for note in added):
        return ctx.say("memory_not_yours")
    notes.apply(ctx.batch, ctx.origin, removed, added)
