"""One streamed call through litellm, from our messages to its reply."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from recado_core.ids import new_id
from recado_core.transcript import ChatMessage, ToolCall
from recado_workers.models.errors import ModelError
from recado_workers.models.library import litellm


@dataclass(frozen=True)
class Completion:
    message: ChatMessage
    cut_short: bool
    usage: Any  # litellm's


async def stream(
    messages: Sequence[ChatMessage], on_text: Callable[[str], None], **options: Any
) -> Completion:
    """`on_text` gets all the text so far, each time that it grows."""
    sent = [_outgoing(message) for message in messages]
    response = await litellm.acompletion(
        messages=sent, stream=True, stream_options={"include_usage": True}, **options
    )
    chunks, text = [], ""
    details: list[Any] = []
    try:
        async for chunk in response:
            chunks.append(chunk)
            for choice in chunk.choices:
                _check_finish(choice)
                # litellm drops these when it joins the chunks, and OpenRouter wants them back.
                details += getattr(choice.delta, "reasoning_details", None) or []
                if choice.delta.content:
                    text += choice.delta.content
                    on_text(text)
    finally:
        await response.aclose()
    if not chunks:
        raise ModelError("model_unreachable")
    whole = litellm.stream_chunk_builder(chunks, messages=sent)
    choice = whole.choices[0]
    return Completion(
        _incoming(choice.message, details), choice.finish_reason == "length", whole.usage
    )


def _check_finish(choice: Any) -> None:
    if choice.finish_reason == "content_filter":
        raise ModelError("model_declined")
    # litellm reports these failures as an ordinary stop.
    native = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    if native in ("error", "network_error", "MALFORMED_FUNCTION_CALL"):
        raise ModelError("model_unreachable")


def _outgoing(message: ChatMessage) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.content, **message.reasoning}
    if message.tool_call_id:
        sent["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        sent["content"] = message.content or None
        sent["tool_calls"] = [_outgoing_call(call) for call in message.tool_calls]
    return sent


def _outgoing_call(call: ToolCall) -> dict[str, Any]:
    # Providers refuse a history that holds broken JSON. The call's result says what was wrong.
    try:
        usable = isinstance(json.loads(call.arguments), dict)
    except (ValueError, RecursionError):
        usable = False
    function = {"name": call.name, "arguments": call.arguments if usable else "{}"}
    extra = {"provider_specific_fields": call.provider_fields} if call.provider_fields else {}
    return {"id": call.id, "type": "function", "function": function, **extra}


def _incoming(message: Any, details: list[Any]) -> ChatMessage:
    calls: dict[str, ToolCall] = {}
    for call in message.tool_calls or []:
        call_id = call.id if call.id and call.id not in calls else new_id("call_")
        calls[call_id] = ToolCall(
            id=call_id,
            name=call.function.name or "unnamed",
            arguments=call.function.arguments or "{}",
            provider_fields=getattr(call, "provider_specific_fields", None),
        )
    reasoning = {
        "reasoning_content": getattr(message, "reasoning_content", None),
        "thinking_blocks": getattr(message, "thinking_blocks", None),
        "reasoning_details": details,
    }
    return ChatMessage(
        role="assistant",
        content=message.content or "",
        tool_calls=tuple(calls.values()),
        reasoning={name: value for name, value in reasoning.items() if value},
    )
