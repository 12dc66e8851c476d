"""What the protocols share: a request in neutral form, refusals, and the checks common to all."""

import base64
import json
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from pydantic import TypeAdapter, ValidationError

THOUGHT = ("Let me ", "think.")
USAGE = {"read": 1110, "cached": 1000, "written": 50}


class Refusal(Exception):
    def __init__(self, message, status=400):
        self.message, self.status = message, status


@dataclass
class Turn:
    """One message, as any protocol would carry it."""

    role: str
    text: str = ""
    images: int = 0
    calls: list = field(default_factory=list)  # of (id, name)
    answers: str | None = None  # the id of the call that this is the result of


def signature():
    return base64.b64encode(secrets.token_bytes(192)).decode()


def as_json(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


@cache
def _adapter(kind):
    return TypeAdapter(kind)


def conforms(kind, body, status=400):
    """Check a request against a type from its maker's SDK. Unknown fields are refused."""

    def exhaust(value):  # pydantic checks an Iterable only as it is read
        if isinstance(value, dict):
            value = list(value.values())
        if isinstance(value, list | Iterator):
            for item in value:
                exhaust(item)

    try:
        exhaust(_adapter(kind).validate_python(body, extra="forbid"))
    except ValidationError as error:
        worst = max(error.errors(), key=lambda e: (e["type"] == "extra_forbidden", len(e["loc"])))
        raise Refusal(f"{'.'.join(map(str, worst['loc']))}: {worst['msg']}", status) from None


def check_pairs(turns):
    awaited = []
    for turn in [*turns, Turn("end")]:
        if turn.role == "tool":
            if turn.answers not in awaited:
                raise Refusal("A tool result must answer a call in the message before it.")
            awaited.remove(turn.answers)
        elif awaited:
            raise Refusal("A message with tool calls must be followed by tool messages.")
        awaited += [call_id for call_id, _ in turn.calls]


def check_schema(name, schema, *, arrays_need_items):
    if schema.get("type", "").lower() != "object" or {"anyOf", "oneOf", "allOf"} & set(schema):
        raise Refusal(
            f"Invalid schema for function '{name}': schema must have type 'object' and not have "
            "'oneOf'/'anyOf'/'allOf' at the top level."
        )

    def walk(part):
        if isinstance(part, dict):
            if str(part.get("type")).lower() == "array" and "items" not in part:
                raise Refusal(f"Invalid schema for function '{name}': array schema missing items.")
            part = list(part.values())
        if isinstance(part, list):
            for inner in part:
                walk(inner)

    if arrays_need_items:
        walk(schema)


class Protocol:
    """One provider's API. Subclasses have `read`, `check`, `events`, `error` and `listing`."""

    key_header = "Authorization"
    overloaded = (503, "The server is overloaded or not ready yet.")

    def __init__(self):
        self.signed = {}  # each signature that was given out -> what it was given for

    def key_of(self, http):
        return http.headers.get(self.key_header, "").removeprefix("Bearer ")

    def key_refusal(self):
        return Refusal("Incorrect API key provided.", 401)

    def encode(self, event):
        if isinstance(event, str):
            return f"{event}\n\n"
        named = f"event: {event['type']}\n" if "type" in event else ""
        return f"{named}data: {json.dumps(event)}\n\n"
