"""One audience's memories, arranged for the search by words. It is derived from the record."""

import json
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from recado_memory import words
from recado_memory.memory import Memory

Scores = NDArray[Any]  # one for each row

_K1, _B = 1.2, 0.4
_SAME_CHAT_SECONDS = 3600
_REACHES = {
    -2: 0.3,
    -1: 0.5,
    1: 0.7,
    2: 0.5,
}  # messages away -> the share of a word that gets there
_MOST_QUERY_WORDS = 64
_COLUMNS = np.dtype(
    [
        *((name, "?") for name in ("alive", "episode", "asks", "dated")),
        *((name, "i4") for name in ("speaker", "thread", "position")),
        ("length", "f4"),
        *((name, "f8") for name in ("at", "touched")),
    ],
    align=True,
)


@dataclass(frozen=True)
class Timeline:
    """The episodes in the order in which they were said."""

    rows: NDArray[Any]
    chat: NDArray[Any]  # numbers each unbroken stretch of talk
    starts: NDArray[Any]  # where each of those begins
    places: NDArray[Any]  # for each row of the index, where it is in `rows`; -1 for no episode


class Rows:
    """The memory in each row of an index.

    An episode is held as JSON, which is a fifth of the size, and loads at once.
    """

    def __init__(self, held: Iterable[bytes] = ()) -> None:
        self.held: list[Memory | bytes | None] = list(held)

    def __len__(self) -> int:
        return len(self.held)

    def __getitem__(self, row: int) -> Memory | None:
        held = self.held[row]
        return Memory.model_validate_json(held) if isinstance(held, bytes) else held

    def __iter__(self) -> Iterator[Memory | None]:
        return map(self.__getitem__, range(len(self)))


