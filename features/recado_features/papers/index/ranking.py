"""Fusing words and meaning into one order of passages. docs/performance.md has the measurements."""

import heapq
import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from recado_memory import words

from .database import Paper, PaperDatabase, Passage
from .sources import PaperSource

# A cosine has the weight 1. These are for the share of the query's words that is found.
_IN_THE_PASSAGE, _IN_THE_PAPER = 0.25, 0.15
# As a cosine, for a passage with none of the words. A miss costs more than a needless passage.
_UNRELATED_BELOW = 0.15
_USUAL_AT_MOST = 0.25
_MOST_WORDS = 30
_MOST_PAPERS, _OF_ONE_PAPER = 8, 3
_NEARLY = 0.8  # a paper's further passages are shown if they score this share of the best of all


@dataclass(frozen=True)
class PaperHit:
    source: PaperSource
    paper: Paper
    passages: list[Passage]  # the best first


@dataclass(frozen=True)
class _Candidate:
    source: PaperSource
    paper: int
    scores: dict[int, float]  # by passage

    @property
    def score(self) -> float:
        return max(self.scores.values())


def best_papers(
    query: str, cosines: Mapping[PaperSource, Mapping[str, float]], within: Path | None
) -> list[PaperHit]:
    """Rank the papers of some sources, each given with the cosines of its nearest vectors."""
    asked = [*dict.fromkeys(words.content_words(query) or words.words(query))][:_MOST_WORDS]
    databases = {source: PaperDatabase(source.index_file) for source in cosines}
    holding = {
        source: [database.holding(set(words.stems(word))) for word in asked]
        for source, database in databases.items()
    }
    size = sum(database.size() for database in databases.values())
    rarities = [
        math.log(1 + size / (sum(len(found[n]) for found in holding.values()) + 0.5))
        for n in range(len(asked))
    ]
    shares = [rarity / (sum(rarities) or 1) for rarity in rarities]
    candidates = [
        candidate
        for source in cosines
        for candidate in _candidates(source, holding[source], shares, cosines[source], within)
    ]
    candidates.sort(key=lambda candidate: -candidate.score)
    hits = (_hit(candidate, _NEARLY * candidates[0].score) for candidate in candidates)
    return list(itertools.islice(filter(None, hits), _MOST_PAPERS))


def _candidates(
    source: PaperSource,
    holding: Sequence[Mapping[int, int]],
    shares: Sequence[float],
    cosines: Mapping[str, float],
    within: Path | None,
) -> list[_Candidate]:
    database = PaperDatabase(source.index_file)
    # What Chroma did not return, or has not got, is taken to be as far off as most are.
    usual = min(statistics.median(cosines.values()), _USUAL_AT_MOST) if cosines else 0
    scores: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(lambda: usual))
    of_papers: dict[int, float] = defaultdict(float)
    for share, passages in zip(shares, holding, strict=True):
        for passage, paper in passages.items():
            scores[paper][passage] += _IN_THE_PASSAGE * share
        for paper in set(passages.values()):
            of_papers[paper] += _IN_THE_PAPER * share
    for passage, paper, vector in database.with_vectors(cosines):
        if cosines[vector] >= _UNRELATED_BELOW or passage in scores.get(paper, ()):
            scores[paper][passage] += cosines[vector] - usual
    if within and not source.root.is_relative_to(within):
        folder = f"{within.relative_to(source.root)}/"
        paths = database.paths(scores).items()
        scores = {paper: scores[paper] for paper, path in paths if f"{path}/".startswith(folder)}
    return [
        _Candidate(source, paper, {one: score + of_papers[paper] for one, score in own.items()})
        for paper, own in scores.items()
    ]


def _hit(candidate: _Candidate, least: float) -> PaperHit | None:
    """Read a paper's best passages. Give None if its file has since changed, or gone."""
    best, *others = heapq.nlargest(_OF_ONE_PAPER, candidate.scores, candidate.scores.__getitem__)
    chosen = [best, *(passage for passage in others if candidate.scores[passage] >= least)]
    stored = PaperDatabase(candidate.source.index_file).passages(chosen)
    if len(stored) < len(chosen):
        return None
    paper = stored[best][0]
    if paper.stamp != candidate.source.stamp_now(paper.path):
        return None
    return PaperHit(candidate.source, paper, [stored[passage][1] for passage in chosen])
