"""What is known about a model: its price, its context, and how to reach it."""

import os
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from recado_core.process.litellm_setup import listed, litellm
from recado_core.settings import Settings
from recado_workers.llm import providers
from recado_workers.llm.engines import ENGINES

CAUTIOUS_PRICE = (5.0, 25.0)  # USD per million tokens, for a model that no one has priced
_OLLAMA_CONTEXT = 16_384  # its own default, 4,096, silently cuts off the start of the prompt
_NOTICE_DAYS = 180
_PRICE_STEP = re.compile(r"(\w+)_above_(\d+)k_tokens")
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
    about: providers.ModelProvider
    may_think: bool
    least_effort: str | None  # of reasoning, where it can be asked to think less than it would

    @property
    def is_engine(self) -> bool:
        return self.provider in ENGINES

    def worst_case(self, prompt_bytes: int, images: int, output_tokens: int) -> float:
        """Give the most that a call could cost.

        No token is shorter than a byte. Caching and long prompts can raise a listed price.
        """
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
        """The table has two ways to say that a longer prompt costs more."""
        tiers = [t for t in self.listed.get("tiered_pricing", []) if tokens >= t["range"][0]]
        prices = [entry.get(name) for entry in (self.listed, *tiers) for name in names]
        for key, price in self.listed.items():
            step = _PRICE_STEP.fullmatch(key)
            if step and step[1] in names and tokens > int(step[2]) * 1000:
                prices.append(price)
        return float(max(price or 0 for price in prices))


def described(name: str) -> dict[str, Any]:
    """What litellm's table says of a model. A reseller's model has its maker's entry."""
    provider, _, rest = name.partition("/")
    if (entry := listed(name)) or not providers.about(provider).resells:
        return entry
    bare = rest.rpartition("/")[2].partition(":")[0]
    forms = (bare, bare.replace(".", "-"), f"gemini/{bare}")
    return next(filter(None, map(litellm.model_cost.get, forms)), {})


def retiring(name: str) -> tuple[date, str | None] | None:
    """The day that its maker ends it, if that is past or near; and the model that follows it."""
    entry = described(name)
    day = date.fromisoformat(entry.get("deprecation_date") or "9999-01-01")
    near = day < datetime.now(UTC).date() + timedelta(days=_NOTICE_DAYS)
    return (day, entry.get("successor_model")) if near else None


def is_priced(name: str) -> bool:
    return bool({"input_cost_per_token", "tiered_pricing"} & described(name).keys())


def _least_effort(known: dict[str, Any], about: providers.ModelProvider, name: str) -> str | None:
    if about.local:
        return "low" if "gpt-oss" in name else "none"
    # Asking an older Claude for a little thinking would switch it on.
    if not known.get("supports_reasoning") or (
        "claude" in name and not known.get("thinking_always_on")
    ):
        return None
    levels = known.get("reasoning_effort_levels", ["low"])
    return "low" if "low" in levels else str(levels[0])


def _provider(name: str) -> str:
    prefix, slash, _ = name.partition("/")
    if slash or prefix in ENGINES:
        return prefix
    return str(litellm.model_cost.get(name, {}).get("litellm_provider", ""))


def look_up(settings: Settings, name: str) -> ModelInfo:
    provider = _provider(name)
    known, about = described(name), providers.about(provider)
    # The main model's endpoint, key and price must never go to another provider's model.
    main_provider = provider == _provider(settings.model or "")
    given = settings.model_prices.get(name)
    priced = is_priced(name)
    if not given and (name == settings.model or (main_provider and not priced)):
        given = settings.model_price
    if not given and (about.local or provider in ENGINES):
        given = (0, 0)
    if given or not priced:
        read, written = (price / 1e6 for price in given or CAUTIOUS_PRICE)
    else:
        first = known if "input_cost_per_token" in known else known["tiered_pricing"][0]
        read, written = first["input_cost_per_token"], first.get("output_cost_per_token", 0)

    options: dict[str, Any] = {}
    if main_provider:
        key = settings.model_api_key
        options = {"api_base": settings.model_api_base, "api_key": key and key.get_secret_value()}
    if provider == "mistral" and not options.get("api_base"):  # litellm reads the others' itself
        options["api_base"] = os.environ.get("MISTRAL_API_BASE")
    context = settings.model_context_tokens or known.get("max_input_tokens")
    if about.local:
        # Or litellm asks the server about the model, in a call that blocks the event loop.
        litellm.model_cost.setdefault(name, {"litellm_provider": provider, **_UNLISTED_OLLAMA})
        context = options["num_ctx"] = settings.model_context_tokens or _OLLAMA_CONTEXT
        # Or it drops the oldest messages in silence. Refused, we shorten the prompt ourselves.
        options["extra_body"] = {"truncate": False, "shift": False}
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
        priced=bool(given or priced or about.reports_cost),
        sees=provider not in ENGINES and (name == settings.model_vision or sees),
        context_tokens=context,
        output_tokens=min(settings.model_max_output_tokens, longest),
        options=options,
        about=about,
        may_think=bool(known.get("supports_reasoning") or about.local or not known),
        least_effort=_least_effort(known, about, name),
    )
