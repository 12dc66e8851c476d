"""Searching a mailbox: how many mails match, the newest of them, and what could not be searched."""

import imaplib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from recado_core.text.markdown import shorten
from recado_features.mail import criteria, queries
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import HEADERS, START, TEXT, Criteria, Mail, Mailbox
from recado_features.mail.queries import Condition, HasFiles, Not, Query, Words

Place = tuple[int, int, str]  # a mail's place in a list: its time, its number and its id

_MOST_FOLDERS = 40
_LATEST = 200  # of a folder's mails, whose headers cost little to fetch
_MOST_READ, _MOST_BYTES = 2000, 20 * 2**20  # of a folder, where the server cannot judge them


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
    for folder in folders[:_MOST_FOLDERS]:
        box.open(folder)
        uids = matching(box, query.condition, narrowed, matches.gaps, enough=most)
        matches.total += len(uids)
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
    if box.folders.is_gmail and not matches.total and _has(query.condition, Words):
        matches.gaps.append(
            "Gmail finds only whole words, as they are spelt, except in the newest mails' headers"
        )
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
    found = sure | _read(box, condition, possible - sure, gaps)
    is_main = box.folder in (INBOX, box.folders.uses.get("sent"), box.folders.uses.get("all"))
    if is_main and (len(found) < enough or box.folders.is_gmail):
        found |= _by_their_headers(box, condition, narrowed, found, gaps)
    return found


def _asked(box: Mailbox, condition: Condition, narrowed: Criteria) -> tuple[set[int], set[int]]:
    """Ask the server what may match, and what surely does."""

    def ask(keys: criteria.Keys) -> set[int]:
        return set() if keys is None else set(box.search([*narrowed, *criteria.flat(keys)]))

    bounds = criteria.bounds(condition, only_ascii=box.only_ascii)
    possible = ask(bounds.possible)
    return possible, ask(bounds.sure) if possible and bounds.sure != bounds.possible else possible


def _read(box: Mailbox, condition: Condition, doubtful: set[int], gaps: list[str]) -> set[int]:
    """Judge mails ourselves, newest first, as far as is quick."""
    part = (
        TEXT if queries.needs_text(condition) else START if _has(condition, HasFiles) else HEADERS
    )
    left, found, count, size = sorted(doubtful, reverse=True), set(), 0, 0
    while left:
        mails, left = box.fetch(left[:100], part), left[100:]
        found |= {one.uid for one in mails if condition.holds(one)}
        count, size = count + len(mails), size + sum(one.fetched for one in mails)
        if left and mails and (count >= _MOST_READ or size >= _MOST_BYTES):
            day = min(one.at for one in mails).date() + timedelta(days=1)
            gaps.append(
                f"{len(left)} older mails in {box.folder} were not searched, since this server "
                f"cannot do it. Add before:{day}, or from:"
            )
            break
    return found


def _by_their_headers(
    box: Mailbox, condition: Condition, narrowed: Criteria, found: set[int], gaps: list[str]
) -> set[int]:
    """Match the latest mails' headers, where a server may miss a part of a word or an accent."""
    parts = list(queries.parts_of(condition))
    left_out = {
        inner for part in parts if isinstance(part, Not) for inner in queries.parts_of(part)
    }
    if not (wanted := [one for one in parts if isinstance(one, Words) and one not in left_out]):
        return set()
    latest = box.fetch(box.search(narrowed, latest=_LATEST), HEADERS)
    likely = [one for one in latest if one.uid not in found and any(w.holds(one) for w in wanted)]
    if len(wanted) == 1 and not left_out and not _has(condition, HasFiles):
        return {one.uid for one in likely if condition.holds(one)}
    return _read(box, condition, {one.uid for one in likely}, gaps)  # headers cannot settle it


def _has(condition: Condition, kind: type) -> bool:
    return any(isinstance(part, kind) for part in queries.parts_of(condition))


def _by_date(box: Mailbox, uids: set[int], step: int) -> Iterator[Place]:
    """Give the places of mails in the open folder, newest first, fetching few of their dates.

    Mail is numbered as it was put there, which in an archive need not be by date.
    """
    undated, dated = set(uids), dict[int, datetime]()
    while undated or dated:
        dated |= box.dates(latest := sorted(undated)[-_LATEST:])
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
