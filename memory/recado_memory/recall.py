"""What a turn is told of its audience's memories, within fixed budgets."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, tzinfo

from recado_core.text.markdown import shorten
from recado_memory import trust, words
from recado_memory.memory import LONGEST_NOTE, Memory, MemoryKind

NOTES_CHARS = 8000
PAST_CHARS = 4000
RELATED = 10
SHOWN_ID = 4  # characters of a note's id, by which `remember` can replace it
_EXCERPT_CHARS = 500
_TASK_SECONDS = 14 * 86_400  # after that, it is hardly the active one
_CONTEXT_TAG = re.compile(r"<(?=\s*/?\s*context)", re.IGNORECASE)


def as_context(text: str) -> str:
    """Stored text must not be able to close the block that it is quoted in."""
    return _CONTEXT_TAG.sub("‹", text)


def excerpt(text: str, query: str, chars: int) -> str:
    """Give, on one line, the part of a long text that has the most of the query's words."""
    if len(line := " ".join(text.split())) <= chars:
        return line
    wanted = {words.stems(word)[0] for word in words.content_words(query)}

    def found(start: int) -> int:
        return len(wanted & {words.stems(w)[0] for w in words.words(line[start : start + chars])})

    start = max(range(0, len(line) - chars // 2, chars // 2), key=found)
    return shorten(("…" if start else "") + line[start:], chars)


def line_of(memory: Memory, query: str, zone: tzinfo, *, private: bool = False) -> str:
    place = "(In the home group) " if private and memory.is_of_a_group else ""
    if memory.is_episode:
        day = datetime.fromtimestamp(memory.at, zone)
        said = excerpt(memory.wording, query, _EXCERPT_CHARS)
        undone = " [They undid that.]" if memory.undone else ""
        return as_context(f"- {day:%a %Y-%m-%d %H:%M} {place}{said}{undone}")
    labels = {
        "(Shared) ": memory.is_shared,
        "How to: ": memory.kind is MemoryKind.PROCEDURE,
        "(Not confirmed by them) ": memory.untrusted,
    }
    label = place + "".join(words for words, applies in labels.items() if applies)
    return as_context(f"- [{memory.id[:SHOWN_ID]}] {label}{shorten(memory.wording, LONGEST_NOTE)}")


def briefing(
    notes: Sequence[Memory],
    related: Sequence[Memory],
    query: str,
    zone: tzinfo,
    share: float = 1,
    *,
    private: bool = False,
) -> tuple[list[str], list[Memory]]:
    """The lines, and the memories in them. `share` shrinks the budgets for a small model."""
    shown = trust.unasked(related, notes)
    near = {memory.key for memory in shown}
    withheld = sum(one.untrusted and one.key not in near for one in related)
    usable = [n for n in notes if n.key in near or not (n.untrusted or _is_old_task(n))]
    usable.sort(
        key=lambda n: (
            n.kind is not MemoryKind.PROFILE,
            n.key not in near,
            n.kind is MemoryKind.NOTE,
            n.is_shared or (private and n.is_of_a_group),  # others' notes crowd out none of theirs
        )
    )

    def render(memory: Memory) -> str:
        return line_of(memory, query, zone, private=private)

    index = _within(usable, render, NOTES_CHARS * share)
    past = _within((m for m in shown if m.is_episode), render, PAST_CHARS * share)
    past.sort(key=lambda pair: (pair[0].at, pair[0].position))
    lines = []
    for title, part in (("Your notes:", index), ("Said in the past, and maybe related:", past)):
        lines += [title, *(line for _, line in part)] if part else []
    if more := len(usable) - len(index) + withheld:
        lines.append(f"{more} more notes can be found with `recall`.")
    return lines, [memory for memory, _ in index + past]


def _is_old_task(note: Memory) -> bool:
    return note.topic == "task" and time.time() - note.at > _TASK_SECONDS


def _within(
    memories: Iterable[Memory], render: Callable[[Memory], str], chars: float
) -> list[tuple[Memory, str]]:
    chosen = []
    for memory in memories:
        line = render(memory)
        if (chars := chars - len(line) - 1) < 0:
            break
        chosen.append((memory, line))
    return chosen
