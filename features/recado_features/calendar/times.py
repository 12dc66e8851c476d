"""Times as the model writes them, and as the model and the person read them."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from recado_core.text.catalogue import dated, label
from recado_core.text.markdown import shorten
from recado_tools.formats.events import instant
from recado_tools.tool import ToolError

_DAY = timedelta(days=1)


def moment(given: str, zone: ZoneInfo) -> date:
    given = given.strip()
    try:
        found = datetime.fromisoformat(given)
        if not 1900 < found.year < 2200:
            raise ValueError
    except ValueError:
        raise ToolError(
            f"“{shorten(given, 40)}” is not like 2026-03-09 or 2026-03-09T14:30."
        ) from None
    # By way of UTC, so that a time which the clocks skip becomes one that exists.
    return found.date() if len(given) <= 10 else instant(instant(found, zone), zone)


@dataclass(frozen=True)
class Span:
    start: datetime
    end: datetime  # excluded
    all_day: bool = False

    @classmethod
    def of(cls, start: str, end: str, zone: ZoneInfo) -> Self:
        first, last = moment(start, zone), moment(end, zone)
        all_day = not (isinstance(first, datetime) or isinstance(last, datetime))
        return cls(instant(first, zone), instant(last, zone), all_day)

    @classmethod
    def of_an_event(cls, start: str, end: str, zone: ZoneInfo) -> Self:
        span = cls.of(start, end, zone)
        if isinstance(moment(start, zone), datetime) != isinstance(moment(end, zone), datetime):
            raise ToolError("`start` and `end` must both be dates, or both be times.")
        if span.length < timedelta():
            raise ToolError("`end` is before `start`.")
        return (
            cls(span.start, span.start + _DAY, True) if span.all_day and not span.length else span
        )

    @property
    def length(self) -> timedelta:
        """What really passes, across a change of the clocks too."""
        return self.end.astimezone(UTC) - self.start.astimezone(UTC)

    def starting(self, start: datetime) -> "Span":
        if self.all_day:
            return Span(start, start + (self.end - self.start), True)
        return Span(start, (start.astimezone(UTC) + self.length).astimezone(start.tzinfo))

    def in_zone(self, zone: ZoneInfo) -> "Span":
        """Give it on another clock. Whole days stay the same days."""
        if self.all_day:
            return Span(self.start.replace(tzinfo=zone), self.end.replace(tzinfo=zone), True)
        return Span(self.start.astimezone(zone), self.end.astimezone(zone))

    def overlaps(self, other: "Span") -> bool:
        ends = min(self.end.timestamp(), other.end.timestamp())
        return max(self.start.timestamp(), other.start.timestamp()) < ends

    def iso(self) -> tuple[str, str]:
        start, end = (
            (one.date() if self.all_day else one).isoformat() for one in (self.start, self.end)
        )
        return start, end

    def words(self, language: str, pattern: str = "pattern_event_day") -> str:
        last = self.end - _DAY if self.all_day else self.end
        first_day, last_day = (dated(pattern, language, one) for one in (self.start, last))
        if self.all_day:
            days = f"{first_day} – {last_day}" if last > self.start else first_day
            return label("event_all_day_on", language, days=days)
        if self.start.date() != last.date():
            return f"{first_day} {self.start:%H:%M} – {last_day} {last:%H:%M}"
        return f"{first_day} {self.start:%H:%M}" + (f"–{last:%H:%M}" if self.length else "")

    def for_the_model(self) -> str:
        return self.words("en", "pattern_event_day_exactly")
