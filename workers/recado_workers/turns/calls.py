"""Carrying out the tool calls of one reply, each at most once."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from recado_core.identity.access import Asker, asker_of
from recado_core.mailbox import outbox
from recado_core.oversight import approvals, audit, deeds
from recado_core.oversight.approvals import Approval, Question, State
from recado_core.oversight.traces import Step
from recado_core.storage.lease import LeaseLost
from recado_core.storage.store import Batch, Conflict
from recado_core.text.catalogue import text
from recado_core.transcript import Provenance, ToolCall
from recado_memory.trimming import clip
from recado_tools import sentences
from recado_tools.context import ToolContext
from recado_tools.dictation import Dictation
from recado_tools.gates import gated_call, rule_of_two, rules
from recado_tools.gates.monitor import PastCall
from recado_tools.outcomes import Concluded, Done, Failed, Outcome
from recado_tools.tool import Colour, Effect, Pending, Tool, ToolError
from recado_workers.runtime import attempts
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import cards, clean_calls, journal, repeats, report
from recado_workers.turns.entries import Finished, Started, Told, Traced
from recado_workers.turns.journal import Turn

log = logging.getLogger(__name__)

_MOST_AT_ONCE = 8
_TRIES = 5
_CHANGED_MEANWHILE = "Error: someone else changed it meanwhile, so your change was not saved."
_RECORDED_CHARS = 2000  # of a call or a result, in a trace or the audit log
_REFUSALS = {
    State.DENIED: "Not run: the person denied it. Do not try it another way.",
    State.CANCELLED: "Not run: it was cancelled.",
    State.EXPIRED: "Not run: the request for approval went unanswered, and expired.",
    State.WITHDRAWN: "Not run: the person changed their mind, and its card was withdrawn.",
    State.REPLACED: "Not run here: a later request has taken it over.",
}
_CLOSING = (State.EXPIRED, State.WITHDRAWN, State.REPLACED)
_SKIPPED = "Not run: an earlier step was not."
_HAS_A_RECEIPT = "\n[They get a receipt for this, so do not repeat it.]"
_CANNOT_ASK = "Not run: it needs approval, which you cannot ask for. Open only URLs that you found."


@dataclass(frozen=True)
class Waiting:
    """The turn must park, with `batch`."""

    what: str
    batch: Batch


class CardClosed(Exception):
    """A card expired, or was withdrawn or replaced. The turn ends without another model call."""

    def __init__(self, state: State) -> None:
        self.state = state


Need = Question | Waiting | State


class Calls:
    def __init__(
        self, locked: LockedConversation, turn: Turn, asker: Asker, tools: dict[str, Tool]
    ) -> None:
        self._locked = locked
        self._turn = turn
        self._asker = asker
        self._tools = tools

    async def settle(self) -> Waiting | None:
        """Run the open calls. Reads go side by side, and any other alone and in order."""
        while pending := list(self._turn.open_calls().items()):
            reads = itertools.takewhile(lambda pair: self._only_reads(pair[1]), pending)
            together = list(reads)[:_MOST_AT_ONCE] or pending[:1]
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(self._settle(slot, call)) for slot, call in together]
            for (slot, call), task in zip(together, tasks, strict=True):
                match task.result():
                    case State() as state if state in _CLOSING:
                        raise CardClosed(state)
                    case Question() as question:
                        return await self._ask(slot, call, question)
                    case Waiting() as waiting:
                        return waiting
            if not self._only_reads(together[0][1]):  # it may have changed their zone, say
                locked = self._locked
                self._asker = (
                    await asker_of(locked.store, locked.settings, self._turn.origin) or self._asker
                )
        return None

    def _only_reads(self, call: ToolCall) -> bool:
        return call.name in self._tools and self._tools[call.name].effect is Effect.READS

    async def _approvals(self) -> dict[str, Approval]:
        """Give the turn's approvals by slot."""
        store, asked = self._locked.store, self._turn.asked
        found = {
            one: await approvals.get(store, one) for one in {a.approval for a in asked.values()}
        }
        return {slot: card for slot, one in asked.items() if (card := found[one.approval])}

    async def _settle(self, slot: str, call: ToolCall) -> Need | None:
        """Finish one call, or return what it needs first."""
        locked, turn, tool = self._locked, self._turn, self._tools.get(call.name)
        if slot in turn.started and not (tool and tool.safe_to_repeat):
            await self._admit_unknown(slot, call)
            return None
        asked = await self._approvals()
        state = asked[slot].state if slot in asked else None
        if state is State.PENDING:
            return Waiting(f"the person to approve {call.name}", locked.lease.batch())
        if state in _REFUSALS:
            await self._refuse(slot, call, state)
            return state
        if state is None and not self._is(Colour.GREEN, call) and self._follows_a_refusal():
            await self._finish(call, Finished(slot=slot, content=_SKIPPED, went_wrong=True))
            return None
        if repeat := repeats.refusal(turn, self._tools, slot, call):
            await self._finish(call, repeat)
            return None
        for _ in range(_TRIES if tool and tool.safe_to_repeat else 1):
            try:
                return await self._run(slot, call, asked)
            except LeaseLost:
                raise
            except Conflict:
                log.debug("What %s read has changed, so it is called again", call.name)
        await self._finish(call, Finished(slot=slot, content=_CHANGED_MEANWHILE, went_wrong=True))
        return None

    async def _refuse(self, slot: str, call: ToolCall, state: State) -> None:
        batch, is_first_on_its_card = self._locked.lease.batch(), not self._turn.asked[slot].shown
        if state is State.DENIED and is_first_on_its_card:
            rules.note_denial(batch, self._turn.origin.person)
        refused = Finished(
            slot=slot,
            content=_REFUSALS[state],
            refused=True,
            went_wrong=True,
            accounted_for=state in _CLOSING,  # its card says so
        )
        await self._finish(call, refused, batch)

    def _at_the_gates(
        self, slot: str, call: ToolCall, asked: dict[str, Approval]
    ) -> tuple[ToolContext, gated_call.Situation]:
        locked, turn = self._locked, self._turn

        async def starting(how: str, leaves: Sequence[str]) -> None:
            batch = locked.lease.batch()
            if slot not in turn.started:
                self._record(batch, "gate", f"{call.name} {how}", call.arguments)
            if slot in asked:
                rules.note_approval(batch, turn.origin.person)
            journal.write(batch, turn, Started(slot=slot, leaves=tuple(leaves)))
            await batch.commit()  # fenced, so this is also the last check of the lease

        # What they approved is done as the card showed it.
        said = "" if turn.began.task or slot in asked else turn.said
        ctx = ToolContext(
            resources=locked.services,
            lease=locked.lease,
            origin=turn.origin,
            asker=self._asker,
            turn=turn.id,
            call=f"{turn.id}-{slot.replace('.', '-')}",
            dictation=Dictation(
                said,
                turn.began.said_before,
                partial(clean_calls.read_dictation, locked, turn),
                {one.errand for one in turn.finished.values()},
            ),
            tools=self._tools,
            sent_files=turn.sent_files,
            # A green call passes on only its arguments, which no later result can have shaped.
            provenance=turn.seen_by_the_model()
            if self._is(Colour.GREEN, call)
            else turn.provenance,
            batch=locked.lease.batch(),
            learned=Provenance(),
            approved=slot in asked,
            pages_stay_fresh=turn.began.task.pages_stay_fresh if turn.began.task else 0,
        )
        situation = gated_call.Situation(
            request=turn.said,
            run=self._run_so_far({s: one.state for s, one in asked.items()}),
            stands=slot in asked and asked[slot].state is State.ALWAYS,
            shown=turn.asked[slot].shown if slot in asked and slot not in turn.started else None,
            followed=self._links_followed_before(slot),
            allowed={one.question.allows for one in asked.values() if one.state is State.ALLOWED},
            consult=partial(clean_calls.consult_judge, locked, turn),
            starting=starting,
        )
        return ctx, situation

    async def _run(self, slot: str, call: ToolCall, asked: dict[str, Approval]) -> Need | None:
        turn, began = self._turn, time.monotonic()
        ctx, situation = self._at_the_gates(slot, call, asked)
        outcome = await gated_call.call_tool(ctx, call, situation)
        if isinstance(outcome, Pending):
            return Waiting(outcome.what, ctx.batch)
        if isinstance(outcome, Question):
            if turn.began.task is None or turn.began.task.can_ask:
                return outcome
            outcome = gated_call.CallProblem(_CANNOT_ASK)
        content = outcome if isinstance(outcome, str) else outcome.result
        finished = Finished(
            slot=slot, content=self._locked.services.redact(content), provenance=ctx.learned
        )
        if isinstance(outcome, gated_call.CallProblem):
            in_doubt = outcome.in_doubt and slot in turn.started
            finished, batch = finished.but(went_wrong=True, in_doubt=in_doubt), None
        else:
            finished, batch = self._with_outcome(finished, call, ctx, outcome), ctx.batch
        await self._finish(call, finished, batch, time.monotonic() - began)
        return None

    def _with_outcome(
        self, finished: Finished, call: ToolCall, ctx: ToolContext, outcome: Outcome
    ) -> Finished:
        tool, turn = self._tools[call.name], self._turn
        finished = finished.but(images=ctx.images, files=ctx.files, errand=ctx.dictation.taken)
        if tool.family and not tool.offer.everyday:  # it stays loaded while it is used
            finished = finished.but(
                provenance=ctx.learned | Provenance(families=frozenset([tool.family]))
            )
        if isinstance(outcome, Failed):
            return finished.but(went_wrong=True, ran_to_its_end=True)
        if deed := repeats.deed_of(tool, call):
            deeds.note(ctx.batch, turn.origin.chat, turn.message_ids, deed)
            finished = finished.but(deed=deed)
        match outcome:
            case Done(receipt=receipt):
                return finished.but(content=finished.content + _HAS_A_RECEIPT, receipt=receipt)
            case Concluded(answer=answer):
                return finished.but(conclusion=answer)
        return finished

    def _is(self, colour: Colour, call: ToolCall) -> bool:
        tool = self._tools.get(call.name)
        return (tool.colour if tool else Colour.GREEN) is colour

    def _links_followed_before(self, slot: str) -> int:
        """Count those since the last tap, with those that this reply opens beside the call."""
        count, turn = 0, self._turn
        for earlier, call in itertools.takewhile(
            lambda pair: pair[0] != slot, turn.every_call().items()
        ):
            tool = self._tools.get(call.name)
            if earlier in turn.asked:
                count = 0
            elif tool and (arguments := tool.parse(call)) is not None:
                with contextlib.suppress(ToolError):  # that call reports it, and opens nothing
                    count += len(rule_of_two.links_followed(tool, arguments, turn.provenance))
        return count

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
        unknown = Finished(
            slot=slot, content=content, refused=True, went_wrong=True, accounted_for=True
        )
        await self._finish(call, unknown, batch)

    async def _finish(
        self, call: ToolCall, finished: Finished, batch: Batch | None = None, seconds: float = 0
    ) -> None:
        batch = batch or self._locked.lease.batch()
        name = call.name if call.name in self._tools else "an unknown tool"
        if finished.slot in self._turn.started:
            kind, title, logged = "tool", name, "failed" if finished.went_wrong else "done"
            content = finished.content
        else:
            kind, title, logged = "gate", f"{name} refused", call.arguments
            content = f"{call.arguments}\n{finished.content}"
        # The log is kept for a year, so a result, which may quote a mail, goes only in the trace.
        audit.note(batch, self._turn.origin, kind, title, self._for_the_record(logged))
        traced = Traced(
            step=Step(
                kind=kind, title=title, content=self._for_the_record(content), seconds=seconds
            )
        )
        attempts.note_progress(batch, self._locked.conversation)
        await journal.commit(batch, self._turn, traced, finished)

    def _record(self, batch: Batch, kind: str, title: str, content: str) -> None:
        content = self._for_the_record(content)
        audit.note(batch, self._turn.origin, kind, title, content)
        journal.write(batch, self._turn, Traced(step=Step(kind=kind, title=title, content=content)))

    def _for_the_record(self, content: str) -> str:
        return clip(self._locked.services.redact(content), _RECORDED_CHARS)

    async def _ask(self, slot: str, call: ToolCall, question: Question) -> Waiting:
        """Park on one card, with this call and each later one of the reply that needs a tap."""
        locked, turn = self._locked, self._turn
        questions = {slot: question} | await self._later_questions(slot)
        batch, so_far = locked.lease.batch(), report.of(turn, self._tools)
        if so_far.markdown() or so_far.files:
            so_far.send(batch, turn, silent=True)  # the card notifies them
            journal.write(batch, turn, Told(everything=True))
        for asking, shown in questions.items():
            asked = turn.open_calls()[asking]
            lines = "\n".join([asked.arguments, *shown.notes])
            self._record(batch, "gate", f"{asked.name} sent to the person", lines)
        cards.ask(locked, batch, turn, self._tools, questions)
        return Waiting(f"the person to approve {call.name}", batch)

    async def _later_questions(self, first: str) -> dict[str, Question]:
        asked, questions = await self._approvals(), {}
        for slot, call in self._turn.open_calls().items():
            if (tool := self._tools.get(call.name)) and tool.effect is Effect.STEPS:
                break  # what follows depends on how this leaves the page
            if (
                slot == first
                or slot in asked
                or repeats.refusal(self._turn, self._tools, slot, call)
            ):
                continue
            ctx, situation = self._at_the_gates(slot, call, asked)
            if question := await gated_call.question_for(ctx, call, situation):
                questions[slot] = question
        return questions
