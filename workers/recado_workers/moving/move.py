"""One move, committed in one batch, at a moment when none of the accounts' work is under way."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

from recado_core import activity, approvals, belongings, inbox, outbox
from recado_core.ids import AccountId, audience_of, chat_conversation
from recado_core.lease import Lease
from recado_core.people import Person
from recado_core.store import Batch, Conflict
from recado_core.texts import text
from recado_tools.snapshots.guarding import workspace_lease
from recado_workers import hooks
from recado_workers.moving import files
from recado_workers.services import Desk
from recado_workers.turns import journal
from recado_workers.turns.ending import discard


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


async def carry_out(desk: Desk, move: Move, batch: Batch) -> None:
    """Commit `batch` with the move. On a `Conflict`, try again later.

    The desk is the main conversation of one of the two people, with this job first in its inbox.
    """
    source, target = move.source.audience, move.target.audience
    async with _leases(desk, move) as held:
        await _require_quiet(desk, move, batch)
        await _cancel_parked(desk, move, batch)
        await inbox.readdress_later(batch, move.accounts, source, target)
        await hooks.accounts_moved.fire(
            hooks.AccountsMoved(
                desk.services, batch, move.accounts, source, target, move.source_is_gone
            )
        )
        copied = await _copy_files(desk, move, batch)
        for lease in held:
            await lease.check()
        await batch.commit()
        await asyncio.to_thread(files.remove, copied, desk.settings.workspace(source))


@contextlib.asynccontextmanager
async def _leases(desk: Desk, move: Move) -> AsyncIterator[list[Lease]]:
    audiences = (move.source.audience, move.target.audience)
    others = [c for c in map(chat_conversation, audiences) if c != desk.conversation]
    names = [*map(inbox.lease_name, others), *map(workspace_lease, audiences)]
    async with contextlib.AsyncExitStack() as stack:
        yield [await stack.enter_async_context(desk.services.leases.hold(name)) for name in names]


async def _require_quiet(desk: Desk, move: Move, batch: Batch) -> None:
    store, source = desk.store, move.source.audience
    working = {c for c in await inbox.with_work(store) if audience_of(c) == source}
    for conversation in working | {chat_conversation(source)}:
        inbox.require_no_more(batch, conversation, await inbox.work_mark(store, conversation))
        items = await inbox.peek(store, conversation, desk.settings.max_backlog)
        for item in items[1:] if conversation == desk.conversation else items:
            if isinstance(item, inbox.Resume) or item.origin.account in move.accounts:
                raise Busy


async def _cancel_parked(desk: Desk, move: Move, batch: Batch) -> None:
    """A parked turn holds a prompt that was made for the old person, so it cannot come along."""
    turns = await activity.open_turns(desk.store, move.source.audience)
    turns = [turn for turn in turns if turn.origin.account in move.accounts]
    if any(turn.waiting_for is None for turn in turns):
        raise Busy
    for approval in await approvals.pending(desk.store, move.source.audience):
        if approval.origin.account in move.accounts:
            approvals.decide(batch, approval, approvals.State.CANCELLED)
    for parked in turns:
        if turn := await journal.load(desk.store, parked.id):
            discard(batch, turn)
            notice = text("move_cancelled", turn.origin.language, request=turn.request)
            outbox.reply(batch, turn.origin, notice)


async def _copy_files(desk: Desk, move: Move, batch: Batch) -> list[str]:
    source, target = move.source.audience, move.target.audience
    here, there = desk.settings.workspace(source), desk.settings.workspace(target)
    known = await belongings.bringers(desk.store, source)
    found = await asyncio.to_thread(lambda: list(files.listing(here)))
    bringers = {path: known.get(path, move.source.accounts[0]) for path in found}
    moving = [path for path in found if bringers[path] in move.accounts]
    for path, copy in (await asyncio.to_thread(files.copy_over, moving, here, there)).items():
        belongings.drop(batch, source, path)
        belongings.note(batch, target, copy, bringers[path])
    return moving
