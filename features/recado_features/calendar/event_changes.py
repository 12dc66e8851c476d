"""Making and changing iCalendar events. Whatever a change does not name is kept as it was."""

import copy
import itertools
from datetime import UTC, date, datetime, timedelta
from typing import NotRequired, TypedDict
from zoneinfo import ZoneInfo

from recado_core.errors import Unreadable
from recado_tools.formats.events import (
    FOR_WHOM,
    Component,
    Occurrence,
    address_of,
    describe,
    instant,
    is_series,
    listed,
    load,
    occurrences,
)

_RULES = ("RRULE", "RDATE", "EXDATE", "EXRULE")
_COUNTED = 1000  # a series with more occurrences is shown as endless


class Fields(TypedDict):
    title: NotRequired[str]
    start: NotRequired[str]  # ISO, as in an occurrence
    end: NotRequired[str]
    place: NotRequired[str]
    notes: NotRequired[str]
    people: NotRequired[dict[str, str]]  # whom it is for: each one's key, and their name


class WrittenEvent(TypedDict):
    stored: str | None  # None if nothing is left of it
    message: str  # for attendees (RFC 5546), or to import if there are none


def create(
    _: bytes,
    *,
    uid: str,
    fields: Fields,
    zone: str,
    repeat: str,
    organizer: str,
    attendees: list[str],
) -> WrittenEvent:
    import icalendar

    calendar, event = icalendar.Calendar(), icalendar.Event()
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", "-//Recado//EN")
    calendar.add_component(event)
    event.add("UID", uid)
    apply(event, fields, ZoneInfo(zone))
    if repeat:
        event.add("RRULE", _rule(repeat, event["DTSTART"].dt))
    if attendees:
        event.add("ORGANIZER", f"mailto:{organizer}")
    for one in attendees:
        event.add("ATTENDEE", f"mailto:{one}", {"PARTSTAT": "NEEDS-ACTION", "RSVP": "TRUE"})
    return written(calendar, [event], "REQUEST" if attendees else "PUBLISH")


def outline(_: bytes, *, repeat: str, start: str, zone: str) -> list[str]:
    """A new series' first three days, and then its last. "" stands for those that are left out."""
    from dateutil.rrule import rrulestr

    reader = ZoneInfo(zone)
    begins = instant(moment_of(start, reader), reader)
    found = rrulestr(_rule(repeat, begins).to_ical().decode(), dtstart=begins)
    days = [one.date().isoformat() for one in itertools.islice(found, _COUNTED)]
    return days if len(days) <= 4 else [*days[:3], "", *days[-1:] * (len(days) < _COUNTED)]


def _rule(given: str, start: date) -> Component:
    import icalendar
    from dateutil.rrule import rrulestr

    try:
        rule = icalendar.vRecur.from_ical(given.upper().removeprefix("RRULE:").strip())
        if rule["FREQ"][0] not in ("DAILY", "WEEKLY", "MONTHLY", "YEARLY"):
            raise ValueError
        endless = icalendar.vRecur({k: v for k, v in rule.items() if k != "UNTIL"})
        begins = instant(start, getattr(start, "tzinfo", UTC))
        first = rrulestr(endless.to_ical().decode(), dtstart=begins).after(begins, inc=True)
    except (ValueError, KeyError, TypeError):
        raise Unreadable("`repeat` must be a rule such as FREQ=WEEKLY;BYDAY=MO,TH") from None
    if first != begins:
        raise Unreadable("`start` must be the first occurrence of `repeat`")
    for until in rule.get("UNTIL", []):  # it must be of the same kind as the start
        last = (
            until if isinstance(until, datetime) else datetime.combine(until, datetime.max.time())
        )
        if (last := instant(last.replace(microsecond=0), begins.tzinfo or UTC)) < begins:
            raise Unreadable("`repeat` ends before it starts")
        rule["UNTIL"] = [last.astimezone(UTC) if isinstance(start, datetime) else last.date()]
    return rule


