"""One move, committed in one batch, at a moment when none of the accounts' work is under way."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from recado_core.identity.file_owners import workspace_lease
from recado_core.identity.ids import AccountId, audience_of, chat_conversation
from recado_core.identity.people import Person
from recado_core.mailbox import activity, inbox
from recado_core.storage.declared import (
    Because,
    Moving,
)
from recado_core.storage.lease import Lease
from recado_core.storage.store import Batch, Conflict
from recado_core.storage.walking import walk
from recado_workers import inventory
from recado_workers.runtime.services import LockedConversation


class Busy(Conflict):
    """Work of the moving accounts is running or queued."""


@dataclass(frozen=True)
class Move:
    accounts: tuple[AccountId, ...]
    source: Person  # as they are before the move
    target: Person

    @property
    def source_is_gone(self) -> bool:
        return self.accounts == self.source.accounts


async def carry_out(locked: LockedConversation, move: Move, batch: Batch) -> None:
    """Commit `batch` with the move. On a `Conflict`, try again later.

    `locked` is the main conversation of one of the two people, with this job first in its inbox.
    """

    async def visit(**basics: Any) -> None:
        event = Moving(
            **basics,
            accounts=move.accounts,
            source=move.source.audience,
            target=move.target.audience,
        )
        for data in inventory.everything():
            action = data.link if move.source_is_gone else data.unlink
            if not isinstance(action, Because):
                await action(event)

    async with _leases(locked, move) as held:
        await _require_quiet(locked, move, batch)
        await walk(locked.services, batch, visit)
        for lease in held:
            await lease.check()
        await batch.commit()


@contextlib.asynccontextmanager
async def _leases(locked: LockedConversation, move: Move) -> AsyncIterator[list[Lease]]:
    audiences = (move.source.audience, move.target.audience)
    others = [c for c in map(chat_conversation, audiences) if c != locked.conversation]
    names = [*map(inbox.lease_name, others), *map(workspace_lease, audiences)]
    async with contextlib.AsyncExitStack() as stack:
        yield [await stack.enter_async_context(locked.services.leases.hold(name)) for name in names]


async def _require_quiet(locked: LockedConversation, move: Move, batch: Batch) -> None:
    store, source = locked.store, move.source.audience
    working = {c for c in await inbox.with_work(store) if audience_of(c) == source}
    for conversation in working | {chat_conversation(source)}:
        inbox.require_no_more(batch, conversation, await inbox.work_mark(store, conversation))
        items = await inbox.peek(store, conversation, locked.settings.max_backlog)
        for item in items[1:] if conversation == locked.conversation else items:
            if isinstance(item, inbox.Resume) or item.origin.account in move.accounts:
                raise Busy
    for turn in await activity.open_turns(store, source):
        if turn.origin.account in move.accounts and turn.waiting_for is None:
            raise Busy
