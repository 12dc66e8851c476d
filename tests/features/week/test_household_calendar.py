"""The household's calendar, and what its people see of each other's. It is Friday 2026-10-23."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import vobject

from tests.standins.model import call
from tests.support import calendar_server
from tests.support import family as people
from tests.support.calendar_server import event
from tests.support.connections import ids_in
from tests.support.console import serving
from tests.support.installation import free_port

pytestmark = [pytest.mark.settings(**people.SETTINGS), pytest.mark.usefixtures("clock")]
SATURDAY = {"start": "2026-10-24", "end": "2026-10-25"}
THERAPY = event("t", "Therapy", "20261024T1000", "20261024T1100")
MADRID = ZoneInfo("Europe/Madrid")


def new(title, start="24T15:00", end="24T16:00", **more):
    times = {"start": f"2026-10-{start}", "end": f"2026-10-{end}"}
    return call("create_event", title=title, **times, **{"calendar": "household"} | more)


def shares(level):
    return call("share_calendar", level=level)


def hours(result):
    return re.findall(r"\d\d:\d\d–\d\d:\d\d", result)


async def test_its_people_see_it_with_no_account(family):
    await family.uses(family.tom, new("Judo", people=["Leo"]))
    await family.tom.sees("For Leo\n🏠 The whole household sees it")
    for phone in (family.nora, family.leo.in_group()):
        assert "Judo · for Leo" in await family.uses(phone, call("list_events", **SATURDAY))
    for phone in (family.sam, family.sam.in_group()):
        assert "Judo" not in await family.uses(phone, call("list_events", **SATURDAY))


async def test_an_event_with_no_calendar_named_stays_private(family):
    await family.uses(family.tom, new("Job interview", calendar=""))
    await family.tom.sees("not in the household's calendar")
    assert "interview" in await family.uses(family.tom, call("list_events", **SATURDAY))
    assert "interview" not in await family.uses(
        family.nora, call("list_events", **SATURDAY, people=["Tom"])
    )


async def test_someone_with_no_household_gets_one_of_their_own(strangers):
    sam = strangers.sam
    await strangers.uses(sam, new("Dentist", calendar=""))
    sam.presses(await sam.sees("Added Dentist to My calendar"), "Undo")
    sam.presses(await sam.sees_card("Remove the event"), "Undo")
    await sam.sees("Undone")
    await strangers.recado.settles()
    assert "Dentist" not in await strangers.uses(sam, call("list_events", **SATURDAY))


async def test_a_removed_event_comes_back_by_undo(family):
    await family.uses(family.tom, new("Judo"))
    [judo] = ids_in(await family.uses(family.leo, call("list_events", **SATURDAY)))
    await family.uses(family.leo, call("cancel_event", id=judo))
    family.leo.presses(await family.leo.asks("/undo", "Judo"), "Undo")
    await family.leo.sees("Undone")
    await family.recado.settles()
    assert "Judo" in await family.uses(family.nora, call("list_events", **SATURDAY))


async def test_only_an_event_from_a_page_is_untrusted(family):
    tell = call("tell", person="Nora", text="composed")
    await family.uses(family.tom, new("Judo"))
    await family.uses(family.leo, call("list_events", **SATURDAY))
    assert "Delivered" in await family.uses(family.leo, tell)
    await family.reads_a_page(family.tom)
    await family.uses(family.tom, new("Pay 900"))
    await family.uses(family.leo, call("list_events", **SATURDAY))
    family.model.will(tell)
    await family.leo.asks("go", "Send this to Nora?")


@pytest.mark.parametrize("where", ["private", "group"])
async def test_when_both_are_free(family, connects, where):
    await connects(family.tom, THERAPY)
    await connects(family.nora, event("n", "Lawyer", "20261024T1300", "20261024T1400"))
    for phone in (family.tom, family.nora):
        await family.uses(phone, shares("busy"))
    await family.uses(family.nora, new("Haircut", people=["Tom"]))
    await family.uses(family.nora, new("Judo", "24T17:00", "24T18:00", people=["Leo"]))
    nora = family.nora if where == "private" else family.nora.in_group()
    asked = len(family.model.requests)
    free = await family.uses(nora, call("find_free_time", **SATURDAY, people=["Tom"]))
    assert hours(free) == ["09:00–10:00", "11:00–13:00", "14:00–15:00", "16:00–18:00"]
    listed = await family.uses(nora, call("list_events", **SATURDAY, people=["Tom"]))
    assert "Tom: Sat 2026-10-24 10:00–11:00 · busy" in listed
    probing = call("list_events", **SATURDAY, people=["Tom"], query="therap")
    assert "Tom:" not in await family.uses(nora, probing)
    assert "Therapy" not in str([one.messages for one in family.model.requests[asked:]])


async def test_whoever_shares_nothing_is_named(family, connects):
    await connects(family.tom, THERAPY)
    free = await family.uses(family.nora, call("find_free_time", **SATURDAY, people=["Tom", "Sam"]))
    assert hours(free) == ["09:00–18:00"]
    assert "Tom shares nothing" in free and "Sam is not of their household" in free


async def test_details_leave_out_what_is_marked_private(family, connects):
    await connects(
        family.tom, THERAPY, event("p", "Affair", "20261024T1200", "20261024T1300", "CLASS:PRIVATE")
    )
    family.tom.presses(await family.tom.asks("/calendar", "sees nothing"), "Share details")
    await family.tom.sees("times and titles")
    listed = await family.uses(family.nora, call("list_events", **SATURDAY, people=["Tom"]))
    assert "Therapy" in listed and "12:00–13:00 · busy" in listed and "Affair" not in listed
    await family.tom.asks("/household leave", "You have left")
    assert "Tom:" not in await family.uses(
        family.nora, call("list_events", **SATURDAY, people=["Tom"])
    )


async def test_a_clash_is_for_whoever_the_event_is_for(family, connects):
    await connects(family.tom, THERAPY)
    await family.uses(family.tom, shares("busy"))
    await family.uses(family.nora, new("Judo", "24T10:30", "24T11:30", people=["Leo"]))
    assert "⚠️" not in family.nora.texts[-1]
    await family.uses(family.nora, new("Garage", "24T10:30", "24T11:30", people=["Tom"]))
    assert "Tom is busy then: Sat 24 Oct 10:00–11:00" in family.nora.texts[-1]
    assert "Judo" not in family.nora.texts[-1] and "Therapy" not in str(family.nora.texts)


async def test_a_page_cannot_share_a_calendar(family):
    await family.reads_a_page(family.tom)
    family.model.will(shares("details"))
    await family.tom.asks("thanks", "Change what the household sees")


async def test_a_group_is_offered_no_calendar_that_cannot_work(family):
    assert "calendar" in await family.uses(family.tom.in_group(), call("load", name="calendar"))
    await family.prompt_of(family.sam.in_group())
    assert "list_events" not in family.model.last.tools


async def test_a_household_can_use_one_calendar_of_one_of_its_people(family, calendar):
    calendar.has("own", "Lawyer", "20261024T1300", "20261024T1400")
    shared = calendar.beside("Family")
    await family.nora.asks(
        f"/connect {calendar.server.url} {calendar.user} {calendar_server.PASSWORD}", "is connected"
    )
    family.nora.presses(await family.nora.asks("/calendar", "Your household"), "Use one of mine")
    family.nora.presses(await family.nora.sees_card("Which one?"), "Family")
    await family.tom.sees("go to the calendar “Family”")
    await family.uses(family.tom, new("Judo"))
    listed = await family.uses(family.leo, call("list_events", **SATURDAY))
    assert "Judo" in shared.text and "Judo" in listed and "Lawyer" not in listed
    await family.nora.asks("/household leave", "You have left")
    assert "Judo" not in await family.uses(family.leo, call("list_events", **SATURDAY))


async def test_a_phone_subscribes_until_its_address_ends(family):
    recado, leo = family.recado, family.leo
    await recado.restart(console_port=free_port())
    await family.uses(family.tom, new("Judo; año", repeat="FREQ=WEEKLY;COUNT=3"))
    await family.uses(
        family.tom,
        call(
            "create_event", title="Trip", calendar="household", start="2026-11-02", end="2026-11-04"
        ),
    )
    [second] = ids_in(
        await family.uses(leo, call("list_events", start="2026-10-31", end="2026-11-01"))
    )
    await family.uses(leo, call("change_event", id=second, start="2026-11-01T10:00"))

    async def address(phone):
        phone.presses(
            card := await phone.asks("/calendar", "Your household"), "household's on my phone"
        )
        return re.search(r"http\S+\.ics", (await phone.sees("Subscribe", after=card.id)).text)[0]

    async with (
        serving(recado.settings, recado.store, worker=False) as console,
        console.visitor() as phone,
    ):
        leos, toms = await address(leo), await address(family.tom)
        feed = vobject.readOne((await phone.get(leos)).text)
        series, moved, trip = sorted(feed.vevent_list, key=lambda one: str(one.dtstart.value))
        dates = [one.astimezone(MADRID).isoformat()[:16] for one in series.getrruleset()]
        assert dates == ["2026-10-24T15:00", "2026-10-31T15:00", "2026-11-07T15:00"]
        assert moved.recurrence_id.value == datetime(2026, 10, 31, 15, tzinfo=MADRID)
        assert moved.dtstart.value == datetime(2026, 11, 1, 10, tzinfo=MADRID)
        assert (series.summary.value, str(trip.dtend.value)) == ("Judo; año", "2026-11-04")
        assert moved.uid.value == series.uid.value and len(feed.vtimezone_list) == 1
        await leo.asks("/household leave", "You have left")
        assert [(await phone.get(one)).status_code for one in (leos, toms)] == [404, 200]
        family.tom.presses(family.tom.messages[-2], "Revoke")
        await family.tom.sees("no longer works")
        assert (await phone.get(toms)).status_code == 404
