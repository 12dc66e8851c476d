"""The journal: each step of a turn, so that another worker can carry on without repeating it."""

import itertools
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, TypeAdapter

from recado_core.identity.ids import ConversationId, MessageId, TurnId
from recado_core.mailbox.activity import OpenTurn
from recado_core.mailbox.messages import Origin
from recado_core.oversight.deeds import Deed
from recado_core.oversight.traces import Step
from recado_core.storage.store import Batch, Store
from recado_core.text.markdown import shorten
from recado_core.transcript import ChatMessage, Provenance, ToolCall
from recado_workers.turns.entries import (
    Asked,
    Began,
    CaughtUp,
    Dictated,
    Entry,
    Finished,
    Heard,
    Replied,
    Reprompted,
    Routed,
    Started,
    Told,
    Traced,
)

_LATEST_PICTURES = 8
_ACTIVE = "turns-active"  # conversation -> the turn that runs before its inbox is looked at


_ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")])


@dataclass
class Turn:
    """A journal, replayed. A call's slot is its place in the turn: models reuse their own ids."""

    began: Began
    steps: list[Heard | Replied] = field(default_factory=list)
    asked: dict[str, Asked] = field(default_factory=dict)
    dictated: dict[str, str | None] = field(default_factory=dict)
    unshown: list[Replied | Finished] = field(default_factory=list)
    approvals: list[str] = field(default_factory=list)
    unshown_departures: list[str] = field(default_factory=list)
    later_briefing: str = ""
    started: set[str] = field(default_factory=set)
    finished: dict[str, Finished] = field(default_factory=dict)
    learned: Provenance = field(default_factory=Provenance)
    told: int = 0
    reprompts: int = 0
    trace: list[Step] = field(default_factory=list)

    def apply(self, entry: Entry) -> None:
        match entry:
            case Routed():
                self.began = self.began.but(tier=entry.tier)
            case Traced():
                self.trace.append(entry.step)
            case Reprompted():
                self.began = self.began.but(prefix=entry.prefix)
                self.reprompts += entry.steps
            case CaughtUp():
                provenance = self.began.provenance | entry.provenance
                self.began = self.began.but(prefix=entry.prefix, provenance=provenance)
                self.later_briefing = entry.briefing
            case Heard() | Replied():
                self.steps.append(entry)
                self.learned |= entry.provenance
                if isinstance(entry, Replied) and entry.to_show:
                    self.unshown.append(entry)
            case Asked():
                self.asked[entry.slot] = entry
                self.approvals.append(entry.approval)
            case Dictated():
                self.dictated[entry.question] = entry.reply
            case Started():
                self.started.add(entry.slot)
                self.unshown_departures += entry.leaves
            case Finished():
                self.finished[entry.slot] = entry
                self.learned |= entry.provenance
                self.unshown.append(entry)
            case Told():
                self.told += 1
                if entry.everything:
                    self.unshown.clear()
                    self.unshown_departures.clear()

    def take_departures(self) -> tuple[str, ...]:
        """Hand over what has left unseen, to a caller who will show it to the person."""
        taken, self.unshown_departures = tuple(self.unshown_departures), []
        return taken

    def withhold(self, notice: str) -> None:
        """Put `notice` in place of all that people and tools said. What was done stays."""
        for number, step in enumerate(self.steps):
            if isinstance(step, Heard):
                blank = ChatMessage(role="user", content=notice)
                self.steps[number] = step.but(message=blank, own_words="")
        self.finished = {
            slot: one.but(content=notice, images=()) for slot, one in self.finished.items()
        }

    @property
    def kind(self) -> str:
        return self.began.task.kind if self.began.task else "chat"

    @property
    def quiet(self) -> bool:
        return bool(self.began.task and self.began.task.quiet)

    @property
    def was_spoken(self) -> bool:
        return any(isinstance(step, Heard) and step.spoken for step in self.steps)

    @property
    def concluding(self) -> bool:
        return any(isinstance(step, Heard) and step.concludes for step in self.steps)

    @property
    def id(self) -> TurnId:
        return self.began.id

    @property
    def origin(self) -> Origin:
        return self.began.origin

    @property
    def sent_at(self) -> float:
        return min(self.began.sent_at or self.origin.at, self.origin.at)

    @property
    def provenance(self) -> Provenance:
        return self.began.provenance | self.learned

    @property
    def said(self) -> str:
        """The asker's own words."""
        return "\n".join(step.words for step in self.steps if isinstance(step, Heard)).strip()

    @property
    def message_ids(self) -> tuple[MessageId, ...]:
        heard = (step for step in self.steps if isinstance(step, Heard))
        return tuple(dict.fromkeys(one for step in heard for one in step.message_ids))

    @property
    def sent_files(self) -> tuple[str, ...]:
        return tuple(path for step in self.steps if isinstance(step, Heard) for path in step.files)

    @property
    def done_before(self) -> set[Deed]:
        return {deed for step in self.steps if isinstance(step, Heard) for deed in step.done_before}

    @property
    def conclusion(self) -> str | None:
        """The answer that the model gave to a tool that ends its task, if it called one."""
        given = (one.conclusion for one in self.finished.values())
        return next((answer for answer in given if answer is not None), None)

    @property
    def request(self) -> str:
        return shorten(self.said, 80)

    @property
    def replies(self) -> list[ChatMessage]:
        return [step.message for step in self.steps if isinstance(step, Replied)]

    @property
    def preview_handle(self) -> str:
        return f"{self.id}.{self.told}"

    def as_open(self, waiting_for: str | None = None) -> OpenTurn:
        return OpenTurn(
            id=self.id,
            conversation=self.began.conversation,
            origin=self.origin,
            request=self.request,
            waiting_for=waiting_for,
        )

    def calls(self, step: int) -> dict[str, ToolCall]:
        return {f"{step}.{n}": call for n, call in enumerate(self.steps[step].message.tool_calls)}

    def every_call(self) -> dict[str, ToolCall]:
        return {s: c for step in range(len(self.steps)) for s, c in self.calls(step).items()}

    def last_calls(self) -> dict[str, ToolCall]:
        return self.calls(len(self.steps) - 1)

    def open_calls(self) -> dict[str, ToolCall]:
        return {slot: c for slot, c in self.last_calls().items() if slot not in self.finished}

    def seen_by_the_model(self) -> Provenance:
        """What was in view when it wrote its last calls, without what those have brought since."""
        last, seen = self.last_calls(), self.began.provenance
        earlier = (one for slot, one in self.finished.items() if slot not in last)
        marks = seen.marks.union(*(one.provenance.marks for one in (*self.steps, *earlier)))
        return self.provenance.but(marks=marks)

    def messages(self, *, briefed: bool) -> list[ChatMessage]:
        """The turn's own messages. No call may be open."""
        messages: list[ChatMessage] = []
        pictured = [image for one in self.finished.values() for image in one.images]
        shown = pictured[-_LATEST_PICTURES:]  # working a desktop brings one at each step
        opening = list(itertools.takewhile(lambda step: isinstance(step, Heard), self.steps))
        for number, step in enumerate(self.steps):
            message = step.message
            if number < len(opening) - 1:
                continue  # what came before the model's first reply is one message
            if number == len(opening) - 1:
                message = message.but(
                    content="\n\n".join(one.message.content for one in opening),
                    images=tuple(image for one in opening for image in one.message.images),
                )
                if briefed and (standing := self.later_briefing or self.began.on_cards):
                    message = message.but(content=f"{standing}\n\n{message.content}")
            if briefed and isinstance(step, Heard) and step.briefing:
                message = message.but(content=f"{step.briefing}\n\n{message.content}")
            messages.append(message)
            messages += [
                ChatMessage(
                    role="tool",
                    content=self.finished[slot].content,
                    tool_call_id=call.id,
                    images=tuple(one for one in self.finished[slot].images if one in shown),
                )
                for slot, call in self.calls(number).items()
            ]
        return messages


