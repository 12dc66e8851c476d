"""Each provider's failures, in its own words, and what a person then sees."""

import asyncio
import os
from types import SimpleNamespace

import pytest

from recado_workers.llm import answers, metered
from tests.standins.model import Reply, call, fail, say
from tests.standins.providers import PROVIDERS
from tests.standins.telegram import File
from tests.support.documents import picture

PHOTO = File("p.jpg", picture())
ODD = fail(400, "Error 7731: computer says no.")


@pytest.fixture
def provider():
    return "openai"


@pytest.fixture
def more_settings(providers, provider):
    return providers.settings(provider)


@pytest.fixture
async def spare(recado, providers):
    os.environ.update(providers.variables("deepseek"))
    await recado.restart(fallback_models=PROVIDERS["deepseek"][1])


def asked(providers):
    return [request.provider for request in providers.requests]


def coded(status, message, **fields):
    return fail(status, body={"error": {"message": message, **fields}})


@pytest.mark.parametrize(
    ("provider", "failure", "told"),
    [
        ("anthropic", fail(400, "Your credit balance is too low to access the API."), "credit"),
        (
            "openai",
            coded(429, "You exceeded your current quota.", code="insufficient_quota"),
            "credit",
        ),
        ("responses", coded(429, "You exceeded your quota.", type="insufficient_quota"), "credit"),
        ("openrouter", fail(402, "Insufficient credits."), "credit"),
        ("gemini", fail(400, "API key not valid. Please pass a valid API key."), "refused the key"),
        ("openrouter", fail(400, "a/b is not a valid model ID"), "does not know the model"),
        ("mistral", fail(400, "Invalid model: a"), "does not know the model"),
        ("ollama", fail(400, "library/gemma3:latest does not support tools"), "cannot use tools"),
    ],
)
async def test_a_lock_out_falls_back_and_the_owner_is_told(
    spare, providers, provider, failure, told, ada, bea
):
    await ada.asks("/start", "Recado")
    providers.will(failure)
    await bea.asks("hi", "You said")
    assert asked(providers) == [provider, "deepseek"]
    assert "{" not in (await ada.sees(told)).text


async def test_the_owner_is_told_when_a_member_finds_no_credit(recado, providers, ada, bea):
    await ada.asks("/start", "Recado")
    providers.will(fail(402))
    await bea.asks("hi", "out of credit")
    await ada.sees("out of credit")


@pytest.mark.parametrize("provider", ["openrouter"])
async def test_moderation_declines_one_request(spare, providers, ada, bea):
    flagged = coded(403, "Flagged.", code=403, metadata={"reasons": ["x"], "flagged_input": "rude"})
    providers.script = lambda r: flagged if "rude" in r.text("user") else say("Fine.")
    assert not (await bea.asks("something rude", "declined")).buttons
    await bea.asks("something else", "Fine.")
    await ada.asks("hi", "Fine.")
    assert asked(providers) == ["openrouter"] * 3


@pytest.mark.parametrize(
    ("provider", "failure"),
    [
        ("ollama", fail(400, "this model is missing data required for image input")),
        ("ollama", fail(500, "this model is missing data required for image input")),
        ("openrouter", fail(404, "No endpoints found that support image input")),
        ("openai", ODD),
    ],
)
async def test_a_photo_that_is_refused_is_said_so_and_breaks_nothing(
    recado, providers, failure, ada
):
    providers.script = lambda r: failure if r.images else say("Fine.")
    await ada.asks("what is it?", "can't see that picture", photo=PHOTO)
    await ada.sees("Fine.")
    before = len(providers.requests)
    await ada.asks("then tell me a joke", "Fine.")
    assert len(providers.requests) == before + 1
    assert sum("can't see" in text for text in ada.texts) == 1


@pytest.mark.parametrize(
    ("provider", "failure"),
    [
        ("openrouter", fail(400, "This endpoint's maximum context length is 8192 tokens.")),
        ("openai", coded(400, "Prompt exceeds max length", code="1261")),
        ("anthropic", fail(400, "prompt is too long: 210000 tokens > 200000 maximum")),
        ("gemini", fail(400, "The input token count exceeds the maximum number of tokens allowed")),
        ("anthropic", say("", finish="model_context_window_exceeded")),
        ("openai", ODD),
        ("ollama", fail(500, "llama runner process has terminated")),
    ],
)
async def test_too_long_in_any_wording_is_shortened(recado, providers, failure, ada):
    providers.script = lambda r: failure if len(r.text("user")) > 7000 else say("Fine.")
    for number in range(5):
        await ada.asks(f"{number} {'word ' * 600}", "Fine.")
    assert providers.last.said.startswith("4 ")


