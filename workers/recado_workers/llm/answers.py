"""Telling an answer from the rest of what a model writes: thinking, and calls written as text."""

import json
import re
from collections.abc import Collection

from recado_workers.llm.providers import KNOWN

_CLOSES = dict(KNOWN.thinking.marks)
_CODE = r"```.*?(?:```|\Z)|`[^`\n]*`"
_MARK = re.compile("|".join([_CODE, *map(re.escape, [*_CLOSES, *_CLOSES.values()])]), re.S)
_CALL_MARKS = ("<tool_call", "<function_call", "<function=", "<invoke name=", "[TOOL_CALLS]")
_CALL_MARKS += ("<|python_tag|>", "<|tool_call", "<｜tool▁call", "<｜DSML｜")  # type: ignore[assignment]
_CALL_MARK = re.compile("|".join([_CODE, *map(re.escape, _CALL_MARKS)]), re.S)
_JSON_CALL = re.compile(
    r'\{\s*"(?:name|tool|tool_name|tool_calls?|function|type|id|arguments)"\s*:'
)
_NAMES, _ARGUMENTS = {"name", "tool", "tool_name"}, {"arguments", "parameters", "args", "input"}
_MOST_CANDIDATES = 50


def without_thinking(written: str) -> tuple[str, bool]:
    """The answer; and whether the thinking had no opening mark. Marks shown as code stay."""
    kept, at, unopened = "", 0, False
    while found := _MARK.search(written, at):
        if close := _CLOSES.get(found[0]):
            end = written.find(close, found.end())
            if end < 0 and not _starts_a_line(kept + written[at : found.start()]):
                break  # a mark that is only mentioned
            kept += written[at : found.start()]
            at = end + len(close) if end >= 0 else len(written)
        elif found[0] in _CLOSES.values():
            kept, at, unopened = "", found.end(), True
        else:
            kept, at = kept + written[at : found.end()], found.end()
    answer = kept + written[at:]
    return (answer if answer == written else answer.strip()), unopened


def _starts_a_line(before: str) -> bool:
    return not before.rpartition("\n")[2].strip()


def preview(written: str, *, begins_in_thought: bool) -> str:
    """What is safe to show of a reply that is still being written."""
    if begins_in_thought and not any(close in written for close in _CLOSES.values()):
        return ""
    shown = without_thinking(written)[0]
    starts = [m.start() for m in _CALL_MARK.finditer(shown) if m[0] in _CALL_MARKS]
    starts += [m.start() for m in _JSON_CALL.finditer(shown)]
    # The start of a mark, whose rest has not come yet.
    unfinished = re.search(r'([<\[◁][^\s<]{0,25}|\[?\s*\{\s*("\w*"?)?)\Z', shown[-40:])
    if unfinished and any(
        mark.startswith(unfinished[0]) or "{" in unfinished[0] for mark in (*_CLOSES, *_CALL_MARKS)
    ):
        starts.append(len(shown) - len(unfinished[0]))
    return re.sub(r"(```\w*\s*)?\[?\s*\Z", "", shown[: min(starts)]) if starts else shown


def holds_a_call(answer: str, tools: Collection[str], asked: str) -> bool:
    """Say whether an answer has a tool call written as text.

    `asked` is the person's message: one that names a tool may be asking for an example.
    """
    if any(found[0] in _CALL_MARKS for found in _CALL_MARK.finditer(answer)):
        return True
    for start in list(_JSON_CALL.finditer(answer))[:_MOST_CANDIDATES]:
        try:
            value, end = json.JSONDecoder().raw_decode(answer, start.start())
        except (ValueError, RecursionError):
            continue  # not JSON after all
        name = next((value[key] for key in _NAMES & value.keys()), None)
        if isinstance(name, str) and _ARGUMENTS & value.keys() and "description" not in value:
            rest = re.sub(r'```\w*|"\w+"|[\W_]', "", answer[: start.start()] + answer[end:])
            if (name in tools and name not in asked) or (not rest and "json" not in asked.lower()):
                return True
    return False
