"""The scheduler, and the runs that it posts."""

from recado_core import clock
from recado_core.schedules import changes, stored
from recado_core.schedules.schedule import Kind
from recado_workers import hooks
from recado_workers.digest import pipeline
from recado_workers.jobs import JobContext, handles
from recado_workers.scheduling import prompts, reminders, scheduler
from recado_workers.services import Services


@hooks.standing_task
async def fire_schedules(services: Services) -> None:
    await scheduler.tick(services.store, services.settings)


@handles(changes.RUN)
async def run(ctx: JobContext) -> None:
    found = await stored.get(ctx.desk.store, ctx.job.text)
    if found is None or (found.paused and not ctx.job.data["asked"]):
        return  # deleted or paused while this waited
    schedule = found.but(origin=ctx.origin).for_person(ctx.asker.person, ctx.desk.settings)
    match schedule.kind:
        case Kind.TASK:
            await prompts.start(ctx, schedule)
        case Kind.DIGEST:
            await pipeline.send(ctx, schedule)
        case Kind.REMINDER:
            reminders.send(ctx.batch, schedule, due=clock.now())
            if schedule.cron is None:
                stored.remove(ctx.batch, schedule)
