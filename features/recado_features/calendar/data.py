"""What Recado stores of calendars: the events that it keeps itself, and who shares what."""

import hashlib
import re
import secrets
from dataclasses import replace
from enum import StrEnum
from typing import Literal

from recado_core.identity.ids import AccountId, AudienceId
from recado_core.identity.people import Person
from recado_core.settings import Settings
from recado_core.storage.collection import Collection, Item, OnForget, OnLink
from recado_core.storage.declared import Hashes, Permissions, wordless
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store

_ADDRESSES = "calendar:addresses"  # a secret's hash -> Subscription
ONLY = "only"  # the id of the item in a collection that has just one


class KeptEvent(Item):
    """One event, or a series with its exceptions."""

    content: Text  # iCalendar
    first_day: str  # as 20260309, give or take its zone
    last_day: str | None  # none for a series
    untrusted: bool  # it was written with a third party's text in view

    @property
    def wording(self) -> str:
        unfolded = re.sub(r"\r?\n[ \t]", "", self.content)
        lines = re.findall(r"(?m)^(?:SUMMARY|LOCATION|DESCRIPTION)[^:]*:(.*?)\r?$", unfolded)
        return " · ".join(lines).replace("\\n", " ").replace("\\", "")


class Level(StrEnum):
    NONE = "none"
    BUSY = "busy"
    DETAILS = "details"


class CalendarSharing(Item):
    """How much of their own calendars someone shows. It holds for that household alone."""

    household: AudienceId
    level: Level


class ChosenCalendar(Item):
    """A calendar of `account`'s that takes a household's new events."""

    connection: str
    url: str
    name: Text


class Subscription(Record):
    account: AccountId
    calendar: Literal["household", "own"]
    household: AudienceId | None = None


EVENTS = Collection(
    name="events",
    item=KeptEvent,
    wording=lambda event: event.wording,
    on_forget=OnForget.DELETE,
    on_link=OnLink.FOLLOW_ACCOUNT,
    exported=True,
    most=10_000,
)
SHARING = Collection(
    name="calendar_sharing",
    item=CalendarSharing,
    wording=lambda sharing: sharing.level,
    on_forget=OnForget.ONLY_WITH_EVERYTHING,
    on_link=OnLink.DROP,
    exported=True,
    most=1,
    restored_over=lambda _, present: present,
)
CHOSEN = Collection(
    name="calendar_chosen",
    item=ChosenCalendar,
    wording=lambda chosen: chosen.name,
    on_forget=OnForget.ONLY_WITH_EVERYTHING,
    on_link=OnLink.FOLLOW_ACCOUNT,
    exported=True,
    most=1,
    restored_over=lambda saved, present: saved if saved == present else None,
)


async def level_of(store: Store, person: Person, household: AudienceId) -> Level:
    found = await SHARING.of(store, person.audience)
    return next((one.level for one in found if one.household == household), Level.NONE)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def subscribe(batch: Batch, subscription: Subscription) -> str:
    """Store a subscription, and give its secret."""
    secret = secrets.token_urlsafe(24)
    batch.add("HSET", _ADDRESSES, _hash(secret), subscription.dump())
    return secret


async def subscription_at(store: Store, secret: str) -> Subscription | None:
    stored = await store.redis.hget(_ADDRESSES, _hash(secret))
    return Subscription.load(stored) if stored else None


async def revoke(batch: Batch, person: Person) -> int:
    """End all of someone's addresses, and count them."""
    every = await batch.store.redis.hgetall(_ADDRESSES)
    theirs = [
        key for key, one in every.items() if Subscription.load(one).account in person.accounts
    ]
    for key in theirs:
        batch.add("HDEL", _ADDRESSES, key)
    return len(theirs)


async def _narrow(store: Store, _: Settings, replaced: Hashes) -> None:
    if revoked := {*await store.redis.hkeys(_ADDRESSES)} - {*replaced.get(_ADDRESSES, ())}:
        await store.redis.hdel(_ADDRESSES, *revoked)


ADDRESSES = replace(
    wordless("hashes of calendars' addresses", _ADDRESSES, lasts="until it is revoked"),
    permissions=Permissions((_ADDRESSES,), _narrow),
)
