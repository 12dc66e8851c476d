"""One model call of a turn."""

import itertools
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from recado_core.extras import OCR
from recado_core.identity.access import Asker
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.later import Later
from recado_core.mailbox.messages import Origin
from recado_core.oversight import approvals
from recado_core.oversight.traces import Step
from recado_core.settings.models import Tier
from recado_core.storage.store import Batch
from recado_core.text.catalogue import text
from recado_core.transcript import ChatMessage
from recado_memory.trimming import fit
from recado_tools.gates.rule_of_two import composed_in
from recado_tools.skills.tools import index
from recado_tools.tool import Tool
from recado_workers.llm.call import Completion, ModelCall
from recado_workers.llm.errors import ModelError
from recado_workers.llm.routing import router
from recado_workers.runtime import attempts, hooks
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import cards, joining, journal, prompt, toolset
from recado_workers.turns.entries import (
    Entry,
    Finished,
    Heard,
    Replied,
    Reprompted,
    Routed,
    Told,
    Traced,
)
from recado_workers.turns.input import entries_for, hear
from recado_workers.turns.journal import Turn
from recado_workers.turns.progress import Progress

_FILE_SECONDS = 0.5
_CONCLUDE = (
    "<context>\nYou are out of time. Call no more tools: answer now with what you have.\n</context>"
)
_CALL_CUT = (
    "Not run: your reply reached the output limit before this call's arguments ended. "
    "Do it in smaller parts."
)


async def consult(
    locked: LockedConversation, turn: Turn, asker: Asker, progress: Progress, *, again: bool = False
) -> bool:
    """Ask the model for its next step. True if it has ended the turn.

    Its last words are then in `turn`, but not in the journal.
    """
    if joining.is_open(turn, progress) and await joining.more_has_come(locked, turn):
        await _start_again(locked, turn, asker)
    await _prepare(locked, turn)
    tools = await toolset.of_turn(locked, turn, asker)
    with_prefix = _prompter(locked, turn, tools)
    call = ModelCall(
        origin=turn.origin,
        purpose=turn.kind,
        messages=with_prefix(turn.began.prefix, 0),
        tools=[tool.schema for tool in tools.offered],
        on_text=progress.on_text,
        may_be_empty=_may_end_without_words(turn, tools.every, asked_twice=False),
        tier=turn.began.tier or Tier.STANDARD,
        shorter=lambda: list(map(with_prefix, prompt.shorter_prefixes(turn), itertools.count(1))),
    )
    if (completion := await _complete(locked, turn, progress, call)) is None:
        progress.on_text(str)
        return False
    await _note_what_was_left_out(locked, turn, completion)
    traced = Traced(step=completion.as_step())
    if completion.message.tool_calls:
        await _plan_calls(locked, turn, tools, completion)
        progress.on_text(str)
        return False
    if words := _last_words(turn, completion):
        turn.apply(_replied(turn, completion.message.but(content=words)))
    elif not _may_end_without_words(turn, tools.every, asked_twice=again):
        await journal.commit(locked.lease.batch(), turn, traced)
        if again:
            raise ModelError("empty_answer")
        return await consult(locked, turn, asker, progress, again=True)
    turn.apply(traced)
    return True


async def _complete(
    locked: LockedConversation, turn: Turn, progress: Progress, call: ModelCall
) -> Completion | None:
    """Make the call, or give None if more came. What was paid for and not used goes in the trace."""
    wasted, answers, used = list[Step](), list[Completion](), None

    async def ask() -> Completion:
        answers.append(await locked.services.models.complete(replace(call, on_waste=wasted.append)))
        return answers[0]

    try:
        used = await joining.unless_more_comes(locked, turn, progress, ask())
        return used
    finally:
        wasted += [
            one.as_step(title=f"{one.model}, not used") for one in answers if one is not used
        ]
        if wasted:
            await journal.commit(locked.lease.batch(), turn, *(Traced(step=s) for s in wasted))


def _replied(turn: Turn, message: ChatMessage) -> Replied:
    return Replied(message=message, provenance=composed_in(message, turn.provenance), to_show=True)


async def _plan_calls(
    locked: LockedConversation, turn: Turn, tools: toolset.Toolset, completion: Completion
) -> None:
    batch = locked.lease.batch()
    message = await cards.take_over(batch, turn, tools.every, completion.message)
    try:
        await _save_calls(locked, batch, turn, message, completion)
    except approvals.AlreadyDecided:
        # They tapped the card just now, and `turn` is ahead of its journal: it resumes from that.
        raise Later(0) from None


async def _save_calls(
    locked: LockedConversation,
    batch: Batch,
    turn: Turn,
    message: ChatMessage,
    completion: Completion,
) -> None:
    journal.write(batch, turn, _replied(turn, message), Traced(step=completion.as_step()))
    last = completion.message.tool_calls[-1]
    if completion.cut_short and not last.parsed():
        slot = next(slot for slot, call in turn.last_calls().items() if call == last)
        journal.write(batch, turn, Finished(slot=slot, content=_CALL_CUT, went_wrong=True))
    await hooks.calls_planned.fire(hooks.CallsPlanned(locked, batch, turn))
    attempts.note_progress(batch, locked.conversation)
    await batch.commit()


