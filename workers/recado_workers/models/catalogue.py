"""What is known about a model: its price, its context, and how to reach it."""

from dataclasses import dataclass
from typing import Any

from recado_core.settings import Settings
from recado_workers.engines import ENGINES
from recado_workers.models.library import litellm

CAUTIOUS_PRICE = (5.0, 25.0)  # USD per million tokens, for a model that no one has priced
_OLLAMA_CONTEXT = 16_384  # its own default, 4,096, silently cuts off the start of the prompt
_TOKENS_FOR_AN_IMAGE = 5000
_UNLISTED_OLLAMA = {"mode": "chat", "supports_function_calling": True, "supports_vision": None}


@dataclass(frozen=True)
class ModelInfo:
    name: str
    provider: str
    listed: dict[str, Any]  # litellm's entry, if it is what the price comes from
    price: tuple[float, float]  # USD per token, in and out
    priced: bool
    sees: bool | None  # None if no one knows
    context_tokens: int | None
    output_tokens: int
    options: dict[str, Any]  # for litellm

    @property
    def is_engine(self) -> bool:
        return self.provider in ENGINES

    def worst_case(self, prompt_bytes: int, images: int, output_tokens: int) -> float:
        """No token is shorter than a byte. Caching and long prompts can raise a listed price."""
        tokens = prompt_bytes + images * _TOKENS_FOR_AN_IMAGE
        read = self._dearest(("input_cost_per_token", "cache_creation_input_token_cost"), tokens)
        written = self._dearest(("output_cost_per_token",), tokens)
        return tokens * max(read, self.price[0]) + output_tokens * max(written, self.price[1])

    def cost(self, usage: Any) -> float:
        details, tokens = usage.prompt_tokens_details, usage.prompt_tokens
        cached = getattr(details, "cached_tokens", None) or 0
        stored = getattr(usage, "cache_creation_input_tokens", None) or 0
        read = max(self._dearest(("input_cost_per_token",), tokens), self.price[0])
        written = max(self._dearest(("output_cost_per_token",), tokens), self.price[1])
        return float(
            max(tokens - cached - stored, 0) * read
            + cached * (self._dearest(("cache_read_input_token_cost",), tokens) or read)
            + stored * (self._dearest(("cache_creation_input_token_cost",), tokens) or read)
            + usage.completion_tokens * written
        )

    def _dearest(self, names: tuple[str, ...], tokens: int) -> float:
        steps = ["", *(f"_above_{k}k_tokens" for k in (128, 200, 256, 272) if tokens > k * 1000)]
        return float(max(self.listed.get(name + step) or 0 for name in names for step in steps))


def _provider(name: str) -> str:
    prefix, slash, _ = name.partition("/")
    if slash or prefix in ENGINES:
        return prefix
    return str(litellm.model_cost.get(name, {}).get("litellm_provider", ""))


def look_up(settings: Settings, name: str) -> ModelInfo:
    provider = _provider(name)
    known = litellm.model_cost.get(name) or litellm.model_cost.get(name.partition("/")[2], {})
    # The main model's endpoint, key and price must never go to another provider's model.
    main_provider = provider == _provider(settings.model or "")
    ollama = provider.startswith("ollama")
    given = settings.model_prices.get(name)
    listed = "input_cost_per_token" in known
    if not given and (name == settings.model or (main_provider and not listed)):
        given = settings.model_price
    if not given and (ollama or provider in ENGINES):
        given = (0, 0)
    if given or not listed:
        read, written = (price / 1e6 for price in given or CAUTIOUS_PRICE)
    else:
        read, written = known["input_cost_per_token"], known.get("output_cost_per_token", 0)

    options: dict[str, Any] = {}
    if main_provider:
        key = settings.model_api_key
        options = {"api_base": settings.model_api_base, "api_key": key and key.get_secret_value()}
    context = settings.model_context_tokens or known.get("max_input_tokens")
    if ollama:
        # Or litellm asks the server about the model, in a call that blocks the event loop.
        litellm.model_cost.setdefault(name, {"litellm_provider": provider, **_UNLISTED_OLLAMA})
        context = options["num_ctx"] = settings.model_context_tokens or _OLLAMA_CONTEXT
    if "claude" in name.lower():  # the others cache without being told
        options["cache_control_injection_points"] = [
            {"location": "message", "role": "system"},
            {"location": "message", "index": -2},
            {"location": "message", "index": -1},
        ]
    longest = min(known.get("max_output_tokens") or 2**20, (context or 2**20) // 2)
    sees = known.get("supports_vision", False) if known else None
    return ModelInfo(
        name=name,
        provider=provider,
        listed={} if given else known,
        price=(read, written),
        priced=bool(given or listed),
        sees=provider not in ENGINES and (name == settings.model_vision or sees),
        context_tokens=context,
        output_tokens=min(settings.model_max_output_tokens, longest),
        options=options,
    )
