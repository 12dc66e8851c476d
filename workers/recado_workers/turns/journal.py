"""The journal: each step of a turn, so that another worker can carry on without repeating it."""

import itertools
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self, TypeVar

from pydantic import Field, JsonValue, TypeAdapter

from recado_core.identity.ids import ConversationId, MessageId, TurnId
from recado_core.mailbox.activity import OpenTurn
from recado_core.mailbox.messages import File, Origin
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight.deeds import Deed
from recado_core.oversight.traces import Step
from recado_core.settings.models import Tier
from recado_core.storage.records import Record, Text, Value
from recado_core.storage.store import Batch, Store
from recado_core.text.markdown import shorten
from recado_core.transcript import ChatMessage, Provenance, ToolCall

_LATEST_PICTURES = 8
_ACTIVE = "turns-active"  # conversation -> the turn that runs before its inbox is looked at


V = TypeVar("V", bound=Value)


class Task(Value):
    """What sets a background turn apart from a chat's."""

    kind: str  # also the purpose that its spending is counted under
    tier: Tier | None = None  # None has it routed
    only_tools: tuple[str, ...] | None = None
    without_tools: tuple[str, ...] = ()  # tools or families
    # At any of these three, the model is told to answer with what it has.
    max_steps: int | None = None
    max_usd: float | None = None
    conclude_at: float | None = None
    quiet: bool = False  # no typing, previews or remarks along the way
    can_ask: bool = True  # for approval
    pages_stay_fresh: float = 0  # for how long the pages that it reads are not fetched again
    internal: bool = False  # its steps are Recado's own workings, so only its last words count
    data: dict[str, JsonValue] = Field(default_factory=dict)  # see `carrying` and `carried`

    def carrying(self, data: Value) -> Self:
        """Give the task data that whoever started it needs at its end."""
        return self.but(data=data.model_dump(mode="json"))

    def carried(self, kind: type[V]) -> V:
        return kind.model_validate(self.data)


class Began(Record):
    """The prompt as it stood, so that a resumed turn sends the same prefix."""

    kind: Literal["began"] = "began"
    id: TurnId
    conversation: ConversationId
    origin: Origin
    prefix: tuple[ChatMessage, ...] = ()
    provenance: Provenance = Provenance()
    task: Task | None = None
    tier: Tier | None = None
    sent_at: float | None = None  # its first message, by the app's clock
    said_before: tuple[Text, ...] = ()  # the asker's last messages, for a clean call
    cards: tuple[str, ...] = ()  # the asker's approvals that waited
    on_cards: Text = ""  # what the model is told of those


class Routed(Record):
    kind: Literal["routed"] = "routed"
    tier: Tier


class Traced(Record):
    kind: Literal["traced"] = "traced"
    step: Step


class Heard(Record):
    """A message, as a turn heard it.

    `briefing` (the date, say) goes before the message in this turn, and not into the history.
    """

    kind: Literal["heard"] = "heard"
    message: ChatMessage
    own_words: Text | None = None  # without quotes or what others said; None if that is all of it
    briefing: Text = ""
    provenance: Provenance = Provenance()
    spoken: bool = False  # they sent a voice note
    concludes: bool = False  # it is Recado telling a task to finish
    files: tuple[Text, ...] = ()  # that came with it, by their paths in the workspace
    message_ids: tuple[MessageId, ...] = ()
    done_before: tuple[Deed, ...] = ()  # for the message that this one corrects or retries

    @property
    def words(self) -> str:
        return self.message.content if self.own_words is None else self.own_words


class Replied(Record):
    kind: Literal["replied"] = "replied"
    message: ChatMessage
    provenance: Provenance = Provenance()
    to_show: bool = False  # its words are for the person


class Dictated(Record):
    """A clean call's reply, so that a resumed turn decides as it did before."""

    kind: Literal["dictated"] = "dictated"
    question: str  # a digest
    reply: Text | None


class Asked(Record):
    kind: Literal["asked"] = "asked"
    slot: str
    approval: str
    shown: str | None = None  # its question's digest, if earlier calls may yet change that


class Started(Record):
    kind: Literal["started"] = "started"
    slot: str
    leaves: tuple[Text, ...] = ()  # what the call sends out with no tap, in words


class Finished(Record):
    kind: Literal["finished"] = "finished"
    slot: str
    content: Text
    provenance: Provenance = Provenance()
    refused: bool = False  # by the person, so later changes in the same reply are not made
    went_wrong: bool = False  # it failed, or was not run
    ran_to_its_end: bool = False  # though it went wrong, as a command with an error does
    in_doubt: bool = False  # it broke off, and may have had its effect
    held_back: bool = False  # it may repeat what was done before the message was edited
    accounted_for: bool = False  # the person has learned of it in another way
    receipt: Receipt | None = None
    files: tuple[File, ...] = ()
    conclusion: Text | None = None  # the answer with which the call ended its task
    errand: str = ""  # the dictated one that it carried out
    deed: Deed | None = None
    images: tuple[str, ...] = ()


class CaughtUp(Record):
    """The talk moved on while the turn was parked, and this prefix has what was said."""

    kind: Literal["caught_up"] = "caught_up"
    prefix: tuple[ChatMessage, ...]
    provenance: Provenance
    briefing: Text


class Told(Record):
    """A message went to the person before the turn's end, in place of its preview."""

    kind: Literal["told"] = "told"
    everything: bool = False  # it had all the words and receipts so far


class Reprompted(Record):
    """The prefix was too long for the model, and this one takes its place."""

    kind: Literal["reprompted"] = "reprompted"
    prefix: tuple[ChatMessage, ...]
    steps: int = 1  # of shortening


Entry = (
    Began
    | Routed
    | Traced
    | Reprompted
    | CaughtUp
    | Heard
    | Replied
    | Asked
    | Dictated
    | Started
    | Finished
    | Told
)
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
