"""A kept calendar as one feed, for a phone to subscribe to."""

import re

from recado_core.identity import households, people
from recado_core.settings import Settings
from recado_core.storage.store import Store
from recado_core.text.catalogue import FALLBACK, label
from recado_features.calendar import data

_BLOCK = re.compile(r"(?ms)^BEGIN:(VEVENT|VTIMEZONE)\r?$.*?^END:\1")


async def feed_at(store: Store, settings: Settings, secret: str) -> str | None:
    """Give the feed behind a secret, for as long as whoever made that may read the calendar."""
    subscription = await data.subscription_at(store, secret)
    person = await people.by_account(store, subscription.account) if subscription else None
    if not (subscription and person and people.role_of(person, settings)):
        return None
    household = await households.of(store, person)
    if subscription.household and not (household and household.id == subscription.household):
        return None
    events = await data.EVENTS.of(store, subscription.household or person.audience)
    name = label(f"calendar_{subscription.calendar}_name", person.speaks or FALLBACK)
    return _joined(name, [event.content for event in events])


def _joined(name: str, documents: list[str]) -> str:
    zones: dict[str, str] = {}
    events = []
    for block in (found for document in documents for found in _BLOCK.finditer(document)):
        if block[1] == "VEVENT":
            events.append(block[0])
        elif named := re.search(r"(?m)^TZID:(.*?)\r?$", block[0]):
            # Each begins in its own event's year, so the earliest serves them all.
            zones[named[1]] = min(zones.get(named[1], block[0]), block[0], key=_first_day)
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Recado//EN", f"X-WR-CALNAME:{name}"]
    return "\r\n".join(
        [*head, "X-PUBLISHED-TTL:PT1H", *zones.values(), *events, "END:VCALENDAR", ""]
    )


def _first_day(zone: str) -> str:
    return str(min(re.findall(r"(?m)^DTSTART[^:]*:(\d{8})", zone), default=""))
