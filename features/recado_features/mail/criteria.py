"""A query as an IMAP search, which can only come close to it.

A server knows no zones, no attachments and perhaps no accents. So it is asked twice: for what may
match, and for what surely does. We read the mails that lie between.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from recado_features.mail.mailbox import Criteria, Mailbox
from recado_features.mail.queries import Condition, Flag, Joined, Not, Since, Words

Keys = list[Criteria] | None  # each must hold. With none all mail matches, and with None no mail


@dataclass(frozen=True)
class Bounds:
    possible: Keys
    sure: Keys


def flat(keys: list[Criteria]) -> Criteria:
    return [word for key in keys for word in key]


def asked(box: Mailbox, narrowed: Criteria, keys: Keys) -> set[int]:
    """Search in the open folder."""
    return set() if keys is None else set(box.search([*narrowed, *flat(keys)]))


def as_spelt(words: Words) -> Bounds:
    keys: Keys = [[words.header.upper() or "TEXT", words.text]]
    return Bounds(keys, keys)


def in_ascii(words: Words) -> Bounds:
    """For a server that refuses other letters. It may match only the start of a word."""
    if words.text.isascii():
        return as_spelt(words)
    starts = re.findall(r"(?<!\w)[A-Za-z0-9]{3,}", words.text)
    return Bounds([[words.header.upper() or "TEXT", start] for start in starts], None)


def however_spelt(words: Words) -> Bounds:
    """Leave all but an address for us to judge, since a server may miss an accent or a part."""
    return as_spelt(words) if words.is_address else Bounds([], None)


def bounds(condition: Condition, of_words: Callable[[Words], Bounds]) -> Bounds:
    match condition:
        case Words():
            return of_words(condition)
        case Flag(name):
            return Bounds([[name.upper()]], [[name.upper()]])
        case Since(moment):  # a server goes by the day where the sender was
            early, late = (moment.date() + timedelta(days) for days in (-2, 3))
            return Bounds([["SENTSINCE", early]], [["SENTSINCE", late]])
        case Not(inner):
            of_inner = bounds(inner, of_words)
            return Bounds(_negated(of_inner.sure), _negated(of_inner.possible))
        case Joined(by, parts):
            each = [bounds(part, of_words) for part in parts]
            join = _every if by == "and" else either
            return Bounds(join([b.possible for b in each]), join([b.sure for b in each]))
    return Bounds([], None)


def _every(parts: list[Keys]) -> Keys:
    return None if None in parts else [key for part in parts for key in part or ()]


def either(parts: list[Keys]) -> Keys:
    if [] in parts:
        return []
    keys = [_as_one(part) for part in parts if part]
    return [[*["OR"] * (len(keys) - 1), *flat(keys)]] if keys else None


def _negated(keys: Keys) -> Keys:
    if not keys:
        return [] if keys is None else None
    return [["NOT", *_as_one(keys)]]


def _as_one(keys: list[Criteria]) -> Criteria:
    """Join keys with no brackets, which IMAPClient cannot put around text that is not ASCII."""
    if len(keys) == 1:
        return keys[0]
    return ["NOT", *["OR"] * (len(keys) - 1), *flat([["NOT", *key] for key in keys])]