def change(
    content: bytes, *, seen: Occurrence, fields: Fields, whole: bool, zone: str
) -> WrittenEvent:
    calendar, reader = load(content), ZoneInfo(zone)
    if whole or not is_series(calendar):
        found, _, _ = locate(calendar, seen, reader)
        events = calendar.walk("VEVENT")
        if is_series(calendar) and "start" in fields:
            _shift(events, found, fields, reader)
            fields = without_times(fields)
    else:
        events = [occurrence_alone(calendar, seen, reader)]
    for event in events:
        apply(event, fields, reader)
    return written(calendar, events, "REQUEST")


def cancel(content: bytes, *, seen: Occurrence, whole: bool, zone: str) -> WrittenEvent:
    calendar = load(content)
    found, master, exception = locate(calendar, seen, ZoneInfo(zone))
    gone = calendar.walk("VEVENT")
    if is_series(calendar) and not whole:
        gone = [exception or _instance(master, found)]
        if master:
            master.add("EXDATE", like(found["RECURRENCE-ID"].dt, master["DTSTART"].dt))
            revise(master)
    remove(calendar, gone)
    for event in gone:
        put(event, "STATUS", "CANCELLED")
        revise(event)
    return written(calendar, gone, "CANCEL")


def locate(calendar: Component, seen: Occurrence, zone: ZoneInfo) -> tuple[Component, ...]:
    """The occurrence, its series' own event, and the exception that it is. The last two may be None."""
    at = instant(moment_of(seen["start"], zone), zone)
    for found in occurrences(calendar, at, at + timedelta(days=1), zone):
        if describe(calendar, found, zone)["version"] == seen["version"]:
            events, place = calendar.walk("VEVENT"), instant(found["RECURRENCE-ID"].dt, UTC)
            master = next((one for one in events if "RECURRENCE-ID" not in one), None)
            exceptions = (one for one in events if "RECURRENCE-ID" in one)
            own = (one for one in exceptions if instant(one["RECURRENCE-ID"].dt, UTC) == place)
            return found, master, next(own, None)
    raise Unreadable("it was changed elsewhere meanwhile. List it again")


def occurrence_alone(calendar: Component, seen: Occurrence, zone: ZoneInfo) -> Component:
    """Give the exception that stands for one occurrence of a series, adding it if there is none."""
    found, master, exception = locate(calendar, seen, zone)
    if exception is None:
        calendar.add_component(exception := _instance(master, found))
    return exception


def remove(calendar: Component, gone: list[Component]) -> None:
    calendar.subcomponents = [c for c in calendar.subcomponents if not any(c is g for g in gone)]


def without_times(fields: Fields) -> Fields:
    rest = fields.copy()
    rest.pop("start", None)
    rest.pop("end", None)
    return rest


def _instance(master: Component, found: Component) -> Component:
    event = copy.deepcopy(master)
    for name in (*_RULES, "DURATION"):
        event.pop(name, None)
    for name in ("DTSTART", "DTEND", "RECURRENCE-ID"):
        put(event, name, like(found[name].dt, master["DTSTART"].dt))
    return event


