"""Looking at the mail that has come since the last look, for watches and rules.

We match it ourselves, since servers differ in what they find.
"""

import hashlib
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from recado_core.mailbox import outbox
from recado_core.process import clock
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import text
from recado_features.accounts.access import Access, NotWorking, for_the_person, from_each, polled
from recado_features.accounts.connection import ConnectionKind
from recado_features.mail import Looking, queries
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import START, TEXT, Mail, Mailbox
from recado_features.mail.opening import in_mailbox
from recado_features.mail.queries import Condition, Joined
from recado_tools.tool import ToolError
from recado_workers.runtime.jobs import JobContext

_AT_ONCE = 200  # any more wait for the next look
_REMEMBERED = 300


@dataclass(frozen=True)
class Look:
    matched: list[Mail]
    progress: dict[str, object]  # the details to save, so that the next look goes on from here


def wanted_by(written: tuple[str, ...], zone: str, own_address: str = "me") -> Condition:
    """Read the queries of a watch or a rule as one. Raises `ToolError`."""
    now = datetime.fromtimestamp(clock.now(), ZoneInfo(zone))
    parsed = [queries.parse(query, now, own_address) for query in written]
    if any(query.folder.upper() not in ("", INBOX) for query in parsed):
        raise ToolError.of("mail_only_the_inbox")
    return Joined("or", tuple(query.condition for query in parsed))


def _mark(found: Mail) -> str:
    return hashlib.sha256((found.message_id or found.id).encode()).hexdigest()[:10]


async def look(
    ctx: JobContext,
    schedule: Schedule,
    looking: Looking,
    *,
    act: Callable[[Access, Mailbox, list[Mail]], None] | None = None,
    short_of: Mapping[str, int] | None = None,
) -> Look:
    """Find the new matches in each inbox, `act` on them, and tell the person once of a failure.

    `short_of` has, by connection, the number of the first mail that must wait.
    """
    seen = dict(looking.seen)

    def in_inbox(access: Access, box: Mailbox) -> list[Mail]:
        key, wanted = access.connection.id, wanted_by(looking.queries, schedule.zone, access.name)
        validity, coming = box.next_uid()
        known_validity, first = seen.setdefault(key, (validity, coming))
        if validity != known_validity:
            seen[key] = (validity, coming)
            raise ToolError.of("mail_renumbered")
        if (coming := min(coming, (short_of or {}).get(key, sys.maxsize))) <= first:
            return []
        box.open(INBOX)
        new = [uid for uid in box.search(["UID", f"{first}:{coming - 1}"]) if first <= uid < coming]
        mails = box.fetch(new[:_AT_ONCE], TEXT if queries.needs_text(wanted) else START)
        # One that is moved back to the inbox gets a new number, and is not new.
        matched = [one for one in mails if wanted.holds(one) and _mark(one) not in looking.handled]
        if matched and act:
            act(access, box, matched)
        seen[key] = (validity, new[_AT_ONCE] if len(new) > _AT_ONCE else coming)
        return matched

    accesses = await polled(ctx, ConnectionKind.MAIL)
    matched, failed = await from_each(accesses, lambda a: in_mailbox(a, partial(in_inbox, a)))
    # A connection that does not work is reported for itself.
    failed = [(source, error) for source, error in failed if not isinstance(error, NotWorking)]
    if failed and not looking.failing:
        language = schedule.origin.language
        why = for_the_person(failed, language)
        told = text("mail_look_failed", language, name=schedule.text, why=why)
        outbox.reply(ctx.batch, schedule.origin, told)
    handled = (*looking.handled, *map(_mark, matched))[-_REMEMBERED:]
    return Look(matched, {"seen": seen, "handled": handled, "failing": bool(failed)})
