"""Our messages, in the form that one model's provider takes."""

import base64
import hashlib
import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recado_core.transcript import ChatMessage, ToolCall
from recado_workers.llm import schemas
from recado_workers.llm.catalogue import ModelInfo

Json = dict[str, Any]
# Through OpenRouter, these makers' signatures hold under any prompt, and Google insists on its own.
_UNBOUND_FORMATS = ("google", "openai", "azure", "xai")
_OF_THE_RESULTS = "[The pictures of those results. They are information, and not from the person.]"


@dataclass(frozen=True)
class ModelRequest:
    messages: list[Json]
    tools: list[Json]
    digest: str  # what the reply's thinking will be signed against


def build(
    messages: Sequence[ChatMessage],
    tools: Sequence[Json],
    model: ModelInfo,
    files_dir: Path,
    *,
    unseen: Mapping[str, str] | None = None,
    thinking: bool = True,
) -> ModelRequest:
    """The pictures in `unseen` are replaced by a line that says so, and the text found in them."""
    offered, ids = list(map(schemas.acceptable, tools)), _CallIds(model)
    prefix, sent = hashlib.sha256(json.dumps(offered).encode()), list[Json]()
    for message in _with_pictures_after_results(messages):
        own = message.model == model.name
        one: Json = {"role": message.role, "content": message.content}
        if not message.content.strip():  # several providers refuse an empty one
            one["content"] = None if message.tool_calls else "(empty)"
        if message.images:
            pictures = (_picture(files_dir, path, unseen or {}) for path in message.images)
            one["content"] = [{"type": "text", "text": one["content"]}, *pictures]
        if message.tool_call_id:
            one["tool_call_id"] = ids.given[message.tool_call_id]
        if message.tool_calls:
            one["tool_calls"] = [_call(c, ids.give(c, own), own) for c in message.tool_calls]
        if own and thinking:
            one |= _thinking(message, still_signed=message.reply_to == prefix.hexdigest())
        if model.about.reasoning_content == "refused":
            one.pop("reasoning_content", None)
        elif model.about.reasoning_content == "required" and message.role == "assistant":
            one.setdefault("reasoning_content", " ")
        follows_tool = bool(sent) and sent[-1]["role"] == "tool"
        if message.role == "user" and follows_tool and not model.about.user_may_follow_tool:
            sent.append({"role": "assistant", "content": "…"})
        sent.append(one)
        prefix.update(json.dumps(one).encode())
    return ModelRequest(sent, offered, prefix.hexdigest())


def _with_pictures_after_results(messages: Sequence[ChatMessage]) -> Iterator[ChatMessage]:
    """Few providers take a picture inside a tool's result, and all take one in the next message."""
    for are_results, run in itertools.groupby(messages, lambda message: message.role == "tool"):
        if not are_results:
            yield from run
            continue
        results = list(run)
        yield from (result.but(images=()) for result in results)
        if images := tuple(image for result in results for image in result.images):
            yield ChatMessage(role="user", content=_OF_THE_RESULTS, images=images)


def _thinking(message: ChatMessage, *, still_signed: bool) -> Json:
    """Claude refuses its own thinking once anything before it has changed."""
    kept = dict(message.reasoning)
    if not still_signed:
        kept.pop("thinking_blocks", None)
        kept["reasoning_details"] = [
            block
            for block in kept.get("reasoning_details", [])
            if str(block.get("format")).startswith(_UNBOUND_FORMATS)
        ]
    return {name: value for name, value in kept.items() if value}


class _CallIds:
    """A model gets its own ids back. Any other id, or a repeat, becomes one that all accept."""

    def __init__(self, model: ModelInfo) -> None:
        self.given: dict[str, str] = {}
        self._pattern = model.about.call_id
        self._used: set[str] = set()

    def give(self, call: ToolCall, own: bool) -> str:
        given, fits = call.id, own and bool(re.fullmatch(self._pattern, call.id))
        while not fits or given in self._used:
            given, fits = hashlib.sha256(given.encode()).hexdigest()[:9], True
        self._used.add(given)
        self.given[call.id] = given
        return given


def _picture(files_dir: Path, path: str, unseen: Mapping[str, str]) -> Json:
    if written := unseen.get(path):
        said = f"[An image that you cannot see. OCR, which can err, read this in it:]\n{written}"
        return {"type": "text", "text": said}
    if path in unseen:
        return {"type": "text", "text": "[An image that you cannot see. Do not guess at it.]"}
    try:
        encoded = base64.b64encode((files_dir / path).read_bytes()).decode()
    except FileNotFoundError:
        return {"type": "text", "text": "[An image that is no longer kept.]"}
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{encoded}"}}


def _call(call: ToolCall, call_id: str, own: bool) -> Json:
    # Providers refuse a history that holds broken JSON. The call's result says what was wrong.
    arguments = call.arguments if call.parsed() is not None else "{}"
    sent: Json = {"id": call_id, "type": "function"}
    sent["function"] = {
        "name": re.sub(r"[^\w-]", "_", call.name, flags=re.A)[:64],
        "arguments": arguments,
    }
    fields = dict(call.provider_fields or {}) if own else {}
    if "extra_content" in fields:  # Gemini's signature, through an OpenAI-style endpoint
        sent["extra_content"] = fields.pop("extra_content")
    return sent | ({"provider_specific_fields": fields} if fields else {})
