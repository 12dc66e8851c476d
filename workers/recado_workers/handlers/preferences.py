"""/timezone and /language"""

from datetime import datetime

from recado_core import audit, people, undo
from recado_core.ids import AccountId
from recado_core.markdown import Markdown, shorten
from recado_core.schedules import changes
from recado_core.texts import label, text
from recado_core.zones import find_zone, nearest_zone
from recado_workers.jobs import JobContext, handles

_LANGUAGE_NAMES = {
    **dict.fromkeys(("en", "english", "inglés", "ingles"), "en"),
    **dict.fromkeys(("es", "spanish", "español", "espanol", "castellano"), "es"),
}


def _change(ctx: JobContext, name: str, value: str | None) -> None:
    before = getattr(ctx.asker.person, name)
    summary = label(f"undo_{name}", ctx.origin.language, value=before or "auto")
    undo.record(
        ctx.batch,
        undo.Change(
            kind="preference",
            origin=ctx.origin,
            summary=summary,
            before={name: before, "of": ctx.origin.account},
        ),
    )
    people.save(ctx.batch, ctx.asker.person.but(**{name: value}))
    audit.note(ctx.batch, ctx.origin, "settings", name, value or "auto")


@handles("undo.preference")
async def restore(ctx: JobContext) -> None:
    before = dict(ctx.job.data)
    if person := await people.by_account(ctx.desk.store, AccountId(str(before.pop("of")))):
        person = people.save(ctx.batch, person.but(**before))
        await changes.follow_zone(ctx.batch, person, person.zone(ctx.desk.settings).key)


@handles("command.timezone")
async def timezone(ctx: JobContext) -> None:
    person, given = ctx.asker.person, shorten(ctx.job.text, 60)
    if given:
        if (name := find_zone(given)) is None:
            return ctx.say("timezone_unknown", given=given, example=Markdown(nearest_zone(given)))
        person = person.but(timezone=name)
        _change(ctx, "timezone", name)
    zone = person.zone(ctx.desk.settings)
    now = f"{datetime.now(zone):%H:%M}"
    language = ctx.origin.language
    lines = [text("timezone_set" if given else "timezone_is", language, zone=zone.key, time=now)]
    if given and (moved := await changes.follow_zone(ctx.batch, person, zone.key)):
        lines.append(text("schedules_moved", language, count=moved))
    ctx.reply("\n".join(lines))


@handles("command.language")
async def language(ctx: JobContext) -> None:
    given = shorten(ctx.job.text, 60).lower()
    if not given:
        ctx.say("language_is")
    elif given == "auto":
        _change(ctx, "language", None)
        ctx.say("language_auto")
    elif code := _LANGUAGE_NAMES.get(given.replace("_", "-").partition("-")[0]):
        _change(ctx, "language", code)
        ctx.reply(text("language_set", code))
    else:
        ctx.say("language_unknown", given=given)
