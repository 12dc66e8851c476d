"""Which of our languages a text is in, told by its common words and its letters.

It is light enough for the gateway, and would sooner say nothing than guess.
"""

import functools
import re
from collections import Counter

from recado_core.text.catalogue import entry, languages, plain

_CLEAR_LEAD = 2  # words
_FEWEST_WORDS = 3
_PASTED = 500  # characters: a longer message is more likely copied than written
_ENOUGH_ALONE = 3  # common words, where the first word tells nothing
_WORD = re.compile(r"[^\W\d_]+")
_NOT_PROSE = re.compile(r"\S*[/@]\S*|\S+\.[a-z]{2,}\S*")
_QUOTED = re.compile(r'"[^"]*"|[“„«][^“”»]*[“”»]|`[^`]*`')


@functools.cache
def _knowing() -> dict[str, list[str]]:
    """The languages that have each common word, and each letter beyond a to z."""
    found: dict[str, list[str]] = {}
    for code in languages():
        common = f"{entry('recall_stop_words', code)} {entry('recall_shared_words', code)}".split()
        common += entry("language_words", code).split()
        letters = [f"+{letter}" for letter in entry("language_letters", code)]
        for one in {*map(plain, common), *letters}:
            found.setdefault(one, []).append(code)
    return found


def _words(text: str) -> list[str]:
    return _WORD.findall(_NOT_PROSE.sub(" ", text[:_PASTED]))


def _spelling(word: str) -> set[str] | None:
    """The languages that have all its letters. None for a to z, and for what may be a name."""
    if word.isascii() or not word.islower():
        return None
    having = (_knowing().get(f"+{letter}", ()) for letter in word if not letter.isascii())
    return set(languages()).intersection(*having)


@functools.lru_cache(64)
def _votes(text: str) -> Counter[str]:
    votes: Counter[str] = Counter()
    for word in set(_words(text)):
        knowing, spelling = _knowing().get(plain(word), []), _spelling(word)
        votes.update(knowing if spelling is None else spelling.intersection(knowing) or spelling)
    return votes


def _within(lead: int, text: str) -> tuple[str, ...]:
    votes = _votes(text[:_PASTED])
    most = max(votes.values(), default=0)
    return tuple(code for code in languages() if most - votes[code] < lead)


def likeliest(text: str) -> tuple[str, ...]:
    """Give the languages that fit a text best: all of them, if nothing tells."""
    return _within(1, text)


@functools.cache
def _stop_words(language: str) -> frozenset[str]:
    return frozenset(
        plain(word).casefold() for word in entry("recall_stop_words", language).split()
    )


def by_stop_words(words: list[str]) -> tuple[str, ...]:
    """Give the languages with most stop words among these, which have no case or accents.

    An index is built on it, so it reads a text whole, and gives nothing if no word tells.
    """
    votes = {code: len(_stop_words(code).intersection(words)) for code in languages()}
    most = max(votes.values())
    return tuple(code for code, count in votes.items() if count == most > 0)


def written_in(message: str) -> str | None:
    """The language of a person's own words, or None if that is not plain.

    What they quote, or paste after a colon or below their first line, is not their own.
    """
    if len(message) > _PASTED:
        return None
    own = re.split(r":\s|\n", _QUOTED.sub(" ", message).strip())[0]
    words, found = _words(own), _within(_CLEAR_LEAD, own)
    if len(words) < _FEWEST_WORDS or len(found) > 1:
        return None
    # Italian shares a few words with ours, and Ukrainian most of its letters.
    is_another = _votes(own)[found[0]] * 4 < len(set(words)) or set() in map(_spelling, words)
    return None if is_another or _may_be_borrowed(words, found[0]) else found[0]


def _may_be_borrowed(words: list[str], language: str) -> bool:
    """Dishes and titles keep their own language, but a sentence begins in its writer's."""
    opening = _knowing().get(plain(words[0]), [])
    if language in opening or not any(word.isascii() for word in words):
        return False
    common = {word for word in words if language in _knowing().get(plain(word), [])}
    return bool(opening) or len(common) < _ENOUGH_ALONE
