"""The signals that cost nothing and need no model. Each gives a tier, or None to abstain."""

import re
from collections.abc import Mapping

from recado_core.settings.models import Tier

_CODE = re.compile(
    r"```|Traceback \(most recent|^\s*(def|class|import|func|fn|const|#include) \S.*[:;{(]"
    r"|\bSELECT\b.+\bFROM\b|\w+(Error|Exception):|\w\.(py|js|ts|rs|go|java|cpp|sh|sql|ya?ml)\b",
    re.MULTILINE,
)
_FILE = re.compile(r"^\[Sent a ", re.MULTILINE)
_LONG_CHARS = 1200
_FOLLOW_UP_WORDS = 8
_BARE_CHARS = 12


def by_rules(rules: Mapping[str, Tier], said: str) -> Tier | None:
    for words, tier in rules.items():
        if re.search(rf"(?<!\w){re.escape(words)}(?!\w)", said, re.IGNORECASE):
            return tier
    return None


def by_metadata(message: str, *, in_hard_work: bool) -> Tier | None:
    """Choose a tier by what a message holds.

    `message` includes the notes about files that were sent.
    """
    if _CODE.search(message[:8000]):
        return Tier.CODE
    if len(message) > _LONG_CHARS:
        return Tier.COMPLEX
    if _FILE.search(message):
        return Tier.STANDARD
    return Tier.QUICK if len(message) <= _BARE_CHARS and not in_hard_work else None


def by_conversation(said: str, recent: Tier | None) -> Tier | None:
    """ "And in Rust?" belongs to the work that it follows."""
    hard = recent in (Tier.COMPLEX, Tier.CODE)
    return recent if hard and len(said.split()) <= _FOLLOW_UP_WORDS else None
