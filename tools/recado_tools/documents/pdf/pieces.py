"""A page's text as pieces with places: each is a stretch of one line, with no wide gap in it."""

import ctypes
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from recado_tools.documents import notation

UNKNOWN_LETTER = "\ufffd"
_SLANTED = -1  # in place of a number of quarter turns
_LINE_END_HYPHENS = (0x02, 0xFFFE)  # as PDFium gives them
# In heights of a line.
_WORD_GAP, _CELL_GAP = 0.2, 0.7


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, corners: Sequence[float]) -> "Box":
        """Give the box around some points, which are listed as x, y, x, y."""
        across, up = [*map(float, corners[::2])], [*map(float, corners[1::2])]
        return cls(min(across), min(up), max(across), max(up))

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def turned(self, quarters: int) -> "Box":
        box = self
        for _ in range(quarters):
            box = Box(-box.top, box.left, -box.bottom, box.right)
        return box

    def gap_to(self, other: "Box") -> float:
        """Measure the space between two boxes from side to side. An overlap is negative."""
        return max(self.left, other.left) - min(self.right, other.right)

    def is_level_with(self, other: "Box") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared > 0.4 * min(self.height, other.height)

    def holds_middle_of(self, other: "Box") -> bool:
        across, up = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= across <= self.right and self.bottom <= up <= self.top


class Letter(NamedTuple):
    text: str
    box: Box
    quarters: int  # how it is turned on the page
    after_space: bool


@dataclass(frozen=True)
class Piece:
    text: str
    box: Box


def letters_on(page: Any) -> list[Letter]:
    """List a PDFium page's letters, in the order in which they are drawn."""
    import pypdfium2.raw as pdfium

    text_page, edges = page.get_textpage(), pdfium.FS_RECTF()
    handle, into, letters, after_space = text_page.raw, ctypes.byref(edges), [], False
    for index in range(text_page.count_chars()):
        text = _letter(pdfium.FPDFText_GetUnicode(handle, index))
        if text.isspace():
            after_space |= text not in "\r\n"
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, index, into)
        turns = pdfium.FPDFText_GetCharAngle(handle, index) / (math.pi / 2)
        quarters = round(turns) % 4 if abs(turns - round(turns)) < 0.3 else _SLANTED
        box = Box(edges.left, edges.bottom, edges.right, edges.top)
        letters.append(Letter(text, box, quarters, after_space))
        after_space = False
    text_page.close()
    return letters


def _letter(code: int) -> str:
    if code in _LINE_END_HYPHENS:
        return "-"
    is_letter = 0x20 <= code <= 0x10FFFF or code in (9, 10, 13)
    return chr(code) if is_letter else UNKNOWN_LETTER


def usual_turn(letters: Iterable[Letter]) -> int:
    """Give the quarter turns that set most of a page's text upright."""
    counts = Counter(letter.quarters for letter in letters if letter.quarters != _SLANTED)
    return max(counts, key=counts.__getitem__, default=0)


def text_of(letters: Iterable[Letter]) -> str:
    """Join letters into one line, wherever they stand."""
    parts, last = [], None
    for letter in letters:
        is_upright = last is not None and last.quarters == letter.quarters == 0
        on_new_line = is_upright and last is not None and not last.box.is_level_with(letter.box)
        parts.append(f" {letter.text}" if letter.after_space or on_new_line else letter.text)
        last = letter
    return whole("".join(parts).strip())


def whole(text: str) -> str:
    """Join the halves in which PDFium gives a rare character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def pieces_of(letters: Sequence[Letter], rules: Sequence[Box]) -> Iterator[Piece]:
    """Gather upright letters into pieces. `rules` are thin lines, which may strike some out."""
    start = 0
    for end in range(1, len(letters) + 1):
        if end == len(letters) or _is_apart(letters[end - 1].box, letters[end].box):
            yield _piece(letters[start:end], rules)
            start = end


def _is_apart(last: Box, box: Box) -> bool:
    is_far = last.gap_to(box) > _CELL_GAP * max(last.height, box.height)
    return is_far or not last.is_level_with(box)


def _piece(letters: Sequence[Letter], rules: Sequence[Box]) -> Piece:
    # The line is where its tallest letters are, but for the first, which may be an ornament.
    line = max((letter.box for letter in letters[1:] or letters), key=lambda box: box.height)
    left, right = min(one.box.left for one in letters), max(one.box.right for one in letters)
    box = Box(left, line.bottom, right, line.top)
    crossing = [rule for rule in rules if _strikes(rule, box)]

    def look_of(letter: Letter) -> tuple[bool, int]:
        middle = (letter.box.left + letter.box.right) / 2
        is_struck = any(rule.left <= middle <= rule.right for rule in crossing)
        return is_struck, _shift(letter.box, line)

    parts, last = [], letters[0].box
    for (is_struck, shift), alike in itertools.groupby(letters, look_of):
        text = ""
        for letter in alike:
            is_spaced = letter.after_space or last.gap_to(letter.box) > _WORD_GAP * line.height
            text, last = text + (" " if is_spaced else "") + letter.text, letter.box
        if shift:
            text = notation.raised(text) if shift > 0 else notation.lowered(text)
        parts.append(notation.struck(text) if is_struck else text)
    return Piece(whole("".join(parts).strip()), box)


def _strikes(rule: Box, text: Box) -> bool:
    """Say whether a line runs through a text. One that runs far past it is a table's border."""
    above_bottom = (rule.bottom + rule.top) / 2 - text.bottom
    overhang = max(text.left - rule.left, rule.right - text.right)
    return 0.3 * text.height < above_bottom < 0.7 * text.height and overhang < 2 * text.height


def _shift(box: Box, line: Box) -> int:
    """Give 1 for a superscript, -1 for a subscript, and otherwise 0."""
    if box.height > 0.85 * line.height:
        return 0
    if box.bottom > line.bottom + 0.25 * line.height:
        return 1
    return -1 if box.bottom < line.bottom - 0.03 * line.height else 0
