"""Looking for a quote in a page, forgiving only spacing, case and typographic marks."""

import re
import unicodedata
from collections.abc import Iterator

_MARKS = str.maketrans(
    dict.fromkeys('‘’‚‛′`´ʼ“”„‟″«»‹›"「」『』', "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u0640", "")
    | {"…": "...", "。": ".", "、": ","}
    # Full-width letters, and ligatures. Not all of NFKC, which would read 10² as 102.
    | {
        chr(code): unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0xFF01, 0xFF5F), *range(0xFB00, 0xFDF0), *range(0xFE70, 0xFEFD))
    }
)
_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\((?:[^()\s]|\([^()\s]*\)){0,2000}\)")
_MARKUP = re.compile(r"(?m)\\(?=\W)|\*+|`|(?<!\w)_+|_+(?!\w)|^ *(?:#+|>|-) |\|")
_PAGE = re.compile(r"\[page (\d+)\]")
_SPACED_SCRIPTS = r"^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7af"


def without_markup(markdown: str) -> str:
    """A page reaches the model as Markdown, whose signs are no part of what it says."""
    plain = _MARKUP.sub(lambda sign: " " * (sign[0] == "|"), _LINK.sub(r"\1", markdown))
    return " ".join(plain.split())


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_MARKS).casefold().split())


def _readings(page: str) -> Iterator[str]:
    yield _folded(without_markup(page))
    if "-\n" in page:  # a PDF breaks words at the ends of lines
        yield _folded(without_markup(re.sub(r"(?<=[^\W\d]) ?-\n(?=[^\W\d])", "", page)))


def _pattern(quote: str) -> re.Pattern[str]:
    """Spaces count only between digits. It must not start or end inside a word or a number."""
    pieces = re.findall(r"\d(?:[\d ]*\d)?|\S", quote)
    before = f"(?<![{_SPACED_SCRIPTS}])" if re.match(f"[{_SPACED_SCRIPTS}]", quote) else ""
    after = f"(?![{_SPACED_SCRIPTS}])" if re.match(f"[{_SPACED_SCRIPTS}]", quote[-1]) else ""
    if quote[0].isdigit():
        before += r"(?<!\d[.,:'/])(?<![ (]-)"
        before += r"(?<!\d )" if re.match(r"\d{3}(?!\d)", quote) else ""
    if quote[-1].isdigit():
        after += r"(?![.,:'/]\d| \d{3}(?!\d))"
    elif re.search(r"\d[.,]$", quote):
        after += r"(?!\d)"
    return re.compile(before + " ?".join(map(re.escape, pieces)) + after)


def find(quote: str, page: str) -> int | None:
    """Find a quote in a page, or give None if it is not there.

    Otherwise its page's number in a PDF, or 0.
    """
    if not (wanted := _folded(without_markup(quote)).strip("' ")):
        return None
    pattern = _pattern(wanted)
    for reading in _readings(page):
        if found := pattern.search(reading):
            return int([0, *_PAGE.findall(reading, 0, found.start())][-1])
    return None
