"""OpenAI's Responses API."""

import itertools
import secrets

from tests.standins.providers import rules
from tests.standins.providers.chat import OpenAiChat
from tests.standins.providers.rules import USAGE, Refusal, Turn


def _parts(content):
    return [{"type": "input_text", "text": content}] if isinstance(content, str) else content


def _as_the_sdk_types_it(item):
    """The service takes these as litellm sends them; the SDK's types are narrower."""
    if item.get("role") == "assistant":
        return {"role": "assistant", "content": "".join(p["text"] for p in _parts(item["content"]))}
    return item


class Responses(OpenAiChat):
    def read(self, body):
        turns = [Turn("system", body["instructions"])] if body.get("instructions") else []
        for item in body["input"]:
            if item.get("type") == "function_call":
                if turns[-1].role != "assistant":
                    turns.append(Turn("assistant"))
                turns[-1].calls.append((item["call_id"], item["name"]))
            elif item.get("type") == "function_call_output":
                said = "".join(part["text"] for part in _parts(item["output"]))
                turns.append(Turn("tool", said, answers=item["call_id"]))
            elif "role" in item:
                parts = _parts(item["content"])
                images = sum(part["type"] == "input_image" for part in parts)
                turns.append(Turn(item["role"], "".join(p.get("text", "") for p in parts), images))
        return turns, [tool["name"] for tool in body.get("tools") or []]

    def check(self, body, turns):
        from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

        typed = body | {"input": list(map(_as_the_sdk_types_it, body["input"]))}
        rules.conforms(ResponseCreateParamsStreaming, typed)
        rules.check_pairs(turns)
        for tool in body.get("tools") or []:
            rules.check_schema(tool["name"], tool["parameters"], arrays_need_items=True)
        for item, following in zip(body["input"], [*body["input"][1:], {}], strict=True):
            if len(item.get("call_id", "")) > 64:
                raise Refusal("Invalid 'input.call_id': string too long.")
            if item.get("type") == "reasoning":
                if self.signed.get(item.get("encrypted_content")) != item["id"]:
                    raise Refusal(f"The encrypted content for {item['id']} could not be verified.")
                if following.get("role", "assistant") != "assistant" or not following:
                    raise Refusal(f"{item['id']} was provided without its required following item.")

    def events(self, reply, body):
        numbers = itertools.count()

        def event(kind, **fields):
            return {"type": f"response.{kind}", "sequence_number": next(numbers), **fields}

        response = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"]}
        response |= {"output": [], "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        yield event("created", response=response | {"status": "in_progress"})
        self.signed[signature := rules.signature()] = thought = f"rs_{secrets.token_hex(12)}"
        items = [
            {"type": "reasoning", "id": thought, "summary": [], "encrypted_content": signature}
        ]
        if reply.text:
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            items.append(
                {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
            )
        for name, arguments in reply.calls:
            ids = {"id": f"fc_{secrets.token_hex(12)}", "call_id": f"call_{secrets.token_hex(12)}"}
            made = {"name": name, "arguments": rules.as_json(arguments)}
            items.append({"type": "function_call", **ids, **made})
        for index, item in enumerate(items):
            empty = {k: type(v)() for k, v in item.items() if k in ("content", "arguments")}
            at = {"output_index": index, "item_id": item["id"]}
            yield event("output_item.added", output_index=index, item=item | empty)
            if item["type"] == "message":
                for piece in reply.pieces():
                    yield event("output_text.delta", **at, content_index=0, delta=piece)
            if item["type"] == "function_call":
                yield event("function_call_arguments.delta", **at, delta=item["arguments"])
            yield event("output_item.done", output_index=index, item=item)
        usage = {
            "input_tokens": USAGE["read"],
            "input_tokens_details": {"cached_tokens": USAGE["cached"]},
            "output_tokens": USAGE["written"],
            "output_tokens_details": {"reasoning_tokens": 20},
            "total_tokens": USAGE["read"] + USAGE["written"],
        }
        response |= {"output": items, "usage": usage}
        if reply.breaks_with:
            error = {"code": "server_error", "message": reply.breaks_with}
            yield event("failed", response=response | {"status": "failed", "error": error})
        elif reply.finish:
            why = {"reason": "max_output_tokens" if reply.finish == "length" else reply.finish}
            ended = {"status": "incomplete", "incomplete_details": why}
            yield event("incomplete", response=response | ended)
        else:
            yield event("completed", response=response | {"status": "completed"})
