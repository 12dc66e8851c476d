"""Fusing words, meaning and context into one order. docs/performance.md has the measurements."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recado_memory import words
from recado_memory.index import Index, Scores
from recado_memory.memory import ARCHIVED_AFTER_SECONDS, MemoryHit

_MOST_LINKED = 6  # a name in more notes than this, such as the person's own, links nothing


@dataclass(frozen=True)
class Weights:
    words: float = 1.0
    meaning: float = 0.8
    nearby: float = 0.5  # for words that a question and its answer have only between them
    neighbours: float = 0.45  # the share of a message's score that reaches the next and the last
    reply: float = 0.4  # and what a question adds for its reply
    chat: float = 0.8  # the share of the best score in the same stretch of talk
    length: float = 0.12  # longer messages say more
    dated: float = 0.1  # news says when it happened
    speaker: float = 0.4  # for whoever the query names
    links: float = 0.5  # the share of a note's score that reaches those naming the same thing
    fading: float = 0.2  # what an episode has lost by the time it is archived


WEIGHTS = Weights()


def rank(
    index: Index,
    query: str,
    nearest: Mapping[str, float],
    among: NDArray[Any],
    limit: int,
    weights: Weights = WEIGHTS,
    unrelated_below: float = 1.0,
) -> list[MemoryHit]:
    """Choose the best of the rows that `among` marks, or none if nothing resembles the query.

    `nearest` holds the cosines of the memories that are closest in meaning, by key.
    """
    (by_words, nearby), cosines = index.by_words(query), index.by_row(nearest)
    if not (among & ((by_words > 0) | (cosines > 0.3))).any():
        return []
    # Embedders differ in what unrelated texts score, so meaning counts from the usual cosine up.
    floor = _usual(list(nearest.values()), len(index.rows))
    own = weights.words * by_words + weights.meaning * _above(cosines, floor)
    scores = _with_context(index, own, weights) + _from_links(index, own, weights)
    scores += weights.nearby * weights.words * nearby
    scores *= _priors(index, query, weights) * among

    # Where nearly all talk was on the query's topic, even the usual memory is related.
    meaning = _above(cosines, min(floor, unrelated_below))
    evidence = np.maximum(by_words / 0.4, np.where(cosines > 0.35, meaning / 0.3, 0))
    evidence = np.maximum(evidence, (by_words + meaning) / 0.45)
    related = _with_replies(index, evidence >= 1)
    best = np.argpartition(-scores, min(limit, len(scores) - 1))[:limit]
    return [
        MemoryHit(memory, float(scores[row]), bool(related[row]))
        for row in sorted(best, key=lambda row: (-scores[row], -row))
        if scores[row] > 0 and (memory := index.memories[row])
    ]


def _usual(cosines: list[float], among: int) -> float:
    """Estimate an unrelated memory's cosine. Among very many, the least that was returned is one."""
    if len(cosines) <= 20:
        return 0.1
    return fmean(cosines) if among < 2 * len(cosines) else min(cosines)


def _above(cosines: Scores, floor: float) -> Scores:
    return np.maximum(cosines - floor, 0) / max(1 - floor, 0.05)


def _with_context(index: Index, own: Scores, weights: Weights) -> Scores:
    """What answers a question is often beside the message that has its words."""
    # A note has no neighbours, and must not lose to an episode for that.
    scores = own * (1 + weights.chat + weights.neighbours)
    line = index.timeline()
    if len(line.rows):
        said = own[line.rows]
        around = np.zeros_like(said)
        for distance in (1, 2):
            share = weights.neighbours * (line.chat[distance:] == line.chat[:-distance]) / distance
            around[distance:] = np.maximum(around[distance:], share * said[:-distance])
            around[:-distance] = np.maximum(around[:-distance], share * said[distance:])
        asked = index.columns["asks"][line.rows][:-1] & (line.chat[1:] == line.chat[:-1])
        around[1:] += weights.reply * asked * said[:-1]
        best = np.maximum.reduceat(said, line.starts)[line.chat]
        scores[line.rows] = said + around + weights.chat * best
    return scores


def _with_replies(index: Index, chosen: NDArray[Any]) -> NDArray[Any]:
    line = index.timeline()
    asked = (chosen & index.columns["asks"])[line.rows][:-1] & (line.chat[1:] == line.chat[:-1])
    chosen[line.rows[1:][asked]] = True
    return chosen


def _from_links(index: Index, own: Scores, weights: Weights) -> Scores:
    """“My sister is Iris” leads to “Iris is allergic to nuts”."""
    gained = np.zeros_like(own)
    if index.names:
        spread = Counter(name for names in index.names.values() for name in names)
        best = max(index.names, key=lambda row: own[row])
        shared = {name for name in index.names[best] if spread[name] <= _MOST_LINKED}
        linked = [row for row, names in index.names.items() if row != best and names & shared]
        gained[linked] = weights.links * (own[best] - own[linked])  # never past the note itself
    return gained * (1 + weights.chat + weights.neighbours)


def _priors(index: Index, query: str, weights: Weights) -> Scores:
    columns, asked = index.columns, set(words.content_words(query))
    named = [n for name, n in index.speakers.items() if asked & set(words.words(name)[:1])]
    age = np.clip((time.time() - columns["touched"]) / ARCHIVED_AFTER_SECONDS, 0, 1)
    of_episodes = (
        (np.clip(columns["length"], 1, 30) / 15) ** weights.length
        * (1 + weights.speaker * np.isin(columns["speaker"], named))
        * (1 + weights.dated * columns["dated"])
        * (1 - weights.fading * age)
    )
    return np.where(columns["episode"], of_episodes, 1)
