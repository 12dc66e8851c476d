"""Searching a mailbox: how many mails match, the newest of them, and what could not be searched."""

import imaplib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from recado_core.text.markdown import shorten
from recado_features.mail import criteria, judging, queries
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import LATEST, Criteria, Mail, Mailbox
from recado_features.mail.queries import Condition, Query, Words

Place = tuple[int, int, str]  # a mail's place in a list: its time, its number and its id

_MOST_FOLDERS = 40


@dataclass
class Matches:
    newest: list[Mail] = field(default_factory=list)
    total: int = 0
    passed: int = 0  # those on earlier pages
    gaps: list[str] = field(default_factory=list)  # for the model: what was not searched


def place_of(found: Mail) -> Place:
    return int(found.at.timestamp()), found.uid, found.id


def search(box: Mailbox, query: Query, most: int, after: Place | None = None) -> Matches:
    """Find the newest matches that come `after` a place. Only their starts are downloaded."""
    folders, narrowed = box.folders.chosen(query.folder)
    matches, ranked = Matches(), []
    if left_out := folders[_MOST_FOLDERS:]:
        names = shorten(", ".join(left_out), 300)
        matches.gaps.append(f"These folders were not searched, and `in:` names one: {names}")
    found = {}
    for folder in folders[:_MOST_FOLDERS]:
        box.open(folder)
        found[folder] = matching(box, query.condition, narrowed, matches.gaps, enough=most)
    found = judging.however_spelt(box, found, query.condition, narrowed, matches.gaps)
    for folder in filter(found.get, found):
        box.open(folder)
        matches.total += len(uids := found[folder])
        in_order = _by_date(box, uids, most)
        for place in in_order:
            if after is None or place < after:
                first = [place, *itertools.islice(in_order, most - 1)]
                ranked += [(one, folder) for one in first]
                break
            matches.passed += 1
    chosen = sorted(ranked, reverse=True)[:most]
    for folder in dict.fromkeys(folder for _, folder in chosen):
        box.open(folder)
        matches.newest += box.with_previews([uid for (_, uid, _), own in chosen if own == folder])
    matches.newest.sort(key=place_of, reverse=True)
    return matches


def matching(
    box: Mailbox, condition: Condition, narrowed: Criteria, gaps: list[str], *, enough: int
) -> set[int]:
    """Find the matches in the open folder, and add to `gaps` what could not be searched."""
    try:
        possible, sure = _asked(box, condition, narrowed)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error:
        words = (part.text for part in queries.parts_of(condition) if isinstance(part, Words))
        if box.only_ascii or all(map(str.isascii, words)):
            raise
        box.only_ascii = True  # as Exchange is
        possible, sure = _asked(box, condition, narrowed)
    found = sure | judging.doubtful(box, condition, possible - sure, gaps)
    is_main = box.folder in (INBOX, box.folders.uses.get("sent"), box.folders.uses.get("all"))
    if is_main and (len(found) < enough or box.folders.is_gmail):
        found |= judging.by_their_headers(box, condition, narrowed, found, gaps)
    return found


def _asked(box: Mailbox, condition: Condition, narrowed: Criteria) -> tuple[set[int], set[int]]:
    """Ask the server what may match, and what surely does."""
    bounds = criteria.bounds(condition, criteria.in_ascii if box.only_ascii else criteria.as_spelt)
    possible = criteria.asked(box, narrowed, bounds.possible)
    if not possible or bounds.sure == bounds.possible:
        return possible, possible
    return possible, criteria.asked(box, narrowed, bounds.sure)


def _by_date(box: Mailbox, uids: set[int], step: int) -> Iterator[Place]:
    """Give the places of mails in the open folder, newest first, fetching few of their dates.

    Mail is numbered as it was put there, which in an archive need not be by date.
    """
    undated, dated = set(uids), dict[int, datetime]()
    while undated or dated:
        dated |= box.dates(latest := sorted(undated)[-LATEST:])
        undated -= {*latest}
        if not dated:
            continue
        oldest = min(sorted(dated.values())[-step:]) if undated else min(dated.values())
        if undated:
            as_new = undated & {*box.search(["SENTSINCE", (oldest - timedelta(days=1)).date()])}
            dated |= box.dates(sorted(as_new))
            undated -= as_new
        ready = [uid for uid, at in dated.items() if at >= oldest]
        places = ((int(dated.pop(uid).timestamp()), uid, box.id_of(uid)) for uid in ready)
        yield from sorted(places, reverse=True)
