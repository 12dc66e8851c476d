"""A specialist's turn, and what it hands back."""

import time
from datetime import datetime

from recado_core.handlers import NoArguments
from recado_core.identity.ids import TurnId
from recado_core.mailbox import activity, inbox
from recado_core.settings.models import Tier
from recado_core.storage.records import Value
from recado_core.text.markdown import shorten
from recado_core.transcript import ChatMessage, Provenance
from recado_features.research import (
    ASSIGN,
    PROGRESS,
    SPECIALIST,
    Assigned,
    board,
    progress,
    roles,
)
from recado_features.research.citing import findings
from recado_features.research.settings import ResearchSettings
from recado_features.research.tools.delegating import MOST_SPECIALISTS
from recado_tools import sentences
from recado_tools.registry import toolbox
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal, tasks
from recado_workers.turns.entries import Task
from recado_workers.turns.journal import Turn

_GROUP_SECONDS = (
    6  # Telegram allows a group 20 edits a minute, and the answer would wait behind them
)
_FRESH_SECONDS = 3600  # a follow-up within this time reuses the pages


class _Part(Value):
    """Which run of research a specialist works for."""

    parent: TurnId
    number: int | str


@handles(ASSIGN)
async def begin_specialist(ctx: JobContext, assigned: Assigned) -> None:
    settings = ctx.settings.section(ResearchSettings)
    if (shared := await board.load(ctx.store, assigned.parent)) is None:
        return  # the research was stopped, or forgotten
    readers = [t.name for t in (await toolbox(ctx.resources)).values() if t.offer.for_research]
    allowed = shared.rounds[-1]
    task = Task(
        kind=SPECIALIST,
        tier=Tier.STANDARD,
        only_tools=(*readers, "load"),
        max_steps=allowed.steps or settings.research_steps,
        max_usd=allowed.usd or settings.research_usd / MOST_SPECIALISTS,
        conclude_at=allowed.until or time.time() + settings.research_seconds,
        quiet=True,
        can_ask=False,
        pages_stay_fresh=_FRESH_SECONDS,
        internal=True,
    ).carrying(_Part(parent=assigned.parent, number=assigned.number))
    tasks.start(
        ctx.batch,
        ctx.locked.conversation,
        ctx.origin,
        task,
        prefix=[ChatMessage(role="system", content=roles.specialist(ctx.settings))],
        request=ctx.job.text,
        briefing=f"Today is {datetime.now(ctx.asker.person.zone(ctx.settings)):%A %Y-%m-%d}.",
        provenance=assigned.provenance.lasting() | Provenance(families=frozenset(["citing"])),
    )


async def _coordinator_of(locked: LockedConversation, turn: Turn) -> tuple[Turn, int] | None:
    """Find a specialist's coordinator, and its own number.

    None for any other turn, or if the research was stopped.
    """
    if not turn.began.task or turn.kind != SPECIALIST:
        return None
    part = turn.began.task.carried(_Part)
    parent, number = part.parent, str(part.number)
    coordinator = await journal.load(locked.store, parent)
    is_open = coordinator and await board.load(locked.store, coordinator.id)
    return (coordinator, int(number)) if coordinator and is_open else None


@hooks.calls_planned
async def say_what_is_being_read(event: hooks.CallsPlanned) -> None:
    if found := await _coordinator_of(event.locked, turn := event.turn):
        (coordinator, number), tools = found, await toolbox(event.locked.services)
        calls = turn.last_calls().values()
        said = dict.fromkeys(sentences.of_call(tools, one, turn.origin.language) for one in calls)
        board.note_doing(event.batch, coordinator.id, number, shorten("; ".join(said), 100))
        shown = PROGRESS.job(turn.origin, NoArguments(), coordinator.id)
        if await board.wants_showing(event.batch, coordinator.id):
            pause = 1 if turn.origin.chat.private else _GROUP_SECONDS
            inbox.post_later(event.batch, coordinator.began.conversation, shown, pause)


@hooks.task_ended
async def report_to_coordinator(event: hooks.TaskEnded) -> None:
    if (found := await _coordinator_of(event.locked, turn := event.turn)) is None:
        return
    coordinator, number = found
    checked = await findings.load(
        event.locked.settings, turn.origin.audience, findings.made_in(turn)
    )
    listed = [
        "Findings, whose quotes are on their pages:",
        *(one.line for one in checked),
        "Notes:",
    ]
    notes = board.Notes(
        turn=turn.id,
        text="\n".join([*(listed if checked else []), event.answer]),
        failed=event.failure is not None and not checked,
        provenance=turn.learned.lasting(),
        findings=tuple(one.id for one in checked),
        read=tuple(findings.read_in(turn)),
        departures=turn.take_departures(),
        steps=len(turn.replies),
        usd=sum(step.usd for step in turn.trace),
    )
    board.add(event.batch, coordinator.id, number, notes)
    shown = PROGRESS.job(turn.origin, NoArguments(), coordinator.id)
    for item in (shown, inbox.Resume(turn=coordinator.id)):
        inbox.post(event.batch, coordinator.began.conversation, item)


@handles(PROGRESS)
async def show_progress(ctx: JobContext, _: NoArguments) -> None:
    """Show the progress under the coordinator's lease, so that specialists who end together undo no
    tick.
    """
    store, parent = ctx.store, TurnId(ctx.job.text)
    shared, coordinator = await board.load(store, parent), await journal.load(store, parent)
    if shared and coordinator and not await activity.is_stopped(store, ctx.origin):
        board.note_shown(ctx.batch, parent)
        progress.show(ctx.batch, ctx.origin, parent, coordinator.said, shared)
