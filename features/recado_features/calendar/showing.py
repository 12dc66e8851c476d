"""Cards and receipts about events."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.oversight.approvals import Question
from recado_core.text.catalogue import dated, text
from recado_core.text.markdown import Markdown, code_block, literal, visible
from recado_core.transcript import Mark
from recado_features.accounts import strangers
from recado_features.calendar import agenda, event_changes, housemates, saving, sources, whom
from recado_features.calendar.agenda import CalendarEvent
from recado_features.calendar.calendars import Calendar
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


async def clashes(
    ctx: ToolContext,
    span: Span,
    but: CalendarEvent | None = None,
    people: Collection[str] | None = None,
) -> list[str]:
    """List what overlaps a span, for whoever an event is for.

    `people` are their keys, if it is the household's; with none in it, it is for them all. It is
    for the person only, so that no invitation's words reach the model by it.
    """
    if span.all_day or span.length.days:
        return []
    home, own = ctx.asker.home, ctx.asker.person.accounts
    keys = {*own} if people is None else {*people} or {*whom.names_by_key(home)} if home else {*own}
    found = await agenda.between(ctx, await sources.connected(ctx), span)

    def concerns_them(event: CalendarEvent) -> bool:
        if event.calendar.is_households:
            return not event.found["people"] or not keys.isdisjoint(event.found["people"])
        return not keys.isdisjoint(own)

    overlapping = [e for e in found.events if e.takes_someones_time and e.span.overlaps(span)]
    others = [one for one in overlapping if concerns_them(one) and not (but and one.id == but.id)]
    lines: list[str] = [said(ctx, "event_clash", one.title, one.span) for one in others[:2]]
    concerned = [one for one in (home.people if home else ()) if not keys.isdisjoint(one.accounts)]
    if ctx.origin.chat.private:
        concerned = [one for one in concerned if one.id != ctx.origin.person]
    for glimpse in await housemates.of_each(ctx, concerned, span):
        busy = [one.span for one in glimpse.times if one.takes_time and one.span.overlaps(span)]
        if busy:
            when = busy[0].words(ctx.origin.language)
            lines.append(
                text("event_clash_for", ctx.origin.language, name=glimpse.person.name, when=when)
            )
    return lines


def whose(ctx: ToolContext, calendar: Calendar, people: Iterable[str] = ()) -> list[str]:
    """Say who sees an event, where that could be in doubt."""
    language = ctx.origin.language
    lines: list[str] = (
        [text("event_for", language, names=names)] if (names := ", ".join(people)) else []
    )
    if calendar.is_households:
        return [*lines, text("event_for_household", language)]
    return [*lines, text("event_for_you", language)] if ctx.asker.home else lines
