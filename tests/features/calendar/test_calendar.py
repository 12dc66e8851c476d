"""Calendars, on a real Radicale and from a feed. Madrid's clocks go back on 2026-10-25."""

import pytest

from tests.features.calendar.asking import WEEKLY, listing, shown
from tests.standins.model import call
from tests.support.calendar_server import event, ics
from tests.support.clock import at
from tests.support.connections import ids_in
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("clock")


async def test_attendees_are_asked_about_and_then_told(model, calendar, smtp, use, ada):
    times = {"start": "2026-10-27T21:00", "end": "2026-10-27T23:00"}
    model.will(call("create_event", title="Dinner", attendees=["bo@club.test"], **times))
    ada.says("invite Bo to dinner")
    card = await ada.sees_card("Invite bo@club.test?")
    assert "Tue 27 Oct 21:00–23:00" in card.text and "Dinner" not in calendar.text
    ada.presses(card, "Approve")
    await ada.sees("I have written to bo@club.test")
    assert "mailto:bo@club.test" in calendar.text
    await ada.asks("/new", "New conversation")

    [dinner] = ids_in(await use(ada, listing("10-27", "10-28")))
    model.will(call("cancel_event", id=dinner))
    ada.says("cancel dinner")
    await ada.approves("Cancel this event, and tell bo@club.test?")
    await ada.sees("Removed Dinner")
    methods = [mail.get_body(("calendar",)) or mail.get_payload()[1] for mail in smtp.taken]
    assert [part.get_param("method") for part in methods] == ["REQUEST", "CANCEL"]
    assert "Dinner" not in calendar.text


async def test_a_feed_is_read_and_a_new_event_comes_as_a_file(recado, site, use, ada):
    bins = event("bins", "Bins", "20200106T2000", "20200106T2010", WEEKLY)
    broken = event("bad", "Bad", "20261026T2000", "20261026T2100", "RRULE:FREQ=SECONDLY")
    feed = site.page("/secret/basic.ics", ics(broken, bins), "text/calendar")
    await recado.restart(calendar_url=feed, calendar_user=None, calendar_password=None)
    found = await use(ada, listing("10-26", "10-27"))
    assert shown(found) == ["10-26 20:00–20:10 · Bins"] and "1 damaged" in found
    assert "read-only" in await use(ada, call("cancel_event", id=ids_in(found)[0]))
    await use(ada, call("create_event", title="Leo's day", start="2026-11-02", end="2026-11-02"))
    file = await until(lambda: next((m.file for m in ada.messages if m.file), None))
    assert file.name.endswith(".ics") and b"DTEND;VALUE=DATE:20261103" in file.content


async def test_a_nudge_comes_once_with_no_model_call(clock, recado, model, calendar, ada):
    calendar.has("a", "Dentist", "20261023T1000", "20261023T1100", "LOCATION:Calle Sol 4")
    model.will(call("nudge_before_events", minutes=15))
    await ada.asks("nudge me 15 minutes before each event", "from now on")
    for time in ("09:35", "09:45", "09:50", "10:05"):
        await clock.reaches(at(f"2026-10-23 {time}", "Europe/Madrid"), recado)
    assert ada.texts[1:] == ["🔔 In 15 min, at 10:00: Dentist · Calle Sol 4"]
    assert len(model.requests) == 2


async def test_a_new_series_is_confirmed_by_its_dates(use, ada):
    times = {"title": "Choir", "start": "2026-10-23T20:00", "end": "2026-10-23T21:00"}
    assert "first occurrence" in await use(
        ada, call("create_event", **times, repeat="FREQ=WEEKLY;BYDAY=MO")
    )
    await use(ada, call("create_event", **times, repeat="FREQ=WEEKLY;INTERVAL=2;UNTIL=20270115"))
    await ada.sees("Repeats: Fri 23 Oct · Fri 6 Nov · Fri 20 Nov · … · Fri 15 Jan 2027")
    assert shown(await use(ada, listing("11-01", "11-14"))) == ["11-06 20:00–21:00 · Choir"]
