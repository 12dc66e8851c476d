import asyncio

import pytest

from tests.standins.model import Reply, call, fail, say

pytestmark = [
    pytest.mark.settings(fallback_models="openai/spare"),
    pytest.mark.usefixtures("recado"),
]


def asked(model):
    return [request.body["model"] for request in model.requests]


@pytest.mark.parametrize("failure", [fail(500), fail(429), "silence"])
async def test_the_next_model_takes_over_and_the_first_is_rested(recado, model, ada, bea, failure):
    if failure == "silence":
        await recado.restart(model_timeout_seconds=2)
        failure = say("never", wait=asyncio.Event())
    model.will(failure)
    await ada.asks("hi", "You said")
    await recado.restart()  # the rest is in Redis, where every worker sees it
    await bea.asks("hi", "You said")
    assert asked(model) == ["standin", "spare", "spare"]


async def test_a_stream_that_breaks_leaves_no_doubled_text(recado, model, ada):
    model.will(say("Once upon " * 10, word_delay=0.1, breaks_off=True), say("Once upon a time."))
    await ada.asks("a story", "a time.")
    await recado.settles()
    assert ada.texts == ["Once upon a time."]


async def test_a_turn_changes_model_halfway_without_the_others_thinking(model, ada):
    thought = {"reasoning_details": [{"type": "reasoning.encrypted", "data": "signed"}]}
    model.will(Reply(calls=call("list_files").calls, delta=thought), fail(503), say("Empty."))
    await ada.asks("files?", "Empty.")
    assert asked(model) == ["standin", "standin", "spare"]
    assert model.last.results == ["(empty)"]
    assert "signed" not in str(model.last.messages)


async def test_a_bad_request_is_not_the_providers_fault(model, ada):
    model.will(fail(400, "No such thing."))
    await ada.asks("hi", "No such thing.")
    assert asked(model) == ["standin"]


async def test_the_owner_hears_once_of_a_failure_that_a_fallback_hides(recado, model, ada, bea):
    await ada.asks("/start", "Recado")
    model.script = lambda r: fail(402) if r.body["model"] == "standin" else say("Fine.")
    await bea.asks("hi", "Fine.")
    await recado.store.redis.delete("resting:openai/standin")
    await bea.asks("hi", "Fine.")
    await recado.settles()
    assert sum("out of credit" in text for text in ada.texts) == 1
