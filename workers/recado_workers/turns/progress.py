"""What the person sees while a turn works: typing, then one message that is edited in place."""

import time
from collections.abc import Callable, Mapping

from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Preview
from recado_core.storage.store import Store
from recado_core.text.catalogue import text
from recado_core.text.markdown import literal
from recado_tools import sentences
from recado_tools.gates.rule_of_two import with_links_in_sight
from recado_tools.tool import Tool
from recado_workers.runtime import hooks
from recado_workers.turns.entries import Finished
from recado_workers.turns.journal import Turn

_TYPING_SECONDS = 4  # the apps show it for five or more
_STREAM_AFTER_SECONDS = 0.6  # an answer that is done sooner just arrives whole
_PROGRESS_AFTER_SECONDS = 2
_STEPS_SHOWN = 5


def _sign(finished: Finished | None) -> str:
    if finished is None:
        return "…"
    return "✗" if finished.went_wrong else "✓"


class Progress:
    def __init__(self, store: Store, turn: Turn) -> None:
        self.tools: Mapping[str, Tool] = {}
        self.has_shown = False  # any words
        self._store = store
        self._turn = turn
        self._since = self._typed_at = time.monotonic()  # intake has shown the first "typing"
        self._streamed: Callable[[], str] = str
        self._streaming_since = 0.0
        self._shown = ""

    def on_text(self, so_far: Callable[[], str]) -> None:
        """Show the answer so far. `str` starts the text again."""
        if self._streamed is str:
            self._streaming_since = time.monotonic()
        self._streamed = so_far

    async def update(self) -> None:
        turn, now = self._turn, time.monotonic()
        chat = turn.origin.chat
        if now - self._typed_at > _TYPING_SECONDS:
            self._typed_at, self._shown = now, ""  # the last preview may have been dropped
            await outbox.show(self._store, Preview(chat=chat))
        if (current := self._current(now)) and current != self._shown:
            self._shown, self.has_shown = current, True
            reply_to = None if chat.private else turn.origin.message_id
            preview = Preview(
                chat=chat, handle=turn.preview_handle, text=current, reply_to=reply_to
            )
            await outbox.show(self._store, preview)

    def _current(self, now: float) -> str:
        if now - self._streaming_since > _STREAM_AFTER_SECONDS and (
            said := self._streamed().strip()
        ):
            return with_links_in_sight(hooks.tidied(said), self._turn.provenance)
        # Until a resumed turn has its tools, its calls cannot be worded.
        if now - self._since < _PROGRESS_AFTER_SECONDS or (
            self._turn.every_call() and not self.tools
        ):
            return ""
        turn = self._turn
        steps = [
            f"{_sign(turn.finished.get(slot))} "
            + literal(sentences.of_call(self.tools, call, turn.origin.language))
            for slot, call in list(turn.every_call().items())[-_STEPS_SHOWN:]
        ]
        if not steps:
            return ""
        return "\n".join([text("working", turn.origin.language), *dict.fromkeys(steps)])
