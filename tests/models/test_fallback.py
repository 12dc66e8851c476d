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
    tries = 1 if failure.wait else 3
    model.will(*[failure] * tries)
    await ada.asks("hi", "You said")
    await recado.restart()  # the rest is in Redis, where every worker sees it
    await bea.asks("hi", "You said")
    assert asked(model) == ["standin"] * tries + ["spare", "spare"]


async def test_a_stream_that_breaks_leaves_no_doubled_text(recado, model, ada):
    model.will(say("Once upon " * 10, word_delay=0.1, breaks_off=True), say("Once upon a time."))
    await ada.asks("a story", "a time.")
    await recado.settles()
    assert ada.texts == ["Once upon a time."]


async def test_a_turn_changes_model_halfway_without_the_others_thinking(model, ada):
    thought = {"reasoning_details": [{"type": "reasoning.encrypted", "data": "signed"}]}
    model.will(
        Reply(calls=call("list_files").calls, delta=thought), *[fail(503)] * 3, say("Empty.")
    )
    await ada.asks("files?", "Empty.")
    assert asked(model) == ["standin"] * 4 + ["spare"]
    assert model.last.results == ["(empty)"]
    assert "signed" not in str(model.last.messages)


async def test_a_request_that_one_model_rejects_goes_to_the_next_and_rests_neither(model, ada):
    model.will(fail(400), fail(400))
    await ada.asks("hi", "You said")
    await ada.asks("again", "You said")
    assert asked(model) == ["standin", "standin", "spare", "standin"]


async def test_the_owner_hears_once_of_a_failure_that_a_fallback_hides(recado, model, ada, bea):
    await ada.asks("/start", "Recado")
    model.script = lambda r: fail(402) if r.body["model"] == "standin" else say("Fine.")
    await bea.asks("hi", "Fine.")
    await recado.store.redis.delete("resting:openai/standin")
    await bea.asks("hi", "Fine.")
    await recado.settles()
    assert sum("out of credit" in text for text in ada.texts) == 1
