"""An owner's change to a budget, which can be undone."""

from recado_core.handlers import JobType
from recado_core.identity import people
from recado_core.identity.audiences import name_of
from recado_core.identity.ids import AudienceId, PersonId
from recado_core.mailbox.messages import Origin
from recado_core.oversight import undo
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.spending import limits
from recado_core.spending.ledger import EVERYONE, Period, dollars
from recado_core.storage.records import Value
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label


class LimitBefore(Value):
    audience: AudienceId
    period: Period
    usd: float | None


UNDO = JobType("undo.limit", LimitBefore)


async def set_limit(
    batch: Batch,
    settings: Settings,
    by: Origin,
    audience: AudienceId,
    period: Period,
    usd: float | None,
) -> str:
    """Set a budget, or with None go back to the settings' own. Returns a line that says so."""
    store, language = batch.store, by.language
    person = await people.get(store, PersonId(audience))
    is_owner = bool(person and people.role_of(person, settings) is Role.OWNER)
    default = limits.configured(settings, audience, period, is_owner)

    def in_words(amount: float | None) -> str:
        if amount is not None:
            return dollars(amount)
        if default is None:
            return label("limit_none", language)
        return label("limit_default", language, amount=dollars(default))

    everyone = label("limit_of_everyone", language)
    whose = everyone if audience == EVERYONE else await name_of(store, audience)
    budget = label(f"limit_{period}", language, whose=whose)
    before = await limits.changed_limit(store, audience, period)
    limits.change(batch, by, audience, period, usd)
    summary = label("undo_limit", language, budget=budget, amount=in_words(before))
    undo.remember(
        batch, by, UNDO, LimitBefore(audience=audience, period=period, usd=before), summary
    )
    return label("limit_set", language, budget=budget, amount=in_words(usd), was=in_words(before))
