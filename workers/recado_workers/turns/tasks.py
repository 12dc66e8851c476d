"""Tasks: turns that run apart from the chat, such as research or a scheduled prompt."""

import re
from collections.abc import Sequence

from recado_core.handlers import JobType
from recado_core.identity.ids import ConversationId, TurnId, new_id
from recado_core.mailbox import activity, inbox
from recado_core.mailbox.messages import Origin
from recado_core.oversight.traces import Step
from recado_core.storage.records import Text, Value
from recado_core.storage.store import Batch
from recado_core.transcript import ChatMessage, Provenance
from recado_memory import history
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.turns import journal
from recado_workers.turns.entries import Began, Heard, Task, Traced
from recado_workers.turns.journal import Turn


def start(
    batch: Batch,
    conversation: ConversationId,
    origin: Origin,
    task: Task,
    *,
    prefix: Sequence[ChatMessage],
    request: str,
    briefing: str = "",
    provenance: Provenance,
) -> Turn:
    """Start a background turn.

    `conversation` is a new background one, or one whose lease fences `batch`. When the task ends
    nothing is sent or remembered: that is up to `hooks.task_ended`.
    """
    began = Began(
        id=TurnId(new_id("t")),
        conversation=conversation,
        origin=origin,
        prefix=tuple(prefix),
        provenance=provenance,
        task=task,
        tier=task.tier,
    )
    turn = journal.start(batch, began)
    heard = Heard(message=ChatMessage(role="user", content=request), briefing=briefing)
    journal.write(
        batch, turn, heard, Traced(step=Step(kind="message", title=task.kind, content=request))
    )
    if task.tier:
        journal.write(
            batch, turn, Traced(step=Step(kind="routing", title=f"{task.tier}, by binding"))
        )
    activity.save(batch, turn.as_open())
    inbox.wake(batch, conversation)
    return turn


def said_nothing(answer: str) -> bool:
    """Say whether a task's answer is empty, or only spells out the call that means silence."""
    return re.sub(r"[\W_]", "", answer).lower() == "nothingtoreport" or not answer.strip()


class _Sent(Value):
    occasion: Text
    provenance: Provenance
    work: tuple[ChatMessage, ...] = ()


_ADD_TO_HISTORY = JobType("history.add", _Sent)


def add_to_history(
    batch: Batch,
    origin: Origin,
    occasion: str,
    sent: str,
    provenance: Provenance,
    *families: str,
    work: Sequence[ChatMessage] = (),
) -> None:
    """Add a message to the history, so that the assistant knows what it sent.

    `occasion` stands where a person's message would. `families` are the tools that an answer to it
    is likely to need. `work` is the calls and results of a task that did not finish, for the chat
    to go on from.
    """
    kept = provenance.lasting().but(families=frozenset(families))
    arguments = _Sent(occasion=occasion, provenance=kept, work=tuple(work))
    _ADD_TO_HISTORY.post(batch, origin.conversation, origin, arguments, sent)


@handles(_ADD_TO_HISTORY)
async def _add(ctx: JobContext, sent: _Sent) -> None:
    messages = (
        ChatMessage(role="user", content=sent.occasion),
        *sent.work,
        ChatMessage(role="assistant", content=ctx.job.text),
    )
    exchange = history.Exchange(
        account=ctx.origin.account, messages=messages, provenance=sent.provenance
    )
    await history.append(ctx.batch, ctx.locked.conversation, exchange, ctx.settings.history_chars)


def work_of(turn: Turn) -> list[ChatMessage]:
    """A task's calls and their results."""
    return [one for one in turn.messages(briefed=False) if one.tool_calls or one.role == "tool"]
