"""Ollama's own chat API."""

import json

from tests.standins.providers.rules import THOUGHT, USAGE, Protocol, Refusal, Turn


class Ollama(Protocol):
    key_header = None
    overloaded = (503, "server busy, please try again.  maximum pending requests exceeded")

    def read(self, body):
        turns = []
        for message in body["messages"]:
            calls = [(None, call["function"]["name"]) for call in message.get("tool_calls") or []]
            images = len(message.get("images") or [])
            turns.append(Turn(message["role"], message.get("content") or "", images, calls))
        return turns, [tool["function"]["name"] for tool in body.get("tools") or []]

    def check(self, body, turns):
        from ollama import Message, Options, Tool
        from pydantic import ValidationError

        try:  # the server passes over fields that it does not know
            Options.model_validate(body.get("options") or {})
            for tool in body.get("tools") or []:
                Tool.model_validate(tool)
            for message in body["messages"]:
                images = [{"value": image} for image in message.get("images") or []]
                Message.model_validate(message | {"images": images})
        except ValidationError as error:
            raise Refusal(f"json: cannot unmarshal: {error}") from None

    def events(self, reply, body):
        def line(**fields):
            message = {"role": "assistant", "content": "", **fields}
            return {"model": body["model"], "created_at": "", "message": message, "done": False}

        if "think>" not in reply.text:  # a model that Ollama has no parser for thinks aloud
            yield from (line(thinking=piece) for piece in THOUGHT)
        yield from (line(content=piece) for piece in reply.pieces())
        if calls := [{"function": {"name": n, "arguments": a}} for n, a in reply.calls]:
            yield line(tool_calls=calls)
        if reply.breaks_with:
            yield self.error(500, reply.breaks_with)
            return
        counts = {"prompt_eval_count": USAGE["read"], "eval_count": USAGE["written"]}
        yield line() | {"done": True, "done_reason": reply.finish or "stop", **counts}

    def encode(self, event):
        return json.dumps(event) + "\n"

    def error(self, status, message):
        return {"error": message}
