"""Routing with no embedder, so the local classifier abstains. test_classifier.py covers it."""

import pytest

from recado_core.oversight import traces
from tests.standins.model import fail, say

TIERS = {f"model_{tier}": f"openai/{tier}" for tier in ("quick", "complex", "code", "cheap")}


@pytest.fixture
def route(recado, model, ada):
    model.triage = say("Complex.")
    model.asides.insert(
        0, lambda r: r.text("system").startswith("Sort the message") and model.triage
    )

    async def route(text):
        await ada.asks(text, "You said")
        [trace] = await traces.newest(recado.store, limit=1)
        return model.last.body["model"], [
            step.title for step in trace.steps if step.kind == "routing"
        ]

    return route


async def test_with_one_model_nothing_is_routed(route, model):
    assert await route("Weigh up these two plans") == ("standin", [])
    assert not model.aside_requests


@pytest.mark.settings(**TIERS, routing_rules="tax return=complex")
async def test_each_signal_in_its_order(route, model, ada):
    assert await route("hi") == ("quick", ["quick, by metadata"])
    assert await route("```\nx = 1\n```") == ("code", ["code, by metadata"])
    assert await route("and faster?") == ("code", ["code, by conversation"])
    assert await route("My Tax Return.py") == ("complex", ["complex, by keyword rule"])
    assert "openai/code" in (await ada.asks("/model", "I choose")).text
    await ada.asks("/model quick", "pinned to the quick tier")
    assert await route("my tax return") == ("quick", ["quick, by binding"])
    assert not model.aside_requests


@pytest.mark.settings(**TIERS)
async def test_the_paid_classifier_is_asked_when_the_free_ones_abstain_or_disagree(route, model):
    assert await route("Weigh up these two plans") == ("complex", ["complex, by paid classifier"])
    assert await route("fix main.py") == ("complex", ["complex, by paid classifier"])
    assert [request.body["model"] for request in model.aside_requests] == ["cheap", "cheap"]
    model.triage = fail(500)
    assert await route("Tell me all that you know about the history of tea") == (
        "standin",
        ["standard, by default"],
    )
