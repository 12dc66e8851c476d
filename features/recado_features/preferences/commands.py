"""/timezone and /language"""

from datetime import datetime

from recado_core.identity import people
from recado_core.oversight import audit, undo
from recado_core.schedules import changes
from recado_core.text.catalogue import entry, label, languages, plain, text
from recado_core.text.markdown import Markdown, shorten
from recado_core.text.zones import find_zone, nearest_zone
from recado_features.preferences import LANGUAGE, TIMEZONE, UNDO, Before
from recado_workers.runtime.jobs import JobContext, handles


def _language_named(given: str) -> str | None:
    name = plain(given).replace("_", "-").partition("-")[0]
    names = {code: [code, *map(plain, entry("typed_language_names", code))] for code in languages()}
    return next((code for code, known in names.items() if name in known), None)


def _change(ctx: JobContext, name: str, value: str | None) -> None:
    before = getattr(ctx.asker.person, name)
    summary = label(f"undo_{name}", ctx.origin.language, value=before or "auto")
    was = Before.model_validate({"of": ctx.origin.account, name: before})
    undo.remember(ctx.batch, ctx.origin, UNDO, was, summary)
    people.save(ctx.batch, ctx.asker.person.but(**{name: value}))
    audit.note(ctx.batch, ctx.origin, "settings", name, value or "auto")


@handles(UNDO)
async def restore(ctx: JobContext, before: Before) -> None:
    if person := await people.by_account(ctx.store, before.of):
        person = people.save(
            ctx.batch, person.but(**before.model_dump(exclude_unset=True, exclude={"of"}))
        )
        await changes.follow_zone(ctx.batch, person, person.zone(ctx.settings).key)


@handles(TIMEZONE)
async def timezone(ctx: JobContext) -> None:
    person, given = ctx.asker.person, shorten(ctx.job.text, 60)
    if given:
        if (name := find_zone(given)) is None:
            return ctx.say("timezone_unknown", given=given, example=Markdown(nearest_zone(given)))
        person = person.but(timezone=name)
        _change(ctx, "timezone", name)
    zone = person.zone(ctx.settings)
    now = f"{datetime.now(zone):%H:%M}"
    language = ctx.origin.language
    lines = [text("timezone_set" if given else "timezone_is", language, zone=zone.key, time=now)]
    if given and (moved := await changes.follow_zone(ctx.batch, person, zone.key)):
        lines.append(text("schedules_moved", language, count=moved))
    ctx.reply("\n".join(lines))


@handles(LANGUAGE)
async def language(ctx: JobContext) -> None:
    given = shorten(ctx.job.text, 60).lower()
    if not given:
        ctx.say("language_is")
    elif given == "auto":
        _change(ctx, "language", None)
        ctx.say("language_auto")
    elif code := _language_named(given):
        _change(ctx, "language", code)
        ctx.reply(text("language_set", code))
    else:
        ctx.say("language_unknown", given=given)
