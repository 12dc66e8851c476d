"""What each kind of provider is sent, on the wire."""

import os

import pytest

from recado_core.messages import Chat, Origin
from recado_core.settings import Settings
from recado_core.settings.models import Tier
from recado_core.transcript import ChatMessage
from tests.standins.model import API_KEY, Model, call, fail, say
from tests.standins.providers import Providers


@pytest.fixture
async def providers():
    async with Providers() as server:
        yield server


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
    await recado.restart(
        model="ollama_chat/small",
        model_api_base=providers.url,
        model_price=None,
        budget_monthly_usd=0,
    )
    await ada.asks("hi", providers.answer)
    assert providers.requests[-1]["options"]["num_ctx"] == 16_384


async def test_claude_is_told_what_to_cache(recado, providers, ada):
    await recado.restart(
        model="anthropic/claude-sonnet-4-5", model_api_base=providers.url, model_price=None
    )
    await ada.asks("hi", providers.answer)
    sent = providers.requests[-1]
    assert sent["system"][-1]["cache_control"] == {"type": "ephemeral"}
    assert sent["messages"][-1]["content"][-1]["cache_control"] == {"type": "ephemeral"}
    # 100 tokens in at $3, 10,000 read from the cache at $0.30 and 100 out at $15.
    await ada.asks("/usage", "This month: $0.0048")


async def test_the_main_key_never_goes_to_another_provider(recado, model, ada):
    async with Model() as other:
        os.environ.update(
            OPENROUTER_API_BASE=f"{other.url}/v1", OPENROUTER_API_KEY="sk-or-their-own-key"
        )
        await recado.restart(fallback_models="openrouter/vendor/big")
        model.script = fail(500)
        await ada.asks("hi", "refused the key")


async def test_an_image_goes_to_a_model_that_can_see(values, store, model):
    from recado_workers.models.metered import ModelCall
    from recado_workers.services import Services

    settings = Settings(
        **values | {"model": "openai/gpt-3.5-turbo", "model_complex": "openai/gpt-4o"}
    )
    (settings.files_dir / "a.jpg").write_bytes(b"\xff\xd8")
    origin = Origin(
        account="telegram:1",
        person="p1",
        audience="p1",
        chat=Chat(platform="telegram", id="1"),
        name="A",
        language="en",
    )
    message = ChatMessage(role="user", content="what is it?", images=("a.jpg",))
    async with Services(settings) as services:
        await services.models.complete(ModelCall(origin, "chat", [message], tier=Tier.QUICK))
    assert model.last.body["model"] == "gpt-4o"
    assert model.last.messages[0]["content"][1]["image_url"]["url"] == "data:image/jpeg;base64,/9g="
