"""Markdown as a plain tree. The writers get its text as data, so none of it is ever markup."""

import re
import unicodedata
from typing import Any, TypedDict

_CONTROLS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BREAK = re.compile(r"(?i)<br ?/?>")  # the only way to break a line in a table's cell
_BOX = re.compile(r"(?m)^(\s*[-*+] )\[([ xX])\] ")


class Node(TypedDict):
    kind: str  # markdown-it's name for it
    text: str
    link: str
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
    boxed = _BOX.sub(lambda box: f"{box[1]}{'☐' if box[2] == ' ' else '☑'} ", storable(markdown))
    return _node(SyntaxTreeNode(parser.parse(boxed)))


def pictures_in(markdown: str) -> bool:
    return bool(re.search(r"!\[[^\]\n]{0,500}\]\(", markdown))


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
        link=link if re.match(r"(?i)https?://|mailto:", link) and len(link) < 4000 else "",
        number=int(node.tag[1]) if kind == "heading" else int(attributes.get("start", 1)),
        align=str(attributes.get("style", "")).removeprefix("text-align:"),
        children=children,
    )


def runs_leftwards(text: str) -> bool:
    directions = [unicodedata.bidirectional(letter) for letter in text[:5000]]
    return directions.count("R") + directions.count("AL") > directions.count("L")
