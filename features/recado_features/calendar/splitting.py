"""Changing or ending a series from one occurrence on. The earlier ones stay as they were."""

import copy
import itertools
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from typing import TypedDict
from zoneinfo import ZoneInfo

from recado_core.errors import Unreadable
from recado_features.calendar import event_changes as changes
from recado_features.calendar.event_changes import Fields, WrittenEvent
from recado_tools.formats.events import Component, Occurrence, listed, load

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_MOST = 5000  # occurrences that are followed from one rule to the other
_CANNOT = "its rule cannot be moved that way. Cancel it with `following`, and create another"


class Split(TypedDict):
    earlier: WrittenEvent | None  # None if it was cut at its first occurrence
    later: WrittenEvent


def end(content: bytes, *, seen: Occurrence, zone: str) -> WrittenEvent:
    """Remove an occurrence and the later ones."""
    series = _Series(content, seen, zone)
    if not series.has_earlier:
        return changes.cancel(content, seen=seen, whole=True, zone=zone)
    return series.earlier_part()


def split(content: bytes, *, seen: Occurrence, fields: Fields, uid: str, zone: str) -> Split:
    """Make an occurrence and the later ones a series of their own, with the id `uid`."""
    before, after = _Series(content, seen, zone), _Series(content, seen, zone)
    earlier = before.earlier_part() if before.has_earlier else None
    return Split(earlier=earlier, later=after.later_part(fields, uid if earlier else seen["uid"]))


