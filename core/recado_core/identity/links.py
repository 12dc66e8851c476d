"""A link on its way: a code that was handed out, then a claim that waits for a tap on each side."""

import secrets

from pydantic import Field

from recado_core.handlers import JobType
from recado_core.identity import contacts
from recado_core.identity.ids import AccountId, chat_conversation, new_id
from recado_core.identity.people import Person, role_of
from recado_core.mailbox import console_chat
from recado_core.mailbox.messages import Chat, Origin, Sender
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.records import Record, Value
from recado_core.storage.store import ANYTHING, Batch
from recado_core.text.catalogue import FALLBACK

MINUTES = 10
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # nothing that is easily misread
_LENGTH = 8


class LinkClaim(Record):
    """A link that waits for both sides to agree.

    `sender` typed the code that `issuer` was given.
    """

    id: str = Field(default_factory=new_id)
    issuer: Origin
    sender: Sender
    chat: Chat
    language: str
    agreed: tuple[AccountId, ...] = ()  # those of the two who have tapped


def _code_key(code: str) -> str:
    return "link:code:" + "".join(c for c in code[:40].upper() if c.isalnum())


def issue(batch: Batch, origin: Origin) -> str:
    code = "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))
    batch.add("SET", _code_key(code), origin.model_dump_json(), "EX", MINUTES * 60)
    return f"{code[:4]}-{code[4:]}"


async def spend_code(batch: Batch, code: str) -> Origin | None:
    stored = await _take(batch, _code_key(code))
    return Origin.model_validate_json(stored) if stored else None


def claim(batch: Batch, claimed: LinkClaim) -> None:
    batch.add("SET", f"link:claim:{claimed.id}", claimed.dump(), "EX", MINUTES * 60)


async def take_claim(batch: Batch, claimed: str, by: AccountId) -> LinkClaim | None:
    """Take a claim away, if this account is one of its two."""
    key = f"link:claim:{claimed}"
    if not (stored := await batch.store.redis.get(key)):
        return None
    if by not in ((found := LinkClaim.load(stored)).issuer.account, found.sender.account):
        return None
    batch.require("GET", key, equals=stored)
    batch.add("DEL", key)
    return found


async def _take(batch: Batch, key: str) -> str | None:
    stored: str | None = await batch.store.redis.get(key)
    if stored:
        batch.require("GET", key, equals=ANYTHING)
        batch.add("DEL", key)
    return stored


DATA = wordless(
    "link codes", "link:code:*", "link:claim:*", lasts="ten minutes", backup=Backup.NEVER
)


class Tries(Value):
    tries: int = 0  # that found work in the way


LINK = JobType("accounts.link", Tries)  # its text is the claim
UNLINK = JobType("accounts.unlink", Tries)  # its text is the account


async def unlink_again(
    batch: Batch, settings: Settings, person: Person, leaving: AccountId
) -> None:
    """Have an account unlinked before anything else is done for its person."""
    origin = await contacts.reach(batch.store, settings, person) or Origin(
        account=leaving,
        person=person.id,
        audience=person.audience,
        chat=console_chat.chat_of(leaving),
        name=person.name,
        language=person.speaks or FALLBACK,
    )
    UNLINK.post(batch, chat_conversation(person.audience), origin, Tries(), leaving)


def would_promote(settings: Settings, issuer: Person, typist: Person) -> bool:
    """A member who talked an owner into typing a code could otherwise confirm it and become one."""
    return role_of(typist, settings) is Role.OWNER is not role_of(issuer, settings)
