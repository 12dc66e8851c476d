"""What /forget erases: text that has all of a topic's words, or that repeats an erased memory."""

import re

from recado_core.records import Text, Value
from recado_memory import words

_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
SHORTEST_QUOTE = 12  # a shorter text, such as "yes", occurs in much that is unrelated


class Topic(Value):
    """With no words and no quotes it matches nothing."""

    everything: bool = False
    words: frozenset[str] = frozenset()
    quotes: tuple[Text, ...] = ()

    @classmethod
    def named(cls, text: str) -> "Topic":
        return cls(words=frozenset(map(_singular, words.content_words(text))))

    def matches(self, text: str) -> bool:
        if self.everything or any(quote in text for quote in self.quotes):
            return True
        # Tool arguments and traces are JSON, where an escape would hide a word.
        plain = _JSON_ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else " ", text)
        return bool(self.words) and any(
            self.words <= set(map(_singular, words.words(form))) for form in {text, plain}
        )


def _singular(word: str) -> str:
    # No stemming: erasing cannot be undone, and "organ" must not take "organization" with it.
    return word.removesuffix("s") if len(word) > 3 else word
