"""What the set-up asks of model providers."""

import asyncio
import logging
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import httpx

from recado_core.errors import SetupError
from recado_core.settings import Settings
from recado_core.text.catalogue import label
from recado_workers.llm.providers import about

log = logging.getLogger(__name__)

_OFFERED = 8
_NOT_THERE = (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError)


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
    """Give the model its trial. Raises `SetupError`."""
    from recado_workers.llm.errors import ModelError
    from recado_workers.llm.probe import ask_for_a_call

    try:
        completion = asyncio.run(ask_for_a_call(settings, settings.model or ""))
    except ModelError as error:
        raise _explained(error.kind, error.values) from None
    if not completion.message.tool_calls:
        raise Unproven("The model answered, but did not use the tool that it was asked to.")


def _explained(kind: str, values: dict[str, object]) -> SetupError:
    said = str(values.get("detail", ""))
    if kind == "model_key_refused":
        return KeyRefused("The provider refused that key. Copy all of it, and try again.")
    if "LLM Provider NOT provided" in said:
        return SetupError("That name has no provider that litellm knows. Write provider/model.")
    if kind == "model_not_found":
        return SetupError(f"The provider has no such model, or the endpoint is wrong: {said}")
    if kind == "model_no_tools":
        return SetupError("That model cannot use tools. Choose another.")
    if kind == "model_unreachable":
        return Unproven(f"The check failed: {said}")
    return Unproven(label(kind, "en", **values))


@dataclass(frozen=True)
class ProviderChoice:
    name: str  # as its provider has it
    price: str | None  # as RECADO_MODEL_PRICE takes it, where the list gives one


def models_of(provider: str, key: str | None = None) -> dict[str, ProviderChoice]:
    """The provider's own list, less what cannot use tools. Empty if it cannot be had."""
    known = about(provider)
    base = os.environ.get(f"{provider.upper()}_API_BASE") or known.base
    headers = {name: form.format(key=key) for name, form in known.list_headers.items() if key}
    try:
        listed = httpx.get(base + known.list_path, headers=headers, timeout=15).json()
        offers = [
            ProviderChoice(
                (entry.get("id") or entry["name"]).removeprefix("models/"), _price(entry)
            )
            for entry in listed.get("data") or listed["models"]
            if "tools" in entry.get("supported_parameters", ["tools"])
        ]
    except (*_NOT_THERE, AttributeError) as error:
        log.debug("%s gave no list of models: %r", provider, error)
        return {}
    return {offer.name: offer for offer in offers}


def _price(entry: dict[str, Any]) -> str | None:
    pricing = entry.get("pricing") or {}
    prices = [float(pricing.get(side, -1)) * 1e6 for side in ("prompt", "completion")]
    return ",".join(f"{price:g}" for price in prices) if min(prices) >= 0 else None


def suggestions(provider: str, listed: Collection[str]) -> list[str]:
    """The newest model of each line that we suggest, then others. None is near its retirement."""
    from recado_workers.llm.catalogue import described, retiring

    def version(name: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", name)]

    current = [name for name in listed if not retiring(f"{provider}/{name}")]
    lines = ([n for n in current if re.search(line, n)] for line in about(provider).suggested)
    newest = [max(line, key=version) for line in lines if line]
    others = [n for n in current if described(f"{provider}/{n}").get("supports_function_calling")]
    return list(dict.fromkeys([*newest, *(others or current)]))[: max(len(newest), _OFFERED)]
