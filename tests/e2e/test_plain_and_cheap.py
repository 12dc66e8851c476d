"""What the phone shows, and what an everyday job costs."""

import asyncio
import json
import re

import pytest

from recado_core.text.catalogue import FALLBACK, entries, languages
from recado_core.transcript import ToolCall
from recado_tools import sentences
from recado_tools.registry import all_tools
from tests.standins.model import call, say
from tests.support.waiting import needs, until


@pytest.mark.parametrize("language", languages())
def test_every_tool_has_a_sentence_whose_blanks_are_its_arguments(language):
    for tool in all_tools().values():
        if not tool.describe:
            assert f"call_{tool.name}" in entries(FALLBACK), tool.name
            arguments = dict.fromkeys(tool.arguments.model_fields, "x")
            assert "_" not in sentences.sentence(tool, arguments, language)


@pytest.mark.parametrize(
    ("name", "arguments", "shown"),
    [
        ("web_fetch", '{"urls": ["https://wttr.in/Porto"]}', "Open wttr.in/Porto"),
        (
            "browser_type",
            '{"fields": [{"ref": "e5", "text": "cintiq"}]}',
            "Type “cintiq” on the page",
        ),
        ("list_files", "{", "List a folder"),
        ("rm_rf", "{}", "Try something that I cannot do"),
    ],
)
def test_a_call_in_words(name, arguments, shown):
    made = ToolCall(id="1", name=name, arguments=arguments)
    assert sentences.of_call(all_tools(), made, "en") == shown


@needs("bwrap")
@pytest.mark.settings(approve_commands=False)
async def test_what_failed_has_no_tick(recado, model, ada):
    go_on = asyncio.Event()
    model.will(
        call("read_file", path="gone.txt") + call("load", name="nothing") + call("list_files"),
        call("run_command", command="exit 3"),
        say("Over.", wait=go_on),
    )
    ada.says("go")
    lines = (await ada.sees("✗ Run exit 3")).text.splitlines()[1:]
    assert [line[0] for line in lines] == list("✗✗✓✗") and lines[0] == "✗ Read gone.txt"
    assert "nothing is named nothing" in model.last.results[1]
    go_on.set()
    await ada.sees("Over.")


async def test_hi_is_one_small_call_and_the_model_knows_what_recado_can_do(recado, model, ada):
    await ada.asks("hi", "You said")
    [request] = model.requests
    tools = json.dumps(request.body["tools"])
    assert len(request.text("system")) + len(tools) <= 8000
    assert "/allowed" in request.text("system") and "python3" in request.text("system")


async def test_the_tools_that_a_message_needs_are_there_and_stay(recado, model, ada):
    await ada.asks("hi", "You said")
    assert "calculate" not in model.last.tools
    await ada.asks("Calculate 17% of 230", "You said")
    offered = model.last.tools
    await ada.asks("thanks", "You said")
    assert "calculate" in offered and model.last.tools == offered


@pytest.mark.parametrize(
    ("said", "calls"),
    [
        ("Please remember that I like tea and figs, thanks", 1),
        ("remember I like tea and figs, and what goes well with them?", 2),
        ("remember I like tea and figs. Then write a haiku", 2),
    ],
)
async def test_a_confirmation_ends_the_turn_only_if_it_was_all(recado, model, ada, said, calls):
    model.will(call("remember", text="Likes tea and figs."), say("Cheese."))
    await ada.asks(said)
    await recado.settles()
    assert len(model.requests) == calls
    assert ada.texts == [["📝 Noted: Likes tea and figs.", "Cheese."][calls - 1]]


async def test_a_message_that_comes_before_anything_is_shown_starts_it_again(recado, model, ada):
    model.will(say("Tuesday it is.", wait=asyncio.Event()))
    ada.says("book it for Tuesday")
    await until(lambda: model.requests)
    await ada.asks("sorry, Thursday", "You said")
    await recado.settles()
    assert ada.texts == ["You said: book it for Tuesday\n\nsorry, Thursday"]


async def test_help_is_short_and_grouped(recado, ada):
    shown = (await ada.asks("/help", "Every day:")).text
    assert len(shown.splitlines()) < 16 and "Remind me" in shown
    every = (await ada.asks("/help all", "/undo —")).text
    assert set(re.findall(r"(?m)^/\w+", every)) - set(shown.split()) == {"/start"}
    assert (await ada.asks("/start", "Try one of these")).text.count("•") == 3
