"""A turn's clean calls: small ones that see the person's words, and no page, file or result."""

import hashlib
import logging
from collections.abc import Sequence

from recado_core.transcript import ChatMessage
from recado_workers.llm.call import Completion, ModelCall
from recado_workers.llm.errors import ModelError
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal
from recado_workers.turns.entries import Dictated, Entry, Traced
from recado_workers.turns.journal import Turn

log = logging.getLogger(__name__)


async def consult_judge(
    locked: LockedConversation, turn: Turn, messages: Sequence[ChatMessage]
) -> str | None:
    if (completion := await _complete(locked, turn, "judge", messages)) is None:
        return None
    step = completion.as_step("gate", f"judge, {completion.model}")
    await journal.commit(locked.lease.batch(), turn, Traced(step=step))
    return completion.message.content


async def read_dictation(
    locked: LockedConversation, turn: Turn, messages: Sequence[ChatMessage]
) -> str | None:
    """Ask what was dictated. Each question is put once in a turn, however many calls need it."""
    question = hashlib.sha256(messages[-1].content.encode()).hexdigest()[:16]
    if question not in turn.dictated:
        entries: list[Entry] = [Dictated(question=question, reply=None)]
        if completion := await _complete(locked, turn, "dictation", messages):
            step = completion.as_step("gate", f"dictation, {completion.model}")
            entries = [
                Dictated(question=question, reply=completion.message.content),
                Traced(step=step),
            ]
        await journal.commit(locked.lease.batch(), turn, *entries)
    return turn.dictated[question]


async def _complete(
    locked: LockedConversation, turn: Turn, purpose: str, messages: Sequence[ChatMessage]
) -> Completion | None:
    try:
        return await locked.services.models.complete(
            ModelCall(turn.origin, purpose, messages, max_tokens=1024)
        )
    except ModelError as error:
        log.info("The %s call failed: %s", purpose, error)
        return None
