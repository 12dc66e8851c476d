"""Records that belong to an audience: the store that most features need, already declared."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, Protocol, TypeVar

from pydantic import Field

from recado_core.errors import Problem
from recado_core.identity import audiences, people
from recado_core.identity.access import Asker
from recado_core.identity.ids import AccountId, AudienceId, new_id
from recado_core.mailbox.messages import Origin
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage.declared import (
    Backup,
    Because,
    Data,
    Exporting,
    Forgetting,
    Hashes,
    Moving,
    Permissions,
    Rows,
)
from recado_core.storage.records import Record
from recado_core.storage.store import Batch, Store


class Scope(Protocol):
    """One request: a tool's call, a command or a job."""

    @property
    def resources(self) -> Resources: ...
    @property
    def batch(self) -> Batch: ...
    @property
    def origin(self) -> Origin: ...
    @property
    def asker(self) -> Asker: ...


class Item(Record):
    id: str = Field(default_factory=new_id)
    account: AccountId = AccountId("")  # who added it. `add` fills it in
    at: float = Field(default_factory=time.time)
    revision: str = ""  # new each time that it is saved


I = TypeVar("I", bound=Item)  # noqa: E741
_EVERY = AudienceId("*")


class OnForget(Enum):
    DELETE = auto()  # when its wording has what was named
    ONLY_WITH_EVERYTHING = auto()  # a setting, say, which no topic should switch off


class OnLink(Enum):
    FOLLOW_ACCOUNT = auto()  # through a link and an unlink
    DROP = auto()  # it was agreed to by the person as they were


class Full(Problem):
    """A collection has reached its limit. The message is for the model."""


@dataclass(frozen=True, kw_only=True)
class Collection(Generic[I]):
    name: str  # part of its keys, so it can never change
    item: type[I]
    wording: Callable[[I], str]  # what /forget matches and shows
    on_forget: OnForget
    on_link: OnLink
    exported: bool
    most: int  # for one audience
    # For items that let someone in or keep them out: what a restore keeps of one, given the
    # backup's copy and the one that it replaces. Either is None where there is no such item.
    restored_over: Callable[[I | None, I | None], I | None] | None = None

    def __call__(self, scope: Scope) -> "Items[I]":
        """Bind the collection to a scope, for `ctx.data`."""
        return Items(self, scope.batch, scope.origin.audience, scope.origin.account)

    def key(self, audience: AudienceId) -> str:
        return f"items:{self.name}:{audience}"

    async def of(self, store: Store, audience: AudienceId) -> list[I]:
        """List an audience's items, oldest first.

        For code that has no request, such as the console.
        """
        found = map(self.item.load, await store.redis.hvals(self.key(audience)))
        return sorted(found, key=lambda item: (item.at, item.id))

    @property
    def declared(self) -> Data:
        return Data(
            name=self.name,
            keys=(f"items:{self.name}:*", f"item-revisions:{self.name}:*"),
            forget=self._forget,
            link=self._move,
            unlink=self._move,
            export=self._export if self.exported else Because("Its feature says so."),
            retention=Because(f"It is kept until it is removed, up to {self.most} items."),
            backup=Backup.ALWAYS,
            permissions=Permissions((self.key(_EVERY), people.KEY), self._narrow)
            if self.restored_over
            else None,
        )

    async def _narrow(self, store: Store, _: Settings, replaced: Hashes) -> None:
        assert self.restored_over
        batch = store.batch()
        for audience, (successors, accounts) in (
            await audiences.successors(store, replaced)
        ).items():
            saved = {item.id: item for item in await self.of(store, audience)}
            stored = (x for one in successors for x in replaced.get(self.key(one), {}).values())
            present = {
                item.id: item
                for item in map(self.item.load, stored)
                if not accounts or item.account in accounts
            }
            items = Items(self, batch, audience, AccountId(""))
            for name in saved | present:
                old, kept = saved.get(name), self.restored_over(saved.get(name), present.get(name))
                if kept and kept != old:
                    items.put(kept.but(revision=old.revision if old else ""))
                elif old and not kept:
                    items.remove(old)
        await batch.commit()

    async def _forget(self, event: Forgetting) -> None:
        if event.everything or self.on_forget is OnForget.DELETE:
            items = Items(self, event.batch, event.audience, event.origin.account)
            for item in await items.all():
                if event.may_erase(item.account) and event.names(self.wording(item)):
                    items.remove(item)
                    event.show(self.name, self.wording(item))

    async def _move(self, move: Moving) -> None:
        for item in await self.of(move.store, move.source):
            if item.account in move.accounts:
                Items(self, move.batch, move.source, item.account).remove(item)
                if self.on_link is OnLink.FOLLOW_ACCOUNT:
                    there = Items(self, move.batch, move.target, item.account)
                    if await there.get(item.id) is None:  # a feature may choose its own ids
                        there.put(item.but(revision=""))

    async def _export(self, event: Exporting) -> Rows:
        items = await self.of(event.store, event.audience)
        return [item.model_dump(mode="json", exclude={"v", "id", "revision"}) for item in items]


@dataclass(frozen=True)
class Items(Generic[I]):
    """One audience's. Reads see what is stored, and writes wait in the batch.

    If another call changes an item first, the batch is refused and the call is made again.
    """

    collection: Collection[I]
    batch: Batch
    audience: AudienceId
    account: AccountId

    async def all(self) -> list[I]:
        return await self.collection.of(self.batch.store, self.audience)

    async def get(self, item_id: str) -> I | None:
        stored = await self.batch.store.redis.hget(self._key, item_id)
        return self.collection.item.load(stored) if stored else None

    async def add(self, *items: I) -> list[I]:
        """Save new items. Raises `Full`."""
        await self.make_room(len(items))
        return [self.put(item.but(account=self.account)) for item in items]

    async def make_room(self, needed: int) -> None:
        """Check that there is room for new items that `put` will save. Raises `Full`."""
        count, most = await self.batch.store.redis.hlen(self._key), self.collection.most
        if count + needed > most:
            raise Full(f"{self.collection.name} can hold {most} items here. Remove some first.")
        self.batch.require("HLEN", self._key, equals=count)

    def put(self, item: I) -> I:
        """Save a changed copy of an item that was read."""
        self.batch.require("HGET", self._revisions, item.id, equals=item.revision or None)
        item = item.but(revision=new_id())
        self.batch.add("HSET", self._key, item.id, item.dump())
        self.batch.add("HSET", self._revisions, item.id, item.revision)
        return item

    def require_unchanged(self, item: I) -> None:
        """Refuse the batch if an item has changed since it was read."""
        self.batch.require("HGET", self._revisions, item.id, equals=item.revision)

    def remove(self, item: I) -> None:
        self.require_unchanged(item)
        self.batch.add("HDEL", self._key, item.id)
        self.batch.add("HDEL", self._revisions, item.id)

    @property
    def _key(self) -> str:
        return self.collection.key(self.audience)

    @property
    def _revisions(self) -> str:
        return f"item-revisions:{self.collection.name}:{self.audience}"
