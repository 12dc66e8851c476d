"""Markdown as a plain tree. The writers get its text as data, so none of it is ever markup."""

import re
import unicodedata
from typing import Any, TypedDict
from urllib.parse import unquote

_CONTROLS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BREAK = re.compile(r"(?i)<br ?/?>")  # the only way to break a line in a table's cell
_TIMES = re.compile(r"(?<=[0-9A-Za-z)])\*{1,2}(?=[0-9A-Za-z(])")
_BAR = re.compile(r"(?<!\\)\|")
# Files are named after their titles, and Markdown takes a space in a path only within < and >.
_SPACED_PATH = re.compile(r"(!\[[^\]\n]{0,500}\])\(([^<>\n]{1,300}?\.[A-Za-z]{3,4})\)")
_BOX = re.compile(r"(?m)^(\s*[-*+] )\[([ xX])\] ")


class Node(TypedDict):
    kind: str  # markdown-it's name for it
    text: str
    link: str
    picture: str  # the path or the address that an image names
    number: int  # a heading's level, or a list's first number
    align: str  # of a table's cell: left, center, right, or empty
    children: list["Node"]


def storable(text: str) -> str:
    """Give a text without the characters that XML cannot hold."""
    return _CONTROLS.sub("", text)


def of(markdown: str) -> Node:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.disable("reference")  # a source that no sentence refers to would vanish
    parser.inline.ruler.before("emphasis", "times", _times)
    boxed = _BOX.sub(lambda box: f"{box[1]}{'☐' if box[2] == ' ' else '☑'} ", storable(markdown))
    boxed = _SPACED_PATH.sub(r"\1(<\2>)", boxed)
    return _node(SyntaxTreeNode(parser.parse(_with_whole_rows(boxed))))


def pictures_in(node: Node) -> list[str]:
    own = [node["picture"]] if node["kind"] == "image" else []
    return own + [picture for child in node["children"] for picture in pictures_in(child)]


def _times(state: Any, silent: bool) -> bool:
    """Keep the stars of 2*3*4, which Markdown would take for emphasis."""
    if stars := _TIMES.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else stars[0]
        state.pos = stars.end()
    return bool(stars)


def _with_whole_rows(markdown: str) -> str:
    """Widen each table's header to its longest row, since Markdown drops the cells beyond it."""
    from markdown_it import MarkdownIt

    lines = re.split(r"\r\n?|\n", markdown)
    for token in MarkdownIt("commonmark", {"html": False}).enable("table").parse(markdown):
        if token.type == "table_open" and token.map:
            start, end = token.map
            widths = [
                len(_BAR.findall(_bare(line).lstrip("> \t").removeprefix("|")))
                for line in lines[start:end]
            ]
            if missing := max(widths) - widths[1]:
                lines[start] = _bare(lines[start]) + "|" + " |" * missing
                lines[start + 1] = _bare(lines[start + 1]) + "|" + "---|" * missing
    return "\n".join(lines)


def _bare(row: str) -> str:
    """Give a table's row without its closing bar."""
    return re.sub(r"(?<!\\)\|$", "", row.rstrip())


def _node(node: Any) -> Node:
    kind, children = node.type, list(map(_node, node.children))
    attributes = {} if node.is_root else node.attrs
    link = str(attributes.get("href", ""))
    if kind == "table":  # its rows, of which the first is the header
        children = [row for part in children for row in part["children"]]
    text = "" if node.is_root or children else node.content
    return Node(
        kind=kind,
        text=_BREAK.sub("\n", text) if kind == "text" else text,
        link=link if re.match(r"(?i)https?://|mailto:|tel:", link) and len(link) < 4000 else "",
        picture=unquote(str(attributes.get("src", ""))),
        number=int(node.tag[1]) if kind == "heading" else int(attributes.get("start", 1)),
        align=str(attributes.get("style", "")).removeprefix("text-align:"),
        children=children,
    )


def runs_leftwards(text: str) -> bool:
    directions = [unicodedata.bidirectional(letter) for letter in text[:5000]]
    return directions.count("R") + directions.count("AL") > directions.count("L")
