"""/usage"""

import re
from operator import attrgetter

from recado_core import ledger, limits, people, undo
from recado_core.audiences import name_of
from recado_core.budget import describe
from recado_core.ids import AccountId, AudienceId
from recado_core.ledger import EVERYONE, Period, dollars
from recado_core.markdown import literal
from recado_core.texts import label, text
from recado_workers import hooks
from recado_workers.jobs import JobContext, handles

_LIMIT = re.compile(
    r"l[ií]mite? (?P<period>day|daily|d[ií]a|month|monthly|mes) "
    r"\$?(?P<amount>\d{1,6}(?:[.,]\d{1,2})?|default)\$?(?: (?P<whose>\S+))?",
    re.IGNORECASE,
)
_ROWS = 10


@handles("command.usage")
async def usage(ctx: JobContext) -> None:
    if not ctx.job.text:
        await _report(ctx)
    elif not ctx.asker.is_owner:
        ctx.say("owners_only")
    elif asked := _LIMIT.fullmatch(" ".join(ctx.job.text.split())):
        await _change_limit(ctx, asked)
    else:
        ctx.say("usage_how")


async def _report(ctx: JobContext) -> None:
    store, settings, origin = ctx.desk.store, ctx.desk.settings, ctx.origin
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
            lines.append(literal(f"{shown}: {dollars(usd)}"))
    if ctx.asker.is_owner:
        lines += ["", text("usage_how", language)]
    ctx.reply("\n".join(lines))


async def _change_limit(ctx: JobContext, asked: re.Match[str]) -> None:
    store, origin, whose = ctx.desk.store, ctx.origin, asked["whose"]
    audience = EVERYONE if whose is None else origin.audience
    if whose and whose.lower() not in ("here", "aquí", "aqui"):
        if (person := await people.by_account(store, AccountId(whose))) is None:
            return ctx.say("usage_no_such_person", account=whose)
        audience = person.audience
    period = Period.DAY if asked["period"].lower().startswith("d") else Period.MONTH
    usd = float(asked["amount"].replace(",", ".")) if asked["amount"][0].isdigit() else None
    before = await limits.changed_limit(store, audience, period)
    limits.change(ctx.batch, origin, audience, period, usd)
    change = undo.Change(
        kind="limit",
        origin=origin,
        summary=label("undo_limit", origin.language, amount=_shown(before)),
        before={"audience": audience, "period": period, "usd": before},
    )
    undo.record(ctx.batch, change)
    ctx.say("usage_limit_set", amount=_shown(usd))


def _shown(usd: float | None) -> str:
    return "default" if usd is None else dollars(usd)


@handles("undo.limit")
async def restore_limit(ctx: JobContext) -> None:
    data = ctx.job.data
    usd = None if data["usd"] is None else float(str(data["usd"]))
    audience, period = AudienceId(str(data["audience"])), Period(str(data["period"]))
    limits.change(ctx.batch, ctx.origin, audience, period, usd)


@hooks.accounts_moved
async def join_spending(move: hooks.AccountsMoved) -> None:
    if move.source_is_gone:
        await limits.move(move.batch, move.source, move.target)
        await ledger.move(
            move.batch, ledger.today(move.services.settings), move.source, move.target
        )
