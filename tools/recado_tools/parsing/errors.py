"""The error that crosses from a parser's process to its caller."""


class Unreadable(Exception):
    """The message says why, in words that complete "cannot be read: …"."""


def translated(reason: str, language: str) -> str:
    """Parsers run in other processes and speak English. The usual reasons are in the catalogue."""
    from recado_core.text.catalogue import (
        FALLBACK,
        entries,
        label,
    )  # late: a parser has no use for it

    for key, english in entries(FALLBACK).items():
        if key.startswith("unread_"):
            start, _, end = english.partition("{value}")
            if reason.startswith(start) and reason.endswith(end):
                return label(key, language, value=reason.removeprefix(start).removesuffix(end))
    return reason