async def _start_again(locked: LockedConversation, turn: Turn, asker: Asker) -> None:
    batch, items = locked.lease.batch(), await inbox.peek(locked.store, locked.conversation)
    if (heard := await hear(locked, batch, turn.origin, items)) is None:
        raise Later(_FILE_SECONDS)  # its file is on the way
    briefing, briefed = await prompt.briefing(
        locked, turn.origin, asker, f"{turn.said}\n{heard.words}"
    )
    heard = heard.but(briefing=briefing + heard.briefing, provenance=heard.provenance | briefed)
    journal.write(batch, turn, *entries_for(heard, turn))
    await batch.commit()


async def _prepare(locked: LockedConversation, turn: Turn) -> None:
    """Choose the tier, let new messages join, and tell a task that has run out to conclude."""
    batch, task = locked.lease.batch(), turn.began.task
    entries: list[Entry] = []
    if turn.began.tier is None and (await locked.services.models.refresh()).routes:
        route = await router.route(
            locked.services, turn.origin, turn.said, turn.steps[0].message.content
        )
        router.remember(batch, locked.conversation, route.tier)
        entries += [Routed(tier=route.tier), Traced(step=route.as_step())]
    if task is None and turn.replies and turn.origin.chat.private:
        items = await inbox.peek(locked.store, locked.conversation)
        if items and (heard := await hear(locked, batch, turn.origin, items)):
            entries += entries_for(heard, turn)
    if task and turn.replies and not turn.concluding:
        spent = sum(step.usd for step in turn.trace)
        last_step = len(turn.replies) == (task.max_steps or locked.settings.max_steps) - 1
        if (
            last_step
            or spent >= (task.max_usd or math.inf)
            or time.time() > (task.conclude_at or math.inf)
        ):
            entries.append(
                Heard(
                    message=ChatMessage(role="user", content=_CONCLUDE),
                    own_words="",
                    concludes=True,
                )
            )
    if entries:
        journal.write(batch, turn, *entries)
        await batch.commit()


async def _note_what_was_left_out(
    locked: LockedConversation, turn: Turn, completion: Completion
) -> None:
    batch = locked.lease.batch()
    entries: list[Entry] = []
    if steps := completion.shortened:
        entries.append(
            Reprompted(prefix=tuple(prompt.shorter_prefixes(turn)[steps - 1]), steps=steps)
        )
    just_sent = itertools.takewhile(lambda step: isinstance(step, Heard), reversed(turn.steps))
    if any(completion.unseen.intersection(step.message.images) for step in just_sent):
        notice = await _why_it_is_unseen(locked, turn.origin, completion.model)
        outbox.reply(batch, turn.origin, notice, supersedes=turn.preview_handle)
        entries.append(Told())
    if entries:
        journal.write(batch, turn, *entries)
        await batch.commit()


async def _why_it_is_unseen(locked: LockedConversation, origin: Origin, model: str) -> str:
    if OCR.is_installed:
        return text("model_blind", origin.language, model=model)
    how = await OCR.how_to_add(locked.store, locked.settings, origin)
    return f"{text('model_blind_no_ocr', origin.language, model=model)}\n\n{how}"


def _prompter(
    locked: LockedConversation, turn: Turn, tools: toolset.Toolset
) -> Callable[[Sequence[ChatMessage], int], list[ChatMessage]]:
    """Makes the prompt from a prefix, with the turn's own messages shortened by some steps."""
    loadable = index(locked.settings, tools.on_demand) if "load" in tools.every else ""
    room = 2 * locked.settings.history_chars + locked.settings.max_message_chars
    room = min(room, (locked.services.models.context_chars() or 2 * room) // 2)

    def with_prefix(prefix: Sequence[ChatMessage], steps: int) -> list[ChatMessage]:
        system, *past = prefix
        system = system.but(content=f"{system.content}\n\n{loadable}".rstrip())
        own = fit(turn.messages(briefed=True), room // 3 ** min(turn.reprompts + steps, 3))
        return [system, *past, *own]

    return with_prefix


def _last_words(turn: Turn, completion: Completion) -> str:
    words = completion.message.content.strip()
    if completion.cut_short:
        closing_fence = "\n```" if words.count("```") % 2 else ""
        return f"{words}{closing_fence}\n\n{text('answer_cut', turn.origin.language)}"
    return words


def _may_end_without_words(turn: Turn, tools: Mapping[str, Tool], *, asked_twice: bool) -> bool:
    """Say whether code can tell the person how their request went. It cannot answer for a read."""
    if turn.began.task or (asked_twice and any(reply.content.strip() for reply in turn.replies)):
        return True
    last = [(tools.get(call.name), turn.finished[slot]) for slot, call in turn.last_calls().items()]
    return bool(last) and all(
        result.files or result.refused or (tool and tool.changes_something) for tool, result in last
    )
