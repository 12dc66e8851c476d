"""The model: a local Ollama, OpenRouter, or any provider that litellm knows."""

from collections.abc import Callable, Collection
from functools import partial

from recado_cli.wizard import prompts, providers
from recado_cli.wizard.providers import KeyRefused, Unproven
from recado_cli.wizard.setup import Changes, Setup
from recado_cli.wizard.steps import SetupStep
from recado_core.errors import SetupError
from recado_workers.llm.providers import KNOWN, about

_MODEL, _BASE = "RECADO_MODEL", "RECADO_MODEL_API_BASE"
_KEY, _PRICE = "RECADO_MODEL_API_KEY", "RECADO_MODEL_PRICE"
_CLEARED: Changes = dict.fromkeys((_BASE, _KEY, _PRICE))  # they were the last model's


def _run(setup: Setup) -> None:
    options: list[tuple[str, Callable[[Setup], Changes]]] = [
        ("OpenRouter: one key for most models", partial(_known, "openrouter")),
        ("Another provider, such as Anthropic or OpenAI, or a compatible server", _other),
    ]
    if ollama := providers.find_ollama():
        if ollama.models:
            options.insert(0, ("Ollama, found running: free", partial(_ollama, ollama)))
        else:
            prompts.say("Ollama has no model that can use tools. `ollama pull qwen3` gets one.")
    changes = prompts.until_right(lambda: prompts.choose("Which provider?", options)(setup))
    setup.save({**_CLEARED, **changes})
    prompts.good(f"The model is {changes[_MODEL]}.")


def _ollama(ollama: providers.Ollama, setup: Setup) -> Changes:
    name = prompts.choose("Which model?", [(name, name) for name in ollama.models])
    changes: Changes = {_MODEL: f"ollama_chat/{name}", _BASE: ollama.url, _PRICE: "0,0"}
    _check(setup, changes)
    return changes


def _known(provider: str, setup: Setup) -> Changes:
    """A provider of providers.toml. A reseller's list is public, and the others' need the key."""
    variable, known = f"{provider.upper()}_API_KEY", about(provider)

    def ask_key() -> str:
        prompts.say(f"Make a key at {known.keys_page}.")
        return prompts.ask_key("Key", setup.get(variable))

    keys = [] if known.resells else [ask_key()]
    offers = providers.models_of(provider, *keys)
    name = _pick(provider, offers, setup.get(_MODEL) or "")
    model = f"{provider}/{name}"
    changes = _with_key(setup, {_MODEL: model}, variable, lambda: keys.pop() if keys else ask_key())
    if _is_priced(model):
        return changes
    return {**changes, _PRICE: (name in offers and offers[name].price) or _ask_price(setup)}


def _pick(provider: str, listed: Collection[str], before: str) -> str:
    offered = providers.suggestions(provider, listed)
    for number, name in enumerate(offered, 1):
        prompts.say(f"  {number}. {name}")
    if not offered:
        prompts.say("Its list of models could not be read, so type a model's name.")
    kept = before.removeprefix(f"{provider}/")
    default = (
        kept if kept != before and (kept in offered or not offered) else "1" if offered else None
    )
    given = prompts.ask("Model, by its number or its name", default)
    numbered = {str(number): name for number, name in enumerate(offered, 1)}
    # A reseller's own models, such as openrouter/auto, keep its name.
    bare = given.removeprefix(f"{provider}/")
    return numbered.get(given) or (given if about(provider).resells and "/" not in bare else bare)


def _is_priced(model: str) -> bool:
    from recado_workers.llm.catalogue import is_priced  # late: it imports litellm

    return is_priced(model)


def _other(setup: Setup) -> Changes:
    makers = [name for name, one in KNOWN.providers.items() if one.title and not one.resells]
    for number, name in enumerate(makers, 1):
        prompts.say(f"  {number}. {about(name).title}")
    prompts.say("Or write provider/model, as litellm does. For a compatible server, openai/NAME.")
    before = setup.get(_MODEL) or ""
    model = prompts.ask("Model, or a provider's number", before or None)
    if maker := {str(number): name for number, name in enumerate(makers, 1)}.get(model):
        return _known(maker, setup)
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
    if _is_priced(model) and not base:
        return changes
    return {**changes, _PRICE: _ask_price(setup)}


def _with_key(
    setup: Setup, changes: Changes, variable: str, ask: Callable[[], str | None]
) -> Changes:
    """Ask for the key until the provider takes it. Raises `SetupError` to start again."""
    while True:
        changes = {**changes, variable: ask()}
        try:
            _check(setup, changes)
            return changes
        except KeyRefused as error:
            prompts.bad(str(error))


def _check(setup: Setup, changes: Changes) -> None:
    try:
        with setup.trying({**_CLEARED, **changes}) as settings:
            prompts.say("Checking that it can use a tool…")
            providers.check_model(settings)
    except Unproven as error:
        prompts.bad(str(error))
        if not prompts.confirm("Keep these settings anyway?", default=False):
            raise SetupError("The model is not saved.") from None


def _ask_price(setup: Setup) -> str | None:
    prompts.say("Budgets need its price: USD per million tokens in and out, as in 0.1,0.4.")

    def attempt() -> str | None:
        with setup.trying({_PRICE: prompts.ask("Price (0,0 if free; Enter skips)", "")}) as tried:
            return ",".join(f"{p:g}" for p in tried.model_price or ()) or None

    return prompts.until_right(attempt)


STEP = SetupStep(10, "Model", _run, lambda setup: setup.get(_MODEL))
