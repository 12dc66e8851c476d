"""Changing what a person shares, and which calendar is the household's."""

from recado_core.identity.households import Home
from recado_core.oversight import audit
from recado_core.storage.collection import Items, Scope
from recado_core.text.catalogue import text
from recado_features.calendar.data import (
    CHOSEN,
    ONLY,
    SHARING,
    CalendarSharing,
    ChosenCalendar,
    Level,
)


async def set_level(scope: Scope, home: Home, level: Level) -> str:
    """Save the asker's choice, from wherever they made it, and word it."""
    items = Items(SHARING, scope.batch, scope.asker.person.audience, scope.origin.account)
    earlier = await items.get(ONLY)
    new = CalendarSharing(
        id=ONLY, account=scope.origin.account, household=home.audience, level=level
    )
    items.put(new.but(revision=earlier.revision if earlier else ""))
    audit.note(scope.batch, scope.origin, "settings", "calendar shared", level)
    return text(f"calendar_level_{level}", scope.origin.language)


async def choose(scope: Scope, home: Home, chosen: ChosenCalendar | None) -> None:
    """Have a person's calendar take the household's new events, or with None Recado's own again."""
    items = Items(CHOSEN, scope.batch, home.audience, scope.origin.account)
    earlier = await items.get(ONLY)
    if chosen:
        items.put(
            chosen.but(
                id=ONLY, account=scope.origin.account, revision=earlier.revision if earlier else ""
            )
        )
    elif earlier:
        items.remove(earlier)
    audit.note(
        scope.batch,
        scope.origin,
        "settings",
        "household's calendar chosen",
        chosen.name if chosen else "",
    )
