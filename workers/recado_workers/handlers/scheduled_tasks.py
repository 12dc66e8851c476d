"""What becomes of a scheduled task's run: its answer, its failures, and a model that refuses us."""

import asyncio
import contextlib
from typing import cast

from pydantic import JsonValue

from recado_core import activity, audit, inbox, outbox
from recado_core.access import asker_of
from recado_core.ids import chat_conversation
from recado_core.markdown import Markdown, shorten
from recado_core.schedules import changes, stored
from recado_core.schedules.schedule import Pause, Schedule
from recado_core.settings.models import Tier
from recado_core.store import Conflict
from recado_core.texts import text
from recado_workers import hooks
from recado_workers.jobs import JobContext, handles
from recado_workers.llm import outages
from recado_workers.scheduling import prompts
from recado_workers.services import Services
from recado_workers.turns import tasks

_FAILURES_BEFORE_PAUSE = 3
_HOLD = "schedule.hold"


@hooks.task_ended
async def report(event: hooks.TaskEnded) -> None:
    store, batch, turn, origin = event.desk.store, event.batch, event.turn, event.turn.origin
    if event.task.kind != prompts.KIND:
        return
    if await asker_of(store, event.desk.settings, origin) is None:
        return  # nothing more goes to someone who has lost their access
    schedule = await stored.get(store, str(event.task.data["schedule"]))
    name, answer = shorten(turn.said, 60), Markdown(event.answer)
    if event.failure is None:
        outbox.reply(batch, origin, text("task_result", origin.language, name=name, answer=answer))
        occasion = f"[A scheduled task ran: {turn.said}]"
        tasks.add_to_history(batch, origin, occasion, answer, turn.provenance)
        if schedule and schedule.failures:
            stored.save(batch, schedule.but(failures=0))
        return
    key = "task_failed"
    if schedule and not schedule.paused and not await activity.is_stopped(store, origin):
        if models := await _refusing(event):
            data: dict[str, JsonValue] = {"schedule": schedule.id, "models": [*models]}
            job = inbox.Job(name=_HOLD, origin=origin, text=answer, data=data)
            # The chat's lease puts tasks that fail together in a line, so only one gives notice.
            return inbox.post(batch, chat_conversation(origin.audience), job)
        schedule = schedule.but(failures=schedule.failures + 1)
        if schedule.failures >= _FAILURES_BEFORE_PAUSE:
            key, schedule = "task_paused", schedule.but(paused=Pause.FAILURES)
            audit.note(batch, origin, "settings", "task paused by failures", schedule.id)
        stored.save(batch, schedule)
    reason = answer or text("task_unanswered", origin.language)
    outbox.reply(batch, origin, text(key, origin.language, name=name, reason=reason))


async def _refusing(event: hooks.TaskEnded) -> list[str]:
    """The task's models, if every one refuses the key or is out of credit."""
    settings = event.desk.settings
    first = settings.model_for(event.turn.began.tier or Tier.STANDARD)
    if first is None or event.failure != "the model call failed":
        return []
    models = [first, *settings.fallback_models]
    resting = await outages.resting(event.desk.store, models)
    return models if all(resting.get(model) in outages.LOCKED_OUT for model in models) else []


@handles(_HOLD)
async def hold(ctx: JobContext) -> None:
    services, models = ctx.desk.services, cast(list[str], ctx.job.data["models"])
    here = await stored.of(services.store, ctx.origin.audience)
    failed = next((one for one in here if one.id == ctx.job.data["schedule"]), None)
    if failed is None or failed.paused:
        return
    reason = Markdown(ctx.job.text)
    for model in dict.fromkeys(models):  # they hear of it once, from this or from other work
        about = f"locked-out:{model}"
        await outages.tell_owners_once(
            services, about, "model_locked_out", model=model, reason=reason
        )
    told = ctx.asker.is_owner and ctx.origin.chat.private
    if not told and not any(one.paused is Pause.MODEL for one in here):
        ctx.say("tasks_held", reason=reason)
    stored.save(ctx.batch, failed.but(paused=Pause.MODEL, refused_by=tuple(models)))
    audit.note(ctx.batch, ctx.origin, "settings", "task paused by the model", failed.id)


@hooks.standing_task
async def resume_held(services: Services) -> None:
    for schedule in await stored.held(services.store):
        if await _may_work_again(services, schedule):
            batch = services.store.batch()
            changes.resume(batch, schedule)
            with contextlib.suppress(Conflict):  # another worker did it
                await batch.commit()
    await asyncio.sleep(2)


async def _may_work_again(services: Services, schedule: Schedule) -> bool:
    """A call to one of its models has worked, or the operator has chosen another."""
    in_use = {*map(services.settings.model_for, Tier), *services.settings.fallback_models}
    for model in schedule.refused_by:
        if model not in in_use or not await outages.is_locked_out(services.store, model):
            return True
    return False
