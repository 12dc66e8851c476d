"""The numbers that Word puts before paragraphs. A file holds only the rules for them."""

import re
from collections import defaultdict
from typing import Any

from recado_tools.documents.counting import numeral
from recado_tools.documents.packages import attribute

_FIRSTS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_FIRSTS |= {"decimalZero": "01", "russianLower": "а", "russianUpper": "А"}
_DEEPEST_STYLE = 20


def _value(parent: Any, path: str, otherwise: str = "") -> str:
    steps = "/".join(f"{{*}}{step}" for step in path.split("/"))
    return attribute(None if parent is None else parent.find(steps), "val", otherwise)


def _by(name: str, elements: Any) -> dict[str, Any]:
    return {attribute(element, name): element for element in elements}


class Numbering:
    """Counts a document's paragraphs, which it must be shown in order."""

    def __init__(self, numbering: Any, styles: Any) -> None:
        self._lists = _by("numId", numbering.iterfind("{*}num"))
        self._schemes = _by("abstractNumId", numbering.iterfind("{*}abstractNum"))
        self._styles = _by("styleId", styles.iterfind("{*}style"))
        self._counts: dict[Any, dict[int, int]] = defaultdict(dict)  # by scheme, then by level
        self._begun: set[tuple[str, int]] = set()

    def label(self, paragraph: Any) -> str:
        """Give what stands before the next paragraph, such as "4.2" or "-", if anything does."""
        list_id, depth = self._list_of(paragraph)
        if (level := self._level(list_id, depth)) is None:
            return "-" if list_id not in ("", "0") else ""
        if _value(level, "numFmt") == "bullet":
            return "-" * (depth + 1)
        counts = self._counts[self._scheme(list_id)]
        restart = _value(self._override(list_id, depth), "startOverride")
        if restart and (list_id, depth) not in self._begun:
            counts[depth] = int(restart)
        else:
            counts[depth] = counts.get(depth, self._start(list_id, depth) - 1) + 1
        self._begun.add((list_id, depth))
        for deeper in [one for one in counts if one > depth]:
            if _value(self._level(list_id, deeper), "lvlRestart") != "0":
                del counts[deeper]

        def shown(blank: re.Match[str]) -> str:
            above = int(blank[1]) - 1
            is_legal = level.find("{*}isLgl") is not None  # all in digits
            form = "" if is_legal else _value(self._level(list_id, above), "numFmt")
            count = counts.setdefault(above, self._start(list_id, above))
            return numeral(count, _FIRSTS.get(form, "1"))

        return re.sub(r"%([1-9])", shown, _value(level, "lvlText", f"%{depth + 1}."))

    def _list_of(self, paragraph: Any) -> tuple[str, int]:
        """Find a paragraph's list and its depth in it, which may come from its style."""
        holder, depth, style_id = paragraph, "", _value(paragraph, "pPr/pStyle")
        own_style = style_id
        for _ in range(_DEEPEST_STYLE):
            depth = depth or _value(holder, "pPr/numPr/ilvl")
            if list_id := _value(holder, "pPr/numPr/numId"):
                levels = (
                    n for n in range(9) if _value(self._level(list_id, n), "pStyle") == own_style
                )
                return list_id, int(depth or (next(levels, 0) if own_style else 0))
            if (holder := self._styles.get(style_id)) is None:
                break
            style_id = _value(holder, "basedOn")
        return "", 0

    def _scheme(self, list_id: str) -> Any:
        scheme = self._schemes.get(_value(self._lists.get(list_id), "abstractNumId"))
        if style := _value(scheme, "numStyleLink"):
            linked = self._lists.get(_value(self._styles.get(style), "pPr/numPr/numId"))
            return self._schemes.get(_value(linked, "abstractNumId"))
        return scheme

    def _override(self, list_id: str, depth: int) -> Any:
        return _at_depth(self._lists.get(list_id), "lvlOverride", depth)

    def _level(self, list_id: str, depth: int) -> Any:
        own = _at_depth(self._override(list_id, depth), "lvl", depth)
        return _at_depth(self._scheme(list_id), "lvl", depth) if own is None else own

    def _start(self, list_id: str, depth: int) -> int:
        return int(_value(self._level(list_id, depth), "start", "1"))


def _at_depth(parent: Any, name: str, depth: int) -> Any:
    return None if parent is None else _by("ilvl", parent.iterfind(f"{{*}}{name}")).get(str(depth))
