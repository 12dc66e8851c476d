"""What the set-up asks of model providers."""

import logging
import os
from dataclasses import dataclass
from typing import Any

import httpx

from recado_core.errors import SetupError
from recado_core.markdown import shorten
from recado_core.redaction import Redactor
from recado_core.settings import Settings

log = logging.getLogger(__name__)

_NOT_THERE = (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError)
# Offered in the check, because a model that cannot take tools is of no use here.
_A_TOOL = {
    "type": "function",
    "function": {
        "name": "wait",
        "description": "Wait.",
        "parameters": {"type": "object", "properties": {"seconds": {"type": "number"}}},
    },
}


class KeyRefused(SetupError):
    """Another key may work."""


class Unproven(SetupError):
    """The check failed, yet the settings may be right."""


@dataclass(frozen=True)
class Ollama:
    url: str
    models: list[str]  # those that can use tools


def ollama_url() -> str:
    given = os.environ.get("OLLAMA_API_BASE") or os.environ.get("OLLAMA_HOST") or "127.0.0.1"
    if "://" not in given:  # Ollama's own variable is a bare host, often with no port
        given = (
            f"http://{given}" if given.rpartition(":")[2].isdecimal() else f"http://{given}:11434"
        )
    return given.replace("//0.0.0.0", "//127.0.0.1").replace("//:", "//127.0.0.1:").rstrip("/")


def find_ollama() -> Ollama | None:
    url = ollama_url()
    try:
        with httpx.Client(base_url=url, timeout=3, trust_env=False) as client:
            names = [model["name"] for model in client.get("/api/tags").json()["models"]]
            shown = {name: client.post("/api/show", json={"model": name}).json() for name in names}
    except _NOT_THERE as error:
        log.debug("No Ollama at %s: %r", url, error)
        return None
    return Ollama(url, [n for n in names if "tools" in shown[n].get("capabilities", ["tools"])])


def check_model(settings: Settings) -> None:
    """One request of a few tokens. Raises `SetupError`."""
    from recado_workers.models.library import litellm, openai

    try:
        litellm.completion(
            model=settings.model,
            messages=[{"role": "user", "content": "Say OK."}],
            tools=[_A_TOOL],
            max_tokens=16,
            api_base=settings.model_api_base,
            api_key=settings.model_api_key and settings.model_api_key.get_secret_value(),
            timeout=60,
            max_retries=0,
        )
    except openai.OpenAIError as error:
        raise _explained(error, Redactor(settings)(str(error))) from None


def _explained(error: Any, detail: str) -> SetupError:
    status = getattr(error, "status_code", None)
    said = shorten(" ".join(detail.rpartition("Exception - ")[2].split()), 200)
    if status in (401, 403) or "Missing credentials" in detail:
        return KeyRefused("The provider refused that key. Copy all of it, and try again.")
    if "LLM Provider NOT provided" in detail:
        return SetupError("That name has no provider that litellm knows. Write provider/model.")
    if status == 404 or "not a valid model" in detail:
        return SetupError(f"The provider has no such model, or the endpoint is wrong: {said}")
    if status == 402 or "insufficient_quota" in detail:
        return Unproven("The provider says that the account is out of credit.")
    return Unproven(f"The check failed: {said}")


def is_priced(model: str) -> bool:
    from recado_workers.models.library import litellm

    known = litellm.model_cost.get(model) or litellm.model_cost.get(model.partition("/")[2], {})
    return "input_cost_per_token" in known


def openrouter_price(model: str) -> str | None:
    """As RECADO_MODEL_PRICE takes it, from OpenRouter's own list."""
    base = os.environ.get("OPENROUTER_API_BASE") or "https://openrouter.ai/api/v1"
    try:
        listed = httpx.get(f"{base}/models", timeout=15).json()["data"]
        pricing = {entry["id"]: entry for entry in listed}[model.partition("/")[2]]["pricing"]
        prices = [float(pricing[side]) * 1e6 for side in ("prompt", "completion")]
    except _NOT_THERE as error:
        log.debug("OpenRouter gave no price for %s: %r", model, error)
        return None
    return ",".join(f"{price:g}" for price in prices) if min(prices) >= 0 else None
