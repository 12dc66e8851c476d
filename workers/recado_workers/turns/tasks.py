"""Tasks: turns that run apart from the chat, such as research or a scheduled prompt."""

from collections.abc import Sequence

from recado_core import activity, inbox
from recado_core.ids import ConversationId, TurnId, new_id
from recado_core.messages import Origin
from recado_core.store import Batch
from recado_core.traces import Step
from recado_core.transcript import ChatMessage, Provenance
from recado_workers.turns import journal
from recado_workers.turns.journal import Began, Heard, Task, Traced, Turn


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
    """`conversation` is a new background one, or one whose lease fences `batch`.

    When the task ends nothing is sent or remembered: that is up to `hooks.task_ended`.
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


def add_to_history(
    batch: Batch, origin: Origin, occasion: str, sent: str, provenance: Provenance
) -> None:
    """So that the assistant knows what it sent. `occasion` stands where a person's message would."""
    data = {"occasion": occasion, "provenance": provenance.lasting().model_dump(mode="json")}
    inbox.post(
        batch,
        origin.conversation,
        inbox.Job(name="history.add", origin=origin, text=sent, data=data),
    )
