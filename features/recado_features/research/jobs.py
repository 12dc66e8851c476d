"""Research, from the request to the report."""

import logging
import re
import time
from datetime import UTC, datetime

from recado_core.handlers import NoArguments
from recado_core.identity.ids import TurnId, background_conversation, new_id
from recado_core.mailbox import activity, discussion, inbox, outbox
from recado_core.mailbox.messages import File, Origin
from recado_core.oversight.traces import Step
from recado_core.settings.models import Tier
from recado_core.storage.store import Batch
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown, literal, shorten
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_features.research import (
    ASSIGN,
    PROGRESS,
    RESEARCH,
    START,
    Asked,
    Assigned,
    findings,
    report,
    roles,
)
from recado_features.research.data import FOLDER
from recado_features.research.settings import ResearchSettings
from recado_features.research.tools import MOST_SPECIALISTS
from recado_tools.gates.rule_of_two import found_in
from recado_tools.registry import toolbox
from recado_tools.tool import ToolError
from recado_tools.workspace import saving
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal, prompt, tasks
from recado_workers.turns.journal import Task

log = logging.getLogger(__name__)

COORDINATOR, SPECIALIST = "research", "specialist"
_MOST_AT_ONCE = 10  # for one audience

hooks.task_discarded.append(lambda batch, turn: findings.close(batch, turn.id))


def _show_progress(
    batch: Batch, origin: Origin, turn: TurnId, question: str, board: findings.Board | None = None
) -> None:
    lines: list[str] = [text("research_progress", origin.language, question=shorten(question, 120))]
    for number, asked in enumerate(board.questions if board else []):
        found = board.findings.get(number) if board else None
        lines.append(
            f"{'…' if found is None else '✗' if found.failed else '✓'} {literal(shorten(asked, 80))}"
        )
    outbox.reply(batch, origin, "\n".join(lines), handle=f"{turn}.progress")


@handles(RESEARCH)
async def command(ctx: JobContext) -> None:
    await start(ctx, Asked(request=ctx.job.text, provenance=Provenance()))


@handles(START)
async def start(ctx: JobContext, asked: Asked) -> None:
    """Runs in the chat's conversation, to gather what led to the request."""
    locked, origin, quote = ctx.locked, ctx.origin, ctx.job.quote
    question = ctx.job.text.strip() or (quote.text if quote else "")
    if not question:
        return ctx.say("research_what")
    open_turns = await activity.open_turns(locked.store, origin.audience)
    running = sum(f"-b{COORDINATOR}" in turn.conversation for turn in open_turns)
    if running >= _MOST_AT_ONCE:
        return ctx.say("research_too_many", count=running)
    prefix, provenance = await prompt.prefix(locked, origin, ctx.asker)
    briefing, briefed = await prompt.briefing(locked, origin, ctx.asker, question)
    provenance |= briefed | asked.provenance
    if len(prefix) > 1:
        provenance |= Provenance(marks=frozenset([Mark.PRIVATE]))
    provenance |= found_in(asked.request, provenance)
    others = [remark.line for remark in await discussion.recent(locked.store, origin)]
    others += (
        [f"> Replied to, {quote.author or 'you'}: {shorten(quote.text, 2000)}"] if quote else []
    )
    if others:
        briefing += "\n[The discussion that led to this:]\n" + "\n".join(others)
        provenance |= Provenance(marks=frozenset([Mark.UNTRUSTED, Mark.PRIVATE]))
        provenance |= found_in("\n".join(others), provenance)
    task = Task(
        kind=COORDINATOR, tier=Tier.COMPLEX, only_tools=("delegate",), max_steps=4, quiet=True
    )
    turn = tasks.start(
        ctx.batch,
        background_conversation(origin.audience, new_id(COORDINATOR)),
        origin,
        task,
        prefix=[ChatMessage(role="system", content=roles.COORDINATOR), *prefix[1:]],
        request=question,
        briefing=briefing,
        provenance=provenance,
    )
    _show_progress(ctx.batch, origin, turn.id, question)


