"""Invitations as iCalendar data (RFC 5546): reading one, and answering it."""

from datetime import UTC, datetime
from typing import TypedDict
from zoneinfo import ZoneInfo

from recado_core.errors import Unreadable
from recado_features.calendar import event_changes as changes
from recado_features.calendar.event_changes import WrittenEvent
from recado_tools.formats.events import Occurrence, address_of, describe, is_series, listed, load

ANSWERS = {"yes": "ACCEPTED", "no": "DECLINED", "maybe": "TENTATIVE"}


class Invitation(TypedDict):
    method: str
    first: Occurrence  # its first event
    sequence: int  # higher with each change by its organiser
    is_part: bool  # it is for one occurrence of a series


def read(content: bytes, *, zone: str) -> Invitation:
    calendar = load(content)
    if not (events := sorted(calendar.walk("VEVENT"), key=lambda e: "RECURRENCE-ID" in e)):
        raise Unreadable("it holds no event")
    event, is_part = events[0].copy(), "RECURRENCE-ID" in events[0]
    changes.put(event, "DTEND", events[0].end)
    if is_series(calendar) and not is_part:
        changes.put(event, "RECURRENCE-ID", events[0].start)
    return Invitation(
        method=str(calendar.get("METHOD", "")).upper(),
        first=describe(calendar, event, ZoneInfo(zone)),
        sequence=int(event.get("SEQUENCE", 0)),
        is_part=is_part,
    )


def outdates(later: Invitation, earlier: Invitation) -> bool:
    """Say whether its organiser has changed or cancelled what an invitation was for."""
    new, old = later["first"], earlier["first"]
    if (new["uid"], new["organizer"]) != (old["uid"], old["organizer"]):
        return False
    if later["is_part"] and not (earlier["is_part"] and new["instance"] == old["instance"]):
        return False  # it is about another occurrence, or just one of the series
    if later["method"] == "CANCEL":
        return later["sequence"] >= earlier["sequence"]
    return later["method"] == "REQUEST" and later["sequence"] > earlier["sequence"]


def answer(
    content: bytes,
    *,
    own: list[str],
    answer: str,
    only: Occurrence | None,
    by_mail: bool,
    zone: str,
) -> WrittenEvent:
    """Put a person's answer in an event, or `only` in one occurrence.

    `own` are their addresses. `by_mail` tells their server not to send the answer too.
    """
    calendar = load(content)
    calendar.pop("METHOD", None)
    events = calendar.walk("VEVENT")
    if only and is_series(calendar):
        events = [changes.occurrence_alone(calendar, only, ZoneInfo(zone))]
    for event in events:
        if not any(address_of(guest) in own for guest in listed(event, "ATTENDEE")):
            event.add("ATTENDEE", f"mailto:{own[0]}")  # it reached them through a list
        for guest in listed(event, "ATTENDEE"):
            if address_of(guest) in own:
                guest.params["PARTSTAT"] = ANSWERS[answer]
                guest.params.pop("RSVP", None)
        event["ORGANIZER"].params.pop("SCHEDULE-STATUS", None)
        if by_mail:
            event["ORGANIZER"].params["SCHEDULE-AGENT"] = "CLIENT"
        # Only its organiser may raise its SEQUENCE.
        changes.put(event, "DTSTAMP", datetime.now(UTC).replace(microsecond=0))
    stored = changes.as_stored(calendar)
    for event in events:  # a reply speaks for no one else
        event["ATTENDEE"] = [g for g in listed(event, "ATTENDEE") if address_of(g) in own][:1]
    return WrittenEvent(
        stored=stored, message=changes.written(calendar, events, "REPLY")["message"]
    )


def deliveries(content: bytes) -> dict[str, str]:
    """Give, by address, the code with which a server reported its message (RFC 6638, 3.2.9)."""
    codes = {}
    for event in load(content).walk("VEVENT"):
        for person in (*listed(event, "ORGANIZER"), *listed(event, "ATTENDEE")):
            if code := person.params.get("SCHEDULE-STATUS"):
                codes[address_of(person)] = str(code[0] if isinstance(code, list) else code)
            elif str(person.params.get("SCHEDULE-AGENT", "SERVER")).upper() != "SERVER":
                codes[address_of(person)] = "5.3"  # it was told to leave that to us
    return codes
