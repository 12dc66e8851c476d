"""Giving a schedule its time, or a new one, from a tool's arguments."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from recado_core.errors import BadSchedule
from recado_core.process import clock
from recado_core.schedules import recurrence, wording
from recado_core.schedules.recurrence import Pace, day_of, parse_day
from recado_core.schedules.schedule import Schedule
from recado_core.schedules.times import is_time_of_day, parse_moment, parse_time

_FURTHEST_YEARS = 20
NO_END = "never"


@dataclass(frozen=True, kw_only=True)
class Timing:
    """A schedule's time, as it was given. What is left empty stays as it is."""

    in_seconds: float | None = None
    at: str | None = None
    cron: str = ""
    every: str = ""
    start: str = ""
    until: str = ""

    def applied_to(self, schedule: Schedule) -> Schedule:
        """Give the schedule with this timing. Raises `BadSchedule`."""
        if self.in_seconds and self.at:
            raise BadSchedule.of("schedule_two_times")
        if self.cron or self.every:
            schedule = self._with_rule(schedule)
        elif self.at or self.in_seconds:
            schedule = self._moved(schedule)
        if self.start and schedule.cron:
            schedule = _begun(schedule.but(pace=schedule.pace.but(first=parse_day(self.start))))
        if self.until and (schedule.cron or schedule.pace.seconds):
            last = None if self.until.lower() == NO_END else parse_day(self.until)
            schedule = schedule.but(pace=schedule.pace.but(last=last))
        if schedule.pace.last and day_of(schedule.next_at, schedule.zone) > schedule.pace.last:
            raise BadSchedule.of("schedule_never")
        return schedule

    def _with_rule(self, schedule: Schedule) -> Schedule:
        was = schedule.pace
        by_the_clock = any(unit in self.every.lower() for unit in ("min", "hour"))
        line = self.cron or ("" if by_the_clock else schedule.cron or "")
        cron, pace = recurrence.parse(line, self.every)
        if cron and pace == Pace() and not self.every:  # a new time keeps "every other week"
            pace = was.but(seconds=0)
        schedule = schedule.but(cron=cron, pace=pace.but(last=was.last), local_time=bool(cron))
        given = self.at or self.in_seconds
        if cron is None:
            if self.start and not given:
                return schedule.but(next_at=_moment(Timing(at=self.start), schedule)[0])
            first = _moment(self, schedule)[0] if given else clock.now() + pace.seconds
            return schedule.but(next_at=first)
        if given:
            day = day_of(_moment(self, schedule)[0], schedule.zone)
            schedule = schedule.but(pace=schedule.pace.but(first=day))
        return _begun(schedule) if given or not pace.first else schedule.from_now()

    def _moved(self, schedule: Schedule) -> Schedule:
        if self.at and is_time_of_day(self.at) and schedule.revision:
            # "Move it to 10" keeps the day, or the days.
            wanted = parse_time(self.at)
            if schedule.cron:
                line = " ".join([str(wanted.minute), str(wanted.hour), *schedule.cron.split()[2:]])
                return schedule.but(cron=line).from_now()
            day = day_of(schedule.next_at, schedule.zone)
            due = datetime.combine(day, wanted, ZoneInfo(schedule.zone)).timestamp()
            if due > clock.now():
                return schedule.but(next_at=due, local_time=not schedule.repeats)
        due, local_time = _moment(self, schedule)
        if schedule.repeats:  # only its next run moves
            return schedule.but(next_at=due)
        return schedule.but(next_at=due, local_time=local_time)


def _begun(schedule: Schedule) -> Schedule:
    """Give a schedule its first run. Its steps are counted from its first run."""
    pace, now = schedule.pace, clock.now()
    stepless = schedule.but(pace=Pace(first=pace.first))
    if (
        pace.first and pace.step > 1
    ):  # it may be past: "every other Friday, and the last was the 9th"
        now = recurrence.midnight(pace.first, schedule.zone) - 1
    if (first := next(stepless.runs_after(now), None)) is None:
        raise BadSchedule.of("schedule_never")
    if pace.step > 1:
        schedule = schedule.but(pace=pace.but(first=day_of(first, schedule.zone)))
    if (coming := next(schedule.runs_after(clock.now()), None)) is None:
        raise BadSchedule.of("schedule_never")
    return schedule.but(next_at=coming)


def _moment(given: Timing, schedule: Schedule) -> tuple[float, bool]:
    """Read a moment, and say whether it is a time on the person's own clock."""
    now, zone = clock.now(), ZoneInfo(schedule.zone)
    due, local_time = now + (given.in_seconds or 0), False
    if given.at:
        moment = parse_moment(given.at, datetime.fromtimestamp(now, zone))
        # Models often add the person's own offset. Any other names a moment elsewhere.
        local_time = moment.utcoffset() == moment.replace(tzinfo=zone).utcoffset()
        due = moment.timestamp()
    if due <= now:
        raise BadSchedule.of("schedule_passed", now=wording.moment(now, schedule.zone, "en"))
    if not due < now + _FURTHEST_YEARS * 365.25 * 86_400:
        raise BadSchedule.of("schedule_too_far", years=_FURTHEST_YEARS)
    return due, local_time
