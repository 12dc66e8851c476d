"""The text of a Word file. mammoth reads it as HTML, which is then written as lines."""

import re
from collections.abc import Iterator
from typing import Any

from recado_core.errors import Unreadable
from recado_tools.documents import notation
from recado_tools.documents.packages import Package
from recado_tools.documents.word.preparing import prepared

# In place of mammoth's own, whose lists would add numbers to those that are written out.
_STYLES = "\n".join(
    [
        *(
            f"p.Heading{n} => h1:fresh\np[style-name='heading {n}'] => h1:fresh"
            for n in range(1, 7)
        ),
        "comment-reference => span",
        "highlight => mark",
    ]
)
_IGNORED = re.compile(r"An unrecognised element was ignored: (\S+)")
# mammoth does not know these, and they hold nothing to read.
_WORDLESS = re.compile(r".*(Pr|PrEx|Range(Start|End)|permStart|permEnd|[sS]eparator|pgNum)")
_NOTE_LINK = re.compile(r"#(footnote|endnote|comment)-(ref-)?.*")
_SPANS = {"sup": notation.raised, "sub": notation.lowered, "s": notation.struck}


def word_text(data: bytes) -> str:
    import lxml.html
    import mammoth

    result = mammoth.convert_to_html(
        prepared(Package(data)),
        style_map=_STYLES,
        include_default_style_map=False,
        include_embedded_style_map=False,
    )
    lines = [*_lines(lxml.html.fragment_fromstring(result.value, create_parent="div"))]
    ignored = filter(None, (_IGNORED.match(message.message) for message in result.messages))
    unknown = (f"a part marked {one[1]}" for one in ignored if not _WORDLESS.fullmatch(one[1]))
    if not (text := "\n".join([*lines, notation.not_shown(unknown)]).strip()):
        raise Unreadable.of("cause_no_text")
    return notation.capped(text)


def _lines(parent: Any) -> Iterator[str]:
    for number, element in enumerate(parent, 1):
        match element.tag:
            case "table":
                yield from _rows(element)
            case "ol" | "dl":  # the notes, and the comments
                yield from _lines(element)
            case "li":
                yield f"[Note {number}: {' '.join(_lines(element))}]"
            case "dd":
                yield f"[Comment {number // 2}: {' '.join(_lines(element))}]"
            case name if name != "dt" and (text := _inline(element).strip()):
                yield f"# {text}" if name == "h1" else text


def _rows(table: Any) -> Iterator[str]:
    """Write a table's rows. A merged cell leaves empty ones, so that the rest keep their columns."""
    covered: set[tuple[int, int]] = set()
    for line, row in enumerate(table.xpath("tr | */tr")):
        cells: dict[int, str] = {}
        place = 0
        for cell in row:
            while (line, place) in covered:
                place += 1
            cells[place] = " ".join(_lines(cell))
            across, down = (min(int(cell.get(span, 1)), 1000) for span in ("colspan", "rowspan"))
            covered |= {(line + y, place + x) for y in range(down) for x in range(across)}
        yield " | ".join(cells.get(n, "") for n in range(max(cells, default=0) + 1))


def _inline(element: Any) -> str:
    text = (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)
    address = element.get("href", "")
    if note := _NOTE_LINK.fullmatch(address):
        number = text.strip("[]")
        return "" if note[2] else f" [{'Comment' if note[1] == 'comment' else 'Note'} {number}]"
    match element.tag:
        case "a" if address and not address.startswith("#") and address != text:
            return f"{text} ({address})"
        case "br":
            return "\n"
        case "input":
            return "☐" if element.get("checked") is None else "☑"
        case "mark" if text.strip():
            return f"=={text}=="
        case name if name in _SPANS and element.find(".//a[@href]") is None:
            return _SPANS[name](text)
    return text
