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
        if not tool.asking.describe:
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
    assert len(request.text("system")) + len(tools) <= 12_000
    assert "/allowed" in request.text("system") and "python3" in request.text("system")


async def test_small_talk_leaves_the_tools_as_they_were(recado, model, ada):
    for said in ("hi", "Tell me a joke", "Which film should we watch?", "Who wrote Dune?", "hi"):
        await ada.asks(said, "You said")
    first = model.requests[0]
    assert {"edit_list", "tell", "repeat_reminder", "change_schedule"} <= {*first.tools}
    for request in model.requests:
        assert request.body["tools"] == first.body["tools"]
        assert request.text("system") == first.text("system")


async def test_loaded_tools_go_again_when_unused(recado, model, ada):
    model.will(call("load", name="charts"), say("Ready."))
    await ada.asks("I will want a chart", "Ready.")
    offered = []
    for _ in range(4):
        await ada.asks("and then", "You said")
        offered.append("make_chart" in model.last.tools)
    assert offered == [True, True, True, False]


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
