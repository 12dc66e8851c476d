"""Tool schemas from other people's servers, in the form that every provider accepts."""

from typing import Any

Schema = dict[str, Any]
_CHOICES = ("anyOf", "oneOf")
_COMBINED = (*_CHOICES, "allOf")
_NOT_AT_THE_TOP = (*_COMBINED, "not", "enum", "const", "$ref", "$schema")
_HOLD_ONE = ("items", "additionalProperties", "not")
_HOLD_NAMED = ("properties", "$defs", "definitions")


def acceptable(tool: Schema) -> Schema:
    """Simplify a schema until providers accept it.

    It may allow more than the original did. The tool itself still checks its arguments.
    """
    function = tool["function"]
    parameters = _with_items(_one_object(function["parameters"]))
    return {**tool, "function": {**function, "parameters": parameters}}


def _one_object(schema: Schema) -> Schema:
    def resolved(part: Schema) -> Schema:
        section, _, name = str(part.get("$ref", "")).removeprefix("#/").partition("/")
        return {**schema.get(section, {}).get(name, {}), **part}

    top = resolved(schema)
    merged = {key: value for key, value in top.items() if key not in _NOT_AT_THE_TOP}
    properties, required = dict(top.get("properties") or {}), list(top.get("required") or [])
    for key in _COMBINED:
        branches = [resolved(branch) for branch in top.get(key, []) if isinstance(branch, dict)]
        for branch in branches:
            for name, one in branch.get("properties", {}).items():
                before = properties.setdefault(name, one)
                properties[name] = one if before == one else {"anyOf": [before, one]}
        needs = [branch.get("required", []) for branch in branches]
        needed = all if key in _CHOICES else any
        required += [name for name in properties if needs and needed(name in n for n in needs)]
        if key in _CHOICES and len(forms := sorted({" + ".join(n) for n in needs if n})) > 1:
            merged["description"] = f"{merged.get('description', '')} Give {', or '.join(forms)}."
    merged |= {"type": "object", "properties": properties}
    return merged | ({"required": list(dict.fromkeys(required))} if required else {})


def _with_items(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    fixed = dict(schema)
    if isinstance(fixed.get("items"), list):  # a tuple, in the drafts before 2020
        fixed["items"] = {"anyOf": fixed["items"]} if fixed["items"] else {}
    for key, value in fixed.items():
        if key in _HOLD_ONE:
            fixed[key] = _with_items(value)
        elif key in _HOLD_NAMED and isinstance(value, dict):
            fixed[key] = {name: _with_items(one) for name, one in value.items()}
        elif key in (*_COMBINED, "prefixItems") and isinstance(value, list):
            fixed[key] = list(map(_with_items, value))
    kinds = fixed.get("type")
    if "array" in (kinds if isinstance(kinds, list) else [kinds]) and not fixed.get("items"):
        fixed["items"] = {"anyOf": [{"type": kind} for kind in ("string", "number", "object")]}
    return fixed
