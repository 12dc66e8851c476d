"""Amounts of dollars, as people type them."""

import re

_PLAIN = re.compile(r"\d{1,6}(?:[.,]\d{1,2}|\.\d{4})?|0?\.\d{1,4}", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}(?:\.\d{1,2})?", re.ASCII)
_UNCLEAR = re.compile(r"([1-9]\d{0,2})\.(\d{3})", re.ASCII)


def parse(typed: str) -> float | None:
    """Read an amount, or give None for an empty field.

    Raises `ValueError`, with words for the person.
    """
    if not (typed := typed.strip().strip("$ ")):
        return None
    if _PLAIN.fullmatch(typed):
        return float(typed.replace(",", "."))
    if _GROUPED.fullmatch(typed):
        return float(typed.replace(",", ""))
    if unclear := _UNCLEAR.fullmatch(typed):
        raise ValueError(f"Do you mean {unclear[1]}{unclear[2]} or {float(typed):.2f}? Type that.")
    raise ValueError("Type an amount in dollars, under a million, such as 12.50.")


def as_typed(usd: float | None) -> str:
    """Write an amount in a form that `parse` reads back."""
    return "" if usd is None else f"{usd:.4f}".removesuffix("00").removesuffix(".00")
