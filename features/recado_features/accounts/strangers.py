"""Showing the words of a mail or an invitation in a message of ours. Anyone can have written them."""

import re

from recado_core.text.markdown import Markdown, literal, shorten
from recado_core.transcript import Mark, Provenance
from recado_features.accounts.access import Failures, for_the_person

PROVENANCE = Provenance(marks=frozenset([Mark.PRIVATE, Mark.UNTRUSTED]))
_LINK = re.compile(r"(?i)(?:\b[a-z]{1,10}://|\bwww\.|\b[\w-]{1,63}\.[a-z]{2,24}[/?]\S)\S*")
_COMMAND = re.compile(r"(?<!\S)/(?=\w)")  # Telegram sends one when it is tapped
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\u202a-\u202e\u2066-\u2069]")


def shown(words: str, limit: int) -> Markdown:
    """Show a stranger's words on one line, with no link or command to tap."""
    plain = _COMMAND.sub("", _LINK.sub("…", _UNSEEN.sub("", words[: 20 * limit])))
    return literal(shorten(plain, limit))


def warning(failed: Failures, language: str) -> list[str]:
    """Write one line for a brief, where only some of a section's sources failed."""
    return [literal(f"⚠️ {for_the_person(failed, language)}")] if failed else []