@handles(ASSIGN)
async def begin_specialist(ctx: JobContext, assigned: Assigned) -> None:
    settings = ctx.settings.section(ResearchSettings)
    if await findings.load(ctx.store, assigned.parent) is None:
        return  # the research was stopped, or forgotten
    readers = [t.name for t in (await toolbox(ctx.resources)).values() if t.for_research]
    task = Task(
        kind=SPECIALIST,
        tier=Tier.STANDARD,
        only_tools=(*readers, "load"),
        max_steps=settings.research_steps,
        max_usd=settings.research_usd / MOST_SPECIALISTS,
        conclude_at=time.time() + settings.research_seconds,
        quiet=True,
        can_ask=False,
        data={"parent": assigned.parent, "number": assigned.number},
    )
    tasks.start(
        ctx.batch,
        ctx.locked.conversation,
        ctx.origin,
        task,
        prefix=[ChatMessage(role="system", content=roles.specialist(ctx.settings))],
        request=ctx.job.text,
        briefing=f"Today is {datetime.now(UTC):%Y-%m-%d}.",
        provenance=assigned.provenance.lasting(),
    )


@hooks.task_ended
async def report_to_coordinator(event: hooks.TaskEnded) -> None:
    locked, turn, batch = event.locked, event.turn, event.batch
    if event.task.kind != SPECIALIST:
        return
    parent, number = TurnId(str(event.task.data["parent"])), int(str(event.task.data["number"]))
    board, coordinator = (
        await findings.load(locked.store, parent),
        await journal.load(locked.store, parent),
    )
    if board is None or coordinator is None:
        return  # the research was stopped
    learned = turn.learned.lasting()
    finding = findings.Finding(
        turn=turn.id, text=event.answer, failed=event.failure is not None, provenance=learned
    )
    findings.add(batch, parent, number, finding)
    progress = PROGRESS.job(turn.origin, NoArguments(), parent)
    for item in (progress, inbox.Resume(turn=parent)):
        inbox.post(batch, coordinator.began.conversation, item)


@handles(PROGRESS)
async def show_progress(ctx: JobContext, _: NoArguments) -> None:
    """Under the coordinator's lease, so that specialists who end together undo no tick."""
    store, parent = ctx.store, TurnId(ctx.job.text)
    board, coordinator = await findings.load(store, parent), await journal.load(store, parent)
    if board and coordinator and not await activity.is_stopped(store, ctx.origin):
        _show_progress(ctx.batch, ctx.origin, parent, coordinator.said, board)


@hooks.task_ended
async def deliver_report(event: hooks.TaskEnded) -> None:
    locked, turn, batch, origin = event.locked, event.turn, event.batch, event.turn.origin
    if event.task.kind != COORDINATOR:
        return
    board = await findings.load(locked.store, turn.id) or findings.Board("", [], {})
    turn.trace += [
        Step(kind="agent", title=SPECIALIST, content=board.questions[n], turn=f.turn)
        for n, f in sorted(board.findings.items())
    ]
    progress, written, reason = f"{turn.id}.progress", event.answer, Markdown(event.answer)
    if event.failure:
        if all(f.failed for f in board.findings.values()) or await activity.is_stopped(
            locked.store, origin
        ):
            notice = text("research_failed", origin.language, question=turn.request, reason=reason)
            outbox.reply(batch, origin, notice, supersedes=progress)
            return tasks.add_to_history(
                batch, origin, f"[Research: {turn.request}]", notice, turn.provenance
            )
        notice = text("research_findings_only", origin.language, reason=reason)
        written = f"{notice}\n{report.DIVIDER}\n{board.notes()}"
    provenance = turn.provenance
    for finding in board.findings.values():
        provenance |= finding.provenance
    answer, whole = (
        report.mark_unverified(part, provenance, origin.language) for part in report.split(written)
    )
    if failed := [shorten(board.questions[n], 80) for n, f in board.findings.items() if f.failed]:
        answer += "\n\n" + text("research_partial", origin.language, questions="; ".join(failed))
    name = await _save(locked, batch, origin, turn.id, turn.said, whole)
    outbox.reply(batch, origin, answer, file=File(name=name, text=whole), supersedes=progress)
    tasks.add_to_history(
        batch, origin, f"[Research, saved as research/{name}: {turn.said}]", whole, provenance
    )


async def _save(
    locked: LockedConversation,
    batch: Batch,
    origin: Origin,
    turn: TurnId,
    question: str,
    whole: str,
) -> str:
    """The name is the same if this is repeated, and no other file's."""
    words = "-".join(re.findall(r"\w+", question.lower())[:6])[:50] or "report"
    name = f"{words}-{turn[-6:]}.md"
    await locked.lease.check()
    try:
        await saving.save(locked.services, batch, origin, FOLDER, name, lambda _: whole.encode())
    except (OSError, ToolError) as error:
        log.warning("A report is sent, but could not be saved: %s", error)
    return name
