"""Text as search terms. The catalogue's languages are stemmed, and others match word for word."""

import functools
import re
import threading
import unicodedata
from collections.abc import Collection
from datetime import UTC, datetime

import Stemmer
from babel.dates import get_month_names

from recado_core.text import spotting
from recado_core.text.catalogue import entry, languages

_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese
_WORD = re.compile(f"([{_UNSPACED}]+)|((?:[^\\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+)")
_one_at_a_time = threading.Lock()


class _Language:
    def __init__(self, code: str, mark: str) -> None:
        self.stop_words = frozenset(words(entry("recall_stop_words", code)))
        # Such as the German "die" and the French "son": they never tell a text's language.
        self.shared_words = frozenset(words(entry("recall_shared_words", code)))
        self.months = [
            words(get_month_names(locale=code, context="stand-alone")[n])[0] for n in range(1, 13)
        ]
        self._mark = mark  # keeps each language's stems apart
        self._stemmer = Stemmer.Stemmer(entry("recall_stemmer", code), 0)
        lines = map(str.split, entry("recall_irregular", code).split(","))
        self._irregular = {form: forms[0] for forms in lines for form in forms[1:]}
        endings = filter(None, map(str.split, entry("recall_endings", code).split(",")))
        self._endings = {pair[0]: pair[1] for pair in endings}
        self._bare_endings = tuple(self._endings)

    def stem(self, word: str) -> str:
        word = self._irregular.get(word, word)
        if word.endswith(self._bare_endings):  # the stemmer needs the accents that `words` took
            bare = next(filter(word.endswith, self._bare_endings))
            word = word.removesuffix(bare) + self._endings[bare]
        return self._mark + str(self._stemmer.stemWord(word))


@functools.cache
def _languages() -> list[_Language]:
    return [_Language(code, f"{code}~" * bool(n)) for n, code in enumerate(languages())]


def _likeliest(found: list[str]) -> tuple[int, ...]:
    """Number the languages that these words may be in. Empty if nothing tells."""
    return tuple(map(languages().index, spotting.by_stop_words(found)))


@functools.cache
def _common(likeliest: tuple[int, ...]) -> frozenset[str]:
    known = _languages()
    shared = () if 0 in likeliest else (known[n].shared_words for n in likeliest)
    return known[0].stop_words.union(*(known[n].stop_words for n in likeliest), *shared)


def stop_words(found: list[str]) -> frozenset[str]:
    """Give the stop words of the fallback, and of the language that these words are in."""
    return _common(_likeliest(found))


def words(text: str) -> list[str]:
    """Split a text into words, without case or accents.

    A script that has no spaces gives pairs of characters.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    found = []
    for run, word in _WORD.findall(text.casefold()):
        found += [run[n : n + 2] for n in range(max(len(run) - 1, 1))] if run else [word]
    return found


def content_words(text: str) -> list[str]:
    common = stop_words(found := words(text))
    return [word for word in found if word not in common]


@functools.lru_cache(20_000)
def stems(word: str) -> tuple[str, ...]:
    """As a word of each language, the fallback first."""
    known = _languages()
    with _one_at_a_time:
        return tuple(language.stem(word) for language in known)


def is_among(word: str, others: Collection[str]) -> bool:
    """Say whether a word is there in any of its forms. One with a digit must be there as it is."""
    if word in others or not word.isalpha():
        return word in others
    return any(not set(stems(word)).isdisjoint(stems(other)) for other in others if other.isalpha())


def terms(text: str) -> tuple[list[str], int]:
    """What to index a text under, and its length in words. Its language picks the stems."""
    likeliest = _likeliest(found := words(text))
    common, chosen = _common(likeliest), likeliest or range(len(_languages()))
    content = [word for word in found if word not in common]
    return [stems(word)[n] for word in content for n in chosen], len(content)


def date_terms(at: float, text: str) -> list[str]:
    """The month is named in the text's language, so that "Mars" finds no English note of March."""
    day, likeliest = datetime.fromtimestamp(at, UTC), _likeliest(words(text))
    chosen = (0,) if 0 in likeliest else (0, *likeliest)
    months = (stems(_languages()[n].months[day.month - 1])[n] for n in chosen)
    return [str(day.day), *months, str(day.year)]


@functools.cache
def _tells_when() -> re.Pattern[str]:
    either = "|".join(entry("recall_tells_when", code) for code in languages())
    return re.compile(rf"\b({either})\b", re.IGNORECASE)


def tells_when(text: str) -> bool:
    return _tells_when().search(text, 0, 500) is not None


def names(text: str) -> frozenset[str]:
    """The capitalised words: mostly people, places and things."""
    capitalised = (word for word in re.findall(r"\w{2,}", text) if word[0].isupper())
    return frozenset(words(" ".join(capitalised))) - stop_words(words(text))
