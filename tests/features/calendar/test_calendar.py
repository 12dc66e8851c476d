"""Calendars, on a real Radicale and from a feed. Madrid's clocks go back on 2026-10-25."""

import re

import pytest

from tests.standins.model import call
from tests.support.calendar_server import event, ics
from tests.support.clock import at
from tests.support.connections import ids_in
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("clock")
WEEKLY = "RRULE:FREQ=WEEKLY"


def listing(start, end, query=""):
    return call("list_events", start=f"2026-{start}", end=f"2026-{end}", query=query)


def shown(result):
    return re.findall(r"(?m)^\[.*?\] \w+ 2026-(.*? · [^·\n]*[^·\s])", result)


async def test_recurrence_exceptions_whole_days_and_zones(calendar, use, ada):
    moved = "RECURRENCE-ID;TZID=America/New_York:20261102T170000"
    exception = event("call", "Late call", "20261103T1800", "20261103T1900", moved)
    skipped = "EXDATE;TZID=America/New_York:20261109T170000"
    first = ("20261019T1700", "20261019T1730")
    calendar.has(
        "call", "Call", *first, WEEKLY, skipped, exceptions=[exception], zone="America/New_York"
    )
    calendar.has("fair", "Feria de León", "20261024", "20261026")
    calendar.has("off", "Off", "20261024T1000", "20261024T1100", "STATUS:CANCELLED")
    calendar.has("a", "Dentist", "20261027T1000", "20261027T1100")
    calendar.has("b", "Lunch", "20261027T1030", "20261027T1400")

    assert shown(await use(ada, listing("10-19", "11-17", "call"))) == [
        "10-19 23:00–23:30 · Call",
        "10-26 22:00–22:30 · Call",  # New York's clocks have not yet gone back
        "11-03 18:00–19:00 · Late call",
        "11-16 23:00–23:30 · Call",
    ]
    assert shown(await use(ada, listing("10-24", "10-25"))) == [
        "10-24 – Sun 2026-10-25, all day · Feria de León"
    ]
    assert await use(ada, listing("10-23", "10-24")) == "No events."
    assert await use(ada, listing("10-26", "10-27", "leon")) == "No events."
    assert "Feria" in await use(ada, listing("10-01", "12-01", "leon"))
    free = await use(ada, call("find_free_time", start="2026-10-27", end="2026-10-28", minutes=60))
    assert free.splitlines() == ["Tue 2026-10-27 09:00–10:00", "Tue 2026-10-27 14:00–18:00"]
    assert "not like 2026" in await use(ada, listing("13-45", "10-24"))


async def test_own_changes_need_no_tap_and_can_be_undone(recado, model, calendar, use, ada):
    calendar.has("gym", "Gym", "20261020T1800", "20261020T1900", WEEKLY)
    times = {"start": "2026-10-27T18:30", "end": "2026-10-27T19:30"}
    model.will(call("create_event", title="Dentist; Leo, too", **times))
    added = await ada.asks(
        "add the dentist to my calendar on Tuesday at 18:30", "Added Dentist; Leo"
    )
    await recado.settles()
    assert "It clashes with Gym" in added.text and len(model.requests) == 2

    gym, dentist = ids_in(await use(ada, listing("10-27", "10-28")))
    await use(ada, call("change_event", id=gym, start="2026-10-28T07:00"))
    await use(ada, call("cancel_event", id=dentist))
    both = await use(ada, listing("10-26", "11-04"))
    assert shown(both) == ["10-28 07:00–08:00 · Gym", "11-03 18:00–19:00 · Gym"]
    await use(ada, call("cancel_event", id=ids_in(both)[1]))
    assert len(shown(await use(ada, listing("11-01", "11-11")))) == 1
    for _ in range(3):
        card = await ada.asks("/undo", "back as it was")
        ada.presses(card, "Undo")
        await until(lambda card=card: not card.buttons)
        await recado.settles()
    assert shown(await use(ada, listing("10-26", "11-04"))) == [
        "10-27 18:00–19:00 · Gym",
        "10-27 18:30–19:30 · Dentist; Leo, too",
        "11-03 18:00–19:00 · Gym",
    ]
    gym = ids_in(model.last.results[-1])[0]
    await use(ada, call("change_event", id=gym, start="2026-10-27T08:00", series=True))
    assert shown(await use(ada, listing("11-03", "11-04"))) == ["11-03 08:00–09:00 · Gym"]


async def test_a_change_made_on_the_phone_is_not_overwritten(calendar, use, ada):
    calendar.has("a", "Dentist", "20261027T1000", "20261027T1100")
    [seen] = ids_in(await use(ada, listing("10-27", "10-28")))
    calendar.has("a", "Dentist, room 4", "20261027T1000", "20261027T1100")
    assert "changed or removed since" in await use(ada, call("cancel_event", id=seen))

    [seen] = ids_in(await use(ada, listing("10-27", "10-28")))
    await use(ada, call("change_event", id=seen, start="2026-10-27T12:00"))
    calendar.has("a", "Dentist", "20261027T1500", "20261027T1600")
    ada.presses(await ada.asks("/undo", "back as it was"), "Undo")
    await ada.sees("changed elsewhere")
    assert "20261027T150000" in calendar.text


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


async def test_the_default_is_their_own_and_not_a_shared_one_listed_first(recado, site, use, bea):
    def about(path, *properties):
        found = f"<propstat><prop>{''.join(properties)}</prop><status>HTTP/1.1 200 OK</status>"
        return f"<response><href>{path}</href>{found}</propstat></response>"

    def calendar(path, name, owner):
        kind = "<resourcetype><collection/><c:calendar/></resourcetype>"
        return about(
            path, kind, f"<displayname>{name}</displayname><owner><href>{owner}</href></owner>"
        )

    def serve(path, *responses):
        spaces = 'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
        body = f"<multistatus {spaces}>{''.join(responses)}</multistatus>"
        return site.page(path, body, "application/xml", 207)

    url = serve(
        "/bea/",
        about(
            "/bea/",
            "<current-user-principal><href>/bea/</href></current-user-principal>",
            "<c:calendar-home-set><href>/bea/</href></c:calendar-home-set>",
        ),
        calendar("/bea/office/", "Office team", "/boss/"),
        calendar("/bea/own/", "Personal", "/bea/"),
    )
    for path in ("/bea/office/", "/bea/own/"):
        serve(path)
    await recado.restart(fetch_allow=site.endpoint)
    await bea.asks(f"/connect {url} bea made-up", "is connected")
    await use(
        bea, call("create_event", title="Job interview", start="2027-03-01", end="2027-03-01")
    )
    [written] = [visit.path for visit in site.visits if visit.method == "PUT"]
    assert written.startswith("/bea/own/")
