"""Google's Gemini API."""

import base64
import json

from tests.standins.providers import rules
from tests.standins.providers.rules import USAGE, Protocol, Refusal, Turn

# What Google documents for a call that another model made.
_UNSIGNED = base64.b64encode(b"skip_thought_signature_validator").decode()
_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}


def _either(fields, name):
    """It takes each field's name in snake case or in camel case."""
    first, *rest = name.split("_")
    return fields.get(name) or fields.get(first + "".join(map(str.title, rest)))


def _declarations(body):
    return [one for tool in body.get("tools", []) for one in _either(tool, "function_declarations")]


class Gemini(Protocol):
    key_header = "x-goog-api-key"
    overloaded = (503, "The model is overloaded. Please try again later.")

    def key_of(self, http):
        return super().key_of(http) or http.query.get("key")

    def key_refusal(self):
        return Refusal("API key not valid. Please pass a valid API key.")

    def read(self, body):
        system = (_either(body, "system_instruction") or {}).get("parts", [])
        turns = [Turn("system", part["text"]) for part in system]
        for content in body["contents"]:
            turn = Turn("assistant" if content.get("role") == "model" else "user")
            for part in content["parts"]:
                turn.text += "" if part.get("thought") else part.get("text", "")
                turn.images += bool(_either(part, "inline_data"))
                if call := _either(part, "function_call"):
                    turn.calls.append((call["name"], call["name"]))
                if result := _either(part, "function_response"):
                    said = result["response"].get("content", result["response"])
                    turns.append(Turn("tool", str(said), answers=result["name"]))
            if turn.text or turn.images or turn.calls:
                turns.append(turn)
        return turns, [declared["name"] for declared in _declarations(body)]

    def check(self, body, turns):
        from google.genai import types

        kinds = {"contents": list[types.Content], "tools": list[types.Tool]}
        kinds |= {"system_instruction": types.Content, "systemInstruction": types.Content}
        kinds |= {"generationConfig": types.GenerationConfig, "toolConfig": types.ToolConfig}
        for name, value in body.items():
            if name not in kinds:
                raise Refusal(f'Invalid JSON payload received. Unknown name "{name}".')
            rules.conforms(kinds[name], value)
        rules.check_pairs(turns)
        for declared in _declarations(body):
            if "parameters" in declared:
                rules.check_schema(declared["name"], declared["parameters"], arrays_need_items=True)
        contents = body["contents"]
        if not all(content["parts"] for content in contents):
            raise Refusal("contents.parts must not be empty.")
        asked = [
            n
            for n, c in enumerate(contents)
            if c.get("role") != "model" and "text" in c["parts"][0]
        ]
        for content in contents[asked[-1] :]:
            for first in [p for p in content["parts"] if _either(p, "function_call")][:1]:
                if _either(first, "thought_signature") not in (*self.signed, _UNSIGNED):
                    raise Refusal("Function call is missing a thought_signature.")

    def events(self, reply, body):
        def chunk(parts, **more):
            candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **more}
            return {"candidates": [candidate], "modelVersion": "gemini", "responseId": "r1"}

        for piece in reply.pieces():
            yield chunk([{"text": piece}])
        calls = [{"functionCall": {"name": name, "args": args}} for name, args in reply.calls]
        self.signed[signature := rules.signature()] = True
        parts = calls or [{"text": ""}]
        parts[0]["thoughtSignature"] = signature
        if calls:
            yield chunk(calls)
            parts = [{"text": ""}]
        if reply.breaks_with:
            yield self.error(503, reply.breaks_with)
            return
        usage = {
            "promptTokenCount": USAGE["read"],
            "cachedContentTokenCount": USAGE["cached"],
            "candidatesTokenCount": USAGE["written"] - 20,
            "thoughtsTokenCount": 20,
            "totalTokenCount": USAGE["read"] + USAGE["written"],
        }
        reason = "MAX_TOKENS" if reply.finish == "length" else reply.finish or "STOP"
        yield chunk(parts, finishReason=reason) | {"usageMetadata": usage}

    def encode(self, event):
        return f"data: {json.dumps(event)}\r\n\r\n"

    def error(self, status, message):
        error = {"code": status, "message": message, "status": _STATUSES.get(status, "UNAVAILABLE")}
        if message == self.key_refusal().message:
            error["details"] = [{"reason": "API_KEY_INVALID", "domain": "googleapis.com"}]
        return {"error": error}

    def listing(self, names):
        methods = {"supportedGenerationMethods": ["generateContent"]}
        return {"models": [{"name": f"models/{name}", **methods} for name in names]}
