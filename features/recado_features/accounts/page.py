"""Mailboxes and calendars in the console."""

from recado_core.console_pages import ConsolePage, Listed, Removal
from recado_core.identity import people
from recado_core.identity.ids import AudienceId, PersonId
from recado_core.mailbox.messages import Origin
from recado_core.oversight import audit
from recado_core.settings import Settings
from recado_core.storage.collection import Items
from recado_core.storage.store import Batch, Conflict, Store
from recado_core.text.catalogue import FALLBACK
from recado_features.accounts import connection, problems
from recado_features.accounts.connection import CONNECTIONS, Connection, ConnectionKind


async def _shown(store: Store, one: Connection) -> Listed:
    problem = await problems.get(store, one)
    details = ["Mailbox" if one.kind is ConnectionKind.MAIL else one.kind.title(), one.user]
    details += ["set up on the server"] * one.by_operator
    return Listed(
        id=one.id,
        title=one.name,
        account=one.account,
        detail=" · ".join(filter(None, details)),
        problem=problem.explain(FALLBACK) if problem else "",
        removable=not one.by_operator,
    )


async def _listed(store: Store, settings: Settings, audience: AudienceId) -> list[Listed]:
    person = await people.get(store, PersonId(audience))
    theirs = await connection.of(store, settings, person) if person else []
    return [await _shown(store, one) for one in theirs]


async def _disconnect(batch: Batch, by: Origin, chosen: str) -> None:
    items = Items(CONNECTIONS, batch, by.audience, by.account)
    if (one := await items.get(chosen)) is None:
        raise Conflict
    items.remove(one)
    problems.clear(batch, one)
    audit.note(batch, by, "settings", f"{one.kind} disconnected", one.name)


PAGE = ConsolePage(
    name="connections",
    title="Connections",
    about="Mailboxes and calendars. Each works only in its person's private chat.",
    empty="Send /connect in a private chat to add a mailbox or a calendar.",
    listed=_listed,
    removal=Removal(
        "Disconnect",
        "Disconnected",
        _disconnect,
        "To connect it again, you will need its password.",
    ),
    is_setup=True,
)
