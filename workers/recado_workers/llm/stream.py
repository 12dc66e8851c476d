"""One streamed call through litellm, from a request to its reply."""

import asyncio
import copy
import math
from collections.abc import Callable
from typing import Any

from recado_core.identity.ids import new_id
from recado_core.process.litellm_setup import keep_finish_reasons, litellm
from recado_core.transcript import ChatMessage, ToolCall
from recado_workers.llm import answers
from recado_workers.llm.call import Completion
from recado_workers.llm.catalogue import ModelInfo
from recado_workers.llm.errors import ModelError
from recado_workers.llm.providers import KNOWN
from recado_workers.llm.request import ModelRequest

_MOST_CHARS_A_TOKEN = 8  # indented code comes near it; prose has about four

keep_finish_reasons(KNOWN.finishes)


async def complete(
    request: ModelRequest,
    model: ModelInfo,
    on_progress: Callable[[str, int], None],
    *,
    prompt_bytes: int,
    max_tokens: int,
    timeout: float,
    **options: Any,
) -> tuple[Completion, str | None]:
    """The reply, and the kind of failure if the way that it ended is one. It is billed either way.

    `on_progress` gets the text so far, and the characters written with thinking and calls counted.
    """
    options |= {"model": model.name, "max_tokens": max_tokens, **copy.deepcopy(model.options)}
    reply = _Reply()
    # Comments and empty events keep a connection open, so its own timeout is not enough.
    async with asyncio.timeout(timeout) as silence:
        response = await litellm.acompletion(
            messages=request.messages,
            tools=request.tools or None,
            stream=True,
            stream_options={"include_usage": True},
            timeout=timeout,
            max_retries=0,
            **options,
        )
        try:
            async for chunk in response:
                if reply.add(chunk):
                    silence.reschedule(asyncio.get_running_loop().time() + timeout)
                    on_progress(reply.text, reply.written)
                if reply.written > max_tokens * _MOST_CHARS_A_TOKEN:  # the server ignores the limit
                    reply.finishes.append("length")
                    break
        finally:
            await response.aclose()
    if not reply.chunks:
        raise ModelError("model_unreachable")
    whole = litellm.stream_chunk_builder(
        reply.chunks, messages=request.messages, logging_obj=response.logging_obj
    )
    message, usage = reply.message(whole.choices[0].message), whole.usage
    # To a web page in place of a stream, litellm adds an ending of its own.
    if not (reply.written or usage.prompt_tokens or response.received_finish_reason):
        raise ModelError("model_unreachable")
    if not usage.prompt_tokens:  # none was reported, so this errs on the high side
        usage.prompt_tokens = prompt_bytes // 3
    usage.completion_tokens = usage.completion_tokens or min(reply.written // 3 + 1, max_tokens)
    answer, unopened = answers.without_thinking(message.content)
    reported = getattr(usage, "cost", None) if model.about.reports_cost else None
    completion = Completion(
        message.but(content=answer, model=model.name, reply_to=request.digest),
        cut_short="length" in reply.finishes
        or (bool(message.tool_calls) and usage.completion_tokens >= max_tokens),
        tokens_in=usage.prompt_tokens,
        tokens_out=usage.completion_tokens,
        usd=_billed(reply, reported) if _is_an_amount(reported) else model.cost(usage),
        began_in_thought=unopened,
    )
    return completion, next(filter(None, map(KNOWN.finishes.get, reply.finishes)), None)


def _is_an_amount(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf


def _billed(reply: "_Reply", cost: Any) -> float:
    """Give what a call was billed.

    With the person's own key at the maker, OpenRouter's figure is only its fee.
    """
    usages = [usage for chunk in reply.chunks if (usage := getattr(chunk, "usage", None))]
    own_key = [getattr(u, "cost_details", None) for u in usages if getattr(u, "is_byok", False)]
    upstream = own_key[-1].get("upstream_inference_cost") if own_key and own_key[-1] else 0
    return float(cost + (upstream or 0))


class _Reply:
    """What litellm loses when it joins the chunks is collected here."""

    def __init__(self) -> None:
        self.chunks: list[Any] = []
        self.text = ""
        self.written = 0
        self.finishes: list[str] = []
        self._refusal = ""
        self._details: list[dict[str, Any]] = []
        self._extras: dict[str, Any] = {}  # by the call's id

    def add(self, chunk: Any) -> bool:
        """Add a chunk, and say whether it held anything."""
        self.chunks.append(chunk)
        before = self.written
        for choice in chunk.choices:
            delta, fields = choice.delta, getattr(choice, "provider_specific_fields", None) or {}
            reasons = (fields.get("native_finish_reason"), choice.finish_reason)
            self.finishes += [str(reason).lower() for reason in reasons if reason]
            if choice.finish_reason in KNOWN.finishes:
                choice.finish_reason = "stop"  # joining the chunks allows only the usual ones
            self.text += delta.content or ""
            self._refusal += getattr(delta, "refusal", None) or ""
            self.written += len(delta.content or "")
            self.written += len(getattr(delta, "reasoning_content", None) or "")
            for detail in getattr(delta, "reasoning_details", None) or []:
                self._add_detail(dict(detail))
            for call in delta.tool_calls or []:
                self.written += 1 + len(getattr(call.function, "arguments", None) or "")
                if extra := getattr(call, "extra_content", None):
                    self._extras[call.id] = {"extra_content": extra}
        return self.written > before

    def _add_detail(self, piece: dict[str, Any]) -> None:
        """OpenRouter streams one signed block in pieces, and wants it back whole."""
        same = (piece.get("type"), piece.get("index"))
        block = next((b for b in self._details if (b.get("type"), b.get("index")) == same), None)
        if block is None or block.get("signature") or "data" in piece:  # those are whole
            self._details.append(piece)
            return
        for name, value in piece.items():
            if value:
                block[name] = (
                    (block.get(name) or "") + value if name in ("text", "summary") else value
                )

    def message(self, joined: Any) -> ChatMessage:
        calls: dict[str, ToolCall] = {}
        for call in joined.tool_calls or []:
            call_id = call.id if call.id and call.id not in calls else new_id("call_")
            fields = getattr(call, "provider_specific_fields", None) or {}
            calls[call_id] = ToolCall(
                id=call_id,
                name=call.function.name or "unnamed",
                arguments=call.function.arguments or "{}",
                provider_fields=fields | self._extras.get(call.id, {}) or None,
            )
        kinds = ("reasoning_content", "thinking_blocks", "reasoning_items")
        reasoning = {name: getattr(joined, name, None) for name in kinds}
        reasoning["reasoning_details"] = self._details
        return ChatMessage(
            role="assistant",
            content=joined.content or self._refusal,
            tool_calls=tuple(calls.values()),
            reasoning={name: value for name, value in reasoning.items() if value},
        )
