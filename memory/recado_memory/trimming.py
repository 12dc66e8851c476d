"""Making messages smaller without removing any, so that no call loses its result."""

import json
from collections.abc import Sequence

from recado_core.transcript import ChatMessage

_CUT = "\n[… cut to save space …]\n"
_SHORTEST = 200
_ARGUMENTS_CUT = json.dumps({"omitted": "long arguments, cut to save space"})


def clip(text: str, chars: int) -> str:
    """Keep the start and the end, where commands and logs say the most."""
    if len(text) <= chars:
        return text
    half = max(chars - len(_CUT), 2) // 2
    return text[:half] + _CUT + text[-half:]


def fit(messages: Sequence[ChatMessage], chars: int) -> list[ChatMessage]:
    """Shorten tool results, oldest first; then the model's own messages; then the person's."""
    fitted = list(messages)
    excess = sum(message.size for message in fitted) - chars
    if excess <= 0:
        return fitted
    for role in ("tool", "assistant", "user"):
        for position, message in enumerate(fitted):
            if excess > 0 and message.role == role:
                fitted[position] = _shortened(message, excess)
                excess -= message.size - fitted[position].size
    return fitted


def _shortened(message: ChatMessage, excess: int) -> ChatMessage:
    calls = tuple(
        call.but(arguments=_ARGUMENTS_CUT) if len(call.arguments) > _SHORTEST else call
        for call in message.tool_calls
    )
    excess -= message.size - message.but(tool_calls=calls).size
    content = clip(message.content, max(len(message.content) - excess, _SHORTEST))
    return message.but(content=content, tool_calls=calls)
