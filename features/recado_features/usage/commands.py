"""/usage"""

import re
from operator import attrgetter

from recado_core.identity import people
from recado_core.identity.audiences import name_of
from recado_core.identity.ids import AccountId, AudienceId
from recado_core.people import Role
from recado_core.spending import ledger, limits
from recado_core.spending.budget import describe, purpose_in_words
from recado_core.spending.changes import UNDO, LimitBefore, set_limit
from recado_core.spending.ledger import EVERYONE, Period, dollars
from recado_core.text.catalogue import means, text
from recado_core.text.markdown import literal
from recado_features.usage import USAGE
from recado_workers.runtime.jobs import JobContext, handles

_LIMIT = re.compile(
    r"(?P<verb>\w+) (?P<period>\w+) "
    r"\$?(?P<amount>\d{1,6}(?:[.,]\d{1,2})?|default)\$?(?: (?P<whose>\S+))?",
    re.IGNORECASE,
)
_ROWS = 10


@handles(USAGE)
async def usage(ctx: JobContext) -> None:
    if not ctx.job.text:
        await _report(ctx)
    elif not ctx.asker.is_owner:
        ctx.say("owners_only")
    elif (asked := _LIMIT.fullmatch(" ".join(ctx.job.text.split()))) and _sets_a_limit(asked):
        await _change_limit(ctx, asked)
    else:
        ctx.say("usage_how")


def _sets_a_limit(asked: re.Match[str]) -> bool:
    return means("limit", asked["verb"]) and any(means(one, asked["period"]) for one in Period)


async def _report(ctx: JobContext) -> None:
    store, settings, origin = ctx.store, ctx.settings, ctx.origin
    language, day = origin.language, ledger.today(settings)
    everything = ctx.asker.is_owner and origin.chat.private
    rows = await ledger.details(store, Period.MONTH, day)
    rows = [row for row in rows if everything or row.audience == origin.audience]
    lines: list[str] = [text("usage_month", language, spent=dollars(sum(r.usd for r in rows)))]
    for limit in await limits.limits_on(store, settings, origin.audience, owner=ctx.asker.is_owner):
        if everything or limit.audience != EVERYONE:
            spent = dollars(await ledger.spent(store, limit.period, day, limit.audience))
            lines.append(
                text("usage_against", language, spent=spent, budget=describe(limit, language))
            )
    for view in ("audience", "model", "purpose")[0 if everything else 1 :] if rows else ():
        lines += ["", text(f"usage_by_{view}", language)]
        for name, usd in list(ledger.summed(rows, attrgetter(view)).items())[:_ROWS]:
            shown = await name_of(store, AudienceId(name)) if view == "audience" else name
            shown = purpose_in_words(name, language) if view == "purpose" else shown
            lines.append(literal(f"{shown}: {dollars(usd)}"))
    if ctx.asker.is_owner:
        lines += ["", text("usage_how", language)]
    ctx.reply("\n".join(lines))


async def _change_limit(ctx: JobContext, asked: re.Match[str]) -> None:
    store, origin, whose = ctx.store, ctx.origin, asked["whose"]
    audience = EVERYONE if whose is None else origin.audience
    if whose and not means("here", whose):
        if (person := await people.by_account(store, AccountId(whose))) is None:
            return ctx.say("usage_no_such_person", account=whose)
        if people.role_of(person, ctx.settings) in (None, Role.GUEST):
            return ctx.say("usage_not_a_member", account=whose)
        audience = person.audience
    period = Period.DAY if means("day", asked["period"]) else Period.MONTH
    usd = float(asked["amount"].replace(",", ".")) if asked["amount"][0].isdigit() else None
    ctx.reply(literal(await set_limit(ctx.batch, ctx.settings, origin, audience, period, usd)))


@handles(UNDO)
async def restore_limit(ctx: JobContext, before: LimitBefore) -> None:
    limits.change(ctx.batch, ctx.origin, before.audience, before.period, before.usd)
