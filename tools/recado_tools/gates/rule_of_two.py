"""With untrusted input and private data both in the context, an outward action needs a person."""

import json
import re
from typing import Any
from urllib.parse import unquote

from markdown_it.common.utils import unescapeAll

from recado_core.text import urls
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_tools.tool import Tool

MOST_LINKS_UNASKED = 8  # each choice among a page's links can tell its author something
_LINK_TARGET = re.compile(r"\]\(\s*<?((?:[^\s()<>]|\([^\s()]*\))*)")


def is_outward(tool: Tool, arguments: dict[str, Any], context: Provenance) -> bool:
    if Mark.OUTWARD in tool.marks or (
        tool.traffic.outward_if and tool.traffic.outward_if(**arguments)
    ):
        return True
    opened = tool.traffic.opens(**arguments) if tool.traffic.opens else ()
    return any(urls.exact(url) not in context.urls_found for url in opened)


def applies(tool: Tool, context: Provenance) -> bool:
    """A tool that reads private data itself, as the shell does, brings that mark along."""
    return Mark.UNTRUSTED in context.marks and Mark.PRIVATE in context.marks | tool.marks


def links_followed(tool: Tool, arguments: dict[str, Any], context: Provenance) -> list[str]:
    """List what a call picks from among the links and buttons that pages offered."""
    if tool.traffic.clicks:
        return [tool.target or tool.name]
    opened = tool.traffic.opens(**arguments) if tool.traffic.opens else ()
    return [url for url in opened if urls.exact(url) in context.urls_on_pages]


def with_links_in_sight(markdown: str, context: Provenance) -> str:
    """Break each link whose address the model composed, so that it shows beside its words."""

    def shown(link: re.Match[str]) -> str:
        is_to_the_web = "://" in unescapeAll(link[1])
        return (
            "] " + link[0][1:]
            if is_to_the_web and urls.exact(link[1]) not in context.urls_found
            else link[0]
        )

    return _LINK_TARGET.sub(shown, markdown) if Mark.UNTRUSTED in context.marks else markdown


def found_in(text: str, context: Provenance, *, on_a_page: bool = False) -> Provenance:
    """Give the URLs in text from the person, a search or a page, but none that the model wrote
    first.
    """
    composed = set(context.urls_composed)
    found = tuple(urls.exact(url) for url in urls.find(text) if urls.loose(url) not in composed)
    known = set(context.urls_found)
    new = tuple(url for url in found if url not in known) if on_a_page else ()
    return Provenance(urls_found=found, urls_on_pages=new)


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
