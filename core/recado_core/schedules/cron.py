"""Cron lines, and when they run."""

import heapq
import itertools
from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from recado_core.errors import BadSchedule
from recado_core.text.catalogue import Phrase
from recado_core.text.markdown import shorten

_FIELDS = ("minute", "hour", "day_of_month", "month", "day_of_week")
_LONGEST = 200
_SHORTEST_MONTH = 28
_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def parse_cron(given: str) -> str:
    """The line in its five fields. Raises `BadSchedule`."""
    line, shown = " ".join(given.strip().strip("`\"'“”").split()), shorten(given, 60)
    line = _NAMED.get(line.lower(), line)
    if len(line) > _LONGEST:
        raise BadSchedule.of("cron_too_long", limit=_LONGEST)
    if (count := len(line.split())) != 5:
        raise BadSchedule.of("cron_fields", given=shown, count=count)
    try:
        next(CronSim(line, datetime.now(UTC)))
    except CronSimError:
        raise BadSchedule.of("cron_bad", given=shown, field=_bad_field(line)) from None
    except StopIteration:
        raise BadSchedule.of("cron_never", given=shown) from None
    return line


def runs(cron: str, zone: str, after: float) -> Iterator[float]:
    """A time of day that the clocks skip runs just after the gap, and one they repeat runs once."""
    start = datetime.fromtimestamp(after, ZoneInfo(zone))
    for moment in heapq.merge(CronSim(cron, start), _in_short_months(cron, start)):
        # From inside a repeated hour, cronsim can name a time in its first pass.
        if moment.timestamp() > after:
            yield (after := moment.timestamp())


def _in_short_months(cron: str, start: datetime) -> Iterator[datetime]:
    """The last day of each month that lacks the line's day, such as 30 April for the 31st."""
    minute, hour, days, months, weekdays = cron.split()
    wanted = max((int(day) for day in days.split(",") if day.isdecimal()), default=0)
    if wanted > _SHORTEST_MONTH and weekdays == "*" and not months.isalnum():
        last_days = CronSim(f"{minute} {hour} L {months} *", start)
        soon = itertools.takewhile(lambda moment: moment.year < start.year + 50, last_days)
        yield from (moment for moment in soon if moment.day < wanted)


def next_run(cron: str, zone: str, after: float) -> float:
    return next(runs(cron, zone, after))


def _bad_field(line: str) -> Phrase:
    """Name the first field that is refused by itself. Else the day is not in that month."""
    for place, field in enumerate(line.split()):
        try:
            CronSim(" ".join(field if n == place else "*" for n in range(5)), datetime.now(UTC))
        except CronSimError:
            return Phrase(f"cause_{_FIELDS[place]}")
    return Phrase("cause_day_of_month")
