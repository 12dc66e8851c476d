"""Traces: each turn as a timeline, kept for a while."""

import time
from collections.abc import Callable, Sequence

from pydantic import Field

from recado_core.identity.ids import AudienceId, TurnId
from recado_core.mailbox.messages import Origin
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, Because, Data, Every, Forgetting, Moving
from recado_core.storage.records import Record, Text, Value
from recado_core.storage.store import Batch, Store

_ALL = "traces"  # "audience turn", scored by when it was asked for
ERASED = "[erased]"


class Step(Value):
    """One step of a turn's trace.

    `title` is in our own words. Only `content` can hold what someone said.
    """

    kind: str  # message, recall, routing, model, gate, tool, agent or answer
    title: Text
    content: Text = ""
    at: float = Field(default_factory=time.time)  # when it ended
    seconds: float = 0
    tokens_in: int = 0
    tokens_out: int = 0
    usd: float = 0
    turn: TurnId | None = None  # a sub-agent's own trace


class Trace(Record):
    id: TurnId
    kind: str
    origin: Origin
    state: str  # answered, waiting, or why it ended early
    steps: tuple[Step, ...]

    @property
    def usd(self) -> float:
        return sum(step.usd for step in self.steps)

    @property
    def tokens_in(self) -> int:
        return sum(step.tokens_in for step in self.steps)

    @property
    def tokens_out(self) -> int:
        return sum(step.tokens_out for step in self.steps)

    @property
    def seconds(self) -> float:
        return max((step.at for step in self.steps), default=self.origin.at) - self.origin.at


def _key(audience: AudienceId) -> str:
    return f"traces:of:{audience}"


def save(batch: Batch, trace: Trace) -> None:
    batch.add("HSET", _key(trace.origin.audience), trace.id, trace.dump())
    batch.add("ZADD", _ALL, trace.origin.at, f"{trace.origin.audience} {trace.id}")


async def get(store: Store, audience: AudienceId, turn: TurnId) -> Trace | None:
    stored = await store.redis.hget(_key(audience), turn)
    return Trace.load(stored) if stored else None


async def count(store: Store) -> int:
    return int(await store.redis.zcard(_ALL))


async def newest(store: Store, skip: int = 0, limit: int = 50) -> list[Trace]:
    names = await store.redis.zrevrange(_ALL, skip, skip + limit - 1)
    together = store.redis.pipeline(transaction=False)
    for audience, turn in map(str.split, names):
        together.hget(_key(AudienceId(audience)), turn)
    return [Trace.load(stored) for stored in await together.execute() if stored]


async def of(store: Store, audience: AudienceId) -> list[Trace]:
    return [Trace.load(stored) async for _, stored in store.redis.hscan_iter(_key(audience))]


def delete(batch: Batch, names: Sequence[str]) -> None:
    """Delete traces. Each name is "audience turn"."""
    for name in names:
        audience, turn = name.split()
        batch.add("HDEL", _key(AudienceId(audience)), turn)
        batch.add("ZREM", _ALL, name)


async def erase(batch: Batch, audience: AudienceId, chosen: Callable[[Trace], bool]) -> None:
    """Erase all of each chosen turn's content, since its answer may paraphrase any of it."""
    for trace in filter(chosen, await of(batch.store, audience)):
        steps = tuple(s.but(content=ERASED) if s.content else s for s in trace.steps)
        save(batch, trace.but(steps=steps))


async def _forget(event: Forgetting) -> None:
    def chosen(trace: Trace) -> bool:
        has_it = any(event.matches(step.content) for step in trace.steps)
        return has_it and event.may_erase_a_copy(trace.origin.account)

    await erase(event.batch, event.audience, chosen)


async def prune(store: Store, settings: Settings) -> None:
    while True:
        old = await store.redis.zcount(_ALL, 0, time.time() - settings.trace_days * 86_400)
        excess = min(max(old, await count(store) - settings.max_traces), 500)
        if excess <= 0:
            return
        batch = store.batch()
        delete(batch, await store.redis.zrange(_ALL, 0, excess - 1))
        await batch.commit()


async def _move(move: Moving) -> None:
    for trace in await of(move.store, move.source):
        if trace.origin.account in move.accounts:
            delete(move.batch, [f"{move.source} {trace.id}"])
            save(move.batch, trace.but(origin=trace.origin.but(audience=move.target)))


DATA = Data(
    name="traces",
    keys=(_ALL, "traces:of:*"),
    forget=_forget,
    link=_move,
    unlink=_move,
    export=Because("They are cuttings from the messages and the audit log, which are exported."),
    retention=Every(10, lambda own: prune(own.store, own.settings)),
    backup=Backup.ALWAYS,
)
