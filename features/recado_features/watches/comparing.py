"""What changed between two looks. No model is involved."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from recado_features.watches.data import LastSeen, Snapshot

# Request ids and the like: long, and mixing letters with digits.
_TOKEN = re.compile(
    r"(?<![\w-])(?=[\w-]{0,300}\d)(?=[\w-]{0,300}[a-zA-Z])(?:\w{16,}|[\da-fA-F-]{32,})"
)
_ENTRIES_KNOWN = 2000
_AROUND_LINES = 2
_AROUND_CHARS = 120
_SHOWN_CHARS = 8000
_LONGEST_LINE = 1000
_LINES_COMPARED = 2000  # difflib is quadratic at worst


@dataclass(frozen=True)
class PageChange:
    old: list[str]
    new: list[str]
    marked: list[str]  # with - and +, among the lines around them


def known_after(memory: LastSeen, snapshot: Snapshot) -> tuple[str, ...]:
    """List the entries that are known after a look.

    Those that the feed still has are the last to be forgotten.
    """
    return tuple(dict.fromkeys((*(snapshot.entries or ()), *memory.known)))[:_ENTRIES_KNOWN]


def between(memory: LastSeen, now: Snapshot) -> PageChange | None:
    if memory.seen is None:
        marked = ["- (the site was down)", *(f"+ {line}" for line in now.lines)]
        return PageChange([], list(now.lines), marked) if memory.began_unread else None
    if now.entries is not None:
        pairs, known = zip(now.entries, now.lines, strict=True), {*memory.known}
        new = [line for entry, line in pairs if entry not in known]
        return PageChange([], new, [f"+ {line}" for line in new]) if new else None
    return _of_page(memory.seen.lines, now.lines)


def _shared_start(a: Sequence[str], b: Sequence[str]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((at for at, (x, y) in pairs if x != y), min(len(a), len(b)))


def steady(lines: Sequence[str]) -> list[str]:
    """Give a page's lines without what is new at every visit."""
    return [_TOKEN.sub("", line) for line in lines]


def _of_page(was: tuple[str, ...], now: tuple[str, ...]) -> PageChange | None:
    a, b = steady(was), steady(now)
    if a == b:
        return None
    if len(a) + len(b) > _LINES_COMPARED:  # only the stretch that differs
        start = max(_shared_start(a, b) - _AROUND_LINES, 0)
        end = _shared_start(a[start:][::-1], b[start:][::-1]) - _AROUND_LINES
        kept = slice(start, -end if end > 0 else None)
        was, now, a, b = was[kept], now[kept], a[kept], b[kept]
    old: list[str] = []
    new: list[str] = []
    marked: list[str] = []
    for group in difflib.SequenceMatcher(None, a, b).get_grouped_opcodes(_AROUND_LINES):
        for what, a1, a2, b1, b2 in group:
            if what == "equal":
                marked += [f"  {line[:_AROUND_CHARS]}" for line in now[b1:b2]]
                continue
            gone, come = list(was[a1:a2]), list(now[b1:b2])
            if len(gone) == len(come):
                gone, come = map(list, zip(*map(_narrowed, gone, come), strict=True))
            old += gone
            new += come
            marked += [*(f"- {line}" for line in gone), *(f"+ {line}" for line in come)]
        marked.append("…")
    return PageChange(old, new, marked[:-1])


def _narrowed(old: str, new: str) -> tuple[str, str]:
    """Narrow a long paragraph to the words that differ and those near them."""
    start = max(_shared_start(old, new) - _AROUND_CHARS, 0)
    end = _shared_start(old[start:][::-1], new[start:][::-1]) - _AROUND_CHARS
    before, after = "…" * (start > 0), "…" * (end > 0)
    kept = slice(start, -end if end > 0 else None)
    return before + old[kept] + after, before + new[kept] + after


def excerpt(lines: Sequence[str], about: str, chars: int = _SHOWN_CHARS) -> str:
    """Pick lines that fit in `chars`.

    Where there is no room for all, first the lines that share words with `about`.
    """
    if sum(map(len, lines)) + len(lines) <= chars:
        return "\n".join(lines)
    wanted = set(re.findall(r"\w{4,}", about.casefold()))
    hits = [sum(word in line.casefold() for word in wanted) for line in lines]
    ranked = sorted(range(len(lines)), key=lambda n: -max(hits[max(n - 2, 0) : n + 3]))
    chosen = []
    for number in ranked:
        if (chars := chars - len(lines[number][:_LONGEST_LINE]) - 1) < 0:
            break
        chosen.append(number)
    kept = [lines[number][:_LONGEST_LINE] for number in sorted(chosen)]
    return "\n".join([*kept, f"[{len(lines) - len(chosen)} more lines are left out.]"])
