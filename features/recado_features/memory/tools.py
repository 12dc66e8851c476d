"""Remember and recall, on request. Most of both happens without them."""

import contextlib

from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button
from recado_core.text.catalogue import text as catalogue_text
from recado_core.transcript import Mark
from recado_memory import notes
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
    """Save a note, when asked to. `replaces` is the id of an outdated one."""
    if not 0 < len(text := text.strip()) <= LONGEST_NOTE:
        raise ToolError(f"a note has between 1 and {LONGEST_NOTE} characters.")
    known: list[Memory] = []
    with contextlib.suppress(MemoryDown):  # the note waits in Redis; at worst it is a repeat
        known = await ctx.data(Memories.here).notes()
    if any(is_same(text, note) for note in known):
        return "That is already in your notes."
    old = [note for note in known if note.id[:SHOWN_ID] == replaces.strip("[] ")]
    if not (ctx.origin.chat.private or ctx.asker.is_owner):
        old = [note for note in old if note.account in ctx.asker.person.accounts]
    untrusted = Mark.UNTRUSTED in ctx.provenance.marks
    # A page must not be able to talk the model out of what the person said.
    old = old if len(old) == 1 and (old[0].untrusted or not untrusted) else []
    kind = Kind.PROCEDURE if old and old[0].kind is Kind.PROCEDURE else Kind.NOTE
    note = new_memory(ctx.origin, kind, text, source=ctx.turn, untrusted=untrusted)
    notes.change(ctx.batch, ctx.origin, put=[note], delete=old)
    if untrusted:
        remove = Button(label=ctx.label("memory_remove"), data=notes.delete_button(note))
        notice = catalogue_text("memory_saved_untrusted", ctx.origin.language, note=text)
        outbox.reply(ctx.batch, ctx.origin, notice, buttons=[[remove]])
    return "Saved, but no note was replaced." if replaces and not old else "Saved."


@tool(Colour.GREEN, safe_to_repeat=True)
async def recall(ctx: ToolContext, query: str) -> str:
    """Search your notes and all past conversations."""
    try:
        found = [hit.memory for hit in await ctx.data(Memories.here).search(query, _FOUND)]
    except MemoryDown:
        raise ToolError("memory cannot be searched just now. Say so.") from None
    ctx.learned |= provenance_of(found, ctx.asker.person.accounts)
    zone = ctx.asker.person.zone(ctx.settings)
    return "\n".join(line_of(memory, query, zone) for memory in found) or "Nothing was found."
