"""With untrusted input and private data both in the context, an outward action needs a person."""

import json
from typing import Any
from urllib.parse import unquote

from recado_core.text import urls
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_tools.tool import Tool


def is_outward(tool: Tool, arguments: dict[str, Any], context: Provenance) -> bool:
    if Mark.OUTWARD in tool.marks or (tool.outward_if and tool.outward_if(**arguments)):
        return True
    opened = tool.opens(**arguments) if tool.opens else ()
    return any(urls.exact(url) not in context.urls_found for url in opened)


def applies(tool: Tool, context: Provenance) -> bool:
    """A tool that reads private data itself, as the shell does, brings that mark along."""
    return Mark.UNTRUSTED in context.marks and Mark.PRIVATE in context.marks | tool.marks


def found_in(text: str, context: Provenance) -> Provenance:
    """For text from the person, a search or a page: its URLs, but none that the model wrote first."""
    composed = set(context.urls_composed)
    found = (url for url in urls.find(text) if urls.loose(url) not in composed)
    return Provenance(urls_found=tuple(map(urls.exact, found)))


def composed_in(reply: ChatMessage, context: Provenance) -> Provenance:
    written = "\n".join([reply.content, *(_unescaped(c.arguments) for c in reply.tool_calls)])
    found = set(context.urls_found)
    composed = (url for url in urls.find(written) if urls.exact(url) not in found)
    # One URL can ride in another's query, to be echoed from there.
    inner = [one for url in composed for one in (url, *urls.find(unquote(url).partition("=")[2]))]
    return Provenance(urls_composed=tuple(map(urls.loose, inner)))


def _unescaped(arguments: str) -> str:
    try:
        plain = json.dumps(json.loads(arguments), ensure_ascii=False)
    except (ValueError, RecursionError):
        return arguments  # no tool will run with these
    return plain.replace("\\n", " ").replace('\\"', " ").encode("utf-8", "replace").decode()
