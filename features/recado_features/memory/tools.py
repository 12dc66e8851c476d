"""Remember and recall, on request. Most of both happens without them."""

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.storage.records import Text
from recado_features.memory import note_cards
from recado_features.memory.sharing import as_shared
from recado_memory import notes, trust
from recado_memory.extraction import is_same
from recado_memory.memories import Memories, new_memory
from recado_memory.memory import LONGEST_NOTE, Memory, MemoryKind, provenance_of
from recado_memory.recall import SHOWN_ID, line_of
from recado_tools.context import ToolContext
from recado_tools.dictation import Errand, Unread
from recado_tools.outcomes import Done
from recado_tools.tool import Colour, Effect, ToolError, tool

_FOUND = 10
_FOR_ALL, _FOR_THEM = "memory_for_household", "memory_for_you"


class Note(Errand):
    """Something that they state about their life or their wishes, or ask to have remembered."""

    text: Text = Field(description="one short sentence that stands alone", max_length=LONGEST_NOTE)
    outdates: bool = Field(False, description="true if it takes the place of the known note")
    shared: bool = Field(False, description="true if they want their household to know it")


@tool(Colour.GREEN, safe_to_repeat=True)
async def remember(ctx: ToolContext, text: str, replaces: str = "", shared: bool = False) -> Done:
    """Save a note in their words, when asked to or corrected. If it makes one of your notes out of
    date, give that one's id as `replaces`. `shared` if they want their household to know it."""
    if not 0 < len(text := text.strip()) <= LONGEST_NOTE:
        raise ToolError(f"a note has between 1 and {LONGEST_NOTE} characters.")
    known = await ctx.data(Memories.here).notes()
    old, in_group = _named(ctx, replaces, known), not ctx.origin.chat.private
    wanted, shared = shared, bool(ctx.asker.home) and (shared or in_group)
    if old and old.is_shared and not shared:
        raise ToolError("that note is the household's. Give `shared` to change it for everyone.")
    if ctx.has_read_others and (old or not _is_known(text, known, shared=shared)):
        if (dictated := await _dictated(ctx, text, old)) is None:
            return _save_for_a_tap(ctx, text, known, shared=shared)
        text = dictated.text.strip()
        shared = shared and (
            dictated.shared or in_group or bool(old and old.is_shared and dictated.outdates)
        )
        old = old if old and (dictated.outdates or old.untrusted) else None
        old = old if old and (shared or not old.is_shared) else None
    result = f"Saved{' for the household' if shared else ''}: {text}"
    if old:
        result += f"\nIt replaced “{old.text}”. If that is still true, save it again."
    elif replaces:
        result += "\nNo note was replaced."
    if wanted and not shared:
        result += "\nIt is NOT shared, and they were told how to share it."
    return Done(result, _save(ctx, text, old, known, _whose(ctx, wanted=wanted, shared=shared)))


def _whose(ctx: ToolContext, *, wanted: bool, shared: bool) -> str:
    """Name the text that says who can ask for a note, where that could be in doubt."""
    if ctx.asker.home:
        return _FOR_ALL if shared else _FOR_THEM
    if wanted:
        return "memory_no_household" if ctx.origin.chat.private else "memory_only_this_group"
    return ""


def _is_known(text: str, known: list[Memory], *, shared: bool) -> bool:
    return any(is_same(text, n) and not n.untrusted and n.is_shared == shared for n in known)


def _named(ctx: ToolContext, given: str, known: list[Memory]) -> Memory | None:
    """Find the note with that id. In a group, only an owner may replace another's."""
    may_replace_any = ctx.origin.chat.private or ctx.asker.is_owner
    named = [
        note
        for note in known
        if note.id[:SHOWN_ID] == given.strip("[] ")
        and (may_replace_any or note.is_shared or note.account in ctx.asker.person.accounts)
    ]
    return named[0] if len(named) == 1 else None


async def _dictated(ctx: ToolContext, text: str, old: Memory | None) -> Note | None:
    """Give their note as a clean call writes it, so that a page can neither add to it nor turn it."""
    given = {"known note": old.text} if old and not old.untrusted else {}
    try:
        errands = await ctx.dictation.errands(Note, given)
    except Unread as unread:
        errands = [Note(text=unread.message)] if len(unread.message) <= LONGEST_NOTE else []
    return ctx.dictation.take([note for note in errands if note.text.strip()], like=text)


def _save(
    ctx: ToolContext, text: str, old: Memory | None, known: list[Memory], whose: str
) -> Receipt:
    shared, language = whose == _FOR_ALL, ctx.origin.language
    old = None if old and is_same(text, old) else old
    twins = [note for note in known if is_same(text, note) and (shared or not note.is_shared)]
    kept = next((n for n in twins if not n.untrusted and n.is_shared == shared), None)
    own = ctx.asker.person.accounts
    gone = [n for n in twins if n.untrusted or (n.is_shared != shared and n.account in own)]
    kind = MemoryKind.PROCEDURE if old and old.kind is MemoryKind.PROCEDURE else MemoryKind.NOTE
    new = new_memory(ctx.origin, kind, text, source=ctx.turn)
    new = as_shared(new, ctx.asker) if shared else new
    replaced = [old] if old else []
    if gone or old or not kept:
        notes.change(ctx.batch, ctx.origin, put=[] if kept else [new], delete=replaced + gone)
    receipt = note_cards.receipt(text, replaced, language, whose)
    if whose == _FOR_THEM:
        return receipt.but(buttons=(note_cards.share_button(kept or new, language),))
    return receipt


def _save_for_a_tap(ctx: ToolContext, text: str, known: list[Memory], *, shared: bool) -> Done:
    note = next((one for one in known if is_same(text, one) and not one.is_shared), None)
    if note is None:
        note = new_memory(
            ctx.origin, MemoryKind.NOTE, text, source=ctx.turn, untrusted=True, offered=True
        )
        notes.change(ctx.batch, ctx.origin, put=[note])
    note_cards.offer(ctx.batch, ctx.origin, note, shared=shared)
    return Done(
        "Not in use yet: they did not dictate it, so they are asked whether to keep it.", Receipt()
    )


@tool(Colour.GREEN, effect=Effect.READS, safe_to_repeat=True)
async def recall(ctx: ToolContext, query: str) -> str:
    """Search your notes and all past conversations."""
    memories = ctx.data(Memories.recallable)
    found = [hit.memory for hit in await memories.search(query, _FOUND)]
    current = await memories.notes()
    ctx.learned |= provenance_of(found, ctx.asker.trusts)
    zone = ctx.asker.person.zone(ctx.settings)
    lines = (
        line_of(one, query, zone, private=ctx.origin.chat.private)
        + " [No longer true: they have corrected or deleted this.]"
        * trust.is_outdated(one, current)
        for one in found
    )
    return "\n".join(lines) or "Nothing was found."
