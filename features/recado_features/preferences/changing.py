"""Changing a person's name, place or language: by a command, by the model, or from their notes."""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime

from recado_core.identity import people
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Button
from recado_core.mailbox.taps import Tap
from recado_core.oversight import audit, undo
from recado_core.schedules import changes
from recado_core.storage.collection import Scope
from recado_core.text import places
from recado_core.text.catalogue import entry, label, languages, means, plain, text
from recado_core.text.markdown import Markdown, shorten
from recado_core.text.zones import find_zone, nearest_zone
from recado_features.preferences import UNDO, ProfileBefore
from recado_features.preferences.profile import WantedProfile


@dataclass
class ProfileChange:
    """All of it is for the person."""

    said: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    buttons: list[list[Button]] = field(default_factory=list)
    changed: set[str] = field(default_factory=set)


class TownTap(Tap, kind="town"):
    town: str


def own_names() -> str:
    return ", ".join(entry("typed_language_names", code)[0] for code in languages())


def language_named(given: str) -> str | None:
    name = plain(given).replace("_", "-").partition("-")[0]
    return next((code for code in languages() if name in _names_of(code)), None)


def _names_of(code: str) -> set[str]:
    """Name a language in itself, and in each of the others: Deutsch, German, немецкий."""
    from babel import Locale

    abroad = (Locale.parse(other).languages[code] for other in languages())
    return {code, *map(plain, (*entry("typed_language_names", code), *abroad))}


async def change(scope: Scope, wanted: WantedProfile) -> ProfileChange:
    outcome, language, person = ProfileChange(), scope.origin.language, scope.asker.person
    if wanted.language and means("auto", wanted.language):
        person = person.but(language=None)
        outcome.said.append(text("language_auto", language))
    elif wanted.language and (code := language_named(wanted.language)):
        person, language = person.but(language=code), code
        outcome.said.append(text("language_set", code))
    elif wanted.language:
        outcome.problems.append(
            text(
                "language_unknown", language, given=shorten(wanted.language, 60), names=own_names()
            )
        )
    if wanted.name and (name := shorten(wanted.name, 60)):
        person = person.but(called=name)
        key = "name_set" if scope.origin.chat.private else "name_set_in_group"
        outcome.said.append(text(key, language, name=name))
    if wanted.place:
        person = await _moved(scope, person, shorten(wanted.place, 60), language, outcome)
    await _save(scope, person, outcome)
    return outcome


async def _moved(
    scope: Scope, person: Person, given: str, language: str, outcome: ProfileChange
) -> Person:
    was, zone = person.zone(scope.resources.settings).key, find_zone(given)
    is_a_zone = zone and ("/" in given or "/" not in zone or zone.startswith("Etc/"))
    towns = () if is_a_zone else await asyncio.to_thread(places.namesakes, given, was)
    if zone and all(town.zone != zone for town in towns):
        towns = ()
    town = next((one for one in towns if zone in (None, one.zone)), None)
    if (zone := town.zone if town else zone) is None:
        example = Markdown(nearest_zone(given))
        outcome.problems.append(text("timezone_unknown", language, given=given, example=example))
        return person
    person = person.but(
        timezone=zone, town=town.full_name if town else person.town if zone == was else None
    )
    now = f"{datetime.now(person.zone(scope.resources.settings)):%H:%M}"
    outcome.said.append(text("timezone_set", language, zone=zone, time=now))
    if moved := await changes.follow_zone(scope.batch, person, zone):
        outcome.said.append(text("schedules_moved", language, count=moved))
    others = {
        one.full_name: one
        for one in towns
        if one.zone != zone and one.country != (town and town.country)
    }
    for name, other in list(others.items())[:2]:
        shown = label("town_instead", language, town=other.name, country=_country(other, language))
        if len((tap := TownTap(town=name)).data.encode()) <= 64:  # Telegram's limit
            outcome.buttons.append([tap.button(shown)])
    return person


def _country(town: places.Town, language: str) -> str:
    from babel import Locale

    return str(Locale.parse(language).territories.get(town.country, town.country))


async def _save(scope: Scope, person: Person, outcome: ProfileChange) -> None:
    before, origin = scope.asker.person, scope.origin
    names = ("timezone", "town", "language", "called")
    was = {
        name: getattr(before, name)
        for name in names
        if getattr(before, name) != getattr(person, name)
    }
    if not was:
        return
    outcome.changed = set(was)
    people.save(scope.batch, person)
    first = next(iter(was))
    summary = label(f"undo_{first}", origin.language, value=was[first] or "auto")
    undo.remember(
        scope.batch,
        origin,
        UNDO,
        ProfileBefore.model_validate({"of": origin.account, **was}),
        summary,
    )
    for name in was:
        audit.note(scope.batch, origin, "settings", name, getattr(person, name) or "auto")
