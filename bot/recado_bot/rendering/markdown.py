"""Reading Markdown. What is not clearly markup stays as it was written."""

import re
from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from recado_bot.rendering.styled import Style, Styled, StyledSpan

_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 50})
_PARSER.enable(["table", "strikethrough"]).disable(["reference", "lheading"])
_EMPHASIS: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strike"}
_WEB_LINK = re.compile(r"https?://[^\s/]+\.[^\s/]", re.IGNORECASE)


def render(markdown: str) -> Styled:
    tokens = _PARSER.parse(markdown)
    if any(token.level >= _PARSER.options["maxNesting"] - 1 for token in tokens):
        return Styled(markdown)  # the parser drops what is nested deeper
    writer = _Writer()
    writer.blocks(Node(tokens).children, gap="\n\n", indent="")
    return Styled(writer.text, tuple(sorted(writer.spans, key=lambda s: (s.start, -s.end))))


class _Writer:
    def __init__(self) -> None:
        self.text = ""
        self.spans: list[StyledSpan] = []

    def style_from(self, start: int, style: Style, value: str = "") -> None:
        if start < len(self.text):
            self.spans.append(StyledSpan(style, start, len(self.text), value))

    def blocks(self, nodes: Iterable[Node], gap: str, indent: str) -> None:
        for number, node in enumerate(nodes):
            self.text += gap if number else ""
            self.block(node, indent)

    def block(self, node: Node, indent: str) -> None:
        start = len(self.text)
        match node.type:
            case "fence" | "code_block":
                self.text += node.content.removesuffix("\n")
                language = re.match(r"[\w+#-]{0,30}", node.info.strip())
                self.style_from(start, "block", language[0] if language else "")
            case "blockquote":
                self.blocks(node.children, "\n\n", indent)
                # Apps cannot nest quotes.
                self.spans = [s for s in self.spans if s.style != "quote" or s.start < start]
                self.style_from(start, "quote")
            case "bullet_list" | "ordered_list":
                for number, item in enumerate(node.children):
                    bullet = f"{item.info}{item.markup}" if item.info else "•"
                    self.text += ("\n" if number else "") + f"{indent}{bullet} "
                    self.blocks(item.children, "\n", indent + "   ")
            case "table":
                self.table(node)
            case "hr":
                self.text += "———"
            case _:
                self.inlines(node)
                if node.type == "heading":
                    self.style_from(start, "bold")

    def table(self, node: Node) -> None:
        """A phone has no room for columns, so each row is a line."""
        rows = [row for section in node.children for row in section.children]
        for number, row in enumerate(rows):
            self.text += "\n" if number else ""
            start = len(self.text)
            for column, cell in enumerate(row.children):
                self.text += " | " if column else ""
                self.inlines(cell)
            if number == 0:
                self.style_from(start, "bold")

    def inlines(self, parent: Node) -> None:
        for node in parent.children:
            start = len(self.text)
            if node.type in ("softbreak", "hardbreak"):
                self.text += "\n"
            elif node.type in _EMPHASIS:
                self.emphasis(node)
            elif node.type in ("link", "image"):
                self.link(node)
            elif node.children:
                self.inlines(node)
            else:
                self.text += node.content
                if node.type == "code_inline":
                    self.style_from(start, "code")

    def emphasis(self, node: Node) -> None:
        # 2*3*4 and __init__ are emphasis to CommonMark, but not to whoever wrote them.
        before = self.text[-1:]
        product = before.isascii() and {"*": before.isalnum(), "**": before.isdigit()}.get(
            node.markup
        )
        if product or (node.markup == "__" and node.children[0].type == "text" and _word(node)):
            self.text += node.markup
            self.inlines(node)
            self.text += node.markup
        else:
            start = len(self.text)
            self.inlines(node)
            self.style_from(start, _EMPHASIS[node.type])

    def link(self, node: Node) -> None:
        start, url = len(self.text), str(node.attrs.get("href") or node.attrs.get("src") or "")
        self.inlines(node)
        if start == len(self.text):
            self.text += url
        elif _WEB_LINK.match(url) and len(url) < 2000:
            self.style_from(start, "link", url)
        elif url and node.markup != "autolink":
            self.text += f" ({url})"


def _word(node: Node) -> bool:
    return len(node.children) == 1 and node.children[0].content.isidentifier()
