"""Lists in the console."""

from recado_core.console_pages import ConsolePage, Listed
from recado_core.identity.ids import AudienceId
from recado_core.settings import Settings
from recado_core.storage.store import Store
from recado_features.lists.data import LISTS, Checklist, ListItem, joined_by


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


async def _listed(store: Store, _: Settings, audience: AudienceId) -> list[Listed]:
    joined = [one for _, one in await joined_by(store.batch(), audience)]
    return [_shown(one) for one in await LISTS.of(store, audience) + joined]


PAGE = ConsolePage(
    name="lists",
    title="Lists",
    about="Shopping, to-do and packing lists. To change one, send /lists in a chat.",
    empty="Ask in a chat: “Add oat milk to the shopping list.”",
    listed=_listed,
)
