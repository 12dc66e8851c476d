"""The text of a PowerPoint file. This runs in a parser's process."""

from collections.abc import Iterator
from typing import Any

from recado_core.errors import Unreadable
from recado_tools.documents import drawings, equations, notation
from recado_tools.documents.counting import numeral
from recado_tools.documents.packages import Package, attribute, tag

_DECK = "ppt/presentation.xml"
_FIRSTS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def slides_text(data: bytes) -> str:
    package, lines = Package(data), []
    targets = package.targets(_DECK)
    for number, listed in enumerate(package.xml(_DECK).iterfind("{*}sldIdLst/{*}sldId"), 1):
        name = next(targets[value] for value in listed.values() if value in targets)
        slide = _Slide(package, name)
        lines += [f"[Slide {number}]", *slide.lines()]
        for target in slide.targets.values():
            if target.startswith(("ppt/notesSlides/", "ppt/comments/")):
                heading = "Notes" if "notesSlides" in target else "Comments"
                if said := "\n".join(_Slide(package, target).lines()):
                    lines.append(f"[{heading}] {said}")
    if not lines:
        raise Unreadable.of("cause_no_text")
    return notation.capped("\n".join(lines))


class _Slide:
    """A slide, or the part that holds its notes or its comments."""

    def __init__(self, package: Package, name: str) -> None:
        self._package, self._root = package, package.xml(name)
        self.targets = package.targets(name)

    def lines(self) -> Iterator[str]:
        if self._root.get("show") == "0":
            yield "[This slide is hidden in the show]"
        yield from filter(None, self._lines_in(self._root))

    def _lines_in(self, parent: Any) -> Iterator[str]:
        for element in parent:
            match tag(element):
                case "txBody":
                    yield from self._paragraphs(element)
                case "text":  # of a comment in the older form
                    yield element.text or ""
                case "tr":
                    cells = element.iterfind("{*}tc")
                    yield " | ".join(" ".join(self._lines_in(cell)).strip() for cell in cells)
                case "pic" | "graphicFrame" if element.find(".//{*}tbl") is None:
                    yield from drawings.described(element, self._package, self.targets)
                case name if name != "Fallback":
                    yield from self._lines_in(element)

    def _paragraphs(self, body: Any) -> Iterator[str]:
        counts: dict[int, int] = {}  # by depth
        for paragraph in body.iterfind("{*}p"):
            if not (text := "".join(map(self._piece, paragraph)).strip()):
                continue
            depth = int(attribute(paragraph.find("{*}pPr"), "lvl", "0"))
            scheme = paragraph.find("{*}pPr/{*}buAutoNum")
            counts = {n: count for n, count in counts.items() if n < depth + (scheme is not None)}
            if scheme is not None:
                counts[depth] = counts.get(depth, int(scheme.get("startAt", 1)) - 1) + 1
                text = f"{numeral(counts[depth], _FIRSTS.get(scheme.get('type')[:7], '1'))}. {text}"
            yield text

    def _piece(self, element: Any) -> str:
        match tag(element):
            case "br":
                return "\n"
            case "m":
                return "".join(map(equations.written, element))
            case "fld" if element.get("type") == "slidenum":
                return ""
        text, look = element.findtext("{*}t", ""), element.find("{*}rPr")
        if (baseline := attribute(look, "baseline", "0").rstrip("%")) != "0":
            text = notation.lowered(text) if baseline.startswith("-") else notation.raised(text)
        if attribute(look, "strike", "noStrike") != "noStrike":
            text = notation.struck(text)
        address = self.targets.get(attribute(element.find("{*}rPr/{*}hlinkClick"), "id"), text)
        return str(text if address == text else f"{text} ({address})")
