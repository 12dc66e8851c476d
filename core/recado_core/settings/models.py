from enum import StrEnum
from typing import Annotated

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from recado_core.settings.fields import HttpUrl, Section, Words


class Tier(StrEnum):
    QUICK = "quick"
    STANDARD = "standard"
    COMPLEX = "complex"
    CODE = "code"
    CHEAP = "cheap"  # for background work


TURN_TIERS = (Tier.QUICK, Tier.STANDARD, Tier.COMPLEX, Tier.CODE)


def _two_prices(given: str, separator: str, example: str) -> tuple[float, float]:
    try:
        read, written = (float(part.strip(" $")) for part in given.split(separator))
    except ValueError:
        read = written = -1
    if not all(0 <= price < float("inf") for price in (read, written)):
        raise ValueError(f"must be two prices, input then output, as in {example}")
    return read, written


def _pairs(given: str) -> list[tuple[str, str]]:
    split = (item.rpartition("=") for item in given.split(",") if item.strip())
    return [(name.strip(), value.strip()) for name, _, value in split]


class ModelSettings(Section):
    """Models"""

    model: str | None = None
    """A litellm model name, such as `openrouter/anthropic/claude-sonnet-5.5`, or an engine."""
    host_alias: str | None = None
    """In a container, the host's name. It replaces a loopback address in `RECADO_SEARXNG_URL` and
    in each `RECADO_…_API_BASE`. The Compose file sets it."""
    model_api_base: HttpUrl | None = None
    """The endpoint for that model's provider, where it is not the usual one."""
    model_api_key: SecretStr | None = None
    """The key for that provider, where it is not in the provider's usual variable."""
    model_price: Annotated[tuple[float, float] | None, NoDecode] = None
    """USD per million tokens as `input,output`, for a model that litellm cannot price."""
    model_prices: Annotated[dict[str, tuple[float, float]], NoDecode] = Field(default_factory=dict)
    """The same for several models: `openai/a=0.1/0.4, openai/b=1/4`."""
    model_quick: str | None = None
    """For small talk and short facts. Each tier defaults to `RECADO_MODEL`."""
    model_standard: str | None = None
    """For everyday errands."""
    model_complex: str | None = None
    """For analysis, planning and research."""
    model_code: str | None = None
    """For programming."""
    model_cheap: str | None = None
    """For background work: capture, summaries, the judge and triage."""
    model_vision: str | None = None
    """For images, when the tier's model cannot see."""
    fallback_models: Words = Field(default_factory=list)
    """Tried in order when a model fails."""
    routing_rules: Annotated[dict[str, Tier], NoDecode] = Field(default_factory=dict)
    """Words that pick a tier: `contract=complex, translate=quick`. The first match wins."""
    model_timeout_seconds: float = Field(120, gt=0)
    """How long a model may stay silent."""
    model_max_output_tokens: int = Field(8192, ge=16)
    """The longest reply. It also bounds what a call can cost."""
    model_context_tokens: int | None = Field(None, ge=1024)
    """The context size, where litellm does not know it. Ollama is asked for this, or for 16,384."""

    @field_validator("model_price", mode="before")
    @classmethod
    def _parse_price(cls, value: object) -> object:
        return _two_prices(value, ",", "0.1,0.4") if isinstance(value, str) else value

    @field_validator("model_prices", mode="before")
    @classmethod
    def _parse_prices(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return {name: _two_prices(v, "/", "openai/a=0.1/0.4") for name, v in _pairs(value)}

    @field_validator("routing_rules", mode="before")
    @classmethod
    def _parse_rules(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        rules = {words: tier.lower() for words, tier in _pairs(value)}
        if not all(words and tier in TURN_TIERS for words, tier in rules.items()):
            raise ValueError(f"write each rule as words=tier. Tiers: {', '.join(TURN_TIERS)}")
        return rules

    def model_for(self, tier: Tier) -> str | None:
        own: str | None = getattr(self, f"model_{tier}")
        return own or self.model

    @property
    def default_tiers(self) -> list[Tier]:
        """List the tiers that have no model of their own."""
        return [tier for tier in Tier if not getattr(self, f"model_{tier}")]

    @property
    def routes(self) -> bool:
        """Say whether there is a choice to make for a turn."""
        return len({self.model_for(tier) for tier in TURN_TIERS}) > 1
