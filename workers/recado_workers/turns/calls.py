"""Carrying out the tool calls of one reply, each at most once."""

import asyncio
import itertools
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

from recado_core.identity.access import Asker
from recado_core.identity.ids import new_id
from recado_core.mailbox import outbox
from recado_core.oversight import approvals, audit
from recado_core.oversight.approvals import Approval, Question, State
from recado_core.oversight.traces import Step
from recado_core.storage.lease import LeaseLost
from recado_core.storage.store import Batch, Conflict
from recado_core.text.catalogue import label, text
from recado_core.transcript import ChatMessage, Provenance, ToolCall
from recado_memory.trimming import clip
from recado_tools import sentences
from recado_tools.context import ToolContext
from recado_tools.gates import passage, rules
from recado_tools.gates.monitor import PastCall
from recado_tools.tool import Colour, Pending, Tool
from recado_workers.llm.call import ModelCall
from recado_workers.llm.errors import ModelError
from recado_workers.runtime import attempts
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal
from recado_workers.turns.journal import Asked, Finished, Started, Told, Traced, Turn

log = logging.getLogger(__name__)

_MOST_AT_ONCE = 8
_TRIES = 5
_CHANGED_MEANWHILE = "Error: someone else changed it meanwhile, so your change was not saved."
_RECORDED_CHARS = 2000  # of a call or a result, in a trace or the audit log
_REFUSALS = {
    State.DENIED: "Not run: the person denied it. Do not try it another way.",
    State.CANCELLED: "Not run: it was cancelled.",
    State.EXPIRED: "Not run: the request for approval went unanswered, and expired.",
}
_CANNOT_ASK = "Not run: it needs approval, which you cannot ask for. Open only URLs that you found."


@dataclass(frozen=True)
class Waiting:
    """The turn must park, with `batch`."""

    what: str
    batch: Batch


class Unanswered(Exception):
    """An approval expired. No one is there, so the turn ends without another model call."""


Need = Question | Waiting | State
Earlier = Sequence[asyncio.Task[Need | None]]  # the calls before one, that run beside it


