"""The text of OpenDocument texts, slides and sheets. This runs in a parser's process."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from recado_core.errors import Unreadable
from recado_tools.documents import drawings, notation
from recado_tools.documents.counting import numeral
from recado_tools.documents.packages import Package, attribute, tag

_MOST_REPEATS = 1000


def open_document_text(data: bytes) -> str:
    package = Package(data)
    if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable.of("cause_document_password")
    content, styles = package.xml("content.xml"), package.xml("styles.xml")
    reader = _Reader(content, styles)
    lines = [line for body in content.iterfind("{*}body") for line in reader.lines(body)]
    if content.find("{*}body/{*}text") is not None:
        margins = (line for page in styles.iter("{*}master-page") for line in reader.lines(page))
        lines += (f"[In the margin] {line}" for line in dict.fromkeys(margins))
    if not lines:
        raise Unreadable.of("cause_no_text")
    return notation.capped("\n".join(lines))


class _Reader:
    def __init__(self, content: Any, styles: Any) -> None:
        defined = [
            *styles.iter("{*}style", "{*}list-style"),
            *content.iter("{*}style", "{*}list-style"),
        ]
        self._styles = {attribute(style, "name"): style for style in defined}
        self._outline = styles.find(".//{*}outline-style")
        self._deleted = {
            attribute(region, "id"): " ".join(
                "".join(p.itertext()) for p in deletion.findall("{*}p")
            )
            for region in content.iter("{*}changed-region")
            for deletion in region.iterfind("{*}deletion")
        }
        self._counts: dict[Any, list[int]] = defaultdict(list)  # by list style, then by depth
        self._slides = 0

    def lines(self, parent: Any, scheme: Any = None, depth: int = 0) -> Iterator[str]:
        """Yield the lines in an element. `scheme` is the style of the list that it is in."""
        for element in parent:
            match tag(element):
                case "p":
                    yield from filter(None, [self._inline(element).strip()])
                case "h":
                    level = int(attribute(element, "outline-level", "1"))
                    label = "" if depth else self._label(self._outline, level, element, "")
                    yield " ".join(filter(None, ["#", label, self._inline(element).strip()]))
                case "list":
                    yield from self._items(element, scheme, depth + 1)
                case "table-row":
                    yield from self._rows(element)
                case "table" if tag(parent) == "spreadsheet":
                    yield from (f"[Sheet {attribute(element, 'name')}]", *self.lines(element))
                case "page":
                    self._slides += 1
                    yield from (f"[Slide {self._slides}]", *self.lines(element))
                case "notes":
                    yield from (f"[Notes] {line}" for line in self.lines(element))
                case "annotation":
                    by = element.findtext("{*}creator")
                    yield f"[Comment{f' by {by}' if by else ''}: {' '.join(self.lines(element))}]"
                case "image":
                    yield drawings.picture(
                        attribute(element, "href"), parent.findtext("{*}desc", "")
                    )
                case "object" | "object-ole" | "plugin":
                    yield notation.not_shown(["an embedded chart, formula or other object"])
                case "form":
                    yield from filter(None, map(_answer, element))
                case name if name != "tracked-changes":
                    yield from self.lines(element, scheme, depth)

    def _items(self, items: Any, scheme: Any, depth: int) -> Iterator[str]:
        scheme = self._styles.get(attribute(items, "style-name"), scheme)
        goes_on = (
            attribute(items, "continue-list") or attribute(items, "continue-numbering") == "true"
        )
        if depth == 1 and not goes_on:
            self._counts[scheme] = []
        for item in items:
            is_numbered = tag(item) == "list-item" and len(item) and tag(item[0]) != "list"
            label = self._label(scheme, depth, item, "-") if is_numbered else ""
            for line in self.lines(item, scheme, depth):
                yield f"{label} {line}" if label else line
                label = ""

    def _label(self, scheme: Any, depth: int, item: Any, bullet: str) -> str:
        levels = {attribute(level, "level"): level for level in (() if scheme is None else scheme)}
        if not attribute(level := levels.get(str(depth)), "num-format"):
            return bullet
        counts = self._counts[scheme]
        del counts[depth:]
        counts += [1] * (depth - 1 - len(counts))
        if len(counts) < depth:
            counts.append(int(attribute(level, "start-value", "1")) - 1)
        counts[-1] = int(attribute(item, "start-value") or counts[-1] + 1)
        numerals = [
            numeral(count, attribute(levels.get(str(n)), "num-format")[:1])
            for n, count in enumerate(counts, 1)
        ]
        shown = ".".join(numerals[-int(attribute(level, "display-levels", "1")) :])
        return attribute(level, "num-prefix") + shown + attribute(level, "num-suffix")

    def _rows(self, row: Any) -> list[str]:
        """Write a row. Equal cells side by side are stored once, and so are equal rows."""
        cells = []
        for cell in row:
            text = " ".join(self.lines(cell))
            if re.fullmatch(
                r"(-?[1-9][\d.,\s]*)?", text
            ):  # its marks depend on the author's country
                text = attribute(cell, "value", text)
            cells += [text] * _repeats(cell, "number-columns-repeated")
        line = " | ".join(cells).rstrip(" |")
        return [line] * _repeats(row, "number-rows-repeated") if line else []

    def _inline(self, element: Any) -> str:
        match tag(element):
            case "s" | "tab" | "line-break" as space:
                return {"s": " ", "tab": "\t"}.get(space, "\n")
            case "note":
                return f" [Note {element.findtext('{*}note-citation')}: {' '.join(self.lines(element))}]"
            case "change" if deleted := self._deleted.get(attribute(element, "change-id")):
                return f"[deleted: {notation.struck(deleted)}]"
        text = element.text or ""
        for child in element:
            if tag(child) in ("annotation", "frame", "custom-shape"):
                text += f" {' '.join(self.lines([child]))} "
            else:
                text += self._inline(child)
            text += child.tail or ""
        if tag(element) == "a" and (address := attribute(element, "href")) != text:
            return f"{text} ({address})"
        return self._styled(text, self._styles.get(attribute(element, "style-name")))

    def _styled(self, text: str, style: Any) -> str:
        look = None if style is None else style.find("{*}text-properties")
        position = attribute(look, "text-position", "0")
        if position.startswith(("sub", "-")):
            text = notation.lowered(text)
        elif not position.startswith("0"):
            text = notation.raised(text)
        is_struck = attribute(look, "text-line-through-style", "none") != "none"
        return notation.struck(text) if is_struck else text


def _repeats(element: Any, name: str) -> int:
    return min(int(attribute(element, name, "1")), _MOST_REPEATS)


def _answer(control: Any) -> str:
    """Write a form's field. Empty for any other part of a form."""
    chosen = (one for one in control.iter("{*}option") if attribute(one, "current-selected"))
    states = (attribute(control, f"current-{what}") for what in ("value", "state", "selected"))
    answer = next(filter(None, states), ", ".join(attribute(one, "label") for one in chosen))
    name = attribute(control, "name")
    return f'[Field "{name}": {answer or "(empty)"}]' if name else ""
