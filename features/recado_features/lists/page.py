"""Lists in the console."""

from recado_core.console_pages import ConsolePage, Listed
from recado_core.identity import people
from recado_core.identity.ids import AudienceId
from recado_core.settings import Settings
from recado_core.storage.store import Store
from recado_features.lists.data import JOINED, LISTS, Checklist, ListItem, joined_by


def _line(entry: ListItem) -> str:
    return f"{entry.text} (due {entry.due.day} {entry.due:%b})" if entry.due else entry.text


def _shown(one: Checklist) -> Listed:
    return Listed(
        id=one.id,
        title=one.name,
        account=one.account,
        detail=f"{len(one.open)} open, {len(one.entries) - len(one.open)} ticked off",
        lines=[_line(entry) for entry in one.open],
        shared_with=one.members,
    )


async def _as_accepted(store: Store, one: Checklist) -> Checklist:
    """Leave out those who were offered it, and have not agreed."""
    accepted = [
        account
        for person in await people.by_accounts(store, one.members)
        if any(joined.id == one.id for joined in await JOINED.of(store, person.audience))
        for account in person.accounts
    ]
    return one.but(members=tuple(account for account in one.members if account in accepted))


async def _listed(store: Store, _: Settings, audience: AudienceId) -> list[Listed]:
    joined = [one for _, one in await joined_by(store.batch(), audience)]
    every = await LISTS.of(store, audience) + joined
    return [_shown(await _as_accepted(store, one)) for one in every]


PAGE = ConsolePage(
    name="lists",
    title="Lists",
    about="Shopping, to-do and packing lists. To change one, send /lists in a chat.",
    empty="Ask in a chat: “Add oat milk to the shopping list.”",
    listed=_listed,
)
