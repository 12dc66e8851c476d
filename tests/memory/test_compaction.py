"""The running summary. The stand-in model refuses any prompt that parts a call from its result."""

import asyncio

import pytest

from recado_core.oversight import health
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_memory import history, summaries
from tests.standins.model import call, echo, fail, say
from tests.support.memory import is_summary

pytestmark = pytest.mark.settings(history_chars=3000)
TOO_LONG = "This model's maximum context length is 8192 tokens."


async def test_old_exchanges_become_a_summary_that_new_and_forget_clear(recado, model, ada):
    model.asides.insert(0, lambda r: is_summary(r) and say("The plan is codenamed heron."))
    for clearing in (lambda: ada.forgets("heron"), lambda: ada.asks("/new")):
        for number in range(5):
            await ada.asks(f"message{number} " + "x" * 400, "You said")
            await recado.settles()
        assert "codenamed heron" in model.last.text()
        assert "message0" not in model.last.text("assistant")
        assert "message0" in model.aside_requests[0].text()
        await clearing()
        await ada.asks("hi", "You said")
        assert "heron" not in model.last.text()
        await recado.settles()


@pytest.mark.settings(model_timeout_seconds=1.5)
async def test_pairs_stay_whole_and_the_chat_goes_on_when_the_summary_times_out(recado, model, ada):
    (await recado.workspace(ada)).joinpath("a.txt").write_text("a" * 450)
    model.asides.insert(0, lambda r: is_summary(r) and say("never", wait=asyncio.Event()))
    both = call("read_file", path="a.txt") + call("read_file", path="a.txt")
    for number in range(6):
        model.will(both, say(f"Read {number}."))
        await ada.asks("read it twice", f"Read {number}.")
    assert len(model.last.results) in (4, 6, 8)
    await recado.settles()
    assert "memory summaries" in (await health.check(recado.store, recado.settings)).warnings
    past = await history.past(recado.store, (await recado.person(ada)).audience)
    assert len(past.cut) + len(past.recent) == 6  # a later summary can still cover them all


@pytest.mark.settings(history_chars=60_000)
async def test_a_context_length_error_is_recovered_from_and_compacts(recado, model, ada):
    def small(request):
        return fail(400, TOO_LONG) if request.text().count("~") > 6500 else echo(request)

    model.script = small
    for _ in range(4):
        await ada.asks("~" * 1000, "You said")
    await recado.settles()
    before = len(model.requests)
    await ada.asks("hi", "You said: hi")
    assert len(model.requests) == before + 1
    assert "They talked." in model.last.text()


def test_a_summary_carries_the_marks_of_what_it_covers():
    def exchange(mark):
        said = [ChatMessage(role="user", content="x")]
        return history.Exchange(account="a", messages=said, provenance=Provenance(marks={mark}))

    first = summaries.summary("one", None, [exchange(Mark.UNTRUSTED)], 3000)
    second = summaries.summary("two", first, [exchange(Mark.PRIVATE)], 3000)
    assert second.provenance.marks == {Mark.UNTRUSTED, Mark.PRIVATE}
