"""How every reader writes what plain text has no form for, and how much text it gives."""

from collections.abc import Iterable

LONGEST_TEXT = 1_000_000
NOT_SHOWN = "[Not shown: "
_PLAIN = "0123456789+-−=()"
_RAISED = dict(zip(_PLAIN + "n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ", strict=True))
_LOWERED = dict(zip(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
# Raised only for looks, as in "1st", "2ème" or "®".
_ORNAMENTS = frozenset("st nd rd th e er re ème o a º ª ® ™ © * † ‡".split())  # noqa: SIM905


def raised(text: str) -> str:
    return text if text.strip() in _ORNAMENTS else _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, forms: dict[str, str], sign: str) -> str:
    if not (bare := text.strip()):
        return text
    if all(letter in forms for letter in bare):
        return text.replace(bare, "".join(forms[letter] for letter in bare))
    return text.replace(bare, f"{sign}({bare})")


def struck(text: str) -> str:
    bare = text.strip()
    return text.replace(bare, f"~~{bare}~~") if bare else text


def not_shown(things: Iterable[str]) -> str:
    """Name what a reader has to leave out. Empty if that is nothing."""
    named = "; ".join(dict.fromkeys(things))
    return f"{NOT_SHOWN}{named}]" if named else ""


def capped(text: str) -> str:
    if len(text) <= LONGEST_TEXT:
        return text
    return f"{text[:LONGEST_TEXT]}\n[Only the first {LONGEST_TEXT} characters can be read.]"
