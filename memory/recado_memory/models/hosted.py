"""A hosted embedder, through litellm."""

import os
from collections.abc import Sequence

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
os.environ["LITELLM_MODE"] = "PRODUCTION"

import litellm
import openai

from recado_core import ledger
from recado_core.ids import AudienceId
from recado_core.redaction import Redactor
from recado_core.resources import Resources
from recado_core.store import patiently
from recado_memory.errors import MemoryDown

litellm.disable_hf_tokenizer_download = True
litellm.suppress_debug_info = True

_MOST_CHARS = 4000
_TIMEOUT_SECONDS = 30


async def embed(
    resources: Resources, texts: Sequence[str], audience: AudienceId
) -> list[list[float]]:
    """The one place where embeddings are paid for."""
    settings, model = resources.settings, resources.settings.embedder
    try:
        response = await litellm.aembedding(
            model=model,
            input=[text[:_MOST_CHARS] or " " for text in texts],  # providers refuse an empty one
            api_base=settings.embedder_api_base,
            api_key=settings.embedder_api_key and settings.embedder_api_key.get_secret_value(),
            timeout=_TIMEOUT_SECONDS,
        )
    except openai.OpenAIError as error:
        reason = Redactor(settings)(str(error)).partition("\n")[0]
        raise MemoryDown(f"the embedder {model} failed: {reason}") from error
    known = litellm.model_cost.get(model) or litellm.model_cost.get(model.partition("/")[2], {})
    usd = response.usage.prompt_tokens * known.get("input_cost_per_token", 0)
    await patiently(lambda: ledger.record(resources.store, audience, model, "embedding", usd))
    return [item["embedding"] for item in sorted(response.data, key=lambda item: item["index"])]
