"""What of a memory may be put in a prompt unasked, and what past talk no longer holds."""

from collections.abc import Collection, Iterable, Sequence

from recado_core.identity.ids import AccountId
from recado_memory import words
from recado_memory.memory import Memory, MemoryKind

EDITED = "edited"  # for `outdated_by`, where the note is still there in other words


def is_outdated(episode: Memory, notes: Iterable[Memory]) -> bool:
    """An undo brings the note back under its id, and the episode with it."""
    return bool(episode.outdated_by) and all(note.id != episode.outdated_by for note in notes)


def unasked(related: Iterable[Memory], notes: Sequence[Memory]) -> list[Memory]:
    """Pick what a turn is shown unasked.

    No page's text comes back: of a marked exchange, it is their own side. What they imported, or
    had another program save, comes with its mark. That is what it is for.
    """
    found = []
    for one in related:
        if one.untrusted and one.is_from_a_turn and one.text:
            one = one.but(answer="[You had read others' text; `recall` has your answer.]")
            one = one.but(untrusted=False)
        brought_in = one.imported_id or not (one.is_episode or one.source)
        if (brought_in or not one.untrusted) and not is_outdated(one, notes):
            found.append(one)
    return found


def in_private(memories: Iterable[Memory], trusted: Collection[AccountId]) -> list[Memory]:
    """Leave out of a private turn what guests said in the home group, and its ways of answering."""
    kinds = (MemoryKind.EPISODE, MemoryKind.NOTE)
    return [
        one
        for one in memories
        if not one.is_of_a_group or (one.account in trusted and one.kind in kinds)
    ]


def states(text: str, old: Memory, successors: Sequence[Memory]) -> bool:
    """Say whether `text` has the fact of `old`: most of its words, and one that has changed."""
    said, speaker = set(words.words(text)), words.words(old.speaker)
    noted = [word for word in words.content_words(old.text) if word not in speaker]
    kept = {word for note in successors for word in words.words(note.text)}
    changed = [word for word in noted if not words.is_among(word, kept)]
    shared = [word for word in noted if words.is_among(word, said)]
    values = [word for word in changed if word in words.names(old.text[1:]) or not word.isalpha()]
    has_it = any(words.is_among(word, said) for word in values or changed)
    return has_it and len(shared) * 2 >= len(noted)
