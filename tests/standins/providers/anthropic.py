"""Anthropic's Messages API."""

import json
import re
import secrets

from tests.standins.providers import rules
from tests.standins.providers.rules import THOUGHT, USAGE, Protocol, Refusal, Turn

_ERRORS = {401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error"}
_ERRORS |= {500: "api_error", 529: "overloaded_error"}


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _prefix(body, messages):
    """What thinking is signed against. Where the cache is marked does not count."""
    parts = [body.get("system"), body.get("tools"), [_blocks(m["content"]) for m in messages]]
    return re.sub(r'(, )?"cache_control": \{.*?\}', "", json.dumps(parts))


class Anthropic(Protocol):
    key_header = "x-api-key"
    overloaded = (529, "Overloaded")

    def read(self, body):
        turns = [Turn("system", block["text"]) for block in _blocks(body.get("system"))]
        for message in body["messages"]:
            turn = Turn(message["role"])
            for block in _blocks(message["content"]):
                turn.text += block.get("text", "")
                turn.images += block["type"] == "image"
                if block["type"] == "tool_use":
                    turn.calls.append((block["id"], block["name"]))
                if block["type"] == "tool_result":
                    said = "".join(part["text"] for part in _blocks(block.get("content")))
                    turns.append(Turn("tool", said, answers=block["tool_use_id"]))
            if turn.text or turn.images or turn.calls:
                turns.append(turn)
        return turns, [tool["name"] for tool in body.get("tools", [])]

    def check(self, body, turns):
        from anthropic.types.message_create_params import MessageCreateParamsStreaming

        rules.conforms(MessageCreateParamsStreaming, body)
        rules.check_pairs(turns)
        for tool in body.get("tools", []):
            rules.check_schema(tool["name"], tool["input_schema"], arrays_need_items=False)
        if json.dumps(body).count('"cache_control"') > 4:
            raise Refusal("A maximum of 4 blocks with cache_control may be provided.")
        ids = [call_id for turn in turns for call_id, _ in turn.calls]
        if len(set(ids)) < len(ids):
            raise Refusal("tool_use ids must be unique")
        if not all(re.fullmatch(r"[\w-]+", call_id, re.ASCII) for call_id in ids):
            raise Refusal("tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'")
        if body["messages"][-1]["role"] != "user":
            raise Refusal("This model does not support assistant message prefill.")
        for number, message in enumerate(body["messages"]):
            if not message["content"]:
                raise Refusal(f"messages.{number}: all messages must have non-empty content")
            for block in _blocks(message["content"]):
                if block["type"] == "text" and not block["text"].strip():
                    raise Refusal("messages: text content blocks must contain non-whitespace text")
                if block["type"] == "thinking":
                    self._check_thinking(block, _prefix(body, body["messages"][:number]))

    def _check_thinking(self, block, prefix):
        if block["signature"] not in self.signed or block["thinking"] != "".join(THOUGHT):
            raise Refusal("Invalid `signature` in `thinking` block")
        if self.signed[block["signature"]] != prefix:
            raise Refusal("The `thinking` block is bound to a different conversation")

    def events(self, reply, body):
        usage = {
            "input_tokens": USAGE["read"] - USAGE["cached"],
            "cache_read_input_tokens": USAGE["cached"],
            "cache_creation_input_tokens": 0,
        }
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
        message |= {"model": body["model"], "usage": usage | {"output_tokens": 1}}
        yield {"type": "message_start", "message": message}
        self.signed[signature := rules.signature()] = _prefix(body, body["messages"])
        thought = [{"type": "thinking_delta", "thinking": piece} for piece in THOUGHT]
        thought.append({"type": "signature_delta", "signature": signature})
        blocks = [({"type": "thinking", "thinking": "", "signature": ""}, thought)]
        if reply.text:
            said = ({"type": "text_delta", "text": piece} for piece in reply.pieces())
            blocks.append(({"type": "text", "text": ""}, said))
        for name, arguments in reply.calls:
            whole, call_id = rules.as_json(arguments), f"toolu_01{secrets.token_hex(11)}"
            deltas = [
                {"type": "input_json_delta", "partial_json": p} for p in (whole[:5], whole[5:])
            ]
            blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
        for index, (block, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        if reply.breaks_with:
            yield self.error(529, reply.breaks_with)
            return
        usual = "tool_use" if reply.calls else "end_turn"
        reason = "max_tokens" if reply.finish == "length" else reply.finish or usual
        usage |= {"output_tokens": USAGE["written"]}
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}

    def error(self, status, message):
        kind = _ERRORS.get(status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def listing(self, names):
        return {"data": [{"type": "model", "id": name} for name in names], "has_more": False}
