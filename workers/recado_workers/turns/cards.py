"""Cards as part of the conversation: asking on one, showing it to the model, and replacing it."""

import time
from collections.abc import Mapping, Sequence

from recado_core.identity.ids import new_id
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Origin
from recado_core.oversight import approvals
from recado_core.oversight.approvals import Approval, Question, State
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import label
from recado_core.text.markdown import shorten
from recado_core.transcript import ChatMessage, Mark, Provenance, ToolCall
from recado_memory import recall
from recado_memory.trimming import clip
from recado_tools import sentences
from recado_tools.tool import Effect, Tool
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal
from recado_workers.turns.entries import Asked, Told
from recado_workers.turns.journal import Turn

_SHOWN_CHARS = 6000
_HOW_TO_CHANGE = (
    "To change what is on a card, make that call again as they now want it: the new one replaces "
    "it, and the card's other calls are carried over. To drop a call, or to change its path or "
    "recipient, use withdraw_card and make the calls that they still want. If they want one more "
    "as well, make both calls. Do not redo a card otherwise."
)


def ask(
    locked: LockedConversation,
    batch: Batch,
    turn: Turn,
    tools: Mapping[str, Tool],
    questions: Mapping[str, Question],
) -> None:
    """Put calls of the last reply, by their slots, on one card."""
    language, calls, notes = turn.origin.language, turn.open_calls(), []
    if turn.began.task:  # no message of theirs stands above the card
        notes.append(label("task_asks", language, name=turn.request))
    if behind := [
        sentences.of_call(tools, call, language)
        for slot, call in calls.items()
        if slot not in questions and call.name in tools and tools[call.name].changes_something
    ]:
        notes.append(label("card_then", language, actions="; ".join(behind)))
    shown = [one.but(detail=locked.services.redact(one.detail)) for one in questions.values()]
    shown[-1] = shown[-1].but(notes=(*shown[-1].notes, *notes))
    first, *others = questions
    approval = Approval(
        id=new_id(),
        turn=turn.id,
        conversation=locked.conversation,
        origin=turn.origin,
        tool=calls[first].name,
        arguments="\n".join(calls[slot].arguments for slot in questions),
        question=shown[0],
        more=tuple(shown[1:]),
        asked_at=time.time(),
        expires_at=time.time() + locked.settings.approval_timeout_seconds,
    )
    approvals.ask(batch, approval, supersedes=turn.preview_handle)
    journal.write(batch, turn, Asked(slot=first, approval=approval.id), Told())
    for slot in others:
        journal.write(
            batch, turn, Asked(slot=slot, approval=approval.id, shown=questions[slot].digest)
        )


async def waiting(store: Store, origin: Origin, person: Person) -> list[tuple[Approval, Turn]]:
    """List the person's cards in this conversation, each with its parked turn."""
    return [
        (approval, parked)
        for approval in await approvals.waiting_in(store, origin)
        if approval.is_for(person) and (parked := await journal.load(store, approval.turn))
    ]


def described(cards: Sequence[tuple[Approval, Turn]]) -> tuple[str, Provenance]:
    """Tell the model what the cards hold, which the history lacks until their turns end."""
    lines, provenance = [], Provenance()
    for approval, parked in cards:
        lines.append(
            f"Card [{approval.code}] waits for their approval. They had asked: {clip(parked.said, 1000)}"
        )
        for slot, call in parked.every_call().items():
            if result := parked.finished.get(slot):
                outcome = shorten(result.content, 300)
                lines.append(
                    f"- Already called: {call.name} {shorten(call.arguments, 200)} → {outcome}"
                )
            else:
                lines.append(f"- Waiting: {call.name} {clip(call.arguments, _SHOWN_CHARS)}")
        provenance |= parked.provenance | Provenance(marks=frozenset([Mark.PRIVATE]))
    told = recall.as_context("\n".join([*lines, _HOW_TO_CHANGE]))
    return (f"<context>\n{told}\n</context>" if cards else ""), provenance


async def take_over(
    batch: Batch, turn: Turn, tools: Mapping[str, Tool], reply: ChatMessage
) -> ChatMessage:
    """Replace each card that `reply` rewords. Its other calls join the reply, so none is lost."""
    calls = list(reply.tool_calls)
    for card in turn.began.cards:
        approval = await approvals.get(batch.store, card)
        if not approval or approval.state is not State.PENDING or _is_withdrawn(approval, calls):
            continue
        parked = await journal.load(batch.store, approval.turn)
        old = list(parked.open_calls().values()) if parked else []
        if not (successors := _successors(tools, old, calls)):
            continue
        approvals.decide(batch, approval, State.REPLACED, turn.origin)
        inherited = [
            successors.get(number) or call.but(id=new_id("call_"), provider_fields=None)
            for number, call in enumerate(old)
        ]
        first = min(map(calls.index, successors.values()))
        calls[first:] = [*inherited, *(call for call in calls[first:] if call not in inherited)]
    if calls == list(reply.tool_calls):
        return reply
    if (signed := reply.tool_calls[0]) != calls[0]:  # Gemini wants its signature on the first call
        calls[calls.index(signed)] = signed.but(provider_fields=None)
        calls[0] = calls[0].but(provider_fields=signed.provider_fields)
    # It is no longer quite what the model wrote, so its signed thinking cannot be sent back.
    return reply.but(tool_calls=tuple(calls), reasoning={})


def _is_withdrawn(approval: Approval, calls: Sequence[ToolCall]) -> bool:
    return any(call.name == "withdraw_card" and approval.code in call.arguments for call in calls)


def _successors(
    tools: Mapping[str, Tool], old: Sequence[ToolCall], new: Sequence[ToolCall]
) -> dict[int, ToolCall]:
    """The new call for each old one that has one, by the old one's place. The closest pairs win."""
    pairs = [
        (likeness, number, later)
        for number, earlier in enumerate(old)
        for later in new
        if (likeness := _likeness(tools, earlier, later))
    ]
    found: dict[int, ToolCall] = {}
    for _, number, later in sorted(pairs, key=lambda pair: -pair[0]):
        if number not in found and later not in found.values():
            found[number] = later
    return found


def _likeness(tools: Mapping[str, Tool], earlier: ToolCall, later: ToolCall) -> int:
    """How many arguments two calls share. It is 0 unless they are about the same thing."""
    tool = tools.get(earlier.name)
    if tool is None or later.name != earlier.name or tool.effect is Effect.READS:
        return 0
    if (before := tool.parse(earlier)) is None or (after := tool.parse(later)) is None:
        return 0
    same = [
        name for name in before if repr(before[name]).casefold() == repr(after.get(name)).casefold()
    ]
    about_it = before == after or any(before[name] and name in same for name in tool.asking.subject)
    return len(same) + 1 if about_it else 0
