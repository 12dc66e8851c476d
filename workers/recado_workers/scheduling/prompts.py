"""Starting a scheduled prompt as a task."""

from recado_core.schedules.schedule import Schedule
from recado_workers.jobs import JobContext
from recado_workers.turns import prompt, tasks
from recado_workers.turns.journal import Task

KIND = "schedule"
_OCCASION = (
    "This message is a task that was scheduled earlier, and is due. Do it now; your answer is "
    "sent to the chat. You cannot schedule anything."
)


async def start(ctx: JobContext, schedule: Schedule) -> None:
    desk, origin = ctx.desk, schedule.origin
    prefix, provenance = await prompt.prefix(desk, origin, ctx.asker)
    briefing, briefed = await prompt.briefing(desk, origin, ctx.asker, schedule.text)
    task = Task(
        kind=KIND,
        without_tools=("set_reminder", "schedules"),
        quiet=True,
        data={"schedule": schedule.id},
    )
    tasks.start(
        ctx.batch,
        desk.conversation,
        origin,
        task,
        prefix=prefix,
        request=schedule.text,
        briefing=f"{briefing}\n<context>\n{_OCCASION}\n</context>",
        # A model wrote this prompt, so its links are trusted only as far as they were then.
        provenance=provenance | briefed | schedule.provenance,
    )
