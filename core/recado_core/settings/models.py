from typing import Annotated

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from recado_core.settings.fields import HttpUrl, Section


class ModelSettings(Section):
    """The model"""

    model: str | None = None
    """A litellm model name, such as `openrouter/anthropic/claude-sonnet-4.5`."""
    model_api_base: HttpUrl | None = None
    """The model's endpoint, where it is not the provider's usual one."""
    model_api_key: SecretStr | None = None
    """The model's key, where it is not in the provider's usual variable."""
    model_price: Annotated[tuple[float, float] | None, NoDecode] = None
    """USD per million tokens as `input,output`, for a model that litellm cannot price."""
    model_timeout_seconds: float = Field(120, gt=0)
    """How long the model may stay silent."""

    @field_validator("model_price", mode="before")
    @classmethod
    def _parse_price(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        problem = "must be two prices, input then output, as in 0.1,0.4"
        try:
            prices = tuple(float(part.strip(" $")) for part in value.split(","))
        except ValueError:
            raise ValueError(problem) from None
        if len(prices) != 2 or not all(0 <= price < float("inf") for price in prices):
            raise ValueError(problem)
        return prices
