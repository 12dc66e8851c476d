"""The sources of calendars that a request may use."""

from recado_core.identity.ids import AudienceId
from recado_core.storage.collection import Scope
from recado_core.text.catalogue import label
from recado_features.accounts import access, connection, problems
from recado_features.accounts.access import Access
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar.calendar_servers import ConnectedCalendars
from recado_features.calendar.calendars import CalendarSource
from recado_features.calendar.data import CHOSEN
from recado_features.calendar.kept import KeptCalendar
from recado_features.calendar.lent import LentCalendar
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError

_KIND = ConnectionKind.CALENDAR


async def connected(scope: Scope, *, patient: bool = False) -> list[CalendarSource]:
    """List the asker's sources, and their household's. `patient` is for work that no one waits for."""
    return await own(scope, patient=patient) + await of_the_household(scope)


async def polled(scope: Scope) -> list[CalendarSource]:
    """List them for a frequent check, without those whose password is refused."""
    theirs = map(ConnectedCalendars, await access.polled(scope, _KIND))
    return [*theirs, *await _kept_if_used(scope), *await of_the_household(scope, polling=True)]


async def required(scope: Scope) -> list[CalendarSource]:
    """List them for a tool that needs one. Raises `ToolError` if there is none."""
    if found := await connected(scope):
        return found
    if not scope.origin.chat.private:
        raise ToolError("a person's calendar works only in their private chat with you.")
    raise ToolError(
        "this person has connected no calendar, and has added no event here. Tell them that "
        "/connect connects one. Never ask for a password."
    )


async def own(scope: Scope, *, patient: bool = False) -> list[CalendarSource]:
    """List the asker's own sources, of which a group has none."""
    theirs = map(ConnectedCalendars, await access.connected(scope, _KIND, patient=patient))
    return [*theirs, *await _kept_if_used(scope)]


def kept_for_them(scope: Scope) -> KeptCalendar:
    return _kept(scope, scope.asker.person.audience, "calendar_own_name")


async def _kept_if_used(scope: Scope) -> list[CalendarSource]:
    kept = kept_for_them(scope)
    return [kept] if scope.origin.chat.private and not await kept.is_empty() else []


async def of_the_household(scope: Scope, *, polling: bool = False) -> list[CalendarSource]:
    """List the household's sources. The first takes its new events."""
    if (home := scope.asker.home) is None:
        return []
    kept = _kept(scope, home.audience, "calendar_household_name")
    store, settings = scope.batch.store, scope.resources.settings
    for chosen in await CHOSEN.of(store, home.audience):
        lenders = [person for person in home.people if chosen.account in person.accounts]
        for one in await connection.of(store, settings, lenders[0]) if lenders else []:
            problem = await problems.get(store, one) if polling else None
            if one.id == chosen.connection and (problem is None or problem.may_pass):
                lender = ConnectedCalendars(Access(scope.resources, one))
                return [LentCalendar(lender, home.audience, chosen.url, chosen.name), kept]
    return [kept]


def _kept(scope: Scope, audience: AudienceId, name: str) -> KeptCalendar:
    is_own_words = isinstance(scope, ToolContext) and not scope.has_read_others
    called = label(name, scope.origin.language)
    return KeptCalendar(scope.batch.store, audience, called, scope.origin.account, is_own_words)
