"""Telling, with no model, whether a text says only what a person has just said."""

import re
from collections.abc import Collection, Iterable

from recado_core.text import urls
from recado_core.text.spotting import typed_in
from recado_memory import words

_SENTENCE_END = re.compile(r"(?<=[.!?;。])\s+|\n+")
_SHARED_START = 5  # letters, as in allergic and allergy
_LONGEST = 4000


def is_among(word: str, others: Collection[str]) -> bool:
    """In any of its forms. A number, or a word with one, only as it is."""
    if word in others or not word.isalpha():
        return word in others
    stems = set(words.stems(word))
    return any(
        stems.intersection(words.stems(other))
        or (
            min(len(word), len(other)) > _SHARED_START
            and abs(len(word) - len(other)) <= 2
            and word[: min(len(word), len(other)) - 1] == other[: min(len(word), len(other)) - 1]
        )
        for other in others
        if other.isalpha()
    )


def gist(text: str) -> list[str]:
    """Its words, less those that only frame a note, such as "remember" or "the user"."""
    framing = {*typed_in("dictation", text), *typed_in("framing", text)}
    return [word for word in words.content_words(text[:_LONGEST]) if word not in framing]


def added_by(text: str, *sources: str) -> list[str]:
    """The words and addresses of `text` that no source has."""
    known = {word for source in sources for word in words.words(source[:_LONGEST])}
    joined = " ".join(sources).casefold()
    addresses = [*urls.find(text), *re.findall(r"\S+@\S+\w", text)]
    return [
        *(word for word in gist(text) if not is_among(word, known)),
        *(address for address in addresses if address.casefold() not in joined),
    ]


def has_any(text: str, key: str) -> bool:
    """Whether it has a word or a phrase of the list `typed_KEY`."""
    line = f" {' '.join(words.words(text[:_LONGEST]))} "
    return any(f" {' '.join(words.words(phrase))} " in line for phrase in typed_in(key, text))


def statements(said: str) -> list[str]:
    """The sentences that assert something. "Find out if nuts are safe" does not."""
    found = filter(None, map(str.strip, _SENTENCE_END.split(said[:_LONGEST])))
    return [
        sentence
        for sentence in found
        if (has_any(sentence, "dictation") or not sentence.endswith("?"))
        and not _asks(dictated(sentence))
    ]


def _asks(sentence: str) -> bool:
    framing = typed_in("framing", sentence)
    first = next((word for word in words.words(sentence) if word not in framing), "")
    return first in typed_in("asking", sentence) or has_any(sentence, "wondering")


def dictated(sentence: str) -> str:
    """What follows "remember that", or all of it."""
    verbs = "|".join(map(re.escape, typed_in("dictation", sentence)))
    joints = "|".join(map(re.escape, typed_in("dictation_joints", sentence)))
    found = re.search(rf"(?is)\b(?:{verbs})\b[\s,:]*(?:(?:{joints})\b[\s,:]*)?(\w.+)", sentence)
    return found[1].rstrip("?") if found else sentence


def supports(said: str, note: str, also: Iterable[str] = ()) -> bool:
    """Whether they stated what `note` states. It may also use the words of `also`.

    It must keep most of a clause, and its negation: a few words picked out could say anything.
    """
    stated, noted = [dictated(one) for one in statements(said)], gist(note)
    if not noted or added_by(note, *stated, *also):
        return False
    clauses = [*stated, *(part for one in stated for part in clauses_of(one))]
    return any(
        (own := gist(clause))
        and sum(is_among(word, noted) for word in own) * 2 >= len(own)
        and sum(is_among(word, own) for word in noted) * 2 >= len(noted) - len(added_by(note, said))
        and has_any(clause, "negation") == has_any(note, "negation")
        for clause in clauses
    )


def clauses_of(text: str) -> list[str]:
    joints = "|".join(map(re.escape, typed_in("joints", text)))
    parts = re.split(
        rf"(?i)[,;\n]\s|\n|(?<=[.!?])\s|(?<![\w-])(?:{joints})(?![\w-])", text[:_LONGEST]
    )
    return [part.strip() for part in parts if words.words(part)]
