"""How a turn lets go of its worker: it ends, or it parks."""

from dataclasses import replace

from recado_core.identity.ids import TurnId
from recado_core.mailbox import activity
from recado_core.mailbox.messages import Button
from recado_core.mailbox.taps import Tap
from recado_core.oversight import approvals, model_health, traces
from recado_core.oversight.approvals import State
from recado_core.oversight.traces import Step
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label
from recado_core.text.markdown import shorten
from recado_core.transcript import ChatMessage
from recado_memory import history
from recado_memory.trimming import clip
from recado_tools.gates.rule_of_two import with_links_in_sight
from recado_workers.llm.errors import ModelError
from recado_workers.runtime import attempts, hooks
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal, report
from recado_workers.turns.entries import Finished, Replied, Task
from recado_workers.turns.journal import Turn
from recado_workers.turns.report import TurnReport
from recado_workers.turns.toolset import tools_of

_TRACED_CHARS = 3000


async def end(locked: LockedConversation, turn: Turn) -> None:
    """End a turn as the model has."""
    await _end(locked, turn, locked.lease.batch())


async def _end(
    locked: LockedConversation,
    turn: Turn,
    batch: Batch,
    *,
    notice: str = "",
    failure: str | None = None,
    retry: bool = False,
) -> None:
    """What the person is told enters the outbox in the same transaction that ends the turn."""
    tools = await tools_of(locked, turn.began.task) if turn.finished else {}
    has_last_words = not failure and bool(turn.replies and turn.replies[-1].content.strip())
    told = report.of(turn, tools, lists_deeds=not has_last_words)
    if task := turn.began.task:
        await _hand_back(locked, batch, turn, task, told, notice, failure)
    else:
        await _answer(locked, batch, turn, told, notice, failure, retry=retry)
    if failure:
        turn.trace.append(Step(kind="answer", title=failure, content=notice))
    _save_trace(locked, batch, turn, failure or "answered")
    discard(batch, turn)
    journal.deactivate(batch, locked.conversation)
    attempts.note_progress(batch, locked.conversation)
    await batch.commit()


async def _answer(
    locked: LockedConversation,
    batch: Batch,
    turn: Turn,
    told: TurnReport,
    notice: str,
    failure: str | None,
    *,
    retry: bool,
) -> None:
    again = history.Retry(turn=turn.id, own_words=turn.said, message_ids=turn.message_ids)
    exchange = history.Exchange(
        account=turn.origin.account,
        messages=tuple(turn.messages(briefed=False)),
        provenance=turn.learned,
        said=shorten(turn.said, history.SAID_CHARS),
        sent_at=turn.sent_at,
        received_at=turn.origin.at,
        retry=again if retry else None,
    )
    await history.append(batch, locked.conversation, exchange, locked.settings.history_chars)
    buttons: list[list[Button]] = []
    if retry:
        buttons = [[RetryTap(turn=turn.id).button(label("button_retry", turn.origin.language))]]
    elif not failure and told.parts and isinstance(last := told.parts[-1], str):
        await hooks.answering.fire(final := hooks.AnswerReady(locked, batch, turn, last, buttons))
        told.parts[-1] = final.answer
    # A retry rewrites the message that offered it, unless that also says what was done.
    handle = f"retry.{turn.id}" if retry and not told.markdown() else None
    told.send(batch, turn, notice=notice, buttons=buttons, handle=handle)
    if "?" in told.words:
        approvals.note_other_question(batch, locked.conversation)
    # Without the receipts, which would keep a note in memory after it is deleted.
    said = "\n\n".join(filter(None, [told.words, *told.lines, notice]))
    await hooks.turn_ended.fire(hooks.TurnEnded(locked, batch, turn, said))


class RetryTap(Tap, kind="retry"):
    turn: TurnId


