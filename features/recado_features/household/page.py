"""Households in the console."""

from recado_core.console_pages import ConsolePage, Listed
from recado_core.identity import groups, households
from recado_core.identity.ids import AccountId, AudienceId
from recado_core.settings import Settings
from recado_core.storage.store import Store


async def _listed(store: Store, settings: Settings, audience: AudienceId) -> list[Listed]:
    household = await households.get(store, audience)
    if household is None or not household.accounts:
        return []
    mine = await households.with_people(store, settings, household)
    names = {account: person.name for person in mine.people for account in person.accounts}
    group = await groups.get(store, household.group) if household.group else None
    return [
        Listed(
            id=household.id,
            title=f"{len(mine.people)} joined",
            account=AccountId(household.accounts[0]),
            detail=f"Home group: {group.title or group.chat.address}" if group else "No home group",
            lines=[
                " · ".join([names.get(one.account) or one.name, *one.also_called])
                if one.account
                else " · ".join([one.name, *one.also_called, "no account"])
                for one in household.residents
                if one.account in (None, *names)
            ],
        )
    ]


PAGE = ConsolePage(
    name="households",
    title="Households",
    about="People who share notes, lists, files and a calendar. To change one, send /household.",
    empty="Send /household in your family's group, or to Recado in private.",
    listed=_listed,
)
