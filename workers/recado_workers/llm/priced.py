"""A call to a hosted model whose price is known beforehand, such as for sound or a picture."""

import contextlib
import logging
from collections.abc import AsyncIterator

from recado_core.errors import Unreadable
from recado_core.identity.access import asker_of
from recado_core.mailbox.messages import Origin
from recado_core.process.litellm_setup import openai
from recado_core.process.resources import Resources
from recado_core.spending.budget import Budget, OverBudget, Tab
from recado_core.spending.ledger import Spending
from recado_core.spending.limits import limits_on
from recado_core.text.catalogue import Phrase

log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def within_budget(
    resources: Resources, origin: Origin, worst: Spending, who: str
) -> AsyncIterator[Tab]:
    """Count a priced call against the budget.

    Raises `Unreadable`, naming `who`; or `Later`, when there will be room once other calls end.
    """
    settings, store = resources.settings, resources.store
    asker = await asker_of(store, settings, origin)
    limits = await limits_on(store, settings, origin.audience, owner=bool(asker and asker.is_owner))
    try:
        async with resources.get(Budget).spending(origin, worst, limits) as tab:
            tab.usd = worst.usd  # a call that is cut off is billed too
            try:
                yield tab
            except openai.OpenAIError as error:
                log.warning("%s failed: %s", worst.model, error)
                status = getattr(error, "status_code", None)
                tab.usd = tab.usd if status == 408 else 0
                if status in (401, 403):
                    raise Unreadable.of("cause_key", cause=who) from None
                if "ContentPolicy" in type(error).__name__:
                    raise Unreadable.of("cause_declined", cause=who) from None
                raise Unreadable.of(
                    "cause_failed", cause=who, second_cause=status or Phrase("cause_no_answer")
                ) from None
    except OverBudget:
        raise Unreadable.of("cause_budget") from None
