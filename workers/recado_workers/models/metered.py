"""The one function through which every model call goes."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from recado_core import ledger
from recado_core.messages import Origin
from recado_core.redaction import Redactor
from recado_core.resources import Resources
from recado_core.store import patiently
from recado_core.transcript import ChatMessage
from recado_workers.models import wire
from recado_workers.models.errors import ModelError, classify
from recado_workers.models.library import litellm, openai

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelCall:
    origin: Origin  # whose spending it is
    purpose: str
    messages: Sequence[ChatMessage]
    tools: Sequence[dict[str, Any]] = ()
    on_text: Callable[[str], None] = lambda _: None


class Models:
    def __init__(self, resources: Resources) -> None:
        self._settings = resources.settings
        self._store = resources.store
        self._redact = Redactor(resources.settings)

    def context_chars(self) -> int | None:
        """A cautious size for the smallest context that a turn may meet, if it is known."""
        model = self._settings.model or ""
        known = litellm.model_cost.get(model) or litellm.model_cost.get(model.partition("/")[2], {})
        tokens = known.get("max_input_tokens")
        return tokens * 3 if tokens else None

    async def complete(self, call: ModelCall) -> wire.Completion:
        """Raises `ModelError`."""
        settings, model = self._settings, self._settings.model
        if not model:
            raise ModelError("model_not_set")
        try:
            completion = await wire.stream(
                call.messages,
                call.on_text,
                model=model,
                tools=list(call.tools) or None,
                api_base=settings.model_api_base,
                api_key=settings.model_api_key and settings.model_api_key.get_secret_value(),
                timeout=settings.model_timeout_seconds,
            )
        except openai.OpenAIError as error:
            log.warning("%s failed: %s", model, error)
            raise classify(error, model, self._redact(str(error))) from error
        usd = self._cost(model, completion.usage)
        await patiently(
            lambda: ledger.record(self._store, call.origin.audience, model, call.purpose, usd)
        )
        return completion

    def _cost(self, model: str, usage: Any) -> float:
        known = litellm.model_cost.get(model) or litellm.model_cost.get(model.partition("/")[2], {})
        listed = [known.get(f"{side}_cost_per_token", 0) * 1e6 for side in ("input", "output")]
        read, written = self._settings.model_price or listed
        return float(usage.prompt_tokens * read + usage.completion_tokens * written) / 1e6
