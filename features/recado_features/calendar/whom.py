"""Naming a household's people in its calendar."""

from collections.abc import Sequence

from recado_core.identity.households import Home, Resident
from recado_core.identity.people import Person
from recado_core.text.catalogue import means
from recado_features.household import members, naming
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError


def names_by_key(home: Home) -> dict[str, str]:
    """Give each one's name, by an account, or by the name of someone who has none."""
    return {
        key: naming.name_of(resident, person)
        for resident, person in naming.everyone(home)
        for key in (person.accounts if person else [resident.name])
    }


def called(ctx: ToolContext, given: str) -> list[tuple[Resident, Person | None]]:
    """Find those of the household whom a word means. It is empty for anyone else."""
    if ctx.asker.home is None:
        return []
    own = ctx.asker.home.household.resident(ctx.asker.person)
    if own and means("myself", given):
        return [(own, ctx.asker.person)]
    return naming.called(ctx.asker.home, given)


def chosen(ctx: ToolContext, people: Sequence[str]) -> dict[str, str]:
    """Give the keys and names of those whom an event is for. Raises `ToolError`."""
    found: dict[str, str] = {}
    for given in () if any(map(members.is_everyone, people)) else people:
        if not (meant := called(ctx, given)):
            raise ToolError(
                f"“{given}” is not one of their household. Leave them out of `people`, and name "
                "them in the title."
            )
        found |= {
            str(one.account or one.name): naming.name_of(one, person) for one, person in meant
        }
    return found
