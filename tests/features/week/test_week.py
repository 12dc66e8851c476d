"""/week. It is Friday 2026-10-23, and Madrid's clocks go back on the 25th."""

import io

import pytest
from PIL import Image

from tests.standins.model import call
from tests.support import family as people
from tests.support.calendar_server import event
from tests.support.waiting import until

pytestmark = [pytest.mark.settings(**people.SETTINGS), pytest.mark.usefixtures("clock")]


@pytest.fixture
async def busy_family(family, connects):
    nora = family.nora.in_group()
    await connects(family.tom, event("t", "Therapy", "20261025T1000", "20261025T1100"))
    await connects(family.nora, event("n", "Lawyer", "20261025T1300", "20261025T1400"))
    await family.uses(family.tom, call("share_calendar", level="busy"))
    times = {"start": "2026-10-26T17:00", "end": "2026-10-26T18:00"}
    await family.uses(nora, call("create_event", title="Judo", people=["Leo"], **times))
    await family.uses(
        nora, call("repeat_reminder", text="Bins", cron="0 19 * * 1,4", rota=["Tom", "Leo"])
    )
    await family.uses(nora, call("edit_list", name="todo", add=["Tax return"], due="2026-10-27"))
    await family.uses(nora, call("ask_who", text="Fetch Mia", at="2026-10-29 16:00"))
    await family.uses(
        family.nora, call("set_reminder", text="Buy Tom's gift", at="2026-10-24 10:00")
    )
    return family


async def test_it_has_events_duties_and_what_is_due_with_no_model(busy_family):
    asked = len(busy_family.model.requests)
    week = (await busy_family.nora.in_group().asks("/week", "household's week")).text
    assert week.split("\n\n")[1:] == [
        "Sun 25 Oct\n📅 10:00–11:00 Busy (Tom)",
        "Mon 26 Oct\n📅 17:00–18:00 Judo (Leo)\n⏰ 19:00 Bins (Tom)",
        "Tue 27 Oct\n📝 Due Tax return",
        "Thu 29 Oct\n🙋 16:00 Fetch Mia (no one yet)\n⏰ 19:00 Bins (Leo)",
        "🔒 Own calendars that are not shared: Nora. /calendar in private changes that.",
    ]
    [picture] = await until(
        lambda: [m.file for m in busy_family.nora.in_group().messages if m.file]
    )
    assert Image.open(io.BytesIO(picture.content)).width == 1080
    assert len(busy_family.model.requests) == asked


async def test_each_sees_only_their_own_private_things(busy_family):
    noras, toms = [
        (await p.asks("/week", "week")).text for p in (busy_family.nora, busy_family.tom)
    ]
    assert "gift" in noras and "Therapy" not in noras and "Bins (Tom)" in noras
    assert "Therapy" in toms and "gift" not in toms
    guests = (await busy_family.gus.in_group().asks("/week", "seven days")).text
    assert not any(word in guests for word in ("Judo", "Busy", "Tax", "Mia"))


async def test_the_home_groups_brief_has_it(busy_family):
    nora = busy_family.nora.in_group()
    assert "Judo (Leo)" in (await nora.asks("/today", "household's week")).text
    await until(lambda: any(message.file for message in nora.messages))


async def test_an_empty_week(strangers):
    await strangers.sam.asks("/week", "Nothing is planned")
