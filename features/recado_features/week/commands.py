"""/week, and the same in the home group's brief."""

import base64

from recado_core.brief import Day, supplies
from recado_core.errors import Unreadable
from recado_core.identity.ids import new_id
from recado_core.text.catalogue import text
from recado_core.text.markdown import literal
from recado_features.accounts import strangers
from recado_features.week import PICTURE, SECTION, SHOW, Week, WeekEntry, drawing, gathering
from recado_tools import outgoing
from recado_tools.parsing.pool import parse
from recado_workers.runtime.jobs import JobContext, handles


@handles(SHOW)
async def show(ctx: JobContext) -> None:
    week = await gathering.of(ctx)
    ctx.reply("\n".join([f"🗓 **{literal(week.title)}**", *_lines(week, ctx.origin.language)]))
    _draw_later(ctx, week)


@supplies(SECTION)
async def in_the_brief(ctx: JobContext, _: Day) -> list[str]:
    if ctx.asker.home is None:
        return []
    week = await gathering.of(ctx)
    _draw_later(ctx, week)
    return _lines(week, ctx.origin.language)


def _lines(week: Week, language: str) -> list[str]:
    """Give a block for each day that has something on."""
    days = [
        "\n".join([f"\n**{literal(day.title)}**", *map(_line, day.entries)])
        for day in week.days
        if day.entries
    ]
    notes = ["\n" + "\n".join(map(literal, week.notes))] if week.notes else []
    return (days or [text("week_empty", language)]) + notes


def _line(entry: WeekEntry) -> str:
    words = " ".join(
        filter(None, [entry.icon, literal(entry.time), strangers.shown(entry.what, 70)])
    )
    return f"{words} ({literal(entry.who)})" if entry.who else words


def _draw_later(ctx: JobContext, week: Week) -> None:
    """The text does not wait for the picture."""
    if any(day.entries for day in week.days):
        PICTURE.post(ctx.batch, ctx.origin.conversation, ctx.origin.but(message_id=None), week)


@handles(PICTURE)
async def send_the_picture(ctx: JobContext, week: Week) -> None:
    try:
        pictures = await parse(ctx.resources, drawing.draw, week.model_dump_json().encode())
    except Unreadable as error:
        return ctx.say("file_not_sent", name="week.png", reason=error)
    for picture in pictures:
        content = base64.b64decode(picture)
        file = await outgoing.keep_file(ctx.settings, ctx.origin, new_id(), "week.png", content)
        ctx.reply("", file=file, silent=True)