class Index:
    """A changed or removed memory leaves a dead row behind, which holds no text."""

    def __init__(self) -> None:
        self.memories = Rows()
        self.rows: dict[str, int] = {}  # by key
        self.names: dict[int, frozenset[str]] = {}  # what each note names, by row
        self.speakers: dict[str, int] = {}
        self.threads: dict[str, int] = {}
        self._columns = np.zeros(4, _COLUMNS)
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("i"))  # row, count, …
        self._timeline: Timeline | None = None

    @property
    def columns(self) -> NDArray[Any]:
        return self._columns[: len(self.memories)]

    def put(self, memory: Memory) -> None:
        self.remove(memory.key)
        row = self.rows[memory.key] = len(self.memories)
        if row == len(self._columns):
            self._columns = np.concatenate([self._columns, np.zeros(row or 1, _COLUMNS)])
        terms, length = words.terms(memory.wording)
        for term, count in Counter(terms + words.date_terms(memory.at, memory.wording)).items():
            self._postings[term].extend((row, count))
        self._columns[row] = (
            True,
            memory.is_episode,
            not memory.answer and "?" in memory.text[-80:],
            words.tells_when(memory.text),
            self.speakers.setdefault(memory.speaker, len(self.speakers)),
            self.threads.setdefault(memory.thread, len(self.threads)),
            memory.position,
            length,
            memory.at,
            memory.touched,
        )
        if not memory.is_episode:
            self.names[row] = words.names(memory.text)
        self.memories.held.append(memory.dump().encode() if memory.is_episode else memory)
        self._timeline = None

    def remove(self, key: str) -> None:
        if (row := self.rows.pop(key, None)) is not None:
            self.memories.held[row] = None
            self.names.pop(row, None)
            self._columns[row] = 0
            self._timeline = None

    def as_arrays(self) -> dict[str, NDArray[Any]]:
        """Give the index as arrays, for a file.

        It has no trace of a dead row, since that may have been erased.
        """
        alive = np.flatnonzero(self.columns["alive"])
        renumbered = np.full(len(self.memories), -1, np.int32)
        renumbered[alive] = np.arange(len(alive))
        postings = {}
        for term, found in self._postings.items():
            pairs = np.array(found, np.int32).reshape(-1, 2)
            pairs[:, 0] = renumbered[pairs[:, 0]]
            if len(pairs := pairs[pairs[:, 0] >= 0]):
                postings[term] = pairs.ravel()
        columns = self.columns[alive]

        def in_use(names: dict[str, int], column: str) -> list[str | None]:
            used = set(np.unique(columns[column]).tolist())
            return [name if number in used else None for name, number in names.items()]

        held = (self.memories.held[row] for row in alive)
        lines = (one.dump().encode() if isinstance(one, Memory) else one or b"" for one in held)
        lists = {
            "keys": sorted(self.rows, key=self.rows.__getitem__),
            "terms": list(postings),
            "speakers": in_use(self.speakers, "speaker"),
            "threads": in_use(self.threads, "thread"),
        }
        return {
            "lists": np.frombuffer(json.dumps(lists).encode(), np.uint8),
            "memories": np.frombuffer(b"\n".join(lines), np.uint8),
            "columns": columns,
            "postings": np.concatenate([np.zeros(0, np.int32), *postings.values()]),
            "ends": np.cumsum([len(found) for found in postings.values()], dtype=np.int64),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        index, lists = cls(), json.loads(arrays["lists"].tobytes())
        index.rows = {key: row for row, key in enumerate(lists["keys"])}
        index.memories = Rows(arrays["memories"].tobytes().splitlines())
        index._columns = arrays["columns"].astype(_COLUMNS)
        # A name that was left out keeps its number, under a name that no one can have.
        index.speakers, index.threads = (
            {f"\0{n}" if name is None else name: n for n, name in enumerate(lists[kind])}
            for kind in ("speakers", "threads")
        )
        postings, ends = arrays["postings"], arrays["ends"].tolist()
        for term, start, end in zip(lists["terms"], [0, *ends], ends, strict=False):
            index._postings[term] = array("i", postings[start:end].tobytes())
        for row in np.flatnonzero(~index.columns["episode"]).tolist():
            if note := index.memories[row]:
                index.memories.held[row], index.names[row] = note, words.names(note.text)
        return index

    def timeline(self) -> Timeline:
        if self._timeline is None:
            rows = np.flatnonzero(self.columns["episode"])
            position, at, thread = (self.columns[c][rows] for c in ("position", "at", "thread"))
            order = np.lexsort((position, at, thread))
            breaks = np.diff(thread[order], prepend=-1) != 0
            breaks |= np.diff(at[order], prepend=0) > _SAME_CHAT_SECONDS
            places = np.full(len(self.memories), -1)
            places[rows[order]] = np.arange(len(rows))
            self._timeline = Timeline(
                rows[order], np.cumsum(breaks) - 1, np.flatnonzero(breaks), places
            )
        return self._timeline

    def by_words(self, query: str) -> tuple[Scores, Scores]:
        """BM25 as a share of the query's weight: about 1 where every word of it is found.

        The second score also counts a word that is only in the messages around an episode.
        """
        alive, length = self.columns["alive"], self.columns["length"]
        usual = max(float(length.sum()) / max(len(self.rows), 1), 1)
        damping = _K1 * (1 - _B + _B * length / usual)
        (scores, nearby), total = np.zeros((2, len(alive)), np.float32), 0.0
        for word in list(dict.fromkeys(words.content_words(query)))[:_MOST_QUERY_WORDS]:
            counts = np.zeros(len(alive), np.float32)
            for term in words.stems(word):
                if found := self._postings.get(term):
                    rows, times = np.array(found).reshape(-1, 2).T
                    counts[rows] = times
            counts *= alive
            rows = np.flatnonzero(counts)
            # A word that is nowhere weighs as one that is in a single memory, and the one added
            # keeps a word meaningful among the first few memories.
            spread = max(len(rows), 1)
            weight = math.log(1 + (len(self.rows) + 1 - spread + 0.5) / (spread + 0.5))
            counts[rows] *= weight * (_K1 + 1) / (counts[rows] + damping[rows])
            scores += counts
            nearby += self._spread(counts, rows)
            total += weight
        return scores / (total or 1), nearby / (total or 1)

    def _spread(self, own: Scores, rows: NDArray[Any]) -> Scores:
        """Give each row's own score, or its share of a neighbour's if that is more."""
        line, spread = self.timeline(), own.copy()
        places = line.places[rows]
        places = places[places >= 0]
        for step, share in _REACHES.items():
            source = places[(places + step >= 0) & (places + step < len(line.rows))]
            source = source[line.chat[source] == line.chat[source + step]]
            reached = line.rows[source + step]
            spread[reached] = np.maximum(spread[reached], share * own[line.rows[source]])
        return spread

    def by_row(self, scores: Mapping[str, float]) -> Scores:
        """Arrange scores that are given by key. A row that has none gets 0."""
        arranged = np.zeros(len(self.memories), np.float32)
        for key in scores.keys() & self.rows.keys():
            arranged[self.rows[key]] = scores[key]
        return arranged
