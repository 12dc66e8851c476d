"""Changing who may do what: roles, revocation, and the strangers who wait to be let in."""

import time
from dataclasses import replace

from pydantic import Field

from recado_core.identity import contacts, households, links, people
from recado_core.identity.ids import AccountId, new_id
from recado_core.identity.people import Person
from recado_core.mailbox import activity, outbox
from recado_core.mailbox.messages import Chat, Origin, Outgoing, Sender
from recado_core.oversight import audit, undo
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.storage.declared import Hashes, Permissions, wordless
from recado_core.storage.records import Record
from recado_core.storage.store import Batch, Store
from recado_core.text.catalogue import text

_KNOCKS = "knocks"  # Knock, scored by when it came
_KNOCKS_KEPT = 50
KNOCK_SECONDS = 7 * 86_400


class Knock(Record):
    """A stranger who wrote. What they wrote is not kept."""

    id: str = Field(default_factory=new_id)
    sender: Sender
    chat: Chat
    language: str
    at: float = Field(default_factory=time.time)


class FixedRole(Exception):
    """RECADO_OWNERS names them, so only that setting can change their role."""


async def set_role(
    batch: Batch,
    settings: Settings,
    person: Person,
    role: Role | None,
    by: Origin | None = None,
    *,
    welcome: bool = True,
) -> Person:
    """Give a person a role.

    None revokes, in groups too, whatever RECADO_ALLOW says. Their records are kept.
    """
    if people.is_configured_owner(person, settings):
        raise FixedRole("RECADO_OWNERS names this person, so change that setting instead.")
    person = people.save(batch, person.but(grants=dict.fromkeys(person.accounts, role)))
    audit.note(
        batch, by, "people", f"made {role}" if role else "revoked", " ".join(person.accounts)
    )
    admitted = people.role_of(person, settings) is not None
    if not admitted:
        await activity.stop(batch, person.audience, None)
        await take_out_of_household(batch, person)
    for knock in await waiting(batch.store):
        if knock.sender.account in person.accounts:
            dismiss(batch, knock)
            contacts.note_language(batch, knock.sender.account, knock.language)
            if admitted and welcome:
                notice = text("admitted", knock.language)
                hello = text("welcome", knock.language, name=knock.sender.name)
                outbox.send(batch, Outgoing(chat=knock.chat, text=f"{notice}\n\n{hello}"))
    return person


async def take_out_of_household(batch: Batch, person: Person) -> None:
    """End someone's place in their household. No card that is already out lets them back in."""
    if (household := await households.of(batch.store, person)) is None:
        return
    left = household.without(person.accounts).but(cards=new_id()[:6])
    if not left.accounts:
        left = left.but(group=None, last_to_leave=household.accounts[0])
    households.save(batch, left)

    def is_out_of_reach(change: undo.Change) -> bool:
        return change.origin.account in person.accounts and household.id in str(change.before)

    for audience in filter(None, (person.audience, household.group)):
        await undo.drop(batch, audience, is_out_of_reach)


async def person_for(store: Store, account: AccountId) -> Person:
    """Someone to give a role to, even if they have never been let in."""
    if known := await people.by_account(store, account):
        return known
    knocked = (knock.sender for knock in await waiting(store) if knock.sender.account == account)
    return people.newcomer(next(knocked, Sender(account=account, name=account)))


def note_knock(batch: Batch, knock: Knock) -> None:
    batch.add("ZADD", _KNOCKS, knock.at, knock.dump())
    batch.add("ZREMRANGEBYSCORE", _KNOCKS, 0, knock.at - KNOCK_SECONDS)
    batch.add("ZREMRANGEBYRANK", _KNOCKS, 0, -_KNOCKS_KEPT - 1)


async def waiting(store: Store) -> list[Knock]:
    """List the strangers who wait to be let in, newest first."""
    stored = await store.redis.zrevrangebyscore(_KNOCKS, "+inf", time.time() - KNOCK_SECONDS)
    return [Knock.load(knock) for knock in stored]


def dismiss(batch: Batch, knock: Knock) -> None:
    batch.add("ZREMRANGEBYSCORE", _KNOCKS, knock.at, knock.at)


async def _narrow(store: Store, settings: Settings, replaced: Hashes) -> None:
    """Repeat each demotion, unlink and leaving of a household that came after a backup."""
    present = {a: one for one in people.among(replaced) for a in one.accounts}
    for person in await people.everyone(store):
        batch, first = store.batch(), present.get(person.accounts[0], person)
        demoted = {
            account: Role.MEMBER
            for account, role in person.grants.items()
            if role is Role.OWNER
            and present.get(account, person).grants.get(account) is Role.MEMBER
        }
        if demoted:
            people.save(batch, person.but(grants=person.grants | demoted))
        for account in person.accounts:
            if account not in first.accounts:
                await links.unlink_again(batch, settings, person, account)
        household = await households.of(store, person)
        now = households.among(replaced).get(household.id) if household else None
        if now and not now.resident(person):
            await take_out_of_household(batch, person)
        await batch.commit()


DATA = replace(
    wordless("strangers who wait", _KNOCKS, lasts="a week"),
    permissions=Permissions((people.KEY, households.KEY), _narrow),
)
