"""iCalendar data as servers really write it, and cutting a series in two."""

import json

import icalendar
import pytest

from recado_core.errors import Unreadable
from recado_features.calendar import splitting
from recado_tools.documents.saved_items import calendar_text
from recado_tools.formats import events
from tests.support.calendar_server import event, ics

MADRID = "Europe/Madrid"


def zone(name, offset):
    offsets = f"TZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}"
    standard = f"BEGIN:STANDARD\nDTSTART:16010101T000000\n{offsets}\nEND:STANDARD"
    return f"BEGIN:VTIMEZONE\nTZID:{name}\n{standard}\nEND:VTIMEZONE"


def raw(*lines):
    return "\n".join(["BEGIN:VEVENT", "UID:a", "SUMMARY:It", *lines, "END:VEVENT"])


def expanded(*documents, reader=MADRID):
    year = {"start": "2026-01-01T00:00+00:00", "end": "2027-01-01T00:00+00:00"}
    return events.expand(json.dumps(documents).encode(), zone=reader, words=[], **year)


def starts(*documents, reader=MADRID):
    found = expanded(*documents, reader=reader)
    assert not found["unreadable"]
    return sorted(one["start"][5:16] for one in found["occurrences"])


TEN = "DTSTART;VALUE=DATE:20260310"
THREE = "RRULE:FREQ=WEEKLY;COUNT=3"


@pytest.mark.parametrize("reader", ["America/Los_Angeles", "Asia/Tokyo"])
@pytest.mark.parametrize(
    ("lines", "days"),
    [
        ([f"DTSTART;VALUE=DATE;TZID={MADRID}:20260310"], ["03-10"]),
        ([f"DTSTART;TZID={MADRID}:20260310", f"DTEND;TZID={MADRID}:20260311"], ["03-10"]),
        (["DTSTART;VALUE=DATE:20260310T000000"], ["03-10"]),
        (["DTSTART:20260309T230000Z", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"], ["03-10"]),
        ([TEN, "RRULE:FREQ=WEEKLY;UNTIL=20260316T230000Z"], ["03-10", "03-17"]),
        ([TEN, "RRULE:FREQ=WEEKLY;UNTIL=20260317T045959Z"], ["03-10"]),
        ([TEN, "RRULE:FREQ=WEEKLY;UNTIL=20260317T235959Z"], ["03-10", "03-17"]),
        ([TEN, THREE, f"EXDATE;TZID={MADRID}:20260317T000000"], ["03-10", "03-24"]),
        ([TEN, THREE, "EXDATE:20260316T230000Z"], ["03-10", "03-24"]),
    ],
)
def test_a_whole_day_is_the_same_day_everywhere(lines, days, reader):
    assert starts(ics(raw(*lines)), reader=reader) == days


def test_a_moved_whole_day_replaces_the_one_that_it_names_by_a_time():
    moved = raw(f"RECURRENCE-ID;TZID={MADRID}:20260317T000000", "DTSTART;VALUE=DATE:20260318")
    assert starts(ics(raw(TEN, THREE), moved)) == ["03-10", "03-18", "03-24"]


def test_a_feeds_zone_is_parsed_once(monkeypatch):
    parsed, parse = [], icalendar.Calendar.from_ical
    monkeypatch.setattr(
        icalendar.Calendar, "from_ical", lambda text: parsed.append(text) or parse(text)
    )
    many = (event(n, "It", "20260310T1500", "20260310T1600", zone="Custom") for n in range(20))
    assert starts(ics(zone("Custom", "+0530"), *many)) == ["03-10T10:30"] * 20
    assert sum("VTIMEZONE" in text for text in parsed) == 1


def test_two_zones_of_one_name_are_kept_apart():
    one = event("a", "It", "20260310T1500", "20260310T1600", zone="Custom")
    both = (ics(zone("Custom", offset), one) for offset in ("+0530", "-0300"))
    assert starts(*both) == ["03-10T10:30", "03-10T19:00"]


def test_an_event_with_no_end_is_counted_without_spoiling_the_next():
    found = expanded(ics("BEGIN:VEVENT\nUID:b\nSUMMARY:Cut", raw(TEN)))
    assert ([one["title"] for one in found["occurrences"]], found["unreadable"]) == (["It"], 1)


def test_a_saved_calendar_shows_lengths_added_dates_and_offsets():
    shown = calendar_text(
        ics(
            zone("Custom", "+0530"),
            raw(TEN, "DURATION:P5D"),
            raw(TEN, "RDATE;VALUE=DATE:20260403,20260508"),
            raw("DTSTART;TZID=Custom:20260314T150000"),
        ).encode()
    )
    for fact in ("Lasts: 5 days", "Ends: Sunday 2026-03-15", "04-03", "05-08", "15:00 UTC+05:30"):
        assert fact in shown


def cut(rule, at, to, *more, exceptions=()):
    """Move a series that begins on Tuesday 10 March at 17:00, from the occurrence on `at`."""
    series = ics(event("a", "It", "20260310T1700", "20260310T1800", rule, *more), *exceptions)
    [seen] = (one for one in expanded(series)["occurrences"] if at in one["start"])
    fields = {"start": f"2026-{to}:00+02:00", "end": f"2026-{to}:30+02:00"}
    parts = splitting.split(series.encode(), seen=seen, fields=fields, uid="b", zone=MADRID)
    return " ".join(starts(*(part["stored"] for part in parts.values() if part))).replace(":00", "")


@pytest.mark.parametrize(
    ("rule", "at", "to", "result"),
    [
        (
            "WEEKLY;INTERVAL=3;UNTIL=20260421T150000Z",
            "03-31",
            "04-01T18",
            "03-10T17 04-01T18 04-22T18",
        ),
        ("WEEKLY;INTERVAL=3;COUNT=2", "03-10", "04-02T09", "04-02T09 04-23T09"),
        ("MONTHLY;BYDAY=2TU;COUNT=3", "04-14", "04-03T17", "03-10T17 04-03T17 05-01T17"),
        ("MONTHLY;BYMONTHDAY=10;COUNT=3", "04-10", "04-15T17", "03-10T17 04-15T17 05-15T17"),
        ("DAILY;INTERVAL=30;COUNT=3", "04-09", "04-09T08", "03-10T17 04-09T08 05-09T08"),
    ],
)
def test_a_series_moves_from_one_occurrence_on(rule, at, to, result):
    assert cut(f"RRULE:FREQ={rule}", at, to) == result


def test_of_two_days_a_week_only_the_chosen_one_moves():
    moved = cut("RRULE:FREQ=WEEKLY;BYDAY=TU,TH;COUNT=10", "03-31", "04-03T17")
    assert moved.endswith("03-24T17 03-26T17 04-02T17 04-03T17 04-09T17 04-10T17")


def test_skipped_and_moved_occurrences_survive_a_move():
    late = event(
        "a", "It", "20260417T2000", "20260417T2100", f"RECURRENCE-ID;TZID={MADRID}:20260414T170000"
    )
    skipped = f"EXDATE;TZID={MADRID}:20260317T170000,20260407T170000"
    moved = cut("RRULE:FREQ=WEEKLY;COUNT=7", "03-31", "04-01T17", skipped, exceptions=[late])
    assert moved == "03-10T17 03-24T17 04-01T17 04-17T20 04-22T17"


def test_a_move_that_no_rule_can_express_is_refused():
    with pytest.raises(Unreadable, match="cannot be moved"):
        cut("RRULE:FREQ=MONTHLY;BYMONTHDAY=10,20", "04-10", "04-11T17")
