"""One model call of a turn."""

import math
import time

from recado_core import inbox, outbox
from recado_core.access import Asker
from recado_core.settings.models import Tier
from recado_core.texts import text
from recado_core.transcript import ChatMessage
from recado_memory.trimming import fit
from recado_tools.families.loading import index
from recado_tools.gates.rule_of_two import composed_in
from recado_workers import attempts
from recado_workers.models.completion import Completion
from recado_workers.models.errors import ModelError
from recado_workers.models.metered import ModelCall
from recado_workers.routing import router
from recado_workers.services import Desk
from recado_workers.turns import journal, offering, prompt
from recado_workers.turns.beginning import entries_for
from recado_workers.turns.hearing import hear
from recado_workers.turns.journal import Heard, Replied, Reprompted, Routed, Told, Traced, Turn
from recado_workers.turns.progress import Progress

_MOST_REPROMPTS = 3
_WORTH_SENDING_CHARS = 300  # shorter text beside a tool call is only "let me look"
_CONCLUDE = (
    "<context>\nYou are out of time. Call no more tools: answer now with what you have.\n</context>"
)


async def consult(desk: Desk, turn: Turn, asker: Asker, progress: Progress) -> str | None:
    """The turn's answer, or None if it goes on. An answer is in `turn`, but not in its journal."""
    await _prepare(desk, turn)
    call = ModelCall(
        origin=turn.origin,
        purpose=turn.kind,
        messages=await _prompt(desk, turn, asker),
        tools=[tool.schema for tool in await offering.offered(desk, turn, asker)],
        on_text=progress.on_text,
        tier=turn.began.tier or Tier.STANDARD,
    )
    batch = desk.lease.batch()
    try:
        completion = await desk.services.models.complete(call)
    except ModelError as error:
        if error.kind != "model_context_full" or turn.reprompts >= _MOST_REPROMPTS:
            raise
        journal.write(batch, turn, Reprompted(prefix=tuple(prompt.shorter_prefix(turn))))
        await batch.commit()
        return None
    message, traced = completion.message, Traced(step=completion.as_step())
    replied = Replied(message=message, provenance=composed_in(message, turn.provenance))
    if not message.tool_calls:
        answer = _answer(turn, completion)
        turn.apply(replied.but(message=message.but(content=message.content or "[No answer.]")))
        turn.apply(traced)
        return answer
    journal.write(batch, turn, replied, traced)
    if len(message.content) >= _WORTH_SENDING_CHARS and not turn.quiet:
        outbox.reply(batch, turn.origin, message.content, supersedes=turn.preview_handle)
        journal.write(batch, turn, Told())
    progress.on_text("")
    attempts.note_progress(batch, desk.conversation)
    await batch.commit()
    return None


async def _prepare(desk: Desk, turn: Turn) -> None:
    """Choose the tier, let new messages join, and tell a task that has run out to conclude."""
    batch, task = desk.lease.batch(), turn.began.task
    entries: list[journal.Entry] = []
    if turn.began.tier is None and desk.settings.routes:
        route = await router.route(
            desk.services, turn.origin, turn.said, turn.steps[0].message.content
        )
        router.remember(batch, desk.conversation, route.tier)
        entries += [Routed(tier=route.tier), Traced(step=route.as_step())]
    if task is None and turn.replies and turn.origin.chat.private:
        items = await inbox.peek(desk.store, desk.conversation)
        if items and (heard := await hear(desk, batch, turn.origin, items)):
            entries += entries_for(heard, turn)
    if task and turn.replies and not turn.concluding:
        spent = sum(step.usd for step in turn.trace)
        last_step = len(turn.replies) == (task.max_steps or desk.settings.max_steps) - 1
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


async def _prompt(desk: Desk, turn: Turn, asker: Asker) -> list[ChatMessage]:
    system, *past = turn.began.prefix
    tools = await offering.tools_of(desk, turn.began.task)
    if "load" in tools:
        loadable = index(
            desk.settings, offering.usable(desk.settings, tools.values(), turn.origin, asker)
        )
        system = system.but(content=f"{system.content}\n\n{loadable}")
    room = 2 * desk.settings.history_chars + desk.settings.max_message_chars
    room = min(room, (desk.services.models.context_chars() or 2 * room) // 2)
    return [system, *past, *fit(turn.messages(briefed=True), room // 3**turn.reprompts)]


def _answer(turn: Turn, completion: Completion) -> str:
    language, answer = turn.origin.language, completion.message.content.strip()
    if completion.cut_short:
        closing_fence = "\n```" if answer.count("```") % 2 else ""
        return f"{answer}{closing_fence}\n\n{text('answer_cut', language)}"
    # Some models say their piece beside their last tool call, and then nothing.
    before = turn.replies[-1].content.strip() if turn.replies else ""
    if not answer and len(before) >= _WORTH_SENDING_CHARS and not turn.quiet:
        return ""
    return answer or before or text("empty_answer", language)
