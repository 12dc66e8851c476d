"""The last week's reminders: whom each went to, and who said that it was done."""

from collections.abc import Iterable

from recado_core.identity.ids import is_group, new_id
from recado_core.process import clock
from recado_core.schedules.schedule import Schedule
from recado_core.storage.collection import Scope
from recado_core.storage.declared import Backup, Because, Data, Exporting, Forgetting, Rows
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store
from recado_features.schedules.duty import Duty, Named

KEPT_DAYS = 7
_KEPT_SECONDS = KEPT_DAYS * 86_400


class Reminded(Record):
    """One time that a reminder went to one person."""

    id: str
    reminder: Schedule  # as its creator has it
    to: Named
    at: float
    times: int = 1  # how often it has been sent
    told_others: bool = False
    done_by: Text = ""
    done_at: float | None = None
    revision: str = ""  # new each time that it is saved

    @property
    def duty(self) -> Duty:
        return Duty.model_validate(self.reminder.details)

    @property
    def readers(self) -> set[str]:
        """Its group, or else the accounts that it concerns, so that a link moves nothing."""
        if is_group(audience := self.reminder.origin.audience):
            return {audience}
        people = (self.to, *self.duty.rota, *self.duty.escalate_to)
        return {self.reminder.origin.account, *(one.account for one in people if one.account)}


def _key(reminded: str) -> str:
    return f"reminded:{reminded}"


def _list_of(reader: str) -> str:
    return f"reminded:of:{reader}"


async def get(store: Store, reminded: str) -> Reminded | None:
    stored = await store.redis.hget(_key(reminded), "entry")
    return Reminded.load(stored) if stored else None


def save(batch: Batch, reminded: Reminded) -> Reminded:
    """Save an entry. `batch` is refused if it has changed since it was read."""
    batch.require("HGET", _key(reminded.id), "revision", equals=reminded.revision or None)
    reminded = reminded.but(revision=new_id())
    batch.add("HSET", _key(reminded.id), "entry", reminded.dump(), "revision", reminded.revision)
    batch.add("EXPIRE", _key(reminded.id), _KEPT_SECONDS)
    for reader in reminded.readers:
        batch.add("ZADD", _list_of(reader), reminded.at, reminded.id)
        batch.add("ZREMRANGEBYSCORE", _list_of(reader), "-inf", clock.now() - _KEPT_SECONDS)
        batch.add("EXPIRE", _list_of(reader), _KEPT_SECONDS)
    return reminded


def remove(batch: Batch, reminded: Reminded) -> None:
    batch.add("DEL", _key(reminded.id))


async def of(store: Store, readers: Iterable[str]) -> list[Reminded]:
    """List what some accounts or groups may see, newest first."""
    since = clock.now() - _KEPT_SECONDS
    lists = [await store.redis.zrangebyscore(_list_of(one), since, "+inf") for one in readers]
    together = store.redis.pipeline(transaction=False)
    for reminded in {one for ids in lists for one in ids}:
        together.hget(_key(reminded), "entry")
    found = map(Reminded.load, filter(None, await together.execute()))
    return sorted(found, key=lambda one: (-one.at, one.id))


async def within_reach(scope: Scope) -> list[Reminded]:
    if not scope.origin.chat.private:
        return await of(scope.batch.store, [scope.origin.audience])
    group = scope.asker.home.household.group if scope.asker.home else None
    return await of(scope.batch.store, filter(None, [*scope.asker.person.accounts, group]))


def _readers(event: Forgetting | Exporting) -> Iterable[str]:
    return event.accounts or [event.audience]


async def _forget(event: Forgetting) -> None:
    for one in await of(event.store, _readers(event)):
        whose = one.reminder.origin.account
        is_theirs = not event.accounts or bool({whose, one.to.account} & {*event.accounts})
        if is_theirs and event.may_erase(whose) and event.matches(one.reminder.text):
            remove(event.batch, one)


async def _export(event: Exporting) -> Rows:
    return [
        {"at": one.at, "text": one.reminder.text, "to": one.to.name, "done_by": one.done_by}
        for one in await of(event.store, _readers(event))
    ]


_BY_ACCOUNT = Because("They are listed by account.")
DATA = Data(
    name="the last week's reminders",
    keys=("reminded:*",),
    forget=_forget,
    link=_BY_ACCOUNT,
    unlink=_BY_ACCOUNT,
    export=_export,
    retention=Because("Each lasts a week."),
    backup=Backup.ALWAYS,
)
