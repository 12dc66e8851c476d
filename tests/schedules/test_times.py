import itertools
import zoneinfo
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recado_core.errors import BadSchedule
from recado_core.schedules.cron import next_run, parse_cron, runs
from recado_core.schedules.times import parse_days, parse_moment, parse_time
from tests.support.clock import at

MADRID = "Europe/Madrid"
# Their clocks change at midnight, by half an hour, by two hours, or backwards for Ramadan.
AWKWARD = [
    *(MADRID, "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe"),
    *("Africa/Casablanca", "Antarctica/Troll", "Pacific/Chatham", "America/Nuuk", "Asia/Beirut"),
]
ZONES = st.sampled_from(AWKWARD) | st.sampled_from(sorted(zoneinfo.available_timezones()))


def test_weekdays_across_a_clock_change():
    found = next_run("0 8 * * 1-5", MADRID, at("2026-10-23 09:00", MADRID))
    assert found == at("2026-10-26 07:00")


@pytest.mark.parametrize("day", ["2026-10-25", "2027-03-28"])
def test_half_past_two_runs_once_on_the_day_that_it_repeats_or_is_missing(day):
    found = itertools.islice(runs("30 2 * * *", MADRID, at(day, MADRID)), 3)
    assert [str(datetime.fromtimestamp(x, ZoneInfo(MADRID)).date()) for x in found].count(day) == 1


@st.composite
def near_a_clock_change(draw):
    name, start = draw(ZONES), at(f"{draw(st.integers(2026, 2030))}-01-01")
    days = [start + n * 86_400 for n in range(366)]
    offsets = [datetime.fromtimestamp(day, ZoneInfo(name)).utcoffset() for day in days]
    eves = [days[n] for n in range(365) if offsets[n] != offsets[n + 1]] or days
    return name, draw(st.sampled_from(eves)) - 2 * 86_400


@settings(max_examples=100)
@given(near_a_clock_change(), st.integers(0, 3) | st.integers(0, 23), st.integers(0, 59), st.data())
def test_a_daily_time_runs_once_a_day_in_any_zone_however_late_each_tick_is(
    place, hour, minute, data
):
    name, now = place
    zone, fired = ZoneInfo(name), []
    for _ in range(5):
        fired.append(next_run(f"{minute} {hour} * * *", name, now))
        assert fired[-1] > now
        now = fired[-1] + data.draw(st.integers(0, 3 * 3600))
    first = datetime.fromtimestamp(fired[0], zone).date()
    for number, moment in enumerate(fired):
        wanted = datetime.combine(first + timedelta(number), time(hour, minute), zone)
        while datetime.fromtimestamp(wanted.timestamp(), zone).time() != wanted.time():
            wanted += timedelta(minutes=1)  # the clocks skipped it
        assert moment == wanted.timestamp()


@settings(max_examples=20)
@given(near_a_clock_change())
def test_an_interval_keeps_its_pace_through_a_clock_change(place):
    found = list(itertools.islice(runs("*/15 * * * *", *place), 4 * 96))
    assert {later - earlier for earlier, later in itertools.pairwise(found)} == {900}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((x, "07:30") for x in ("7:30", "07.30", "7:30am", "7h30", " 7:30 A.M.", "0730", "730")),
        *((x, "19:00") for x in ("19h", "19", "7pm", "7 p. m.", "a las 19", "19:00:00", "19.00h")),
        *[("12am", "00:00"), ("12pm", "12:00"), ("mediodía", "12:00"), ("7:30\u202fPM", "19:30")],
    ],
)
def test_times_as_people_type_them(typed, meant):
    assert f"{parse_time(typed):%H:%M}" == meant


@pytest.mark.parametrize("typed", ["", "24:00", "25", "7:60", "13pm", "7:3", "soon", "-7"])
def test_a_bad_time_gets_an_example(typed):
    with pytest.raises(BadSchedule, match="7:30am"):
        parse_time(typed)


def test_days_and_moments():
    assert parse_days("Weekdays") == parse_days("de lunes a viernes") == "1,2,3,4,5"
    assert parse_days("fri - mon") == "0,1,5,6"
    assert parse_days("Mié y sábado") == parse_days("wed,sat") == "3,6"
    assert parse_days("todos los días") == parse_days("a diario") == "*"
    now = datetime(2026, 10, 23, 10, tzinfo=ZoneInfo(MADRID))  # a Friday
    for typed, meant in {
        "tomorrow at 9": "2026-10-24 09:00",
        "mañana a las 9": "2026-10-24 09:00",
        "9": "2026-10-24 09:00",
        "19h": "2026-10-23 19:00",
        "friday, 9am": "2026-10-30 09:00",
        "2026-11-02 07:30pm": "2026-11-02 19:30",
        "2026-11-02T07:30:00Z": "2026-11-02 08:30",
    }.items():
        assert parse_moment(typed, now).timestamp() == at(meant, MADRID), typed


@given(st.text(max_size=30) | st.text("0123456789*/-,#L :T", max_size=20))
def test_any_text_is_read_or_refused_with_a_reason(typed):
    now = datetime.now(ZoneInfo(MADRID))
    for parse in (parse_time, parse_days, parse_cron, lambda text: parse_moment(text, now)):
        try:
            assert parse(typed) is not None
        except BadSchedule as error:
            assert error.explain("es")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 8 * *", "has 4"),
        ("* * * * * *", "has 6"),
        ("0 25 * * *", "The hour field"),
        ("0 8 30 2 *", "day-of-month"),
        ("0 0 */31 2 1#5", "never comes"),
    ],
)
def test_a_bad_cron_line_gets_the_cause_and_an_example(line, cause):
    with pytest.raises(BadSchedule, match=f"{cause}.*30 8"):
        parse_cron(line)


async def test_preview(installation):
    def preview(cron, zone, *more):
        return installation.command("schedule", "preview", cron, "--tz", zone, *more)

    ran = await preview("0 8 * * 1-5", MADRID, "--after", "2026-10-22T09:00", "--count", 2)
    assert ran.out.split() == ["2026-10-23T08:00:00+02:00", "2026-10-26T08:00:00+01:00"]
    ran = await preview("0 8 * * *", "Europe/Madird")
    assert (ran.status, ran.out, MADRID in ran.err) == (1, "", True)
