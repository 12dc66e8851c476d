"""From iCalendar data to the occurrences of its events, in a reader's zone."""

import hashlib
import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, TypedDict
from zoneinfo import ZoneInfo

from recado_core.text import letters
from recado_tools.formats import whole_days

Component = Any  # of icalendar

_BLOCK = re.compile(
    r"(?m)^BEGIN:(VEVENT|VTIMEZONE)[ \t]*$(?:\n(?!BEGIN:V(?:EVENT|TIMEZONE))[^\n]*)*?\nEND:\1[ \t]*$"
)
_RECURS = re.compile(r"(?m)^(RRULE|RDATE|RECURRENCE-ID)[;:]")
_DAY = re.compile(r"(?m)^DT(START|END)[;:](?:.*:)?(\d{8})")
_TOO_OFTEN = re.compile(r"(?im)^RRULE.*(SECONDLY|MINUTELY|BYSECOND=\d+,|BYMINUTE=(\d+,){4})")
FOR_WHOM = "X-RECADO-FOR"  # an account, or the name of someone who has none
_MARGIN = timedelta(days=2)  # more than any two zones differ by


class Occurrence(TypedDict):
    source: int  # which of the documents it is in
    uid: str
    instance: str  # its place in a series, and "" for a single event
    version: str  # changes with anything below
    title: str
    start: str  # ISO: a time with its offset, or a date
    end: str  # excluded
    place: str
    notes: str
    organizer: str
    attendees: dict[str, str]  # by address: their answer
    others: list[str]  # who is invited to any part of its series
    free: bool  # it leaves the time open
    people: list[str]  # in a household's calendar, whom it is for. With none, it is for all
    private: bool  # its owner has marked it so


class Expanded(TypedDict):
    occurrences: list[Occurrence]
    unreadable: int


def expand(documents: bytes, *, start: str, end: str, zone: str, words: list[str]) -> Expanded:
    """List the occurrences of events.

    `documents` is a JSON list of texts. One bad event spoils no other.
    """
    reader, (first, last) = ZoneInfo(zone), map(datetime.fromisoformat, (start, end))
    found = Expanded(occurrences=[], unreadable=0)
    zones = _Zones()
    for source, document in enumerate(json.loads(documents)):
        parts = _Parts(document)
        found["unreadable"] += parts.broken
        for series in _that_may_matter(parts, first - _MARGIN, last + _MARGIN, words):
            try:
                if _TOO_OFTEN.search(series):
                    raise ValueError("it would take too long")
                zones.need(parts.zones_of(series))
                calendar = _parsed(_wrapped(*parts.head, series))
                found["occurrences"] += [
                    described
                    for event in occurrences(calendar, first, last, reader)
                    if _has(words, described := describe(calendar, event, reader, source))
                ]
            except Exception:  # noqa: BLE001 - counted, and the reader is told
                found["unreadable"] += 1
    return found


def one_series(feed: bytes, *, uid: str) -> str:
    """Take one event, with its exceptions, out of a feed."""
    parts = _Parts(feed.decode(errors="replace"))
    series = "\n".join(parts.by_uid[uid])
    return _wrapped("VERSION:2.0", "PRODID:-//Recado//EN", *parts.zones_of(series).values(), series)


class _Parts:
    """A document, cut up as text. Parsing a large feed whole takes seconds."""

    def __init__(self, document: str) -> None:
        text = _unfolded(document)
        self.head = re.findall(r"(?m)^X-WR-TIMEZONE[;:].*", text[:5000])
        self.by_uid: dict[str, list[str]] = {}
        self._zones: dict[str, str] = {}
        for block in _BLOCK.finditer(text):
            name = re.search(r"(?m)^(?:UID|TZID)(?:;[^:]*)?:(.*)", block[0])
            if block[1] == "VEVENT":
                self.by_uid.setdefault(name[1].strip() if name else block[0], []).append(block[0])
            elif name:
                self._zones[name[1].replace("\\", "").strip()] = block[0]
        whole = sum(map(len, self.by_uid.values()))
        begun = len(re.findall(r"(?m)^BEGIN:VEVENT", text))
        self.broken = begun - whole if "BEGIN:" in text else 1  # events that have no end

    def zones_of(self, series: str) -> dict[str, str]:
        plain = series.replace("\\", "")
        return {name: zone for name, zone in self._zones.items() if name in plain}


class _Zones:
    """The zones that icalendar has been given. One of Outlook's takes 40 ms, so each is read once."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        _forget_zones()

    def need(self, zones: dict[str, str]) -> None:
        if any(self._known.get(name, zone) != zone for name, zone in zones.items()):
            self._known.clear()
            _forget_zones()
        for name, zone in zones.items():
            if name not in self._known:
                _parsed(_wrapped(zone))
                self._known[name] = zone


def _unfolded(document: str) -> str:
    return re.sub(r"\n[ \t]", "", document.replace("\r", ""))


def _wrapped(*lines: str) -> str:
    return "\n".join(["BEGIN:VCALENDAR", *lines, "END:VCALENDAR"])


def _that_may_matter(
    parts: _Parts, first: datetime, last: datetime, words: list[str]
) -> Iterator[str]:
    """Give the text of each event, with its exceptions, that is not plainly outside a search."""
    since, until = f"{first:%Y%m%d}", f"{last:%Y%m%d}"
    for blocks in parts.by_uid.values():
        events = "\n".join(blocks)
        days = [day for _, day in _DAY.findall(events)]
        ends = re.findall(r"(?m)^RRULE.*UNTIL=(\d{8})", events)
        bounded = len(days) == 2 * len(blocks) and len(ends) == len(_RECURS.findall(events))
        over = bounded and max(days + ends) < since and not _lasts_long(days, ends)
        later = days and min(days) > until and "\nRDATE" not in events
        if not (over or later) and all(word in searchable(events) for word in words):
            yield events


def _lasts_long(days: list[str], ends: list[str]) -> bool:
    """A series' last occurrence may go on for days after it begins."""
    return bool(ends) and len(set(days)) > 1


