"""OpenAI's chat completions, and the providers that each speak a dialect of it."""

import itertools
import json
import re
import secrets

from tests.standins.model import text_of
from tests.standins.providers import rules
from tests.standins.providers.rules import THOUGHT, USAGE, Protocol, Refusal, Turn


def _without(value, *names):
    """For a dialect's own fields, which the SDK that checks the rest does not have."""
    if isinstance(value, dict):
        return {key: _without(inner, *names) for key, inner in value.items() if key not in names}
    return [_without(inner, *names) for inner in value] if isinstance(value, list) else value


class OpenAiChat(Protocol):
    own_fields = ()
    longest_id = 40

    def read(self, body):
        turns = []
        for message in body["messages"]:
            parts = message["content"] if isinstance(message.get("content"), list) else []
            calls = [(c["id"], c["function"]["name"]) for c in message.get("tool_calls") or []]
            role = message["role"].replace("developer", "system")
            images = sum(part["type"] == "image_url" for part in parts)
            turns.append(Turn(role, text_of(message), images, calls, message.get("tool_call_id")))
        return turns, [tool["function"]["name"] for tool in body.get("tools") or []]

    def check(self, body, turns):
        self.check_types(body)
        rules.check_pairs(turns)
        for tool in body.get("tools") or []:
            function = tool["function"]
            rules.check_schema(function["name"], function["parameters"], arrays_need_items=True)
        for turn in turns:
            if turn.role == "assistant" and not (turn.text or turn.calls):
                raise Refusal("Assistant message must have either content or tool_calls.")
            if any(len(call_id) > self.longest_id for call_id, _ in turn.calls):
                raise Refusal("Invalid 'tool_calls.id': string too long.")

    def check_types(self, body):
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

        rules.conforms(CompletionCreateParamsStreaming, _without(body, *self.own_fields))

    def thinking(self, body):
        """Deltas."""
        return []

    def call(self, position):
        return {"id": f"call_{secrets.token_hex(12)}"}

    def usage(self):
        return {
            "prompt_tokens": USAGE["read"],
            "completion_tokens": USAGE["written"],
            "total_tokens": USAGE["read"] + USAGE["written"],
            "prompt_tokens_details": {"cached_tokens": USAGE["cached"]},
        }

    def ending(self, chunk, finish):
        yield chunk({}, finish)
        yield chunk({}) | {"choices": [], "usage": self.usage()}

    def events(self, reply, body):
        def chunk(delta, finish=None):
            head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1}
            choice = {"index": 0, "delta": delta, "finish_reason": finish}
            return head | {"model": body["model"], "choices": [choice]}

        yield chunk({"role": "assistant", "content": ""})
        yield from map(chunk, self.thinking(body))
        for piece in reply.pieces():
            yield chunk({"content": piece})
        for index, (name, arguments) in enumerate(reply.calls):
            function = {"name": name, "arguments": rules.as_json(arguments)}
            call = {"index": index, "type": "function", "function": function, **self.call(index)}
            yield chunk({"tool_calls": [call]})
        if reply.breaks_with:
            error = {"code": "server_error", "message": reply.breaks_with}
            yield chunk({"content": ""}, "error") | {"error": error}
            return
        yield from self.ending(chunk, reply.finish or ("tool_calls" if reply.calls else "stop"))
        yield "data: [DONE]"

    def error(self, status, message):
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": None}}

    def listing(self, names):
        return {"object": "list", "data": [{"id": name, "object": "model"} for name in names]}


