"""Standing approvals in the console."""

from recado_core.console_pages import ConsolePage, Listed, Removal
from recado_core.identity.ids import AudienceId
from recado_core.mailbox.messages import Origin
from recado_core.oversight import audit
from recado_core.oversight.standing import STANDING
from recado_core.settings import Settings
from recado_core.storage.collection import Items
from recado_core.storage.store import Batch, Conflict, Store
from recado_core.text.catalogue import FALLBACK


async def _listed(store: Store, _: Settings, audience: AudienceId) -> list[Listed]:
    return [
        Listed(id=one.id, title=one.permission.wording(FALLBACK), account=one.account)
        for one in await STANDING.of(store, audience)
    ]


async def _withdraw(batch: Batch, by: Origin, chosen: str) -> None:
    items = Items(STANDING, batch, by.audience, by.account)
    if (one := await items.get(chosen)) is None:
        raise Conflict
    items.remove(one)
    audit.note(batch, by, "approval", "withdrawn", one.permission.wording(FALLBACK))


PAGE = ConsolePage(
    name="allowed",
    title="Always allowed",
    about="Standing approvals: what the assistant may do without asking each time.",
    empty="Press “Always” on an approval, and it is listed here.",
    listed=_listed,
    removal=Removal("Withdraw", "Withdrawn", _withdraw),
    is_setup=True,
)
