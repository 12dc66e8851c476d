import itertools
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recado_core.errors import BadSchedule
from recado_core.mailbox.messages import Chat, Origin
from recado_core.schedules import recurrence, wording
from recado_core.schedules.recurrence import Pace, day_of
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.timing import Timing
from recado_core.text.catalogue import languages
from tests.support.clock import at

pytestmark = pytest.mark.usefixtures("clock")  # Friday 23 October 2026, 08:00 in Madrid
MADRID = "Europe/Madrid"
CHAT = Chat(platform="telegram", id="1")
ORIGIN = Origin(account="telegram:1", person="p", audience="p", chat=CHAT, name="A", language="en")


def made(**timing):
    draft = Schedule(kind="reminder", origin=ORIGIN, text="x", zone=MADRID, next_at=0)
    return Timing(**timing).applied_to(draft).but(revision="saved")


def days(schedule, count=3):
    moments = (datetime.fromtimestamp(one, ZoneInfo(MADRID)) for one in schedule.upcoming(count))
    return " ".join(f"{moment:%m-%d@%H}" for moment in moments)


@pytest.mark.parametrize(
    ("timing", "wanted", "words"),
    [
        ({"cron": "0 9 * * 1#1"}, "11-02@09 12-07@09 01-04@09", "first Monday of the month"),
        ({"cron": "0 9 1-7 * 1"}, "11-02@09 12-07@09 01-04@09", "first Monday of the month"),
        ({"cron": "0 9 15-21 * wed"}, "11-18@09 12-16@09 01-20@09", "third Wednesday"),
        ({"cron": "0 9 * * 5L"}, "10-30@09 11-27@09 12-25@09", "last Friday"),
        ({"cron": "0 9 L * *"}, "10-31@09 11-30@09 12-31@09", "last day of the month"),
        ({"cron": "0 9 */14 * *"}, "10-23@09 11-06@09 11-20@09", "every 14 days, at 09:00"),
        ({"cron": "0 7 * * *", "every": "14 days"}, "10-24@07 11-07@07 11-21@07", "every 14 days"),
        ({"cron": "0 7 * * 5", "every": "other week"}, "10-30@07 11-13@07 11-27@07", "other week"),
        (
            {"cron": "0 9 * * 5", "every": "2 weeks", "start": "2026-10-16"},
            "10-30@09 11-13@09 11-27@09",
            "every other week, Fri at 09:00",
        ),
        ({"cron": "0 9 1 * *", "every": "3 months"}, "11-01@09 02-01@09 05-01@09", "3 months"),
        ({"cron": "0 9 * * *", "until": "2026-10-24"}, "10-23@09 10-24@09", "until tomorrow"),
        ({"every": "6 hours"}, "10-23@14 10-23@20 10-24@02", "every 6 hours"),
        ({"cron": "0 */6 * * *"}, "10-23@12 10-23@18 10-24@00", "every 6 hours"),
    ],
)
def test_it_runs_on_just_those_days_and_says_so(timing, wanted, words):
    schedule = made(**timing)
    assert days(schedule) == wanted
    assert words in wording.how_often(schedule, "en")
    assert not any({*"*#"} & {*wording.plainly(schedule, one, 3)} for one in languages())


@pytest.mark.parametrize(
    ("day", "wanted"),
    [(31, "10-31 11-30 12-31 01-31 02-28"), (30, "10-30 11-30 12-30 01-30 02-28")],
)
def test_a_short_month_gets_its_last_day(day, wanted):
    assert days(made(cron=f"0 9 {day} * *"), 5).replace("@09", "") == wanted


def test_a_stored_line_keeps_crons_meaning():
    stored = made(cron="0 9 * * *").but(cron="0 9 1-7 * 1").from_now()
    assert days(stored) == "10-26@09 11-01@09 11-02@09"


def test_moving_keeps_the_days():
    fortnightly = made(cron="0 9 * * 5", every="2 weeks", start="2026-10-30")
    assert days(Timing(at="10").applied_to(fortnightly), 2) == "10-30@10 11-13@10"
    assert days(Timing(cron="0 9 * * 6").applied_to(fortnightly), 2) == "10-31@09 11-14@09"
    assert days(Timing(at="10").applied_to(made(at="2026-12-01 09:00"))) == "12-01@10"


@pytest.mark.parametrize(
    ("timing", "cause"),
    [
        ({"every": "14 days"}, "needs a cron line"),
        ({"cron": "0 9 * * *", "every": "2 weeks"}, "names the day"),
        ({"cron": "0 9 * * *", "every": "0 days"}, "not an interval"),
        ({"cron": "0 9 * * *", "until": "June"}, "not a date"),
        ({"cron": "0 9 * * *", "until": "2020-01-01"}, "never run"),
    ],
)
def test_what_cannot_work_is_explained(timing, cause):
    with pytest.raises(BadSchedule, match=cause):
        made(**timing)


@settings(max_examples=40)
@given(st.integers(2, 40), st.integers(0, 23), st.integers(0, 400))
def test_a_step_of_days_holds_across_clock_changes_and_downtime(step, hour, days_down):
    start = at("2026-10-01", MADRID)
    pace = Pace(step=step, first=day_of(start, MADRID))
    runs = recurrence.runs(f"30 {hour} * * *", pace, MADRID, start + days_down * 86_400, 0)
    found = [(day_of(one, MADRID) - pace.first).days for one in itertools.islice(runs, 5)]
    assert found == list(range(found[0], found[0] + 5 * step, step))
    assert found[0] % step == 0 and found[0] <= days_down + step