def searchable(text: str) -> str:
    return letters.bare(text.replace("\\", "").casefold())


def _has(words: list[str], one: Occurrence) -> bool:
    text = " ".join([one["title"], one["place"], one["notes"], one["organizer"], *one["attendees"]])
    return all(word in searchable(text) for word in words)


def load(document: str | bytes) -> Component:
    _forget_zones()
    return _parsed(document if isinstance(document, str) else document.decode(errors="replace"))


def _forget_zones() -> None:
    """Have icalendar forget other calendars' zones, which may have the same names."""
    from icalendar.timezone import tzp

    tzp.use_zoneinfo()


def _parsed(document: str) -> Component:
    import icalendar

    return icalendar.Calendar.from_ical(whole_days.as_dates(_unfolded(document)))


def occurrences(
    calendar: Component, first: datetime, last: datetime, zone: tzinfo
) -> list[Component]:
    import recurring_ical_events

    found = []
    for event in recurring_ical_events.of(calendar).between(first - _MARGIN, last + _MARGIN):
        start, end = (instant(event[name].dt, zone).timestamp() for name in ("DTSTART", "DTEND"))
        within = start < last.timestamp() and (
            end > first.timestamp() or start >= first.timestamp()
        )
        if within and str(event.get("STATUS", "")).upper() != "CANCELLED":
            found.append(event)
    return found


def instant(moment: date, zone: tzinfo) -> datetime:
    """A date, or a time with no zone, is the reader's own."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time(), zone)
    return moment.astimezone(UTC).astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def listed(event: Component, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def address_of(person: Any) -> str:
    """Give an organiser's or a guest's address. iCloud has a path there, and the address beside it."""
    given = str(person).strip()
    if not given.lower().startswith("mailto:"):
        given = str(person.params.get("EMAIL", given))
    return given.lower().removeprefix("mailto:")


def is_series(calendar: Component) -> bool:
    names = ("RRULE", "RDATE", "RECURRENCE-ID")
    return any(name in event for event in calendar.walk("VEVENT") for name in names)


def announced(content: bytes, *, zone: str) -> str:
    """Say for the model when the event in a mail is, since the mail's own text may not."""
    calendar = load(content)
    if not (found := sorted(calendar.walk("VEVENT"), key=lambda one: "RECURRENCE-ID" in one)):
        return ""
    event = found[0]
    start, end = (
        instant(one, ZoneInfo(zone)).astimezone(ZoneInfo(zone))
        if isinstance(one, datetime)
        else one
        for one in (event.start, event.end)
    )
    when = f"{start:%a %Y-%m-%d}"
    when += f" {start:%H:%M}–{end:%H:%M}" if isinstance(start, datetime) else ", all day"
    repeats = " and repeating" if "RRULE" in event else ""
    return f"{when}{repeats}"


def describe(calendar: Component, event: Component, zone: tzinfo, source: int = 0) -> Occurrence:
    def shown(name: str) -> str:
        moment = event[name].dt
        return str((instant(moment, zone) if isinstance(moment, datetime) else moment).isoformat())

    def words(name: str) -> str:
        return " ".join(" ".join(map(str, listed(event, name))).split())

    invited = (one for part in calendar.walk("VEVENT") for one in listed(part, "ATTENDEE"))
    found = Occurrence(
        source=0,
        uid=words("UID"),
        instance=instant(event["RECURRENCE-ID"].dt, UTC).isoformat() if is_series(calendar) else "",
        version="",
        title=words("SUMMARY"),
        start=shown("DTSTART"),
        end=shown("DTEND"),
        place=words("LOCATION"),
        notes=words("DESCRIPTION")[:2000],
        organizer=next(map(address_of, listed(event, "ORGANIZER")), ""),
        attendees={},
        others=sorted(set(map(address_of, invited))),
        free=words("TRANSP").upper() == "TRANSPARENT",
        people=[str(one) for one in listed(event, FOR_WHOM)],
        private=words("CLASS").upper() in ("PRIVATE", "CONFIDENTIAL"),
    )
    # Someone's answer is no reason to refuse a change, so those are added after this.
    found["version"] = hashlib.sha256(json.dumps(found).encode()).hexdigest()[:8]
    for one in listed(event, "ATTENDEE"):
        found["attendees"][address_of(one)] = str(one.params.get("PARTSTAT", "")).lower()
    found["source"] = source
    return found
