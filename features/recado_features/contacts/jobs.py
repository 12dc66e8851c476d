"""Birthdays in the morning brief, and offering the tool to those who have an account."""

import calendar
from datetime import date, timedelta

from recado_core.brief import Day, Unavailable, supplies
from recado_core.identity.people import Person
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown
from recado_features.accounts import connection, strangers
from recado_features.accounts.access import NotWorking, for_the_person, polled
from recado_features.accounts.connection import ConnectionKind
from recado_features.contacts import BIRTHDAYS, directory
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext
from recado_workers.runtime.services import LockedConversation


@supplies(BIRTHDAYS)
async def birthdays(ctx: JobContext, day: Day) -> list[str]:
    accesses = [access for kind in ConnectionKind for access in await polled(ctx, kind)]
    known, language, lines = await directory.of(ctx, accesses), ctx.origin.language, []
    for key, when in (("birthday_today", day.date), ("birthday_tomorrow", day.date + timedelta(1))):
        for card in known.cards:
            if _falls_on(card["birthday"], when):
                year = card["birthday"][:-6]
                age = f" ({when.year - int(year)})" if year and int(year) < when.year else ""
                lines.append(
                    text(key, language, name=Markdown(strangers.shown(card["name"], 40) + age))
                )
    # A password that opens the mail need not open the contacts, and that is no news each morning.
    failed = [
        (source, error)
        for source, error in known.failed
        if not (isinstance(error, NotWorking) and error.reason in ("refused", "no_contacts"))
    ]
    if failed and not lines:
        raise Unavailable(for_the_person(failed, language))
    return [*strangers.warning(failed, language), *lines]


def _falls_on(birthday: str, day: date) -> bool:
    stands_for_leap_day = (day.month, day.day) == (2, 28) and not calendar.isleap(day.year)
    return birthday[-5:] == f"{day:%m-%d}" or (stands_for_leap_day and birthday[-5:] == "02-29")


async def _with_a_mailbox(locked: LockedConversation, person: Person) -> set[str]:
    """Offer the tool beside those of mail, so that "mail Marta" needs no `load` first."""
    theirs = await connection.of(locked.store, locked.settings, person)
    return {"contacts"} if any(one.kind is ConnectionKind.MAIL for one in theirs) else set()


hooks.families_in_private.append(_with_a_mailbox)
