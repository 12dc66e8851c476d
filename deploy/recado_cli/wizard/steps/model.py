"""The model: a local Ollama, OpenRouter, or any provider that litellm knows."""

from collections.abc import Callable
from functools import partial

from recado_cli.wizard import prompts, providers
from recado_cli.wizard.providers import KeyRefused, Unproven
from recado_cli.wizard.setup import Changes, Setup
from recado_cli.wizard.steps import Step
from recado_core.errors import SetupError

_MODEL, _BASE = "RECADO_MODEL", "RECADO_MODEL_API_BASE"
_KEY, _PRICE = "RECADO_MODEL_API_KEY", "RECADO_MODEL_PRICE"
_CLEARED: Changes = dict.fromkeys((_BASE, _KEY, _PRICE))  # they were the last model's
_SUGGESTED = "anthropic/claude-sonnet-4.5"


def _run(setup: Setup) -> None:
    options: list[tuple[str, Callable[[Setup], Changes]]] = [
        ("OpenRouter: one key for most models", _openrouter),
        ("Another provider, or any OpenAI-compatible server", _other),
    ]
    if ollama := providers.find_ollama():
        if ollama.models:
            options.insert(0, ("Ollama, found running: free", partial(_ollama, ollama)))
        else:
            prompts.say("Ollama has no model that can use tools. `ollama pull qwen3` gets one.")
    changes = prompts.until_right(lambda: prompts.choose("Which provider?", options)(setup))
    setup.save({**_CLEARED, **changes})
    prompts.good(f"The model is {changes[_MODEL]}.")


def _ollama(ollama: providers.Ollama, _: Setup) -> Changes:
    name = prompts.choose("Which model?", [(name, name) for name in ollama.models])
    return {_MODEL: f"ollama_chat/{name}", _BASE: ollama.url, _PRICE: "0,0"}


def _openrouter(setup: Setup) -> Changes:
    before = setup.get(_MODEL) or ""
    default = before.removeprefix("openrouter/") if before.startswith("openrouter/") else _SUGGESTED
    name = prompts.ask("Model, from https://openrouter.ai/models", default)
    own = name.count("/") == 1 or not name.startswith("openrouter/")  # as is openrouter/auto
    model = f"openrouter/{name}" if own else name
    prompts.say("Make a key at https://openrouter.ai/keys.")
    variable = "OPENROUTER_API_KEY"
    changes = _with_key(
        setup, {_MODEL: model}, variable, lambda: prompts.ask_key("Key", setup.get(variable))
    )
    if providers.is_priced(model):
        return changes
    return {**changes, _PRICE: providers.openrouter_price(model) or _ask_price(setup)}


def _other(setup: Setup) -> Changes:
    prompts.say("Write provider/model, as litellm does. For a compatible server, openai/NAME.")
    before = setup.get(_MODEL) or ""
    model = prompts.ask("Model", before or None)
    same_provider = before.partition("/")[0] == model.partition("/")[0]

    def endpoint() -> str | None:
        default = (same_provider and setup.get(_BASE)) or "usual"
        given = prompts.ask("Endpoint, as a URL or “usual”", default)
        with setup.trying({_BASE: None if given.lower() == "usual" else given}) as settings:
            return settings.model_api_base

    base = prompts.until_right(endpoint)
    # A key is never carried over to another provider or another server.
    kept = setup.get(_KEY) if same_provider and base == setup.settings.model_api_base else None

    def key() -> str | None:
        # A server with no key gets a word, or litellm would send it the provider's usual key.
        return prompts.ask_key("Key", kept, optional=True) or ("none" if base else None)

    changes = _with_key(setup, {_MODEL: model, _BASE: base}, _KEY, key)
    if providers.is_priced(model) and not base:
        return changes
    return {**changes, _PRICE: _ask_price(setup)}


def _with_key(
    setup: Setup, changes: Changes, variable: str, ask: Callable[[], str | None]
) -> Changes:
    """Ask for the key until the provider takes it. Raises `SetupError` to start again."""
    while True:
        changes = {**changes, variable: ask()}
        try:
            with setup.trying({**_CLEARED, **changes}) as settings:
                prompts.say("Checking it with one short request…")
                providers.check_model(settings)
            return changes
        except KeyRefused as error:
            prompts.bad(str(error))
        except Unproven as error:
            prompts.bad(str(error))
            if prompts.confirm("Keep these settings anyway?", default=False):
                return changes
            raise SetupError("The model is not saved.") from None


def _ask_price(setup: Setup) -> str | None:
    prompts.say("Budgets need its price: USD per million tokens in and out, as in 0.1,0.4.")

    def attempt() -> str | None:
        with setup.trying({_PRICE: prompts.ask("Price (0,0 if free; Enter skips)", "")}) as tried:
            return ",".join(f"{p:g}" for p in tried.model_price or ()) or None

    return prompts.until_right(attempt)


STEP = Step(10, "Model", _run, lambda setup: setup.get(_MODEL))
