"""The entries of a turn's journal."""

from typing import Literal, Self, TypeVar

from pydantic import Field, JsonValue

from recado_core.identity.ids import ConversationId, MessageId, TurnId
from recado_core.mailbox.messages import File, Origin
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight.deeds import Deed
from recado_core.oversight.traces import Step
from recado_core.settings.models import Tier
from recado_core.storage.records import Record, Text, Value
from recado_core.transcript import ChatMessage, Provenance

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
