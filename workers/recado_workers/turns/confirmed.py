"""Whether the tools' own confirmations end a turn, so that no model call only says "OK"."""

from recado_core.text.catalogue import FALLBACK, entry
from recado_core.text.spotting import likeliest, typed_in
from recado_core.transcript import Mark
from recado_memory import own_words, words
from recado_tools.registry import all_tools
from recado_workers.turns.journal import Finished, Turn

_LONGEST_ERRAND = 400
_SHORTEST_ANSWER = 80


def last_results(turn: Turn) -> list[Finished]:
    return [turn.finished[slot] for slot in turn.last_calls()]


def answer_beside_calls(turn: Turn) -> str | None:
    """A task's answer, where it came with its last calls. Shorter text is only "let me check"."""
    task, results = turn.began.task, last_results(turn)
    if not task or not results or any(one.went_wrong or one.refused for one in results):
        return None
    reply = turn.replies[-1]
    closing = all(call.name in task.ends_with for call in reply.tool_calls)
    return reply.content if closing and len(reply.content) >= _SHORTEST_ANSWER else None


def is_all_that_was_asked(turn: Turn) -> bool:
    """When in doubt it is not: the model is then asked, which only costs a call."""
    results = last_results(turn)
    if turn.began.task or not results or any(one.confirmed is None for one in results):
        return False
    earlier = [one for one in turn.finished.values() if one.confirmed is None]
    if _only_found_what_to_act_on(turn):
        earlier = []
    if len(turn.said) > _LONGEST_ERRAND or any(
        Mark.UNTRUSTED in e.provenance.marks for e in earlier
    ):
        return False  # it looked something up, so there is something to tell
    done = {
        word
        for slot, call in turn.every_call().items()
        if (confirmed := turn.finished[slot].confirmed) is not None
        for word in words.words(f"{call.parsed()} {confirmed}")
    }
    clauses = own_words.clauses_of(turn.said)
    return any(map(_subject, clauses)) and all(_is_covered(clause, done) for clause in clauses)


def _only_found_what_to_act_on(turn: Turn) -> bool:
    """As in "move the gym to 7": one thing was asked, and one family of tools looked and acted."""
    tools = [
        all_tools().get(call.name) for call in turn.every_call().values() if call.name != "load"
    ]
    families = {tool.family if tool else None for tool in tools}
    return len(families) == 1 and None not in families and len(own_words.clauses_of(turn.said)) == 1


def _subject(clause: str) -> list[str]:
    how = {word for key in ("errand", "times", "small_talk") for word in typed_in(key, clause)}
    if FALLBACK not in (found := likeliest(clause)):  # a short one may have no other small words
        how.update(*(words.words(entry("recall_shared_words", code)) for code in found))
    return [word for word in own_words.gist(clause) if word not in how and not word[0].isdigit()]


def _is_covered(clause: str, done: set[str]) -> bool:
    first = words.words(clause)[0]
    # In Russian and Spanish, one word is both "what" and the "that" of "remember that".
    only_joins = first in typed_in("dictation_joints", clause) and not clause.endswith("?")
    if first in typed_in("question_words", clause) and not only_joins:
        return False
    # As in "at 8 and at 20", a clause may be nothing but a time.
    wanted = _subject(clause) or [
        word
        for word in words.words(clause)
        if word[0].isdigit() or word in typed_in("times", clause)
    ]
    return sum(own_words.is_among(word, done) for word in wanted) * 3 >= len(wanted) * 2
