"""Reading mails ourselves, where a server cannot tell whether they match, or may be wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from recado_features.mail import criteria, queries
from recado_features.mail.mailbox import HEADERS, LATEST, START, TEXT, Criteria, Mailbox
from recado_features.mail.queries import Condition, Not

Found = dict[str, set[int]]  # the numbers of mails, by folder

_AT_ONCE = 50
_MOST_READ, _MOST_BYTES = 2000, 20 * 2**20  # of a folder, where the server cannot judge them
_REREAD, _REREAD_BYTES = 500, 4 * 2**20  # of all folders, where it has found nothing
_LESS = 5  # times less is read where it has found something


@dataclass
class _Reading:
    left: Sequence[int]
    found: set[int]
    count: int = 0
    size: int = 0
    oldest: datetime | None = None  # among the last that were read


def _read(
    box: Mailbox, condition: Condition, uids: Sequence[int], most: int, most_bytes: int
) -> _Reading:
    """Judge mails of the open folder, in order, until about that many or that much is read."""
    part = START if queries.needs_files(condition) else HEADERS
    part = TEXT if queries.needs_text(condition) else part
    reading = _Reading(uids, set())
    while reading.left and reading.count < most and reading.size < most_bytes:
        step = min(_AT_ONCE, most - reading.count)
        mails, reading.left = box.fetch(reading.left[:step], part), reading.left[step:]
        reading.found |= {one.uid for one in mails if condition.holds(one)}
        reading.count += len(mails)
        reading.size += sum(one.fetched for one in mails)
        reading.oldest = min((one.at for one in mails), default=reading.oldest)
    return reading


def doubtful(box: Mailbox, condition: Condition, uids: set[int], gaps: list[str]) -> set[int]:
    """Judge what the server cannot, newest first, as far as is quick."""
    reading = _read(box, condition, sorted(uids, reverse=True), _MOST_READ, _MOST_BYTES)
    if reading.left and reading.oldest:
        gaps.append(
            f"{len(reading.left)} older mails in {box.folder} were not searched, since this server "
            f"cannot do it. Add before:{reading.oldest.date() + timedelta(days=1)}, or from:"
        )
    return reading.found


def by_their_headers(
    box: Mailbox, condition: Condition, narrowed: Criteria, found: set[int], gaps: list[str]
) -> set[int]:
    """Match the latest mails' headers, where a server may miss a part of a word or an accent."""
    if not (wanted := queries.wanted_words(condition)):
        return set()
    latest = box.fetch(box.search(narrowed, latest=LATEST), HEADERS)
    likely = [one for one in latest if one.uid not in found and any(w.holds(one) for w in wanted)]
    leaves_out = any(isinstance(part, Not) for part in queries.parts_of(condition))
    if len(wanted) == 1 and not leaves_out and not queries.needs_files(condition):
        return {one.uid for one in likely if condition.holds(one)}
    return doubtful(box, condition, {one.uid for one in likely}, gaps)  # headers cannot settle it


def however_spelt(
    box: Mailbox, found: Found, condition: Condition, narrowed: Criteria, gaps: list[str]
) -> Found:
    """Add to what a server has found in some folders, since it takes `camion` for no `camión`.

    How many mails were not read is added to `gaps`.
    """
    if all(words.is_address for words in queries.wanted_words(condition)):
        return found
    waiting = {
        folder: [uid for uid in _candidates(box, folder, condition, narrowed) if uid not in uids]
        for folder, uids in found.items()
    }
    less = _LESS if any(found.values()) else 1
    found, most, most_bytes, unread = dict(found), _REREAD // less, _REREAD_BYTES // less, 0
    # The small ones go first, so that what they leave of their share goes to the large ones.
    in_order = sorted(filter(waiting.get, waiting), key=lambda folder: len(waiting[folder]))
    for place, folder in enumerate(in_order):
        box.open(folder)
        sharing = len(in_order) - place
        reading = _read(box, condition, waiting[folder], most // sharing, most_bytes // sharing)
        found[folder], unread = found[folder] | reading.found, unread + len(reading.left)
        most, most_bytes = most - reading.count, most_bytes - reading.size
    if unread:
        how = "whole words" if box.folders.is_gmail else "words"
        gaps.append(
            f"{unread} older mails were searched only for {how} with exactly these accents. If "
            "yours may be spelt otherwise, try that, or narrow it with after: and before:"
        )
    return found


def _candidates(box: Mailbox, folder: str, condition: Condition, narrowed: Criteria) -> list[int]:
    """List the mails that only their words rule out: those with a wanted header, then the newest."""
    box.open(folder)
    keys = criteria.bounds(condition, criteria.however_spelt).possible
    possible = criteria.asked(box, narrowed, keys)
    in_headers = [
        criteria.as_spelt(words).sure
        for words in queries.wanted_words(condition)
        if words.header and words.text.isascii()
    ]
    likely = criteria.asked(box, narrowed, criteria.either(in_headers)) if possible else set()
    return sorted(possible, key=lambda uid: (uid in likely, uid), reverse=True)