class _Series:
    """A series, and the occurrence at which it is cut. It reckons by its own wall clock."""

    def __init__(self, content: bytes, seen: Occurrence, zone: str) -> None:
        self._calendar, self._reader = load(content), ZoneInfo(zone)
        found, self._master, _ = changes.locate(self._calendar, seen, self._reader)
        if self._master is None or len(listed(self._master, "RRULE")) > 1:
            raise Unreadable("this series can be changed only one occurrence at a time")
        self._model: date = self._master["DTSTART"].dt
        self._rule = self._master.get("RRULE")
        self._cut = self._wall(found["RECURRENCE-ID"].dt)
        self._coming = self._dates(self._rule, self._wall(self._model), self._cut)

    @property
    def has_earlier(self) -> bool:
        return min([self._wall(self._model), *self._listed("RDATE")]) < self._cut

    def earlier_part(self) -> WrittenEvent:
        if self._coming:
            last = self._stored(self._cut - timedelta(seconds=1))
            self._rule.pop("COUNT", None)
            self._rule["UNTIL"] = [changes.like(last, datetime.now(UTC))]
        self._keep(lambda moment: moment < self._cut, lambda moment: moment)
        changes.revise(self._master)
        return changes.written(self._calendar, self._calendar.walk("VEVENT"), "REQUEST")

    def later_part(self, fields: Fields, uid: str) -> WrittenEvent:
        start, length = self._cut, self._length(self._master)
        if "start" in fields:
            first, last = (changes.moment_of(fields[n], self._reader) for n in ("start", "end"))
            if isinstance(first, datetime) != isinstance(self._model, datetime):
                raise Unreadable(_CANNOT)
            start, length = self._wall(first), self._wall(last) - self._wall(first)
        moved = self._move_rule(start)

        def place(moment: datetime) -> datetime:
            same_day = moment + (start - datetime.combine(start, self._cut.time()))
            return moved.get(moment, start if moment == self._cut else same_day)

        for event in self._exceptions():
            was = self._wall(event["RECURRENCE-ID"].dt)
            # One that was given a time of its own keeps it.
            if "start" in fields and was in (self._cut, self._wall(event["DTSTART"].dt)):
                self._set_times(event, place(was), length)
        self._keep(lambda moment: moment >= self._cut, place)
        self._set_times(self._master, min(moved.values(), default=start), length)
        events = self._calendar.walk("VEVENT")
        for event in events:
            changes.put(event, "UID", uid)
            changes.apply(event, changes.without_times(fields), self._reader)
        return changes.written(self._calendar, events, "REQUEST")

    def _move_rule(self, start: datetime) -> dict[datetime, datetime]:
        """Fit the rule to the new start. Gives where each coming occurrence goes."""
        rule, cut, coming = self._rule, self._cut, self._coming
        if not coming:
            self._master.pop("RRULE", None)
            return {}
        if rule.pop("UNTIL", None) or "COUNT" in rule:
            rule["COUNT"] = [len(coming)]
        by, by_hours = start - cut, start - datetime.combine(start, cut.time())
        if start.date() == cut.date():
            expected = [moment + by for moment in coming]
        elif rule["FREQ"] == ["WEEKLY"]:  # of several days in a week, only that one moves
            expected = [m + (by if m.weekday() == cut.weekday() else by_hours) for m in coming]
            rule["BYDAY"] = [_WEEKDAYS[day] for day in sorted({m.weekday() for m in expected})]
        else:
            _name_the_day(rule, start)
            expected = [start, *self._dates(rule, start, start)[1:]]
        made = self._dates(rule, min(expected), min(expected))
        if made[:50] != sorted(expected)[:50]:
            raise Unreadable(_CANNOT)
        return dict(zip(coming, expected, strict=False))

    def _keep(
        self, kept: Callable[[datetime], bool], place: Callable[[datetime], datetime]
    ) -> None:
        """Keep some of the exceptions, skipped dates and added dates, and put each in its place."""
        for name in ("EXDATE", "RDATE"):
            moments = self._listed(name)
            self._master.pop(name, None)
            for moment in filter(kept, moments):
                self._master.add(name, self._stored(place(moment)))
        for event in self._exceptions():
            if kept(was := self._wall(event["RECURRENCE-ID"].dt)):
                changes.put(event, "RECURRENCE-ID", self._stored(place(was)))
            else:
                changes.remove(self._calendar, [event])

    def _exceptions(self) -> list[Component]:
        return [event for event in self._calendar.walk("VEVENT") if "RECURRENCE-ID" in event]

    def _listed(self, name: str) -> list[datetime]:
        return [self._wall(value.dt) for line in listed(self._master, name) for value in line.dts]

    def _dates(self, rule: Component, start: datetime, since: datetime) -> list[datetime]:
        from dateutil.rrule import rrulestr

        if not rule:
            return []
        rule = copy.deepcopy(rule)
        last = datetime(2200, 1, 1)  # noqa: DTZ001 - a wall clock
        for until in rule.pop("UNTIL", []):
            is_day = not isinstance(until, datetime)
            last = datetime.combine(until, time.max) if is_day else self._wall(until)
        dates = rrulestr(rule.to_ical().decode(), dtstart=start).xafter(since, _MOST, inc=True)
        return list(itertools.takewhile(lambda moment: moment <= last, dates))

    def _length(self, event: Component) -> timedelta:
        return self._wall(event.end) - self._wall(event.start)

    def _set_times(self, event: Component, start: datetime, length: timedelta) -> None:
        event.pop("DURATION", None)
        changes.put(event, "DTSTART", self._stored(start))
        changes.put(event, "DTEND", self._stored(start + length))

    def _wall(self, moment: date) -> datetime:
        if not isinstance(moment, date):  # an added date with a length of its own
            raise Unreadable(_CANNOT)
        if not isinstance(moment := changes.like(moment, self._model), datetime):
            return datetime.combine(moment, time())
        return moment.replace(tzinfo=None)

    def _stored(self, wall: datetime) -> date:
        model = self._model
        return wall.replace(tzinfo=model.tzinfo) if isinstance(model, datetime) else wall.date()


def _name_the_day(rule: Component, start: datetime) -> None:
    """Have a monthly or yearly rule name another day, in the way that it named the old one."""
    if rule["FREQ"] == ["DAILY"]:
        return
    if any(len(rule.get(part, [])) > 1 for part in ("BYDAY", "BYMONTHDAY", "BYMONTH")):
        raise Unreadable(_CANNOT)
    if "BYDAY" in rule:
        was_last = str(rule["BYDAY"][0]).startswith("-1") or rule.get("BYSETPOS") == [-1]
        is_last = (start + timedelta(7)).month != start.month
        week = -1 if is_last and (was_last or start.day > 28) else (start.day + 6) // 7
        rule.pop("BYSETPOS", None)
        rule["BYDAY"] = [f"{week}{_WEEKDAYS[start.weekday()]}"]
    for part, value in (("BYMONTHDAY", start.day), ("BYMONTH", start.month)):
        if part in rule:
            rule[part] = [value]
