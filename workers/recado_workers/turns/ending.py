"""How a turn lets go of its worker: it ends, or it parks."""

from recado_core.mailbox import activity, outbox
from recado_core.mailbox.messages import Button
from recado_core.oversight import approvals, model_health, traces
from recado_core.oversight.traces import Step
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label
from recado_core.transcript import ChatMessage
from recado_memory import history
from recado_memory.trimming import clip
from recado_workers.llm.errors import ModelError
from recado_workers.runtime import attempts, hooks
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal
from recado_workers.turns.journal import Finished, Replied, Turn

_TRACED_CHARS = 3000


async def end(
    locked: LockedConversation,
    turn: Turn,
    answer: str,
    batch: Batch,
    failure: str | None = None,
    *,
    retry: bool = False,
) -> None:
    """The answer enters the outbox in the same transaction that ends the turn."""
    if task := turn.began.task:
        await hooks.task_ended.fire(hooks.TaskEnded(locked, batch, turn, task, answer, failure))
    else:
        exchange = history.Exchange(
            account=turn.origin.account,
            messages=tuple(turn.messages(briefed=False)),
            provenance=turn.learned,
            sent_at=turn.sent_at,
            received_at=turn.origin.at,
            retry=history.Retry(turn=turn.id, own_words=turn.said) if retry else None,
        )
        await history.append(batch, locked.conversation, exchange, locked.settings.history_chars)
        button = Button(label=label("button_retry", turn.origin.language), data=f"retry:{turn.id}")
        offer: dict[str, object] = (
            {"buttons": ((button,),), "handle": f"retry.{turn.id}"} if retry else {}
        )
        if answer and not failure:
            await hooks.answering.fire(final := hooks.Answering(locked, batch, turn, answer, []))
            answer, offer = final.answer, {"buttons": final.buttons}
        outbox.reply(batch, turn.origin, answer, supersedes=turn.preview_handle, **offer)
        if "?" in answer:
            approvals.note_other_question(batch, locked.conversation)
        await hooks.turn_ended.fire(hooks.TurnEnded(locked, batch, turn, answer))
    if failure:
        turn.trace.append(Step(kind="answer", title=failure, content=answer))
    _save_trace(locked, batch, turn, failure or "answered")
    discard(batch, turn)
    journal.deactivate(batch, locked.conversation)
    attempts.note_progress(batch, locked.conversation)
    await batch.commit()


async def end_as_confirmed(locked: LockedConversation, turn: Turn) -> None:
    """The tools have said all that there is to say."""
    results = [one for one in turn.finished.values() if one.confirmed]
    said = "\n".join(one.confirmed or "" for one in results)
    turn.apply(Replied(message=ChatMessage(role="assistant", content=said or "[Nothing to say.]")))
    unsent = "" if turn.began.task else "\n".join(o.confirmed or "" for o in results if o.unsent)
    await end(locked, turn, unsent, locked.lease.batch())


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
    for slot in turn.open_calls():
        if approval := turn.approvals.get(slot):
            await approvals.close_unanswered(locked.store, approval, approvals.State.CANCELLED)
        outcome = "Interrupted, so it may have run" if slot in turn.started else "Not run"
        turn.apply(Finished(slot=slot, content=f"{outcome}: {because}."))
    note = ChatMessage(role="assistant", content=f"[This turn ended unfinished: {because}.]")
    turn.apply(Replied(message=note))
    await end(locked, turn, notice, batch or locked.lease.batch(), because, retry=retry)


async def end_by_model_error(locked: LockedConversation, turn: Turn, error: ModelError) -> None:
    declined = error.kind == "model_declined"
    if declined:  # or each later message would carry the same words, and be declined too
        turn.withhold("[Left out: the model's provider declined this turn.]")
    if error.model:
        why = model_health.Failure(model=error.model, kind=error.kind).why
        turn.trace.append(Step(kind="model", title=f"{error.model}: {why}", content=error.said))
    notice = error.explain(turn.origin.language)
    await end_early(locked, turn, notice, "the model call failed", retry=not declined)


def discard(batch: Batch, turn: Turn) -> None:
    journal.delete(batch, turn.id)
    activity.close(batch, turn.origin.audience, turn.id)
    for drop in hooks.task_discarded if turn.began.task else ():
        drop(batch, turn)
    for approval in turn.approvals.values():
        approvals.retire(batch, approval)


async def cancel_parked(batch: Batch, turn: Turn) -> None:
    for approval in turn.approvals.values():
        await approvals.close_unanswered(batch.store, approval, approvals.State.CANCELLED)
    discard(batch, turn)


async def park(locked: LockedConversation, turn: Turn, waiting_for: str, batch: Batch) -> None:
    """Free the lease and the thread. Whatever the turn waits for must post its `Resume`."""
    journal.deactivate(batch, locked.conversation)
    activity.save(batch, turn.as_open(waiting_for))
    _save_trace(locked, batch, turn, "waiting")
    attempts.note_progress(batch, locked.conversation)
    await batch.commit()
