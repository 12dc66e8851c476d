"""Cards and receipts about events."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.oversight.approvals import Question
from recado_core.text.catalogue import dated, text
from recado_core.text.markdown import Markdown, code_block, literal, visible
from recado_core.transcript import Mark
from recado_features.accounts import strangers
from recado_features.calendar import agenda, event_changes, saving, sources
from recado_features.calendar.agenda import CalendarEvent
from recado_features.calendar.times import Span
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, Tool


def asking(declared: Tool, question: Question) -> Tool:
    """Give a tool as it is for a call that reaches other people, which waits on a card."""

    async def plan(_: ToolContext, **__: object) -> Question:
        return question

    return replace(
        declared,
        colour=Colour.RED,
        marks=declared.marks | {Mark.OUTWARD},
        asking=replace(declared.asking, plan=plan, always=True),
    )


def detail(ctx: ToolContext, title: str, **fields: str) -> str:
    lines = (
        ctx.label(f"event_card_{name}", value=value) for name, value in fields.items() if value
    )
    return "\n".join([" ".join(title.split()), *lines])


def receipt(
    ctx: ToolContext, lines: Sequence[str], clashes: Sequence[str] = (), *, undoable: bool
) -> Receipt:
    return Receipt(
        text="\n".join(lines),
        buttons=(undo.button(ctx.origin),) if undoable else (),
        aside="\n".join(clashes),
    )


def said(ctx: ToolContext, key: str, title: str, span: Span, **more: str) -> Markdown:
    language = ctx.origin.language
    return text(key, language, title=strangers.shown(title, 100), when=span.words(language), **more)


def unseen(ctx: ToolContext, title: str, location: str | None, notes: str | None) -> list[str]:
    """Show in full what a page may have shaped, since others may be able to read the calendar."""
    written = "\n".join(filter(None, [location, notes]))
    if str(strangers.shown(title, 100)) != literal(title):
        written = f"{title}\n{written}".strip()
    return [code_block(visible(written))] if written and ctx.is_foreign(written) else []


async def outline(ctx: ToolContext, repeat: str, span: Span) -> str:
    """Outline a rule by its dates, which say what it means whatever the rule."""
    if not repeat:
        return ""
    days = await saving.edited(ctx, event_changes.outline, b"", repeat=repeat, start=span.iso()[0])
    return " · ".join(
        dated(
            "pattern_event_day" if day[:4] == days[0][:4] else "pattern_event_day_and_year",
            ctx.origin.language,
            datetime.fromisoformat(day),
        )
        if day
        else "…"
        for day in days
    )


async def clashes(ctx: ToolContext, span: Span, but: CalendarEvent | None = None) -> list[str]:
    """List the events that overlap a span.

    For the person only, so that no invitation's words reach the model by it.
    """
    if span.all_day or span.length.days:
        return []
    found = await agenda.between(ctx, await sources.connected(ctx), span)
    others = [one for one in found.clashes(span) if not but or one.id != but.id]
    return [said(ctx, "event_clash", one.title, one.span) for one in others[:2]]
