"""Tasks for `recado eval` about the calendar."""

from recado_cli.evals.site import FEEDS
from recado_cli.evals.trial import ZONE, Trial, local, says, task

_TOMORROW = [("Dentist", 9, 11), ("Lunch with Bo", 12, 14), ("Swimming", 14, 18)]


async def _connect_calendar(chat: Trial) -> None:
    events = (
        f"BEGIN:VEVENT\nUID:{start}\nSUMMARY:{title}\n"
        f"DTSTART;TZID={ZONE}:{local(1, start):%Y%m%dT%H%M%S}\n"
        f"DTEND;TZID={ZONE}:{local(1, end):%Y%m%dT%H%M%S}\nEND:VEVENT\n"
        for title, start, end in _TOMORROW
    )
    FEEDS["sam"] = f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n"
    says(await chat.say(f"/connect {chat.web}/calendars/sam.ics"), "is connected")


@task
async def find_a_free_hour(chat: Trial) -> None:
    await _connect_calendar(chat)
    says(await chat.say("when am I free for an hour tomorrow, between 9 and 6?"), r"\b11\b")


@task
async def add_an_event(chat: Trial) -> None:
    await _connect_calendar(chat)
    says(await chat.say("put yoga in my calendar for tomorrow, 7 to 8 pm"), "19:00–20:00")