@pytest.mark.parametrize("provider", ["groq"])
async def test_a_limit_on_tokens_a_minute_asks_for_fewer(recado, providers, ada):
    def free_plan(request):
        wanted = len(str(request.body)) // 4 + request.body["max_tokens"]
        said = f"Request too large for model on tokens per minute (TPM): Limit 8000, Requested {wanted}"
        return coded(413, said, code="rate_limit_exceeded") if wanted > 8000 else say("Fine.")

    providers.script = free_plan
    await ada.asks("hi", "Fine.")
    await ada.asks("word " * 500, "Fine.")
    assert len(providers.requests) == 3 and providers.last.body["max_tokens"] > 2500


async def test_a_lower_output_limit_is_learned(recado, providers, ada):
    providers.will(fail(400, "max_tokens is too large: 8192. This model supports at most 4096."))
    await ada.asks("hi", "You said")
    await ada.asks("hi", "You said")
    assert providers.last.body["max_completion_tokens"] == 4096


LATER = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "40s"}


@pytest.mark.parametrize(
    ("provider", "failure"),
    [
        *(
            (p, fail(429, headers={"Retry-After": "40"}))
            for p in ("anthropic", "openai", "mistral")
        ),
        ("groq", fail(429, "Rate limit reached. Please try again in 1m4.1s.", headers={})),
        ("gemini", fail(429, body={"error": {"message": "Quota", "details": [LATER]}}, headers={})),
    ],
)
async def test_a_long_wait_goes_to_the_fallback_at_once(spare, providers, provider, failure, ada):
    providers.will(failure)
    await ada.asks("hi", "You said")
    assert asked(providers) == [provider, "deepseek"]


@pytest.mark.parametrize(
    ("provider", "finish"),
    [
        ("gemini", "UNEXPECTED_TOOL_CALL"),
        ("gemini", "MALFORMED_RESPONSE"),
        ("gemini", "MALFORMED_FUNCTION_CALL"),
        ("deepseek", "insufficient_system_resource"),
    ],
)
async def test_a_failed_finish_is_not_an_answer(recado, providers, finish, ada):
    providers.will(say("Half", finish=finish))
    await ada.asks("hi", "You said")
    assert ada.texts == ["You said: hi"]


@pytest.mark.parametrize("provider", ["anthropic", "openai", "responses"])
async def test_a_call_cut_by_the_limit_is_told_so(recado, providers, ada):
    cut = [("calculate", {"expression": "1+1"}), ("write_file", '{"path": "a", "content": "Once')]
    providers.will(Reply(calls=cut, finish="length"), say("Sorry."))
    await ada.asks("write a book", "Sorry.")
    assert providers.last.results[0].endswith("2") and "output limit" in providers.last.results[1]


@pytest.mark.parametrize("provider", ["openai", "ollama"])
@pytest.mark.parametrize("delay", [0, 0.1])
async def test_thinking_aloud_is_never_shown(recado, providers, telegram, delay, ada):
    providers.will(say(f"<think> {'secret ' * 15}</think> {'Plain ' * 15}end.", word_delay=delay))
    assert (await ada.asks("hi", "end.")).text.startswith("Plain")
    assert not any("secret" in str(made) for made in telegram.calls)


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>a</think>\n\nHi", "Hi"),
        ("a\nb</think>\nHi", "Hi"),
        ("[THINK]a[/THINK]Hi <thinking>b</thinking>there", "Hi there"),
        ("<|channel|>analysis<|message|>a<|end|><|channel|>final<|message|>Hi", "Hi"),
        ("<think>never closed", ""),
        ("Models write `<think>a</think>` first.", None),
        ("```\n</think>\n```", None),
        ("The <think> tag opens it.", None),
    ],
)
def test_the_forms_of_thinking(written, answer):
    assert answers.without_thinking(written)[0] == (written if answer is None else answer)


CALLS_AS_TEXT = [
    '<tool_call>\n{"name": "calculate", "arguments": {"expression": "1+1"}}\n</tool_call>',
    '{"name": "calculate", "parameters": {"expression": "1+1"}}',
    '[{"type": "function", "function": {"name": "unloaded", "arguments": "{}"}}]',
    'Sure.\n```json\n{"name": "calculate", "arguments": {}}\n```',
    "<function=calculate><parameter=expression>1+1</parameter></function>",
]


