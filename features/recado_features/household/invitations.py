"""Invitations to a household. Each is behind a card's button, or behind a code."""

import hashlib
import re
import secrets
from typing import Literal

from recado_core.handlers import JobType
from recado_core.identity import households
from recado_core.identity.households import Household, Resident
from recado_core.identity.ids import AccountId, AudienceId
from recado_core.mailbox.messages import Button
from recado_core.mailbox.taps import Tap
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.records import Record, Text, Value
from recado_core.storage.store import ANYTHING, Batch
from recado_core.text.catalogue import label

DAYS = 7
CODE = re.compile(r"\bhome-[0-9a-f]{16}\b", re.IGNORECASE)


class Invitation(Record):
    """It is for one account, for whoever is in a group, or, with neither, for whoever has it."""

    household: AudienceId
    cards: str  # as the household's was
    by: AccountId
    account: AccountId | None = None
    group: AudienceId | None = None


class HouseholdTap(Tap, kind="household"):
    action: Literal["start", "join", "decline", "admit", "invite", "home", "child"]
    subject: str = ""  # an invitation's code, or a name


class Arrival(Value):
    household: AudienceId


class NamesBefore(Value):
    household: AudienceId
    was: Resident | None
    became: Resident | None
    name: Text


ARRIVED = JobType("household.arrived", Arrival)
UNDO_NAMES = JobType("undo.household_names", NamesBefore)
# A backup would bring back a code that has been used.
DATA = wordless("invitations", "invitations:*", lasts=f"{DAYS} days", backup=Backup.NEVER)


def _key(code: str) -> str:
    return f"invitations:{hashlib.sha256(code.lower().encode()).hexdigest()}"


def issue(
    batch: Batch,
    household: Household,
    by: AccountId,
    *,
    account: AccountId | None = None,
    group: AudienceId | None = None,
) -> str:
    """Store an invitation, and give its code."""
    code = f"home-{secrets.token_hex(8)}"
    invitation = Invitation(
        household=household.id, cards=household.cards, by=by, account=account, group=group
    )
    batch.add("SET", _key(code), invitation.dump(), "EX", DAYS * 86_400)
    return code


async def behind(batch: Batch, code: str) -> tuple[Invitation, Household] | None:
    """Find an invitation that still holds."""
    if (stored := await batch.store.redis.get(_key(code))) is None:
        return None
    invitation = Invitation.load(stored)
    household = await households.get(batch.store, invitation.household)
    return (invitation, household) if household and household.cards == invitation.cards else None


def use_up(batch: Batch, code: str) -> None:
    batch.require("GET", _key(code), equals=ANYTHING)
    batch.add("DEL", _key(code))


def button_for(action: str, language: str, subject: str = "", **values: object) -> Button:
    tap = HouseholdTap.model_validate({"action": action, "subject": subject})
    return tap.button(label(f"household_button_{action}", language, **values))
