"""Remember and recall, on request. Most of both happens without them."""

import contextlib

from recado_core.text.catalogue import text as catalogue_text
from recado_core.transcript import Mark
from recado_features.memory import data, dictation, keeping
from recado_memory import notes, trust
from recado_memory.errors import MemoryDown
from recado_memory.extraction import is_same
from recado_memory.memories import Memories, new_memory
from recado_memory.memory import LONGEST_NOTE, Kind, Memory, provenance_of
from recado_memory.recall import SHOWN_ID, line_of
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, ToolError, tool

_FOUND = 10


@tool(Colour.GREEN, safe_to_repeat=True)
async def remember(ctx: ToolContext, text: str, replaces: str = "") -> str:
    """Save a note in their words, when asked to or corrected. `replaces`: an outdated one's id."""
    if not 0 < len(text := text.strip()) <= LONGEST_NOTE:
        raise ToolError(f"a note has between 1 and {LONGEST_NOTE} characters.")
    known: list[Memory] = []
    said = [ctx.request]
    with contextlib.suppress(MemoryDown):  # the note waits in Redis; at worst it is a repeat
        known, said = await ctx.data(Memories.here).notes(), [*said, *await _said_lately(ctx)]
    if any(is_same(text, note) and not note.untrusted for note in known):
        ctx.confirm(
            catalogue_text("memory_noted", ctx.origin.language, note=text), only_if_last=True
        )
        return "That is already in your notes."
    if not (ctx.origin.chat.private or ctx.asker.is_owner):
        known = [note for note in known if note.account in ctx.asker.person.accounts]
    old = [note for note in known if note.id[:SHOWN_ID] == replaces.strip("[] ")]
    old = old if len(old) == 1 else dictation.with_another_figure(ctx.request, text, known)
    theirs, doubtful = text, False
    if Mark.UNTRUSTED in ctx.provenance.marks:
        # A page must not be able to talk the model out of what the person said.
        old = [note for note in old if note.untrusted or dictation.corrects(ctx.request, note)]
        also = [ctx.origin.name, ctx.asker.person.called or ""]
        also += [note.text for note in old if not note.untrusted]
        theirs, doubtful = dictation.weigh(said, text, also)
    if theirs:
        _save(ctx, theirs, [*old, *(n for n in known if is_same(theirs, n) and n not in old)])
    if doubtful:
        return _save_for_a_tap(ctx, text, known, theirs)
    if theirs != text:
        return f"Saved in their own words: {theirs}"
    return "Saved, but no note was replaced." if replaces and not old else "Saved."


async def _said_lately(ctx: ToolContext) -> list[str]:
    """For "remember that", a message or two after they said it."""
    ids = await ctx.store.redis.lrange(
        data.unread(ctx.origin.conversation, ctx.origin.account), -3, -1
    )
    return [one.text for one in await ctx.data(Memories.here).get(*ids) if not one.outdated_by]


def _save(ctx: ToolContext, text: str, old: list[Memory]) -> None:
    kind = Kind.PROCEDURE if old and old[0].kind is Kind.PROCEDURE else Kind.NOTE
    note = new_memory(ctx.origin, kind, text, source=ctx.turn)
    notes.change(ctx.batch, ctx.origin, put=[note], delete=old)
    # The old words are not repeated: this joins the history, and recall could bring them back.
    said = "memory_replaced" if any(not one.untrusted for one in old) else "memory_noted"
    ctx.confirm(catalogue_text(said, ctx.origin.language, note=text), only_if_last=True)


def _save_for_a_tap(ctx: ToolContext, text: str, known: list[Memory], theirs: str) -> str:
    note = next((one for one in known if is_same(text, one)), None)
    if note is None:
        note = new_memory(
            ctx.origin, Kind.NOTE, text, source=ctx.turn, untrusted=True, offered=True
        )
        notes.change(ctx.batch, ctx.origin, put=[note])
    keeping.offer(ctx.batch, ctx.origin, note)
    saved = f"Saved in their own words: {theirs}\n" if theirs else ""
    return f"{saved}Your wording goes beyond what they said, so they were asked whether to keep it."


@tool(Colour.GREEN, safe_to_repeat=True)
async def recall(ctx: ToolContext, query: str) -> str:
    """Search your notes and all past conversations."""
    try:
        memories = ctx.data(Memories.here)
        hits, current = await memories.search(query, _FOUND), await memories.notes()
    except MemoryDown:
        raise ToolError("memory cannot be searched just now. Say so.") from None
    by_key = {note.key: note for note in current}
    found = [by_key.get(hit.memory.key, hit.memory) for hit in hits]
    ctx.learned |= provenance_of(found, ctx.asker.person.accounts)
    zone = ctx.asker.person.zone(ctx.settings)
    lines = (
        line_of(one, query, zone)
        + " [No longer true: they have corrected or deleted this.]"
        * trust.is_outdated(one, current)
        for one in found
    )
    return "\n".join(lines) or "Nothing was found."
