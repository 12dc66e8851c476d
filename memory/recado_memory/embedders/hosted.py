"""A hosted embedder, through litellm."""

from collections.abc import Sequence
from typing import Any

from recado_core.identity import people
from recado_core.identity.ids import AudienceId, PersonId
from recado_core.mailbox.later import Later
from recado_core.process.litellm_setup import listed, litellm, openai
from recado_core.process.resources import Resources
from recado_core.spending.budget import Budget, OverBudget
from recado_core.spending.ledger import Spending
from recado_core.spending.limits import limits_on
from recado_memory.errors import RecallDown

_CAUTIOUS_PRICE = 0.2e-6  # USD a token, for an embedder that litellm cannot price
_MOST_CHARS = 4000
_TIMEOUT_SECONDS = 30


async def embed(
    resources: Resources, texts: Sequence[str], audience: AudienceId
) -> list[list[float]]:
    """The one place where embeddings are paid for."""
    settings, model = resources.settings, resources.settings.embedder
    known = listed(model)
    price = known.get("input_cost_per_token", 0 if model.startswith("ollama") else _CAUTIOUS_PRICE)
    most_tokens = sum(len(text[:_MOST_CHARS].encode()) + 4 for text in texts)
    person = await people.get(resources.store, PersonId(audience))
    owner = person is not None and people.role_of(person, settings) is people.Role.OWNER
    limits = await limits_on(resources.store, settings, audience, owner=owner)
    worst = Spending(audience, "embedding", model, most_tokens * price)
    try:
        async with resources.get(Budget).spending(None, worst, limits) as tab:
            tab.usd = worst.usd  # a call that is cut off, as a slow search's is, is billed too
            try:
                response = await _request(resources, texts)
            except openai.OpenAIError as error:
                tab.usd = tab.usd if getattr(error, "status_code", None) == 408 else 0
                reason = resources.redact(str(error)).partition("\n")[0]
                raise RecallDown(f"the embedder {model} failed: {reason}") from error
            tab.usd = response.usage.prompt_tokens * price
    except (OverBudget, Later):
        raise RecallDown("the budget has no room for the embedder") from None
    return [item["embedding"] for item in sorted(response.data, key=lambda item: item["index"])]


async def _request(resources: Resources, texts: Sequence[str]) -> Any:
    settings, model = resources.settings, resources.settings.embedder
    return await litellm.aembedding(
        model=model,
        input=[text[:_MOST_CHARS] or " " for text in texts],  # providers refuse an empty one
        api_base=settings.embedder_api_base,
        api_key=settings.embedder_api_key and settings.embedder_api_key.get_secret_value(),
        timeout=_TIMEOUT_SECONDS,
    )
