"""Splitting styled text into parts that each fit one message."""

import bisect
from collections.abc import Callable

import regex

from recado_bot.rendering.styled import Styled

Fits = Callable[[Styled], bool]
_LONGEST_PART = 2**16  # no app takes more, and it bounds the search


def split(whole: Styled, fits: Fits) -> list[Styled]:
    """Cut a text into parts that fit.

    Only white space at the cuts is dropped. A style that crosses a cut goes on after it.
    """
    parts, start = [], 0
    while start < len(whole.text):
        rest = whole.cut(start, start + _LONGEST_PART)
        end = len(rest.text) if fits(rest) else _best_cut(rest, fits)
        text = rest.text[:end]
        if text.strip():
            # Spaces at the start stay, since they may be code's indentation.
            parts.append(rest.cut(len(text) - len(text.lstrip("\n")), len(text.rstrip())))
        start += end
    return parts


def _best_cut(rest: Styled, fits: Fits) -> int:
    lengths = range(1, len(rest.text))
    most = max(bisect.bisect(lengths, False, key=lambda n: not fits(rest.cut(0, n))), 1)
    for boundary in ("\n\n", "\n", ". ", " "):
        if (found := rest.text.rfind(boundary, most // 2, most)) != -1:
            return found + len(boundary)
    # No space at all: at least keep an emoji or an accented letter whole.
    clusters = regex.finditer(r"\X", rest.text[: most + 1])
    return max(cluster.start() for cluster in clusters) or most
