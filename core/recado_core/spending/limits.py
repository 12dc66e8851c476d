"""Spending limits: those from the settings, and those that an owner has changed since."""

from dataclasses import dataclass

from recado_core.identity.ids import AudienceId, is_group
from recado_core.mailbox.messages import Origin
from recado_core.oversight import audit
from recado_core.settings import Settings
from recado_core.spending.ledger import EVERYONE, Period, dollars
from recado_core.storage.declared import Backup, Because, Data, Exporting, Rows
from recado_core.storage.store import Batch, Store

_CHANGED = "budget:limits"  # "period audience" -> USD
_MEMBER_DEFAULTS = {Period.DAY: 3.0, Period.MONTH: 15.0}


@dataclass(frozen=True)
class Limit:
    audience: AudienceId  # EVERYONE for the installation's
    period: Period
    usd: float


def configured(
    settings: Settings, audience: AudienceId, period: Period, owner: bool
) -> float | None:
    """Give the limit that the settings make, if they make one."""
    daily = period is Period.DAY
    if audience == EVERYONE:
        if daily and settings.budget_daily_usd is None:
            return max(5, settings.budget_monthly_usd / 5)
        return settings.budget_daily_usd if daily else settings.budget_monthly_usd
    if is_group(audience):
        return settings.budget_group_daily_usd if daily else settings.budget_group_monthly_usd
    given = settings.budget_person_daily_usd if daily else settings.budget_person_monthly_usd
    return _MEMBER_DEFAULTS[period] if given is None and not owner else given


async def limits_on(
    store: Store, settings: Settings, audience: AudienceId, *, owner: bool
) -> list[Limit]:
    """The installation's limits, then the audience's own. The month's comes before the day's."""
    scopes = [
        (a, p) for a in dict.fromkeys((EVERYONE, audience)) for p in (Period.MONTH, Period.DAY)
    ]
    changed = await store.redis.hmget(_CHANGED, [f"{period} {who}" for who, period in scopes])
    amounts = (
        configured(settings, *scope, owner) if own is None else float(own)
        for scope, own in zip(scopes, changed, strict=True)
    )
    return [Limit(*s, usd) for s, usd in zip(scopes, amounts, strict=True) if usd is not None]


async def changed_limit(store: Store, audience: AudienceId, period: Period) -> float | None:
    stored = await store.redis.hget(_CHANGED, f"{period} {audience}")
    return None if stored is None else float(stored)


async def move(batch: Batch, source: AudienceId, target: AudienceId) -> None:
    """Two people have become one. A limit that only the source had goes with it."""
    for period in Period:
        if (usd := await changed_limit(batch.store, source, period)) is not None:
            batch.add("HSETNX", _CHANGED, f"{period} {target}", usd)
            batch.add("HDEL", _CHANGED, f"{period} {source}")


def change(
    batch: Batch, by: Origin | None, audience: AudienceId, period: Period, usd: float | None
) -> None:
    """Set a budget. None goes back to the settings."""
    if usd is None:
        batch.add("HDEL", _CHANGED, f"{period} {audience}")
    else:
        batch.add("HSET", _CHANGED, f"{period} {audience}", usd)
    amount = "default" if usd is None else dollars(usd)
    audit.note(batch, by, "settings", "budget", f"{audience} {period} {amount}")


async def _export(event: Exporting) -> Rows:
    amounts = {
        period: await changed_limit(event.store, event.audience, period) for period in Period
    }
    return [{"period": period, "usd": usd} for period, usd in amounts.items() if usd is not None]


DATA = Data(
    name="budgets",
    keys=(_CHANGED,),
    forget=Because("An owner set them."),
    link=lambda event: move(event.batch, event.source, event.target),
    unlink=Because("They stay with the first account."),
    export=_export,
    retention=Because("They are kept until they are changed."),
    backup=Backup.ALWAYS,
)
