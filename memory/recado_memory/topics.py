"""What /forget erases: text that has all of a topic's words, or that repeats an erased memory."""

import re
from collections.abc import Iterable

from recado_core.storage.records import Text, Value
from recado_memory import words
from recado_memory.memory import Memory

_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
# A shorter text, such as "yes" or "I will remember that", occurs in much that is unrelated.
_SHORTEST_QUOTE, _SHORTEST_ANSWER, _QUOTE_CHARS = 12, 60, 200


class Topic(Value):
    """What a person asked to have forgotten. With no words it is about nothing."""

    everything: bool = False
    words: frozenset[str] = frozenset()
    phrases: tuple[str, ...] = ()  # words that must stand together
    quotes: tuple[Text, ...] = ()  # of memories that were erased with it

    @classmethod
    def named(cls, text: str) -> "Topic":
        """Every word counts. A common or tiny one, as in "Will Smith" or "vitamin D", counts only
        beside its neighbour, since it is in most texts somewhere."""
        common = words.stop_words(typed := words.words(text))
        weak = [word in common or len(word) < 2 or word.isdecimal() for word in typed]
        singular = list(map(_singular, typed))
        pairs = [n for n in range(len(typed) - 1) if weak[n] or weak[n + 1]]
        return cls(
            words=frozenset(singular), phrases=tuple(" ".join(singular[n : n + 2]) for n in pairs)
        )

    def is_in(self, text: str) -> bool:
        if self.everything or not self.words:
            return self.everything
        # Tool arguments and traces are JSON, where an escape would hide a word.
        plain = _JSON_ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else " ", text)
        return any(
            self._is_among(list(map(_singular, words.words(form)))) for form in {text, plain}
        )

    def _is_among(self, found: list[str]) -> bool:
        joined = f" {' '.join(found)} "
        return self.words <= set(found) and all(f" {one} " in joined for one in self.phrases)


def quotes_of(memories: Iterable[Memory]) -> set[str]:
    """What finds the copies of these memories."""
    pairs = (
        pair
        for one in memories
        for pair in ((one.text, _SHORTEST_QUOTE), (one.answer, _SHORTEST_ANSWER))
    )
    return {text[:_QUOTE_CHARS] for text, shortest in pairs if len(text) >= shortest}


def _singular(word: str) -> str:
    # No stemming: erasing cannot be undone, and "organ" must not take "organization" with it.
    return word.removesuffix("s") if len(word) > 3 else word
