"""What the door between people stores, and its buttons."""

from enum import StrEnum

from recado_core.handlers import JobType
from recado_core.identity.ids import AccountId, PersonId
from recado_core.mailbox.messages import File
from recado_core.mailbox.taps import Tap
from recado_core.storage.collection import Collection, Item, OnForget, OnLink
from recado_core.storage.declared import wordless
from recado_core.storage.records import Text, Value


class ConsentState(StrEnum):
    ASKED = "asked"
    AGREED = "agreed"
    MUTED = "muted"


class Consent(Item):
    """Kept by the receiver. It names an account, since a person's id does not outlast a link."""

    sender: AccountId
    name: Text
    standing: ConsentState


class Letter(Item):
    """All that crosses. `account` is whoever keeps this copy."""

    sender: AccountId
    receiver: AccountId
    text: Text
    file: File | None = None
    is_reminder: bool = False
    is_own_words: bool = False  # no third party's text shaped it, so a housemate can trust it
    # A feature that presents it in its own way names a job, which is given an `Offer`.
    job: str | None = None
    about: str = ""  # the id of what it offers, or of the reminder that it is


class Offer(Value):
    sender: AccountId
    name: Text
    about: str


class Arrived(Value):
    file: File


class SenderTap(Tap, kind="sender"):
    action: str
    person: PersonId


class LetterTap(Tap, kind="letter"):
    action: str
    letter: str


def _wording(letter: Letter) -> str:
    return f"{letter.text} {letter.file.name}".strip() if letter.file else letter.text


def _letters(name: str, most: int) -> Collection[Letter]:
    return Collection(
        name=name,
        item=Letter,
        wording=_wording,
        on_forget=OnForget.DELETE,
        on_link=OnLink.FOLLOW_ACCOUNT,
        exported=True,
        most=most,
    )


CONSENTS = Collection(
    name="senders",
    item=Consent,
    wording=lambda consent: consent.name,
    on_forget=OnForget.ONLY_WITH_EVERYTHING,
    on_link=OnLink.FOLLOW_ACCOUNT,
    exported=True,
    most=1000,
    restored_over=lambda _, present: present,
)
# Until the receiver agrees, it stays with the sender, whose /forget still reaches it.
WAITING = _letters("messages_waiting", 20)
RECEIVED = _letters("messages_received", 100)  # for their buttons; the oldest make room
COUNTS = wordless("messages sent this hour", "door:sent:*", lasts="an hour")
KEEP_FILE = JobType("messages.keep_file", Arrived)
