"""The agent loop."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from recado_core import activity, inbox, outbox
from recado_core.access import asker_of
from recado_core.tasks import cancel
from recado_core.texts import text
from recado_core.transcript import ChatMessage
from recado_memory.trimming import fit
from recado_tools.registry import all_tools
from recado_workers import attempts
from recado_workers.models.errors import ModelError
from recado_workers.models.metered import ModelCall
from recado_workers.models.wire import Completion
from recado_workers.services import Desk
from recado_workers.turns import journal, prompt
from recado_workers.turns.calls import Calls, Unanswered
from recado_workers.turns.ending import end, end_early, park
from recado_workers.turns.hearing import hear
from recado_workers.turns.journal import Replied, Reprompted, Told, Turn
from recado_workers.turns.progress import Progress

_WATCH_SECONDS = 0.3
_MOST_REPROMPTS = 3
_WORTH_SENDING_CHARS = 300  # shorter text beside a tool call is only "let me look"

# The last write of a run. It is made outside the part that /stop can interrupt.
Ending = Callable[[], Awaitable[None]]


async def run_turn(desk: Desk, turn: Turn) -> None:
    """Carry a turn on from wherever its journal stands, until it ends or parks."""
    progress, language = Progress(desk.store, turn), turn.origin.language
    seconds = desk.settings.turn_timeout_seconds
    deadline = asyncio.get_running_loop().time() + seconds
    steps = asyncio.create_task(_take_steps(desk, turn, progress), name=f"Turn {turn.id}")
    try:
        while not (await asyncio.wait([steps], timeout=_WATCH_SECONDS))[0]:
            if await activity.is_stopped(desk.store, turn.origin):
                notice, because = text("stopped", language), "the person stopped it"
                break
            if asyncio.get_running_loop().time() > deadline:
                notice = text("turn_timeout", language, seconds=f"{seconds:g}")
                because = "it ran out of time"
                break
            await progress.update()
        else:
            return await steps.result()()
    finally:
        if not steps.done():
            await cancel([steps])
    # A write may have been cut off, so the journal is the one to believe.
    await end_early(desk, await journal.load(desk.store, turn.id) or turn, notice, because)


async def _take_steps(desk: Desk, turn: Turn, progress: Progress) -> Ending:
    def early(key: str, because: str, **values: object) -> Ending:
        return partial(end_early, desk, turn, text(key, turn.origin.language, **values), because)

    while True:
        if await activity.is_stopped(desk.store, turn.origin):
            return early("stopped", "the person stopped it")
        if (asker := await asker_of(desk.store, desk.settings, turn.origin)) is None:
            return early("no_access", "the person lost their access")
        try:
            if turn.open_calls():
                if waiting := await Calls(desk, turn, asker).settle():
                    return partial(park, desk, turn, waiting.what, waiting.batch)
            elif len(turn.replies) >= desk.settings.max_steps:
                return early("step_limit", "it reached the step limit", steps=len(turn.replies))
            elif ending := await _consult_model(desk, turn, progress):
                return ending
        except Unanswered:
            return partial(end_early, desk, turn, "", "an approval went unanswered")
        except ModelError as error:
            if error.kind == "model_context_full" and turn.reprompts < _MOST_REPROMPTS:
                batch = desk.lease.batch()
                prefix = await prompt.shorter_prefix(desk, turn, asker)
                journal.write(batch, turn, Reprompted(prefix=tuple(prefix)))
                await batch.commit()
                continue
            notice = error.explain(turn.origin.language)
            return partial(end_early, desk, turn, notice, "the model call failed")


async def _consult_model(desk: Desk, turn: Turn, progress: Progress) -> Ending | None:
    if turn.replies and turn.origin.chat.private:
        await _let_messages_join(desk, turn)
    tools = all_tools()
    completion = await desk.services.models.complete(
        ModelCall(
            origin=turn.origin,
            purpose="chat",
            messages=_prompt(desk, turn),
            tools=[tools[name].schema for name in turn.began.tools if name in tools],
            on_text=progress.on_text,
        )
    )
    message, batch = completion.message, desk.lease.batch()
    if not message.tool_calls:
        answer = _answer(turn, completion)
        turn.apply(Replied(message=message.but(content=message.content or "[No answer.]")))
        return partial(end, desk, turn, answer, batch)
    journal.write(batch, turn, Replied(message=message))
    if len(message.content) >= _WORTH_SENDING_CHARS:
        outbox.reply(batch, turn.origin, message.content, supersedes=turn.preview_handle)
        journal.write(batch, turn, Told())
    progress.on_text("")
    attempts.note_progress(batch, desk.conversation)
    await batch.commit()
    return None


async def _let_messages_join(desk: Desk, turn: Turn) -> None:
    if items := await inbox.peek(desk.store, desk.conversation):
        batch = desk.lease.batch()
        if heard := await hear(desk, batch, turn.origin, items):
            journal.write(batch, turn, heard)
            await batch.commit()


def _prompt(desk: Desk, turn: Turn) -> list[ChatMessage]:
    room = 2 * desk.settings.history_chars + desk.settings.max_message_chars
    room = min(room, (desk.services.models.context_chars() or 2 * room) // 2)
    return [*turn.began.prefix, *fit(turn.messages(briefed=True), room // 3**turn.reprompts)]


def _answer(turn: Turn, completion: Completion) -> str:
    language, answer = turn.origin.language, completion.message.content.strip()
    if completion.cut_short:
        closing_fence = "\n```" if answer.count("```") % 2 else ""
        return f"{answer}{closing_fence}\n\n{text('answer_cut', language)}"
    # Some models say their piece beside their last tool call, and then nothing.
    before = turn.replies[-1].content.strip() if turn.replies else ""
    if not answer and len(before) >= _WORTH_SENDING_CHARS:
        return ""
    return answer or before or text("empty_answer", language)
