"""What must hold on every calendar server. Madrid's clocks go back on 2026-10-25."""

import re

import pytest

from tests.features.calendar.asking import WEEKLY, approved, listing, shown
from tests.standins.dav import Baikal, ICloud, Nextcloud
from tests.standins.model import call
from tests.support.calendar_server import event, ics
from tests.support.connections import ids_in
from tests.support.mail_servers import letter
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture(params=["Radicale", ICloud, Nextcloud, Baikal])
async def calendar(request, radicale, mailbox):
    if request.param == "Radicale":
        yield radicale.calendar()
    else:
        async with request.param(mailbox.address) as server:
            yield server


@pytest.fixture
def told(calendar, smtp):
    """Everyone who has been written to, by the server or by mail, once for each message."""
    return lambda: [
        *getattr(calendar, "told", []),
        *(to for m in smtp.taken for to in m.recipients),
    ]


def invited(mailbox, answer="NEEDS-ACTION"):
    return (
        "ORGANIZER:mailto:bo@club.test",
        f"ATTENDEE;PARTSTAT={answer}:mailto:{mailbox.address}",
        "ATTENDEE;PARTSTAT=ACCEPTED:mailto:cy@club.test",
    )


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


async def test_a_new_event_goes_to_their_own_default(calendar, use, ada):
    await use(ada, call("create_event", title="Interview", start="2027-03-01", end="2027-03-01"))
    assert "Interview" in calendar.text


async def test_guests_hear_once_of_each_change(model, calendar, told, use, ada):
    times = {"start": "2026-10-27T21:00", "end": "2026-10-27T23:00"}
    inviting = call("create_event", title="Dinner", attendees=["bo@club.test"], **times)
    assert "written to bo@club.test" in await approved(model, ada, inviting, "Invite bo@")
    assert told() == ["bo@club.test"]
    [dinner] = ids_in(await use(ada, listing("10-27", "10-28")))
    moving = call("change_event", id=dinner, start="2026-10-27T20:00")
    await approved(model, ada, moving, "and tell bo@club.test?")
    [dinner] = ids_in(await use(ada, listing("10-27", "10-28")))
    await approved(model, ada, call("cancel_event", id=dinner), "Cancel this event")
    assert told() == ["bo@club.test"] * 3 and "Dinner" not in calendar.text


async def test_a_declined_event_leaves_its_time_free(calendar, mailbox, use, ada):
    calendar.has("a", "Talk", "20261027T1000", "20261027T1100", *invited(mailbox, "DECLINED"))
    free = await use(ada, call("find_free_time", start="2026-10-27", end="2026-10-28"))
    assert free == "Tue 2026-10-27 09:00–18:00"


async def test_a_series_that_stops_keeps_its_past(calendar, use, ada):
    calendar.has("a", "Lesson", "20261006T1700", "20261006T1800", WEEKLY)
    [last] = ids_in(await use(ada, listing("10-20", "10-21")))
    await use(ada, call("cancel_event", id=last, following=True))
    assert shown(await use(ada, listing("10-01", "12-31"))) == [
        "10-06 17:00–18:00 · Lesson",
        "10-13 17:00–18:00 · Lesson",
    ]


async def test_a_series_that_moves_to_another_day_can_be_undone(recado, calendar, use, ada):
    calendar.has("a", "Practice", "20261020T1700", "20261020T1800", f"{WEEKLY};BYDAY=TU;COUNT=4")
    before = await use(ada, listing("10-01", "12-31"))
    await use(ada, call("change_event", id=ids_in(before)[2], start="2026-11-04", following=True))
    days = [line[:11] for line in shown(await use(ada, listing("10-01", "12-31")))]
    assert days == ["10-20 17:00", "10-27 17:00", "11-04 17:00", "11-11 17:00"]
    card = await ada.asks("/undo", "back as it was")
    ada.presses(card, "Undo")
    await until(lambda: not card.buttons)
    await recado.settles()
    assert shown(await use(ada, listing("10-01", "12-31"))) == shown(before)


async def test_an_invitation_is_answered_once(model, calendar, mailbox, told, use, ada):
    calendar.has("a", "Talk", "20261027T1000", "20261027T1100", *invited(mailbox))
    [talk] = ids_in(await use(ada, listing("10-27", "10-28")))
    answering = call("answer_invitation", id=talk, answer="no")
    assert "Declined Talk" in await approved(model, ada, answering, "and tell bo@club.test?")
    assert "their answer: declined" in await use(ada, listing("10-27", "10-28"))
    assert "already" in await use(ada, answering)
    assert told() == ["bo@club.test"]


async def test_an_invitation_by_mail_is_answered_into_the_calendar(
    model, calendar, mailbox, smtp, told, use, ada
):
    talk = event("a", "Talk", "20261027T1000", "20261027T1100", *invited(mailbox))
    mail = letter("Invitation: Talk", sender="bo@club.test")
    mail.add_alternative(ics("METHOD:REQUEST", talk), subtype="calendar")
    mailbox.gets(mail)
    [asked] = ids_in(await use(ada, call("search_mail")))
    await approved(model, ada, call("answer_invitation", id=asked, answer="yes"), "Tue 27 Oct")
    reply = smtp.taken[0].get_payload()[1].get_content().replace("\r\n ", "")
    assert "METHOD:REPLY" in reply and "cy@" not in reply and "SCHEDULE-" not in reply
    assert re.search(f"PARTSTAT=ACCEPTED.*{mailbox.address}", reply)
    assert asked in await use(ada, call("search_mail", query="is:answered"))
    await approved(model, ada, call("answer_invitation", id=asked, answer="maybe"), "“maybe”")
    [kept] = (await use(ada, listing("10-27", "10-28"))).splitlines()
    assert "their answer: tentative" in kept and told() == ["bo@club.test"] * 2


@pytest.mark.parametrize(("method", "what"), [("REQUEST", "changes"), ("CANCEL", "cancels")])
async def test_an_outdated_invitation_is_not_answered(mailbox, smtp, use, ada, method, what):
    for subject, day, kind, sequence in (("First", 27, "REQUEST", 0), ("Later", 29, method, 1)):
        times = (f"202610{day}T1000", f"202610{day}T1100")
        talk = event("a", "Talk", *times, f"SEQUENCE:{sequence}", *invited(mailbox))
        mail = letter(subject, sender="bo@club.test")
        mail.add_alternative(ics(f"METHOD:{kind}", talk), subtype="calendar")
        mailbox.gets(mail)
    later, first = ids_in(await use(ada, call("search_mail")))
    refusal = await use(ada, call("answer_invitation", id=first, answer="yes"))
    assert f"{later} {what} it" in refusal and not smtp.taken
    read = await use(ada, call("read_mail", id=later))
    assert "Thu 2026-10-29 10:00–11:00" in read and ("It cancels" in read) == (method == "CANCEL")


async def test_a_refused_password_is_named(recado, use, ada):
    await recado.restart(calendar_password="made-up-old-one")
    assert "refused the password" in await use(ada, listing("10-27", "10-28"))
