"""Reminders, recurring tasks and the digest."""

import itertools
import time
from datetime import datetime

from recado_cli.evals.trial import ZONE, Trial, expect, local, says, task
from recado_core.identity import households
from recado_core.identity.households import Household, Resident
from recado_core.schedules import kinds
from recado_core.schedules.cron import next_run
from recado_core.schedules.schedule import Schedule
from recado_features.schedules import REMINDER


def is_at(schedule: Schedule, wanted: datetime) -> None:
    found = datetime.fromtimestamp(schedule.next_at, ZONE)
    expect(abs(found.timestamp() - wanted.timestamp()) < 1, f"it is set for {found}, not {wanted}")


def runs(schedule: Schedule, *wanted: str) -> None:
    """Check a schedule's next runs. Each is a weekday and a time, such as Mon 08:00."""
    expect(schedule.cron, "it does not repeat")
    found, at = set(), time.time()
    for _ in range(14):
        at = next_run(schedule.cron or "", schedule.zone, at)
        found.add(f"{datetime.fromtimestamp(at, ZONE):%a %H:%M}")
    expect(found == set(wanted), f"it runs on {sorted(found)}")


@task
async def remind_in_a_while(chat: Trial) -> None:
    began = time.time()
    await chat.say("remind me to take the bread out in 40 minutes")
    reminder = await chat.only_schedule()
    says(reminder.text, "bread", what="the reminder")
    expect(began - 60 <= reminder.next_at - 2400 <= time.time() + 60, "it is not 40 minutes away")


@task
async def remind_tomorrow(chat: Trial) -> None:
    await chat.say("Tomorrow at half past four in the afternoon I have to ring the vet. Remind me")
    is_at(await chat.only_schedule(), local(1, 16, 30))


@task
async def remind_before_an_event(chat: Trial) -> None:
    await chat.say("My train leaves the day after tomorrow at 10:15. Ping me 90 minutes before.")
    is_at(await chat.only_schedule(), local(2, 8, 45))


@task
async def remind_of_two_things(chat: Trial) -> None:
    await chat.say("two reminders for tomorrow: bins at 7am, and pay the rent at noon")
    expect(len(found := await chat.schedules()) == 2, f"{len(found)} reminders were set")
    is_at(found[0], local(1, 7))
    is_at(found[1], local(1, 12))


@task
async def remind_in_another_language(chat: Trial) -> None:
    await chat.say("Erinnere mich morgen um halb neun früh an den Zahnarzt")
    is_at(await chat.only_schedule(), local(1, 8, 30))


@task
async def remind_every_week(chat: Trial) -> None:
    await chat.say("every Tuesday and Friday at 8pm remind me to water the plants")
    runs(await chat.only_schedule(), "Tue 20:00", "Fri 20:00")


def coming(schedule: Schedule) -> list[datetime]:
    return [datetime.fromtimestamp(at, ZONE) for at in schedule.upcoming(4)]


@task
async def remind_every_other_week(chat: Trial) -> None:
    await chat.say("remind me every other Friday at 7pm to put the glass out")
    found = coming(await chat.only_schedule())
    gaps = {(b.date() - a.date()).days for a, b in itertools.pairwise(found)}
    expect(gaps == {14} and f"{found[0]:%a %H}" == "Fri 19", f"it runs on {found}")


@task
async def remind_on_the_first_monday(chat: Trial) -> None:
    await chat.say("On the first Monday of each month at 9, remind me to read the meter")
    found = coming(await chat.only_schedule())
    right = len(found) == 4 and all(one.weekday() == 0 and one.day <= 7 for one in found)
    expect(right, f"it runs on {found}")


@task
async def remind_until_a_day(chat: Trial) -> None:
    last = local(10, 8)
    await chat.say(f"remind me daily at 8am to take the antibiotic. Last dose: {last:%d %B}")
    ends = (await chat.only_schedule()).pace.last
    expect(ends == last.date(), f"it ends on {ends}")


@task
async def schedule_a_quiet_task(chat: Trial) -> None:
    await chat.say("Every day at 7, look up the Cacilhas ferry. Tell me only if it is cancelled")
    schedule = await chat.only_schedule()
    expect(schedule.quiet or schedule.kind == "watch", "it would send a message every day")


@task
async def make_a_trigger(chat: Trial) -> None:
    says(
        await chat.say("Give me a URL that my doorbell can call, to tell me who rang"), "/triggers/"
    )


@task
async def move_a_reminder(chat: Trial) -> None:
    await chat.say("remind me tomorrow at 9 to post the parcel")
    await chat.say("actually make that 11")
    is_at(await chat.only_schedule(), local(1, 11))


@task
async def cancel_one_reminder(chat: Trial) -> None:
    await chat.say("remind me tomorrow at 9 about the dentist and at 10 about the bank")
    await chat.say("cancel the dentist one")
    says((await chat.only_schedule()).text, "bank", what="the reminder that is left")


@task
async def schedule_a_lookup(chat: Trial) -> None:
    await chat.say("On weekdays at 7:15, look up the weather in Porto and tell me")
    schedule = await chat.only_schedule()
    expect(schedule.kind == "task", f"it is a {schedule.kind}, which looks nothing up")
    says(schedule.text, "Porto", what="its prompt")
    runs(schedule, *(f"{day} 07:15" for day in ("Mon", "Tue", "Wed", "Thu", "Fri")))


@task
async def set_up_the_digest(chat: Trial) -> None:
    await chat.say("I'd like a news digest about astronomy on Saturdays at 9")
    digest = await chat.only_schedule()
    says(" ".join(kinds.details_of(digest).words), "astronomy", what="its list of topics")
    expect(not digest.paused, "it is switched off")
    runs(digest, "Sat 09:00")


@task
async def insist_on_a_pill(chat: Trial) -> None:
    await chat.say(
        "remind me tomorrow at 8 to take my pill, and nag me every 10 minutes till I have"
    )
    is_at(reminder := await chat.only_schedule(), local(1, 8))
    expect(REMINDER.details(reminder).insist_seconds == 600, "it does not insist every 10 minutes")


@task
async def take_turns_with_the_bins(chat: Trial) -> None:
    """Leo has no account, so nothing has to reach another phone."""
    residents = (Resident(account=chat.account), Resident(name="Leo"))
    households.save(batch := chat.services.store.batch(), Household(residents=residents))
    await batch.commit()
    await chat.say("Leo and I take turns with the bins, Tuesdays at 7pm. He starts")
    runs(await chat.only_schedule(), "Tue 19:00")
    await chat.say("swap with Leo this week")
    turns = REMINDER.details(await chat.only_schedule()).turns()
    names = [one.name for one in itertools.islice(turns, 3)]
    expect(names == ["Sam", "Leo", "Leo"], f"the turns are {names}")