async def _hand_back(
    locked: LockedConversation,
    batch: Batch,
    turn: Turn,
    task: Task,
    told: TurnReport,
    notice: str,
    failure: str | None,
) -> None:
    """Give a task's answer to whoever started it. Its receipts and files go to the chat."""
    if task.internal:
        answer = next((part for part in reversed(told.parts) if isinstance(part, str)), "")
        told = TurnReport(departures=told.departures)
    elif failure or turn.conclusion is not None:
        answer, told = "", replace(told, parts=list(told.receipts))
    else:
        answer = replace(told, parts=[told.words]).markdown()
        told = TurnReport(list(told.receipts), told.files)
    if failure or turn.conclusion is not None:
        answer = notice or with_links_in_sight(turn.conclusion or "", turn.provenance)
    ended = hooks.TaskEnded(locked, batch, turn, task, answer, failure)
    await hooks.task_ended.fire(ended)
    if task.internal and not turn.unshown_departures:
        return  # whoever started it shows them, with its own message
    if told.markdown() or told.files:
        told.send(batch, turn, silent=bool(answer) or not (told.parts or told.files or told.lines))


def _save_trace(locked: LockedConversation, batch: Batch, turn: Turn, state: str) -> None:
    steps = (
        s.but(content=clip(locked.services.redact(s.content), _TRACED_CHARS)) for s in turn.trace
    )
    trace = traces.Trace(
        id=turn.id, kind=turn.kind, origin=turn.origin, state=state, steps=tuple(steps)
    )
    traces.save(batch, trace)


async def end_early(
    locked: LockedConversation,
    turn: Turn,
    notice: str,
    because: str,
    batch: Batch | None = None,
    *,
    retry: bool = False,
) -> None:
    """Tell the person `notice`, and leave a history that says truly what did and did not happen."""
    for approval in {turn.asked[slot].approval for slot in turn.open_calls() if slot in turn.asked}:
        await approvals.close_unanswered(locked.store, approval, State.CANCELLED)
    _close(turn, because)
    await _end(
        locked, turn, batch or locked.lease.batch(), notice=notice, failure=because, retry=retry
    )


async def end_with_its_card(locked: LockedConversation, turn: Turn, state: State) -> None:
    """End a turn whose card is closed, which has told the person all."""
    if state is State.EXPIRED:
        return await end_early(locked, turn, "", "an approval went unanswered")
    _close(turn, f"its card was {state}", accounted_for=True)
    await _end(locked, turn, locked.lease.batch())


def _close(turn: Turn, because: str, *, accounted_for: bool = False) -> None:
    for slot in turn.open_calls():
        started = slot in turn.started
        outcome = "Interrupted, so it may have run" if started else "Not run"
        result = Finished(
            slot=slot, content=f"{outcome}: {because}.", went_wrong=True, in_doubt=started
        )
        turn.apply(result.but(accounted_for=accounted_for))
    note = ChatMessage(role="assistant", content=f"[This turn ended unfinished: {because}.]")
    turn.apply(Replied(message=note))


async def end_by_model_error(locked: LockedConversation, turn: Turn, error: ModelError) -> None:
    declined = error.kind == "model_declined"
    if declined:  # or each later message would carry the same words, and be declined too
        turn.withhold("[Left out: the model's provider declined this turn.]")
    if error.model:
        why = model_health.ModelFailure(model=error.model, kind=error.kind).why
        turn.trace.append(Step(kind="model", title=f"{error.model}: {why}", content=error.said))
    notice = error.explain(turn.origin.language)
    await end_early(locked, turn, notice, "the model call failed", retry=not declined)


def discard(batch: Batch, turn: Turn) -> None:
    journal.delete(batch, turn.id)
    activity.close(batch, turn.origin.audience, turn.id)
    for drop in hooks.task_discarded if turn.began.task else ():
        drop(batch, turn)
    for approval in set(turn.approvals):
        approvals.retire(batch, approval)


async def cancel_parked(batch: Batch, turn: Turn) -> None:
    for approval in set(turn.approvals):
        await approvals.close_unanswered(batch.store, approval, approvals.State.CANCELLED)
    discard(batch, turn)


async def park(locked: LockedConversation, turn: Turn, waiting_for: str, batch: Batch) -> None:
    """Free the lease and the thread. Whatever the turn waits for must post its `Resume`."""
    journal.deactivate(batch, locked.conversation)
    activity.save(batch, turn.as_open(waiting_for))
    _save_trace(locked, batch, turn, "waiting")
    attempts.note_progress(batch, locked.conversation)
    await batch.commit()
