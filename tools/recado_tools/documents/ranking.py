"""BM25 over the passages of some files. Nothing is indexed, so nothing can be stale.

This runs in a parser's process: in a thread, it would keep Python from everyone else.
"""

import itertools
import math
import re
import time
from collections import Counter
from dataclasses import dataclass

from recado_memory import words

_PASSAGE = re.compile(r"(?s).{1,900}(?:\n|\Z)|.{1,900}\s|.{1,900}")
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75


@dataclass(frozen=True)
class Passage:
    file: str
    offset: int
    text: str
    length: int  # in words
    counts: Counter[str]  # of the query's words


def best_passages(
    data: bytes, *, query: str, files: list[tuple[str, int]], limit: float
) -> tuple[list[tuple[str, int, str]], int]:
    """Find the passages that fit a query best.

    `data` is the files' texts, each of its size. Also gives how many there was time for.
    """
    ranking, deadline, start, done = Ranking(query), time.monotonic() + limit, 0, 0
    for name, size in itertools.takewhile(lambda _: time.monotonic() < deadline, files):
        ranking.add(name, data[start : start + size].decode())
        start, done = start + size, done + 1
    return [(one.file, one.offset, one.text) for one in ranking.best(8, 3)], done


class Ranking:
    def __init__(self, query: str) -> None:
        asked = words.content_words(query) or words.words(query)
        self._asked = {stem: word for word in asked for stem in words.stems(word)}
        self._found: list[Passage] = []
        self._passages = self._words = 0

    def add(self, file: str, text: str) -> None:
        """A file's name counts as part of its first passage."""
        for passage in _PASSAGE.finditer(text or " "):
            found = Counter(words.words(passage[0] if passage.start() else f"{file} {passage[0]}"))
            counts: Counter[str] = Counter()
            for word, count in found.items():
                if asked := next(filter(None, map(self._asked.get, words.stems(word))), None):
                    counts[asked] += count
            self._passages += 1
            self._words += found.total()
            if counts:
                self._found.append(
                    Passage(file, passage.start(), passage[0], found.total(), counts)
                )

    def best(self, most: int, of_one_file: int) -> list[Passage]:
        holding = Counter(word for passage in self._found for word in passage.counts)

        def score(passage: Passage) -> float:
            length = passage.length * self._passages / self._words
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length)
            return sum(
                math.log((self._passages + 1) / (holding[word] + 0.5)) * count / (count + damping)
                for word, count in passage.counts.items()
            )

        chosen: list[Passage] = []
        for passage in sorted(self._found, key=score, reverse=True):
            if len(chosen) < most and sum(p.file == passage.file for p in chosen) < of_one_file:
                chosen.append(passage)
        return chosen