class OpenRouter(OpenAiChat):
    """With a Claude model behind it, whose rules for thinking it passes on."""

    COST = 0.0109
    own_fields = ("usage", "reasoning", "reasoning_details", "reasoning_content", "cache_control")
    overloaded = (502, "Provider returned error")

    def _prefix(self, body, messages):
        said = [(text_of(m), m.get("tool_calls"), m.get("reasoning_details")) for m in messages]
        return json.dumps(_without([body.get("tools"), said], "cache_control"))

    def check(self, body, turns):
        super().check(body, turns)
        for number, message in enumerate(body["messages"]):
            for block in message.get("reasoning_details") or []:
                signed_for = self.signed.get(block.get("signature"))
                if not signed_for or block.get("text") != "".join(THOUGHT):
                    raise Refusal("Invalid `signature` in `thinking` block")
                if signed_for != self._prefix(body, body["messages"][:number]):
                    raise Refusal("The `thinking` block is bound to a different conversation")

    def thinking(self, body):
        self.signed[signature := rules.signature()] = self._prefix(body, body["messages"])
        block = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        for piece in THOUGHT:
            yield {"reasoning": piece, "reasoning_details": [block | {"text": piece}]}
        yield {"content": "", "reasoning_details": [block | {"signature": signature}]}

    def usage(self):
        return super().usage() | {"cost": self.COST, "is_byok": False}

    def events(self, reply, body):
        yield ": OPENROUTER PROCESSING"
        yield from super().events(reply, body)

    def error(self, status, message):
        return {"error": {"code": status, "message": message}}

    def listing(self, names):
        about = {"pricing": {"prompt": "0.000002", "completion": "0.00001"}}
        about |= {"supported_parameters": ["tools", "max_tokens"]}
        return {"data": [{"id": name, **about} for name in names]}


class DeepSeek(OpenAiChat):
    own_fields = ("reasoning_content", "thinking")

    def check(self, body, turns):
        super().check(body, turns)
        replies = [message for message in body["messages"] if message["role"] == "assistant"]
        if not all("reasoning_content" in message for message in replies):
            raise Refusal("The `reasoning_content` in the thinking mode must be passed back.")

    def thinking(self, body):
        return [{"content": None, "reasoning_content": piece} for piece in THOUGHT]

    def ending(self, chunk, finish):
        yield chunk({"content": ""}, finish) | {"usage": self.usage()}


class Mistral(DeepSeek):
    def check(self, body, turns):
        OpenAiChat.check(self, body, turns)
        for before, turn in itertools.pairwise(turns):
            if (before.role, turn.role) == ("tool", "user"):
                raise Refusal("Unexpected role 'user' after role 'tool'")
            for call_id, _ in turn.calls:
                if not re.fullmatch(r"[a-zA-Z0-9]{9}", call_id):
                    raise Refusal(f"Tool call id was {call_id} but must be a-z, A-Z, 0-9, of 9.")

    def check_types(self, body):
        from mistralai.client.models import ChatCompletionStreamRequest

        rules.conforms(ChatCompletionStreamRequest, body, status=422)

    def thinking(self, body):
        for piece in THOUGHT:
            yield {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": piece}]}]}

    def call(self, position):
        return {"id": f"A{secrets.token_hex(4)}"}

    def error(self, status, message):
        return {"object": "error", "message": message, "type": "invalid_request_error"}


class Groq(OpenAiChat):
    def check_types(self, body):
        from groq.types.chat.completion_create_params import CompletionCreateParams

        rules.conforms(CompletionCreateParams, _without(body, "stream_options"))

    def thinking(self, body):
        return [{"reasoning": piece} for piece in THOUGHT]

    def ending(self, chunk, finish):
        yield chunk({}, finish) | {"x_groq": {"usage": self.usage()}, "usage": self.usage()}


class GeminiAsOpenAi(OpenAiChat):
    """Google's OpenAI-style endpoint, which signs the first call of each reply."""

    own_fields = ("extra_content",)

    def check(self, body, turns):
        super().check(body, turns)
        last_asked = max(n for n, turn in enumerate(turns) if turn.role == "user")
        for message in body["messages"][last_asked:]:
            for call in (message.get("tool_calls") or [])[:1]:
                given = call.get("extra_content", {}).get("google", {}).get("thought_signature")
                if given not in self.signed:
                    raise Refusal("Function call is missing a thought_signature.")

    def call(self, position):
        self.signed[signature := rules.signature()] = True
        signed = {"extra_content": {"google": {"thought_signature": signature}}}
        return super().call(position) | ({} if position else signed)
