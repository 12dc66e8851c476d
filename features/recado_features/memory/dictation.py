"""Whose note it is, when the model writes one with a third party's text in view."""

from collections.abc import Sequence

from recado_memory import own_words
from recado_memory.memory import LONGEST_NOTE, Memory

_A_PARAPHRASE = 2  # words of the model's own


def weigh(said: Sequence[str], text: str, also: Sequence[str]) -> tuple[str, bool]:
    """What to save as theirs, if anything; and whether `text` must also wait for a Keep tap.

    `said` starts with the current message. Where the model has strayed from what they dictated,
    their own sentence is saved, so that a page can neither add to it nor have it dropped.
    """
    if any(own_words.supports(one, text, also) for one in said):
        return text, False
    noted = own_words.gist(text)
    added = own_words.added_by(text, said[0], *also)
    says_more = len(added) > _A_PARAPHRASE or not all(map(str.isalpha, added))
    for sentence in own_words.statements(said[0]):
        stated = own_words.dictated(sentence)
        gist = own_words.gist(stated)
        about_them = own_words.has_any(stated, "first_person")
        dictates = stated != sentence
        shared = sum(own_words.is_among(word, noted) for word in gist)
        same_subject = shared and shared * 2 >= len(gist)
        paraphrased = (dictates or about_them) and same_subject and not says_more
        if gist and len(stated) <= LONGEST_NOTE and (paraphrased or (dictates and about_them)):
            return stated[0].upper() + stated[1:], says_more
    return "", True


def corrects(said: str, note: Memory) -> bool:
    """Their message is about that note, or says that something has changed."""
    stated = " ".join(own_words.statements(said))
    gist = own_words.gist(stated)
    about_it = any(own_words.is_among(word, gist) for word in own_words.gist(note.text))
    return about_it or (
        own_words.has_any(stated, "change") and own_words.has_any(stated, "first_person")
    )


def with_another_figure(said: str, text: str, known: Sequence[Memory]) -> list[Memory]:
    """The one note that "my rate is 400 now" replaces, where the model did not say."""

    def parts(of: str) -> tuple[list[str], set[str]]:
        gist = own_words.gist(of)
        return [word for word in gist if word.isalpha()], {w for w in gist if w.isdigit()}

    subject, figures = parts(text)
    if not (subject and figures and own_words.has_any(said, "change")):
        return []
    found = [
        note
        for note in known
        if (other := parts(note.text))[1]
        and other[1] != figures
        and len(other[0]) <= len(subject) + 1
        and all(own_words.is_among(word, other[0]) for word in subject)
    ]
    return found if len(found) == 1 else []
