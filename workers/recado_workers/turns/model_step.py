"""One model call of a turn."""

import itertools
import math
import time
from collections.abc import Callable, Sequence

from recado_core.identity.access import Asker
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.later import Later
from recado_core.settings.models import Tier
from recado_core.text.catalogue import text
from recado_core.transcript import ChatMessage, Provenance
from recado_memory.trimming import fit
from recado_tools.gates.rule_of_two import composed_in
from recado_tools.skills.tools import index
from recado_workers.llm.call import Completion, ModelCall
from recado_workers.llm.errors import ModelError
from recado_workers.llm.routing import router
from recado_workers.runtime import attempts, hooks
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import joining, journal, prompt, toolset
from recado_workers.turns.input import entries_for, hear
from recado_workers.turns.journal import (
    Finished,
    Heard,
    Replied,
    Reprompted,
    Routed,
    Told,
    Traced,
    Turn,
)
from recado_workers.turns.progress import Progress

_WORTH_SENDING_CHARS = 300  # shorter text beside a tool call is only "let me look"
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
) -> str | None:
    """The turn's answer, or None if it goes on. An answer is in `turn`, but not in its journal."""
    if joining.is_open(turn, progress) and await joining.more_has_come(locked, turn):
        await _start_again(locked, turn, asker)
    await _prepare(locked, turn)
    with_prefix = await _prompter(locked, turn, asker)
    tools = await toolset.offered(locked, turn, asker)
    call = ModelCall(
        origin=turn.origin,
        purpose=turn.kind,
        messages=with_prefix(turn.began.prefix, 0),
        tools=[tool.schema for tool in tools],
        on_text=progress.on_text,
        tier=turn.began.tier or Tier.STANDARD,
        shorter=lambda: list(map(with_prefix, prompt.shorter_prefixes(turn), itertools.count(1))),
    )
    completing = locked.services.models.complete(call)
    if (completion := await joining.unless_more_comes(locked, turn, progress, completing)) is None:
        progress.on_text(str)
        return None
    await _note_what_was_left_out(locked, turn, completion)
    batch = locked.lease.batch()
    message, traced = completion.message, Traced(step=completion.as_step())
    # They stay loaded: a list of tools that comes and goes would break the provider's cache.
    loaded = Provenance(families=frozenset(tool.family for tool in tools if tool.family))
    replied = Replied(message=message, provenance=composed_in(message, turn.provenance) | loaded)
    if not message.tool_calls:
        if (answer := _answer(turn, completion)) is None:
            journal.write(batch, turn, traced)
            await batch.commit()
            if again:
                raise ModelError("empty_answer")
            return await consult(locked, turn, asker, progress, again=True)
        turn.apply(replied.but(message=message.but(content=message.content or "[No answer.]")))
        turn.apply(traced)
        return answer
    journal.write(batch, turn, replied, traced)
    slot, last = list(turn.last_calls().items())[-1]
    if completion.cut_short and not last.parsed():
        journal.write(batch, turn, Finished(slot=slot, content=_CALL_CUT))
    if len(message.content) >= _WORTH_SENDING_CHARS and not turn.quiet:
        outbox.reply(
            batch, turn.origin, hooks.tidied(message.content), supersedes=turn.preview_handle
        )
        journal.write(batch, turn, Told())
    await hooks.calls_planned.fire(hooks.CallsPlanned(locked, batch, turn))
    progress.on_text(str)
    attempts.note_progress(batch, locked.conversation)
    await batch.commit()
    return None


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
    entries: list[journal.Entry] = []
    if turn.began.tier is None and locked.settings.routes:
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
    entries: list[journal.Entry] = []
    if steps := completion.shortened:
        entries.append(
            Reprompted(prefix=tuple(prompt.shorter_prefixes(turn)[steps - 1]), steps=steps)
        )
    just_sent = itertools.takewhile(lambda step: isinstance(step, Heard), reversed(turn.steps))
    if any(completion.unseen.intersection(step.message.images) for step in just_sent):
        notice = text("model_blind", turn.origin.language, model=completion.model)
        outbox.reply(batch, turn.origin, notice, supersedes=turn.preview_handle)
        entries.append(Told())
    if entries:
        journal.write(batch, turn, *entries)
        await batch.commit()


async def _prompter(
    locked: LockedConversation, turn: Turn, asker: Asker
) -> Callable[[Sequence[ChatMessage], int], list[ChatMessage]]:
    """Makes the prompt from a prefix, with the turn's own messages shortened by some steps."""
    tools, loadable = await toolset.tools_of(locked, turn.began.task), ""
    if "load" in tools:
        loadable = index(
            locked.settings, toolset.usable(locked.settings, tools.values(), turn.origin, asker)
        )
    room = 2 * locked.settings.history_chars + locked.settings.max_message_chars
    room = min(room, (locked.services.models.context_chars() or 2 * room) // 2)

    def with_prefix(prefix: Sequence[ChatMessage], steps: int) -> list[ChatMessage]:
        system, *past = prefix
        system = system.but(content=f"{system.content}\n\n{loadable}".rstrip())
        own = fit(turn.messages(briefed=True), room // 3 ** min(turn.reprompts + steps, 3))
        return [system, *past, *own]

    return with_prefix


def _answer(turn: Turn, completion: Completion) -> str | None:
    """None if a person waits for an answer, and the model has given none."""
    language, answer = turn.origin.language, completion.message.content.strip()
    if completion.cut_short:
        closing_fence = "\n```" if answer.count("```") % 2 else ""
        return f"{answer}{closing_fence}\n\n{text('answer_cut', language)}"
    # Some models say their piece beside their last tool call, and then nothing.
    before = turn.replies[-1].content.strip() if turn.replies else ""
    if not answer and len(before) >= _WORTH_SENDING_CHARS and not turn.quiet:
        return ""
    if not answer and (results := [one for one in turn.finished.values() if one.confirmed]):
        return "\n".join(one.confirmed or "" for one in results if one.unsent)
    return answer or before or (text("empty_answer", language) if turn.began.task else None)