def _shift(events: list[Component], found: Component, fields: Fields, zone: ZoneInfo) -> None:
    """A series keeps its days. Its exceptions are named by their times, so those move with it."""
    master = next((one for one in events if "RECURRENCE-ID" not in one), found)
    start, end = (moment_of(fields[name], zone) for name in ("start", "end"))
    old, new = (like(one, master["DTSTART"].dt) for one in (found["RECURRENCE-ID"].dt, start))
    if not (isinstance(old, datetime) and isinstance(new, datetime)) or old.date() != new.date():
        raise Unreadable(
            "a whole series can move only to another time of the same day. Use `following`"
        )
    by = new.replace(tzinfo=None) - old.replace(tzinfo=None)

    def moved(moment: date) -> date:
        return like(moment, master["DTSTART"].dt) + by if isinstance(moment, datetime) else moment

    for event in events:
        begins = event["DTSTART"].dt
        if place := event.get("RECURRENCE-ID"):
            put(event, "RECURRENCE-ID", moved(place.dt))
            if place.dt not in (begins, found["RECURRENCE-ID"].dt):
                continue  # it was given a time of its own, and keeps it
            begins = place.dt
        for name in ("EXDATE", "RDATE"):
            moments = [one.dt for line in listed(event, name) for one in line.dts]
            event.pop(name, None)
            for moment in moments:
                event.add(name, moved(moment))
        for rule in listed(event, "RRULE"):
            if isinstance(until := rule.get("UNTIL", [None])[0], datetime):
                rule["UNTIL"] = [like(moved(until), until)]
        event.pop("DURATION", None)
        put(event, "DTEND", moved(begins) + (end - start))
        put(event, "DTSTART", moved(begins))


def moment_of(iso: str, zone: ZoneInfo) -> date:
    return datetime.fromisoformat(iso).astimezone(zone) if "T" in iso else date.fromisoformat(iso)


def like(moment: date, model: date) -> date:
    """Put a moment in the same zone as `model`, or like it in none."""
    if not (isinstance(moment, datetime) and isinstance(model, datetime) and moment.tzinfo):
        return moment
    return moment.astimezone(model.tzinfo) if model.tzinfo else moment.replace(tzinfo=None)


def apply(event: Component, fields: Fields, zone: ZoneInfo) -> None:
    for field, name in (("title", "SUMMARY"), ("place", "LOCATION"), ("notes", "DESCRIPTION")):
        if field in fields:
            put(event, name, fields.get(field))
    if "people" in fields:
        event.pop(FOR_WHOM, None)
        for key in fields["people"]:
            event.add(FOR_WHOM, key)
        put(event, "CATEGORIES", list(fields["people"].values()))  # which other apps show
    if "start" in fields:
        event.pop("DURATION", None)
        put(event, "DTSTART", moment_of(fields["start"], zone))
        put(event, "DTEND", moment_of(fields["end"], zone))
    revise(event)


def revise(event: Component) -> None:
    put(event, "SEQUENCE", int(event.get("SEQUENCE", 0)) + ("DTSTAMP" in event))
    for name in ("DTSTAMP", "LAST-MODIFIED"):
        put(event, name, datetime.now(UTC).replace(microsecond=0))


def put(event: Component, name: str, value: object) -> None:
    event.pop(name, None)
    event.add(name, value)


def as_stored(calendar: Component) -> str | None:
    """Write a calendar out, with the zones that it uses. None if it has no event."""
    if not (events := calendar.walk("VEVENT")):
        return None
    _add_zones(calendar, events)
    return str(calendar.to_ical().decode())


def _add_zones(calendar: Component, events: list[Component]) -> None:
    year = min(event["DTSTART"].dt.year for event in events)
    calendar.add_missing_timezones(first_date=date(year, 1, 1), last_date=date(year + 15, 1, 1))


def written(calendar: Component, events: list[Component], method: str) -> WrittenEvent:
    """Write a calendar out, and then turn it into a message about some of its events."""
    stored = as_stored(calendar)
    for event in events:
        event.subcomponents = []  # the person's own alarms
        for name in ("ORGANIZER", "ATTENDEE"):
            if name in event:
                event[name] = [_for_others(person) for person in listed(event, name)]
    calendar.subcomponents = [*calendar.walk("VTIMEZONE"), *events]
    _add_zones(calendar, events)
    put(calendar, "METHOD", method)
    return WrittenEvent(stored=stored, message=calendar.to_ical().decode())


def _for_others(person: Component) -> Component:
    """Name someone by their mail address, and without what only their own server should know."""
    import icalendar

    address = address_of(person)
    named = icalendar.vCalAddress(f"mailto:{address}" if "@" in address else str(person))
    named.params.update({k: v for k, v in person.params.items() if not k.startswith("SCHEDULE-")})
    return named
