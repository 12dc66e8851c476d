"""/digest"""

import re

from recado_core.handlers import Pressed
from recado_core.identity.people import Role
from recado_core.schedules.errors import BadSchedule
from recado_core.text.catalogue import means, text
from recado_features.digest import DIGEST, data, setup
from recado_features.digest.setup import Wishes
from recado_workers.runtime.jobs import JobContext, handles


@handles(DIGEST)
@handles(Pressed("digest"))
async def command(ctx: JobContext) -> None:
    origin, asker, given = ctx.origin, ctx.asker, ctx.job.text.strip()
    if not given or means("digest_status", given):
        zone = asker.person.zone(ctx.settings).key
        digest = await data.digest_for(ctx.store, origin, zone)
        return setup.show(ctx.batch, digest, origin, asker, text("digest_usage", origin.language))
    if asker.role is Role.GUEST:
        return ctx.say("members_only")
    if means("digest_now", given):
        started = await setup.send_now(ctx.batch, origin)
        return ctx.say("digest_started" if started else "digest_busy")
    if (wishes := _wishes(given)) is None:
        return ctx.say("digest_usage")
    try:
        digest = await setup.change(ctx.resources, ctx.batch, origin, asker, wishes)
    except BadSchedule as error:
        return ctx.reply(error.explain(origin.language))
    setup.show(ctx.batch, digest, origin, asker)


def _wishes(given: str) -> Wishes | None:
    word, rest = [*given.split(maxsplit=1), ""][:2]
    verbs = ("on", "off", "here", "chat", "time", "days", "topics", "feeds")
    verb = next((one for one in verbs if means(f"digest_{one}", word.rstrip(":"))), None)
    match verb, rest.replace(", ", " ").split():
        case "on", _:
            return Wishes(on=True, time=rest or None)
        case "off", []:
            return Wishes(on=False)
        case "here" | "chat", _ if not rest or means("here", rest):
            return Wishes(here=True)
        case "time", [_, *_]:
            return Wishes(time=rest)
        case "days", [_, *_]:
            return Wishes(days=rest)
        case "topics", [_, *_]:
            return Wishes(topics=re.split(r"[,;\n]", rest))
        case "feeds", [action, *named] if means("digest_remove", action):
            return Wishes(remove_feeds=named) if named else None
        case "feeds", [action, *named]:
            named = named if means("digest_add", action) else [action, *named]
            return Wishes(add_feeds=named) if named else None
    return Wishes(time=given) if given[0].isdecimal() else None
