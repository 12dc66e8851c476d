"""One streamed call through litellm, from our messages to its reply."""

import base64
import copy
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from recado_core.ids import new_id
from recado_core.markdown import shorten
from recado_core.transcript import ChatMessage, ToolCall
from recado_workers.models.catalogue import ModelInfo
from recado_workers.models.completion import Completion
from recado_workers.models.errors import ModelError
from recado_workers.models.library import litellm


async def stream(
    messages: Sequence[ChatMessage],
    on_text: Callable[[str], None],
    model: ModelInfo,
    files_dir: Path,
    **options: Any,
) -> tuple[Completion, Any]:
    """The reply, and litellm's usage. `on_text` gets all the text so far each time it grows."""
    sent = [_outgoing(message, model, files_dir) for message in messages]
    options |= {"model": model.name, **copy.deepcopy(model.options)}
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
    whole = litellm.stream_chunk_builder(chunks, messages=sent, logging_obj=response.logging_obj)
    choice = whole.choices[0]
    message = _incoming(choice.message, details).but(model=model.name)
    tokens = whole.usage.prompt_tokens, whole.usage.completion_tokens
    return Completion(message, choice.finish_reason == "length", *tokens), whole.usage


def _check_finish(choice: Any) -> None:
    if choice.finish_reason == "content_filter":
        raise ModelError("model_declined")
    # litellm reports these failures as an ordinary stop.
    native = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    if native in ("error", "network_error", "MALFORMED_FUNCTION_CALL"):
        raise ModelError("model_unreachable")


def _outgoing(message: ChatMessage, model: ModelInfo, files_dir: Path) -> dict[str, Any]:
    if message.model != model.name:  # one model cannot take over another's signed thinking
        message = message.without_thinking()
    sent: dict[str, Any] = {"role": message.role, "content": message.content, **message.reasoning}
    if message.images:
        pictures = (_picture(files_dir / path, model) for path in message.images)
        sent["content"] = [{"type": "text", "text": message.content}, *pictures]
    if message.tool_call_id:
        sent["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        sent["content"] = message.content or None
        sent["tool_calls"] = [_outgoing_call(call) for call in message.tool_calls]
    return sent


def _picture(path: Path, model: ModelInfo) -> dict[str, Any]:
    if model.sees is False:
        return {"type": "text", "text": "[An image that you cannot see. Say so.]"}
    try:
        encoded = base64.b64encode(path.read_bytes()).decode()
    except FileNotFoundError:
        return {"type": "text", "text": "[An image that is no longer kept.]"}
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{encoded}"}}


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


def classify(error: Exception, model: str, detail: str) -> ModelError:
    """`detail` is the error's text with secrets removed."""
    status = getattr(error, "status_code", None)
    if isinstance(error, litellm.ContextWindowExceededError):
        return ModelError("model_context_full")
    if isinstance(error, litellm.ContentPolicyViolationError):
        return ModelError("model_declined")
    if status == 402 or "insufficient_quota" in detail:
        return ModelError("model_no_credit")
    if status in (401, 403) or "Missing credentials" in detail:
        return ModelError("model_key_refused")
    if status == 404 or "LLM Provider NOT provided" in detail:
        return ModelError("model_not_found", model=model)
    if status == 429:
        return ModelError("model_rate_limited")
    if status in (400, 413, 422):
        return ModelError(
            "model_rejected", detail=shorten(detail.rpartition("Exception - ")[2], 300)
        )
    return ModelError("model_unreachable")
