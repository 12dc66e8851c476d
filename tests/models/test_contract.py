"""What must hold on every provider's own protocol."""

import asyncio
import json
import re

import pytest

from recado_core.mailbox import inbox
from recado_core.oversight import traces
from recado_core.spending import ledger
from tests.standins.model import Reply, call, fail, say
from tests.standins.providers import PROVIDERS
from tests.standins.providers.chat import OpenRouter
from tests.standins.telegram import File
from tests.support.documents import picture
from tests.support.waiting import until


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture
def more_settings(providers, provider):
    sees = {"model_vision": PROVIDERS[provider][1]}
    return providers.settings(provider) | sees | {"model_max_output_tokens": 500}


def overload(providers, provider):
    return fail(*providers.protocols[provider].overloaded)


async def test_tools_side_by_side_with_the_thinking_carried(recado, providers, provider, ada):
    for name in "ab":
        (await recado.workspace(ada) / f"{name}.txt").write_text(name * 3)
    providers.will(
        call("read_file", path="a.txt") + call("list_files"),
        call("read_file", path="b.txt"),
        say("All three are done."),
    )
    await ada.asks("do three things", "All three are done.")
    first, listing, second = providers.last.results
    assert "aaa" in first and "b.txt" in listing and "bbb" in second
    for signature in list(providers.protocols[provider].signed)[:1]:
        assert signature in str(providers.last.body)
    await ada.asks("and again", "You said: and again")
    assert len(providers.requests) == 4 and "think." not in " ".join(ada.texts)

    await recado.settles()
    [trace] = await traces.newest(recado.store, limit=1)
    [step] = [step for step in trace.steps if step.kind == "model"]
    assert (step.tokens_in, step.tokens_out) == (1110, 50)
    spent = await ledger.spent(recado.store, ledger.Period.DAY, ledger.today(recado.settings))
    if provider == "openrouter":
        assert spent == pytest.approx(4 * OpenRouter.COST)
    elif provider == "anthropic":  # 110 tokens in at $2, 1,000 cached at $0.10, 50 out at $10
        assert spent == pytest.approx(4 * 0.00082)


async def test_an_overload_a_limit_and_a_broken_stream_are_each_tried_again(
    recado, providers, provider, ada
):
    for number, failure in enumerate(
        [overload(providers, provider), fail(429), say("Half of", breaks_with="Overloaded")]
    ):
        providers.will(failure)
        await ada.asks(f"message {number}", f"You said: message {number}")
    await recado.settles()
    assert len(providers.requests) == 6 and len(ada.texts) == 3


async def test_thinking_is_not_sent_under_a_prompt_that_changed(recado, providers, ada):
    providers.will(call("write_file", path="a.txt", content="a"), say("Written."))
    ada.says("write it")
    card = await ada.sees_card()
    (skill := recado.settings.home / "skills/new/SKILL.md").parent.mkdir(parents=True)
    skill.write_text("---\nname: new\ndescription: A new skill\n---\nDo it.\n")
    ada.presses(card, "Approve")
    await ada.sees("Written.")
    assert "A new skill" in providers.last.text("system")


async def test_a_message_that_arrives_between_steps(recado, providers, ada):
    later = Reply(calls=call("list_files", path=".").calls, wait=(go := asyncio.Event()))
    providers.will(call("list_files"), later)
    ada.says("first")
    await until(lambda: len(providers.requests) == 2)
    ada.says("second")
    conversation = (await recado.person(ada)).audience
    await until(lambda: inbox.length(recado.store, conversation))
    go.set()
    await ada.sees("You said: second")
    assert len(providers.requests) == 3


async def test_a_reply_that_never_ends_is_cut(recado, providers, ada):
    providers.will(say("and on and on and on ", endless=True))
    assert len((await ada.asks("go on", "length limit")).text) < 4200
    assert len(providers.requests) == 1


async def test_a_refused_key_is_named(recado, providers, provider, ada):
    await recado.restart(model_api_key="a-wrong-key")
    await ada.asks("hi", "You said" if provider == "ollama" else "refused the key")


async def test_triage_asks_for_little_thinking_and_has_room_for_it(
    recado, providers, provider, ada
):
    await recado.restart(model_max_output_tokens=8192, model_complex="openai/another")
    providers.will(say("quick"))
    await ada.asks("Would you say so, on the whole, or rather not?", "You said")
    triage, turn = (json.dumps(request.body) for request in providers.requests)
    assert re.search(r'(okens|num_predict)": 2304', triage)
    little = r'(ffort|Level)": "(low|none)"|"think": false|"thinking": \{"type": "(dis|en)abled'
    assert not re.search(little, turn)
    assert provider == "geminicompat" or re.search(little, triage)


@pytest.mark.slow
async def test_the_main_job_through_the_real_command(installation, providers, provider, ada):
    spare = "anthropic" if provider == "mistral" else "mistral"
    installation.values |= {"fallback_models": PROVIDERS[spare][1], "history_chars": 4000}
    installation.variables = providers.variables(spare)
    await installation.start()

    providers.will(call("calculate", expression="6*7") + call("list_files"), say("Both done."))
    await ada.asks("two things", "Both done.")
    assert len(providers.last.results) == 2

    providers.will(call("write_file", path="a.txt", content="kept"), say("Written."))
    ada.says("write it")
    card = await ada.sees_card()
    await installation.kill()
    await installation.start()
    ada.presses(card, "Approve")
    await ada.sees("Written.")
    assert next(installation.folder.rglob("a.txt")).read_text() == "kept"

    await ada.asks("what is this?", "You said", photo=File("p.jpg", picture()))
    assert providers.last.images == 1

    while "A summary of this conversation" not in providers.last.text("user"):
        await ada.asks("a long message " * 50, "You said")
        assert len(providers.requests) < 30

    providers.will(overload(providers, provider))
    await ada.asks("busy?", "You said: busy?")
    assert {request.provider for request in providers.requests} == {provider}

    down = [overload(providers, provider)] * 3
    providers.will(
        call("calculate", expression="2+2"), *down, call("list_files"), say("Taken over.")
    )
    await ada.asks("one more", "Taken over.")
    assert providers.last.provider == spare and providers.last.results[-2].endswith("4")
