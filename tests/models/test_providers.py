"""What each kind of provider is sent, on the wire."""

import json
import os

import pytest

from recado_core.mailbox.messages import Chat, Origin
from recado_core.settings import Settings
from recado_core.settings.models import Tier
from recado_core.transcript import ChatMessage
from tests.standins.model import API_KEY, Model, call, fail, say
from tests.standins.providers import PROVIDERS

ORIGIN = Origin(
    account="telegram:1",
    person="p1",
    audience="p1",
    chat=Chat(platform="telegram", id="1"),
    name="A",
    language="en",
)


@pytest.mark.parametrize(
    ("name", "prefix"),
    [("openrouter/vendor/big", "OPENROUTER"), ("opencode_go/kimi-k3", "OPENCODE_GO")],
)
async def test_a_provider_by_its_own_variables(recado, model, ada, name, prefix):
    os.environ.update({f"{prefix}_API_BASE": f"{model.url}/v1", f"{prefix}_API_KEY": API_KEY})
    await recado.restart(model=name, model_api_base=None, model_api_key=None)
    model.will(call("list_files"), say("Nothing there."))
    await ada.asks("files?", "Nothing there.")
    assert model.last.body["model"] == name.partition("/")[2]
    assert model.last.results == ["(empty)"]
    if prefix == "OPENCODE_GO":
        assert len({request.headers["x-opencode-session"] for request in model.requests}) == 1


async def test_ollama_is_asked_for_a_context_and_costs_nothing(recado, providers, ada):
    await recado.restart(**providers.settings("ollama"), budget_monthly_usd=0)
    await ada.asks("hi", "You said")
    assert providers.last.body["options"]["num_ctx"] == 16_384


async def test_claude_is_told_what_to_cache(recado, providers, ada):
    await recado.restart(**providers.settings("anthropic"))
    await ada.asks("hi", "You said")
    sent = providers.last.body
    assert sent["system"][-1]["cache_control"] == {"type": "ephemeral"}
    assert sent["messages"][-1]["content"][-1]["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize(
    "name", ["anthropic/claude-haiku-5-5", "dashscope/qwen-flash", "gpt-6-sol"]
)
def test_every_price_step_is_used(name):
    from recado_core.process.litellm_setup import litellm
    from recado_workers.llm.catalogue import look_up

    model = look_up(Settings(model=name), name)
    for tokens in (1000, 100_001, 260_000, 300_000):
        usage = litellm.Usage(prompt_tokens=tokens, completion_tokens=100)
        theirs = litellm.cost_per_token(name, tokens, 100, usage_object=usage)
        assert model.cost(usage) == pytest.approx(sum(theirs))
        assert model.worst_case(tokens, 0, 100) >= model.cost(usage)


ODD_SCHEMAS = [
    {
        "type": "object",
        "properties": {"tags": {"type": "array"}, "items": {"type": ["array", "null"]}},
    },
    {"anyOf": [{"properties": {k: {"type": "string"}}, "required": [k]} for k in ("id", "url")]},
    {"$ref": "#/$defs/A", "$defs": {"A": {"allOf": [{"properties": {"a": {"type": "array"}}}]}}},
    {},
]


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_odd_schemas_are_made_acceptable(values, store, providers, provider):
    from recado_workers.llm.call import ModelCall
    from recado_workers.runtime.services import Services

    tools = [
        {"type": "function", "function": {"name": f"t{n}", "description": "A", "parameters": one}}
        for n, one in enumerate(ODD_SCHEMAS)
    ]
    async with Services(Settings(**values | providers.settings(provider))) as services:
        await services.models.complete(ModelCall(ORIGIN, "chat", [ChatMessage(role="user")], tools))
    assert '"url"' in json.dumps(providers.last.body["tools"]) and len(providers.last.tools) == 4


async def test_the_main_key_never_goes_to_another_provider(recado, model, ada):
    async with Model() as other:
        os.environ.update(
            OPENROUTER_API_BASE=f"{other.url}/v1", OPENROUTER_API_KEY="sk-or-their-own-key"
        )
        await recado.restart(fallback_models="openrouter/vendor/big")
        model.script = fail(500)
        await ada.asks("hi", "refused the key")


async def test_an_image_goes_to_a_model_that_can_see(values, store, model):
    from recado_workers.llm.call import ModelCall
    from recado_workers.runtime.services import Services

    settings = Settings(
        **values | {"model": "openai/gpt-3.5-turbo", "model_complex": "openai/gpt-4o"}
    )
    (settings.files_dir / "a.jpg").write_bytes(b"\xff\xd8")
    message = ChatMessage(role="user", content="what is it?", images=("a.jpg",))
    async with Services(settings) as services:
        await services.models.complete(ModelCall(ORIGIN, "chat", [message], tier=Tier.QUICK))
    assert model.last.body["model"] == "gpt-4o"
    assert model.last.messages[0]["content"][1]["image_url"]["url"] == "data:image/jpeg;base64,/9g="
