"""What a household's people are called, and those among them who have no account."""

from recado_core.errors import Problem
from recado_core.identity import households
from recado_core.identity.households import Home, Household, Resident
from recado_core.identity.people import Person
from recado_core.oversight import audit, undo
from recado_core.storage.collection import Scope
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten, visible
from recado_features.household import home, members
from recado_features.household.invitations import UNDO_NAMES, NamesBefore

LONGEST_NAME = 40


class NotOfTheHousehold(Problem):
    """A name fits none of a household's people, or several."""


def clean(name: str) -> str:
    return shorten(visible(name), LONGEST_NAME)


def everyone(mine: Home) -> list[tuple[Resident, Person | None]]:
    """List its people, and then those with no account."""
    joined = [(mine.household.resident(person), person) for person in mine.people]
    others = [(one, None) for one in mine.household.residents if not one.account]
    return [(resident, person) for resident, person in (*joined, *others) if resident]


def name_of(resident: Resident, person: Person | None) -> str:
    return clean(person.name) if person else resident.name


def roster(mine: Home, language: str) -> list[str]:
    """Give a line for each: a name, and what else they are called."""
    lines = []
    for resident, person in everyone(mine):
        about = [
            *resident.also_called,
            *([] if person else [label("household_no_account", language)]),
        ]
        lines.append(name_of(resident, person) + (f" ({', '.join(about)})" if about else ""))
    return lines


def called(mine: Home, given: str) -> list[tuple[Resident, Person | None]]:
    """List those whom a word means: by a whole name, a nickname or relation, or part of a name."""
    wanted, every = members.words_of(given), everyone(mine)
    if members.is_everyone(given):
        return every
    whole = [one for one in every if members.words_of(name_of(*one)) == wanted]
    nicknamed = [one for one in every if members.is_among(given, one[0].also_called)]
    in_part = [one for one in every if wanted and {*wanted} <= {*members.words_of(name_of(*one))}]
    return whole or nicknamed or (in_part if len(in_part) == 1 else [])


def find(mine: Home, given: str) -> tuple[Resident, Person | None]:
    """Find the one whom a word means. Raises `NotOfTheHousehold`."""
    if len(found := called(mine, given)) != 1:
        names = ", ".join(name_of(*one) for one in everyone(mine))
        raise NotOfTheHousehold.of("door_which", given=shorten(given, 60), names=names)
    return found[0]


def replaced(household: Household, old: Resident | None, new: Resident | None) -> Household:
    residents = [new if one == old else one for one in household.residents]
    return household.but(residents=tuple(filter(None, [*residents, None if old else new])))


def change(
    scope: Scope, household: Household, old: Resident | None, new: Resident | None, name: str
) -> None:
    """Add, change or remove an entry, so that it can be undone."""
    households.save(scope.batch, replaced(household, old, new))
    audit.note(scope.batch, scope.origin, "people", "household's names changed", name)
    before = NamesBefore(household=household.id, was=old, became=new, name=name)
    summary = label("undo_household_names", scope.origin.language, name=name)
    undo.remember(scope.batch, scope.origin, UNDO_NAMES, before, summary)


def add_without_account(scope: Scope, household: Household, name: str) -> str:
    """Add someone who has no account, and give the words that say so."""
    language, name = scope.origin.language, clean(name)
    if any(members.is_among(name, [one.name]) for one in household.residents):
        return text("household_is_in", language, name=name)
    if len(household.residents) >= home.MOST_RESIDENTS:
        return text("household_full", language, limit=home.MOST_RESIDENTS)
    change(scope, household, None, Resident(name=name), name)
    return text("household_added_without_account", language, name=name)