class Calls:
    def __init__(
        self, locked: LockedConversation, turn: Turn, asker: Asker, tools: dict[str, Tool]
    ) -> None:
        self._locked = locked
        self._turn = turn
        self._asker = asker
        self._tools = tools

    async def settle(self) -> Waiting | None:
        """Green calls run side by side. Any other runs alone and in order: it may need the last."""
        while pending := list(self._turn.open_calls().items()):
            green = itertools.takewhile(lambda pair: self._is(Colour.GREEN, pair[1]), pending)
            together = list(green)[:_MOST_AT_ONCE] or pending[:1]
            tasks: list[asyncio.Task[Need | None]] = []
            async with asyncio.TaskGroup() as group:
                for slot, call in together:
                    tasks.append(group.create_task(self._settle(slot, call, tasks.copy())))
            for (slot, call), task in zip(together, tasks, strict=True):
                match task.result():
                    case State.EXPIRED:
                        raise Unanswered
                    case Question() as question:
                        return self._ask(slot, call, question)
                    case Waiting() as waiting:
                        return waiting
        return None

    def _is(self, colour: Colour, call: ToolCall) -> bool:
        tool = self._tools.get(call.name)
        return (tool.colour if tool else Colour.GREEN) is colour

    async def _settle(self, slot: str, call: ToolCall, earlier: Earlier) -> Need | None:
        """Finish one call, or return what it needs first."""
        locked, turn, tool = self._locked, self._turn, self._tools.get(call.name)
        if slot in turn.started and not (tool and tool.safe_to_repeat):
            await self._admit_unknown(slot, call)
            return None
        asked = {
            s: a
            for s, one in turn.approvals.items()
            if (a := await approvals.get(locked.store, one))
        }
        state = asked[slot].state if slot in asked else None
        if state is State.PENDING:
            return Waiting(f"the person to approve {call.name}", locked.lease.batch())
        if state in _REFUSALS:
            batch = locked.lease.batch()
            if state is State.DENIED:
                rules.note_denial(batch, turn.origin.person)
            await self._finish(
                call, Finished(slot=slot, content=_REFUSALS[state], refused=True), batch
            )
            return state
        if state is None and not self._is(Colour.GREEN, call) and self._follows_a_refusal():
            await self._finish(
                call, Finished(slot=slot, content="Not run: an earlier step was not.")
            )
            return None
        for _ in range(_TRIES if tool and tool.safe_to_repeat else 1):
            try:
                return await self._run(slot, call, asked, earlier)
            except LeaseLost:
                raise
            except Conflict:
                log.debug("What %s read has changed, so it is called again", call.name)
        await self._finish(call, Finished(slot=slot, content=_CHANGED_MEANWHILE))
        return None

    async def _run(
        self, slot: str, call: ToolCall, asked: dict[str, Approval], earlier: Earlier
    ) -> Need | None:
        locked, turn, began = self._locked, self._turn, time.monotonic()

        async def starting(how: str) -> None:
            batch = locked.lease.batch()
            if slot not in turn.started:
                self._record(batch, "gate", f"{call.name} {how}", call.arguments)
            if slot in asked:
                rules.note_approval(batch, turn.origin.person)
            journal.write(batch, turn, Started(slot=slot))
            await batch.commit()  # fenced, so this is also the last check of the lease

        ctx = ToolContext(
            resources=locked.services,
            lease=locked.lease,
            origin=turn.origin,
            asker=self._asker,
            turn=turn.id,
            call=f"{turn.id}-{slot.replace('.', '-')}",
            request=turn.said,
            tools=self._tools,
            provenance=turn.provenance,
            batch=locked.lease.batch(),
            learned=Provenance(),
            pages_stay_fresh=turn.began.task.pages_stay_fresh if turn.began.task else 0,
        )
        situation = passage.Situation(
            request=turn.said,
            run=self._run_so_far({s: one.state for s, one in asked.items()}),
            approved=slot in asked,
            stands=slot in asked and asked[slot].state is State.ALWAYS,
            allowed={one.question.allows for one in asked.values() if one.state is State.ALLOWED},
            consult=self._consult_judge,
            starting=starting,
        )
        result = await passage.call_tool(ctx, call, situation)
        if isinstance(result, Pending):
            return Waiting(result.what, ctx.batch)
        if isinstance(result, Question):
            if turn.began.task is None or turn.began.task.can_ask:
                return result
            result = passage.Result(_CANNOT_ASK, failed=True)
        if (tool := self._tools.get(call.name)) and tool.family and not result.failed:
            ctx.learned |= Provenance(families=frozenset([tool.family]))  # called without loading
        finished = Finished(
            slot=slot,
            content=locked.services.redact(result.content),
            provenance=ctx.learned,
            went_wrong=result.failed or ctx.went_wrong,
        )
        if not result.failed:
            finished = finished.but(
                confirmed=ctx.confirmed,
                unsent=ctx.unsent,
                ends_quietly=ctx.ends_quietly,
                images=ctx.images,
            )
        if earlier and ctx.batch.guards > 1:  # it changes what it read, so order matters
            await asyncio.wait(earlier)
        await self._finish(
            call, finished, None if result.failed else ctx.batch, time.monotonic() - began
        )
        return None

    def _run_so_far(self, asked: dict[str, State]) -> list[PastCall]:
        turn = self._turn
        return [
            PastCall(
                call,
                turn.finished[slot].content,
                red=self._is(Colour.RED, call) and slot in turn.started,
                approved=asked.get(slot) in (State.APPROVED, State.ALLOWED, State.ALWAYS),
                denied=asked.get(slot) is State.DENIED,
            )
            for slot, call in turn.every_call().items()
            if slot in turn.finished
        ]

    async def _consult_judge(self, messages: Sequence[ChatMessage]) -> str | None:
        try:
            reply = await self._locked.services.models.complete(
                ModelCall(self._turn.origin, "judge", messages, max_tokens=1024)
            )
        except ModelError as error:
            log.info("The judge failed (%s), so the person is asked", error)
            return None
        batch = self._locked.lease.batch()
        journal.write(
            batch, self._turn, Traced(step=reply.as_step("gate", f"judge, {reply.model}"))
        )
        await batch.commit()
        return reply.message.content

    def _follows_a_refusal(self) -> bool:
        finished = self._turn.finished
        return any(slot in finished and finished[slot].refused for slot in self._turn.last_calls())

    async def _admit_unknown(self, slot: str, call: ToolCall) -> None:
        turn, batch = self._turn, self._locked.lease.batch()
        said = sentences.of_call(self._tools, call, turn.origin.language)
        notice = text("may_have_run", turn.origin.language, call=said)
        outbox.reply(batch, turn.origin, notice, supersedes=turn.preview_handle)
        journal.write(batch, turn, Told())
        content = "Interrupted by a restart: it may have run. Check before you repeat it."
        await self._finish(call, Finished(slot=slot, content=content, refused=True), batch)

    async def _finish(
        self, call: ToolCall, finished: Finished, batch: Batch | None = None, seconds: float = 0
    ) -> None:
        batch = batch or self._locked.lease.batch()
        name = call.name if call.name in self._tools else "an unknown tool"
        if finished.slot in self._turn.started:
            traced = self._audit(batch, "tool", name, finished.content, seconds)
        else:
            refusal = f"{call.arguments}\n{finished.content}"
            traced = self._audit(batch, "gate", f"{name} refused", refusal)
        attempts.note_progress(batch, self._locked.conversation)
        await journal.commit(batch, self._turn, traced, finished)

    def _record(self, batch: Batch, kind: str, title: str, content: str) -> None:
        journal.write(batch, self._turn, self._audit(batch, kind, title, content))

    def _audit(
        self, batch: Batch, kind: str, title: str, content: str, seconds: float = 0
    ) -> Traced:
        content = clip(self._locked.services.redact(content), _RECORDED_CHARS)
        audit.note(batch, self._turn.origin, kind, title, content)
        return Traced(step=Step(kind=kind, title=title, content=content, seconds=seconds))

    def _ask(self, slot: str, call: ToolCall, question: Question) -> Waiting:
        locked, turn, batch = self._locked, self._turn, self._locked.lease.batch()
        if turn.began.task:  # no message of theirs stands above the card
            about = label("task_asks", turn.origin.language, name=turn.request)
            question = question.but(notes=(*question.notes, about))
        approval = Approval(
            id=new_id(),
            turn=turn.id,
            conversation=locked.conversation,
            origin=turn.origin,
            tool=call.name,
            arguments=call.arguments,
            question=question.but(detail=locked.services.redact(question.detail)),
            asked_at=time.time(),
            expires_at=time.time() + locked.settings.approval_timeout_seconds,
        )
        approvals.ask(batch, approval, supersedes=turn.preview_handle)
        self._record(
            batch,
            "gate",
            f"{call.name} sent to the person",
            "\n".join([call.arguments, *question.notes]),
        )
        journal.write(batch, turn, Asked(slot=slot, approval=approval.id), Told())
        return Waiting(f"the person to approve {call.name}", batch)
