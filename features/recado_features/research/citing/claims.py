"""Comparing two claims by their words, with no model."""

import functools
import re
from collections.abc import Sequence

from recado_core.text.spotting import typed_in
from recado_features.research.citing import figures
from recado_memory import own_words


@functools.lru_cache(256)  # each claim is compared with every other
def _subject(text: str) -> Sequence[str]:
    """What it is about: its words, less its figures and any "not"."""
    apart = {*map(str.casefold, figures.of(text).values()), *typed_in("negation", text)}
    letters = re.findall(r"(?<=\w )[A-Z]\b", text)  # as in "Hotel A"
    return [w for w in own_words.gist(text) if not (w[0].isdigit() or w in apart)] + letters


def _is_within(words: Sequence[str], others: Sequence[str]) -> bool:
    return bool(words) and all(w in others or own_words.is_among(w, others) for w in words)


def _are_about_the_same(one: str, other: str) -> bool:
    subjects = _subject(one), _subject(other)
    return _is_within(*subjects) and _is_within(*subjects[::-1])


def _only_one_denies(one: str, other: str) -> bool:
    return own_words.has_any(one, "negation") != own_words.has_any(other, "negation")


@functools.lru_cache(256)
def _clauses(text: str) -> Sequence[str]:
    joints = "|".join(map(re.escape, typed_in("joints", text)))
    return re.split(rf"(?i)[,;.:] | (?:{joints}) ", text)


def repeats(words: str, claim: str) -> bool:
    """For a sentence with no mark, so it is strict: the sentence has all of the claim."""
    return (
        not figures.missing(claim, words)
        and not _only_one_denies(words, claim)
        and _is_within(_subject(claim), _subject(words))
    )


def reverses(words: str, source: str) -> bool:
    """Whether a clause is one of the source's, with a "not" put in or taken out."""
    for clause in _clauses(words):
        alike = [
            theirs
            for theirs in _clauses(source)
            if _are_about_the_same(clause, theirs) and not figures.missing(clause, theirs)
        ]
        if alike and all(_only_one_denies(clause, theirs) for theirs in alike):
            return True
    return False


def disagree(one: str, other: str) -> bool:
    """Only the first clause is taken alone, since a later one may not name its subject."""
    return any(
        _are_about_the_same(ours, theirs)
        and (
            reverses(ours, theirs)
            or (figures.missing(ours, theirs) and figures.missing(theirs, ours))
        )
        for ours in {one, _clauses(one)[0]}
        for theirs in {other, _clauses(other)[0]}
    )