def _key(turn: TurnId) -> str:
    return f"journal:{turn}"


def start(batch: Batch, began: Began) -> Turn:
    batch.add("RPUSH", _key(began.id), began.dump())
    activate(batch, began.conversation, began.id)
    return Turn(began)


def write(batch: Batch, turn: Turn, *entries: Entry) -> None:
    """Add entries to a turn's journal.

    If `batch` then fails to commit, `turn` is ahead of its journal and must be dropped.
    """
    for entry in entries:
        batch.add("RPUSH", _key(turn.id), entry.dump())
        turn.apply(entry)


async def commit(batch: Batch, turn: Turn, *entries: Entry) -> None:
    """Write and commit. If `batch` is refused, `turn` is left as it was."""
    batch.add("RPUSH", _key(turn.id), *(entry.dump() for entry in entries))
    await batch.commit()
    for entry in entries:
        turn.apply(entry)


def activate(batch: Batch, conversation: ConversationId, turn: TurnId) -> None:
    batch.add("HSET", _ACTIVE, conversation, turn)


def deactivate(batch: Batch, conversation: ConversationId) -> None:
    batch.add("HDEL", _ACTIVE, conversation)


def delete(batch: Batch, turn: TurnId) -> None:
    batch.add("DEL", _key(turn))


async def load(store: Store, turn: TurnId) -> Turn | None:
    entries = [_ENTRY.validate_json(e) for e in await store.redis.lrange(_key(turn), 0, -1)]
    if not entries:
        return None
    assert isinstance(entries[0], Began)
    replayed = Turn(entries[0])
    for entry in entries[1:]:
        replayed.apply(entry)
    return replayed


async def active(store: Store, conversation: ConversationId) -> Turn | None:
    turn = await store.redis.hget(_ACTIVE, conversation)
    return await load(store, turn) if turn else None
