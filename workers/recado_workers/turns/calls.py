"""Carrying out the tool calls of one reply, each at most once."""

import asyncio
import itertools
import time
from dataclasses import dataclass

from recado_core import approvals, outbox
from recado_core.access import Asker
from recado_core.approvals import Approval, Question, State
from recado_core.ids import new_id
from recado_core.markdown import code_block
from recado_core.store import Batch
from recado_core.texts import text
from recado_core.transcript import Provenance, ToolCall
from recado_tools import gate
from recado_tools.context import ToolContext
from recado_tools.registry import all_tools
from recado_tools.tool import Colour
from recado_workers import attempts
from recado_workers.services import Desk
from recado_workers.turns import journal
from recado_workers.turns.journal import Asked, Finished, Started, Told, Turn
from recado_workers.turns.progress import describe

_MOST_AT_ONCE = 8
_REFUSALS = {
    State.DENIED: "Not run: the person denied it. Do not try it another way.",
    State.CANCELLED: "Not run: it was cancelled.",
    State.EXPIRED: "Not run: the request for approval went unanswered, and expired.",
}


@dataclass(frozen=True)
class Waiting:
    """The turn must park, with `batch`."""

    what: str
    batch: Batch


class Unanswered(Exception):
    """An approval expired. No one is there, so the turn ends without another model call."""


class Calls:
    def __init__(self, desk: Desk, turn: Turn, asker: Asker) -> None:
        self._desk = desk
        self._turn = turn
        self._asker = asker

    async def settle(self) -> Waiting | None:
        """Green calls run side by side. Any other runs alone and in order: it may need the last."""
        while pending := list(self._turn.open_calls().items()):
            together = list(itertools.takewhile(lambda c: _is_green(c[1]), pending)) or pending[:1]
            together = together[:_MOST_AT_ONCE]
            if len(together) == 1:
                needs = [await self._settle(*together[0])]
            else:
                async with asyncio.TaskGroup() as group:
                    tasks = [group.create_task(self._settle(*pair)) for pair in together]
                needs = [task.result() for task in tasks]
            for (slot, call), need in zip(together, needs, strict=True):
                if need is not None:
                    return self._wait(slot, call, need)
        return None

    async def _settle(self, slot: str, call: ToolCall) -> Question | Approval | None:
        """Finish one call, or return what it needs first."""
        desk, turn = self._desk, self._turn
        tool = all_tools().get(call.name)
        if slot in turn.started and not (tool and tool.safe_to_repeat):
            await self._admit_unknown(slot, call)
            return None
        asked = {s: await approvals.get(desk.store, one) for s, one in turn.approvals.items()}
        if approval := asked.get(slot):
            if approval.state is State.PENDING:
                return approval
            if approval.state in _REFUSALS:
                await self._finish(
                    Finished(slot=slot, content=_REFUSALS[approval.state], refused=True)
                )
                if approval.state is State.EXPIRED:
                    raise Unanswered
                return None
        elif not _is_green(call) and self._follows_a_refusal():
            await self._finish(Finished(slot=slot, content="Not run: an earlier step was not."))
            return None
        consent = gate.Consent(
            this_call=approval is not None,
            file_edits=any(a and a.state is State.ALLOWED for a in asked.values()),
        )
        return await self._run(slot, call, consent)

    async def _run(self, slot: str, call: ToolCall, consent: gate.Consent) -> Question | None:
        desk, turn = self._desk, self._turn

        async def starting() -> None:
            batch = desk.lease.batch()
            journal.write(batch, turn, Started(slot=slot))
            await batch.commit()  # fenced, so this is also the last check of the lease

        ctx = ToolContext(
            resources=desk.services,
            lease=desk.lease,
            origin=turn.origin,
            asker=self._asker,
            turn=turn.id,
            call=f"{turn.id}-{slot.replace('.', '-')}",
            provenance=turn.provenance,
            batch=desk.lease.batch(),
            learned=Provenance(),
        )
        result = await gate.call_tool(ctx, call, consent, starting)
        if isinstance(result, Question):
            return result
        finished = Finished(slot=slot, content=result.content, provenance=ctx.learned)
        await self._finish(finished, None if result.failed else ctx.batch)
        return None

    def _follows_a_refusal(self) -> bool:
        finished = self._turn.finished
        return any(slot in finished and finished[slot].refused for slot in self._turn.last_calls())

    async def _admit_unknown(self, slot: str, call: ToolCall) -> None:
        turn, batch = self._turn, self._desk.lease.batch()
        notice = text("may_have_run", turn.origin.language, call=code_block(describe(call)))
        outbox.reply(batch, turn.origin, notice, supersedes=turn.preview_handle)
        journal.write(batch, turn, Told())
        content = "Interrupted by a restart: it may have run. Check before you repeat it."
        await self._finish(Finished(slot=slot, content=content, refused=True), batch)

    async def _finish(self, finished: Finished, batch: Batch | None = None) -> None:
        batch = batch or self._desk.lease.batch()
        journal.write(batch, self._turn, finished)
        attempts.note_progress(batch, self._desk.conversation)
        await batch.commit()

    def _wait(self, slot: str, call: ToolCall, need: Question | Approval) -> Waiting:
        desk, turn, batch = self._desk, self._turn, self._desk.lease.batch()
        if isinstance(need, Question):
            need = Approval(
                id=new_id(),
                turn=turn.id,
                conversation=desk.conversation,
                origin=turn.origin,
                tool=call.name,
                arguments=call.arguments,
                question=need,
                expires_at=time.time() + desk.settings.approval_timeout_seconds,
            )
            approvals.ask(batch, need, supersedes=turn.preview_handle)
            journal.write(batch, turn, Asked(slot=slot, approval=need.id), Told())
        return Waiting(f"the person to approve {call.name}", batch)


def _is_green(call: ToolCall) -> bool:
    tool = all_tools().get(call.name)
    return tool is None or tool.colour is Colour.GREEN
