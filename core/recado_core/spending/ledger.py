"""What has been spent on models. Amounts are stored in billionths of a dollar, so they add up."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from recado_core.identity.ids import AudienceId
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, Because, Data, Exporting, Moving, Rows
from recado_core.storage.store import Batch, Store

EVERYONE = AudienceId("*")  # the whole installation
NANO = 10**9
_KEPT_SECONDS = 400 * 86_400


class Period(StrEnum):
    DAY = "day"
    MONTH = "month"

    def name_of(self, day: date) -> str:
        return f"{day:%Y-%m-%d}" if self is Period.DAY else f"{day:%Y-%m}"

    def next_start(self, day: date) -> date:
        if self is Period.DAY:
            return day + timedelta(days=1)
        return (day.replace(day=28) + timedelta(days=4)).replace(day=1)


@dataclass(frozen=True)
class Spending:
    audience: AudienceId
    purpose: str
    model: str
    usd: float


def today(settings: Settings) -> date:
    return datetime.now(ZoneInfo(settings.timezone)).date()


def totals_key(period: Period, day: date) -> str:
    return f"spent:{period.name_of(day)}"


def add(batch: Batch, day: date, spending: Spending) -> dict[tuple[Period, AudienceId], int]:
    """Add a call's cost to the totals.

    Returns where each new total will be in the batch's results.
    """
    amount, positions = round(spending.usd * NANO), {}
    for period in Period:
        totals, details = totals_key(period, day), f"spent-on:{period.name_of(day)}"
        for audience in (EVERYONE, spending.audience):
            positions[period, audience] = batch.add("HINCRBY", totals, audience, amount)
        detail = f"{spending.audience}|{spending.purpose}|{spending.model}"
        batch.add("HINCRBY", details, detail, amount)
        for key in (totals, details):
            batch.add("EXPIRE", key, _KEPT_SECONDS, "NX")
    return positions


async def spent(store: Store, period: Period, day: date, audience: AudienceId = EVERYONE) -> float:
    return int(await store.redis.hget(totals_key(period, day), audience) or 0) / NANO


async def details(store: Store, period: Period, day: date) -> list[Spending]:
    found = []
    for field, amount in (await store.redis.hgetall(f"spent-on:{period.name_of(day)}")).items():
        audience, purpose, model = field.split("|", 2)
        found.append(Spending(audience, purpose, model, int(amount) / NANO))
    return found


def summed(rows: Iterable[Spending], by: Callable[[Spending], str]) -> dict[str, float]:
    """Totals, the largest first."""
    totals: dict[str, float] = defaultdict(float)
    for row in rows:
        totals[by(row)] += row.usd
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


async def move(batch: Batch, day: date, source: AudienceId, target: AudienceId) -> None:
    """Two people have become one, whose budget covers what both have spent."""
    for period in Period:
        totals, name = totals_key(period, day), f"spent-on:{period.name_of(day)}"
        if amount := int(await batch.store.redis.hget(totals, source) or 0):
            batch.add("HINCRBY", totals, target, amount)
            batch.add("HDEL", totals, source)
        for row in await details(batch.store, period, day):
            if row.audience == source:
                batch.add(
                    "HINCRBY", name, f"{target}|{row.purpose}|{row.model}", round(row.usd * NANO)
                )
                batch.add("HDEL", name, f"{source}|{row.purpose}|{row.model}")


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or usd == 0 else f"${usd:.4f}"


async def _link(event: Moving) -> None:
    await move(event.batch, today(event.settings), event.source, event.target)


async def _export(event: Exporting) -> Rows:
    rows, day = [], today(event.settings)
    for _ in range(_KEPT_SECONDS // (30 * 86_400) + 1):
        rows += [
            {
                "month": Period.MONTH.name_of(day),
                "purpose": one.purpose,
                "model": one.model,
                "usd": one.usd,
            }
            for one in await details(event.store, Period.MONTH, day)
            if one.audience == event.audience
        ]
        day = day.replace(day=1) - timedelta(days=1)
    return rows


DATA = Data(
    name="spending",
    keys=("spent:*", "spent-on:*"),
    forget=Because("It holds only amounts, and the budget needs them."),
    link=_link,
    unlink=Because("What was spent stays with the first account."),
    export=_export,
    retention=Because("It lasts 400 days."),
    backup=Backup.ALWAYS,
)