@pytest.mark.parametrize("written", CALLS_AS_TEXT)
def test_a_call_written_as_text_is_found_and_never_previewed(written):
    assert answers.holds_a_call(written, ["calculate"], "add them")
    for end in range(len(written)):
        shown = answers.preview(written[:end], begins_in_thought=False)
        assert "Sure.\n```json\n".startswith(shown)


def test_json_that_is_an_answer_passes():
    assert not answers.holds_a_call('{"name": "Ada", "age": 36}', ["calculate"], "as an object")
    assert not answers.holds_a_call(CALLS_AS_TEXT[3], ["calculate"], "how is calculate called?")


async def test_a_call_written_as_text_is_asked_again(recado, providers, ada):
    providers.will(say(CALLS_AS_TEXT[0]), call("calculate", expression="1+1"), say("Two."))
    await ada.asks("add them", "Two.")
    assert ada.texts == ["Two."] and "written as text" in providers.requests[1].text("user")


async def test_dropping_thinking_is_remembered(recado, providers, ada):
    await recado.restart(**providers.settings("responses"))
    providers.script = lambda r: (
        ODD
        if "encrypted" in str(r.body["input"])
        else say("Done.")
        if r.turns[-1].role == "tool"
        else call("list_files")
    )
    await ada.asks("one", "Done.")
    before = len(providers.requests)
    await ada.asks("two", "Done.")
    assert (before, len(providers.requests)) == (4, 6)


@pytest.mark.parametrize("provider", ["anthropic", "gemini", "ollama", "openai"])
async def test_when_all_fails_retry_sends_it_again_once(recado, providers, ada):
    providers.script = ODD
    ada.says("what is it?", photo=PHOTO)
    card = await ada.sees_card()
    assert card.text.endswith("It said: Error 7731: computer says no.")
    await recado.restart()
    providers.script, providers.requests = say("A red square."), []
    ada.presses(card, "Retry"), ada.presses(card, "Retry")
    await ada.sees("nothing of yours left")
    [request] = providers.requests
    assert request.images == 1 and request.text().count("what is it?") == 1
    assert "A red square." in ada.texts and not card.buttons


async def test_retry_knows_what_was_done_and_is_the_askers_alone(recado, providers, ada, bea):
    await ada.in_group().asks("/enable")
    providers.will(call("calculate", expression="6*7"), fail(402), say("It is 42."))
    await ada.in_group().mentions("work it out", "credit")
    card = await (theirs := bea.in_group()).sees_card()
    theirs.presses(card, "Retry")
    await theirs.sees("nothing of yours left")
    ada.in_group().presses(card, "Retry")
    await theirs.sees("It is 42.")
    assert providers.last.results[0].endswith("42") and "do not repeat" in providers.last.text()


async def test_a_full_context_that_ends_on_length_is_shortened(recado, providers, ada):
    def small_context(request):
        is_full = len(request.text("user", "assistant")) > 5000
        return say("", finish="length") if is_full else say(f"Got {request.said[:9]}")

    providers.script = small_context
    for number in range(8):
        await ada.asks(f"message {number} " + "word " * 300, f"Got message {number}")


async def test_a_limit_that_names_no_wait_is_outlasted(recado, providers, ada, monkeypatch):
    pauses, sleep = [], asyncio.sleep

    async def without_waiting(seconds):
        pauses.append(seconds)
        await sleep(0)

    monkeypatch.setattr(metered, "asyncio", SimpleNamespace(sleep=without_waiting))
    limited = fail(429, headers={})
    providers.script = lambda _: limited if sum(pauses) < 20 else say("Here again.")
    await ada.asks("hi", "Here again.")
    pauses.clear()
    providers.script = limited
    await ada.asks("hi", "limiting my requests")
    assert sum(pauses) == pytest.approx(60)


@pytest.mark.parametrize("provider", ["ollama"])
async def test_ollama_is_told_to_refuse_what_it_would_cut(recado, providers, ada):
    await ada.asks("first " + "word " * 500, "You said")
    providers.will(fail(400, "the input length exceeds the context length"))
    await ada.asks("second", "You said: second")
    assert providers.last.body["truncate"] is False and "first" not in providers.last.text("user")
