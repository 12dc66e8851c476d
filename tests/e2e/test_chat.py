"""Talking: the loop, the prompt, and what the person sees when the model fails."""

import asyncio
import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from recado_workers.llm import remedies
from tests.standins.model import Reply, call, fail, say
from tests.standins.telegram import File
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("recado")


async def test_hi_costs_one_small_model_call(recado, model, telegram, ada):
    await ada.asks("hi", "You said: hi")
    await recado.settles()

    [request] = model.requests + model.aside_requests
    tools = json.dumps(request.body["tools"], separators=(",", ":"), ensure_ascii=False)
    assert len(request.text("system")) + len(tools) <= 12_000
    await until(lambda: any(c.method == "sendChatAction" for c in telegram.calls))


async def test_the_conversation_is_remembered_until_new(model, ada):
    await ada.asks("my word is plinth", "plinth")
    await ada.asks("again", "again")
    assert "my word is plinth" in model.last.text("user")
    assert model.last.messages[0] == model.requests[0].messages[0]

    await ada.asks("/new", "New conversation")
    await ada.asks("fresh", "fresh")
    assert [m["role"] for m in model.last.messages] == ["system", "user"]


async def test_the_model_knows_the_date_in_the_persons_zone(model, ada):
    await ada.asks("/timezone kiritimati", "Pacific/Kiritimati")
    dates = [datetime.now(ZoneInfo("Pacific/Kiritimati"))]
    await ada.asks("what day is it", "You said")
    dates.append(datetime.now(ZoneInfo("Pacific/Kiritimati")))
    assert any(f"{date:%A %Y-%m-%d %H}" in model.last.text("user") for date in dates)


async def test_replies_and_quotes_reach_the_model(model, ada):
    model.will(say("Lisbon is hilly. Porto is rainy."))
    answer = await ada.asks("cities?", "Lisbon")

    await ada.asks("why?", "You said", reply_to=answer)
    assert "> Lisbon is hilly. Porto is rainy.\nwhy?" in model.last.said

    await ada.asks("this", "You said", reply_to=answer, quote={"text": "Porto", "position": 17})
    assert "> Porto\nthis" in model.last.said


async def test_parallel_calls_each_get_their_result(recado, model, ada):
    workspace = await recado.workspace(ada)
    (workspace / "a").write_text("alpha")
    (workspace / "b").write_text("beta")
    model.will(call("read_file", path="a") + call("read_file", path="b"), say("Read."))

    await ada.asks("read both", "Read.")
    assert model.last.results == ["alpha", "beta"]


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        (call("read_file"), "path: Field required"),
        (call("read_file", path=3), "valid string"),
        (call("read_file", path="a", colour="red"), "colour"),
        (Reply(calls=[("read_file", '{"path": "a')]), "Invalid JSON"),
        (call("teleport"), "no tool named teleport"),
    ],
)
async def test_a_bad_call_goes_back_to_the_model(model, ada, bad, error):
    model.will(bad, say("Sorry."))
    await ada.asks("go", "Sorry.")
    assert error in model.last.results[0]
    await ada.asks("next", "You said: next")


async def test_a_message_sent_during_a_turn_joins_it(recado, model, telegram, ada):
    thinking = asyncio.Event()
    model.will(call("list_files"), Reply(calls=[("list_files", {"path": "."})], wait=thinking))
    ada.says("list my files")
    await until(lambda: len(model.requests) == 2)
    ada.says("only the big ones")
    await until(lambda: not telegram.pending)
    thinking.set()

    await recado.settles()
    assert ada.texts[-1] == "You said: only the big ones"
    assert [m["role"] for m in model.last.messages[-3:]] == ["assistant", "tool", "user"]


@pytest.mark.settings(max_steps=3)
async def test_the_step_limit_ends_a_turn(model, ada):
    model.will(*(call("list_files", path=f"./{'./' * n}") for n in range(3)))
    await ada.asks("go", "stopped after 3 steps")
    await ada.asks("continue", "You said: continue")
    assert len(model.requests) == 4


@pytest.mark.settings(turn_timeout_seconds=1)
async def test_the_timeout_ends_a_turn(model, ada):
    model.script = say("never", wait=asyncio.Event())
    await ada.asks("go", "stopped after 1 seconds")
    assert len(ada.texts) == 1


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (fail(402), "out of credit"),
        (fail(404), "does not know the model"),
        (fail(429), "limiting my requests"),
        (fail(500), "could not get an answer"),
        (fail(400, "Unknown parameter: `x`"), "Unknown parameter: `x`"),
        (say("Half an ans", breaks_off=True), "could not get an answer"),
        (say("", finish="content_filter"), "declined"),
        (say("Up to here", finish="length"), "length limit"),
        (say(""), "empty answer"),
    ],
)
async def test_a_model_error_is_told_in_plain_words(model, ada, monkeypatch, failure, words):
    monkeypatch.setattr(remedies, "RATE_WINDOW_SECONDS", 1)
    model.script = failure
    await ada.asks("go", words)
    model.script = say("Back.")
    await ada.asks("again", "Back.")


async def test_an_empty_answer_is_asked_for_again_and_then_gets_a_retry_button(model, ada):
    model.will(say(""), say("Four."), say(""), say(""), say("Six."))
    await ada.asks("2 + 2?", "Four.")
    ada.presses(await ada.asks("3 + 3?", "empty answer"), "Retry")
    await ada.sees("Six.")
    assert "3 + 3?" in model.last.text("user")


@pytest.mark.settings(model_api_key="sk-wrong-key-0000000000")
async def test_a_wrong_key_is_named_and_not_shown(ada):
    assert "sk-wrong" not in (await ada.asks("hi", "refused the key")).text


@pytest.mark.settings(model=None)
async def test_with_no_model_the_reply_says_what_to_set(ada):
    assert await ada.asks("hi", "RECADO_MODEL")


async def test_reasoning_goes_back_within_a_turn_and_not_after(model, ada):
    details = [{"type": "reasoning.encrypted", "data": "opaque"}]
    model.will(Reply(calls=[("list_files", {})], delta={"reasoning_details": details}), say("Ok."))
    await ada.asks("go", "Ok.")
    assert model.last.messages[-2]["reasoning_details"] == details
    await ada.asks("next", "You said")
    assert "opaque" not in json.dumps(model.last.messages)


async def test_a_sent_file_lands_in_the_workspace_before_the_turn(recado, model, telegram, ada):
    telegram.download_delay = 0.5
    await ada.asks("keep this", "You said", document=File("../../notes.txt", b"milk"))
    [saved] = (await recado.workspace(ada)).glob("received/*")
    assert saved.read_bytes() == b"milk"
    assert f"received/{saved.name}" in model.last.said


async def test_a_forwarded_message_is_quoted_and_never_a_command(recado, model, ada):
    forwarded = {"type": "hidden_user", "date": 1, "sender_user_name": "Eve"}
    await ada.asks("/forget all", "You said", forward_origin=forwarded)
    assert (
        "[Forwarded from Eve, written Thursday 1970-01-01 00:00:]\n> /forget all" in model.last.said
    )
