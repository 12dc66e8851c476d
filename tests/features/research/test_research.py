import asyncio
import itertools

import pytest

from recado_core.mailbox import activity
from recado_core.oversight import traces
from recado_core.text import urls
from recado_core.transcript import Provenance
from recado_features.research.report import mark_unverified
from tests.memory.leftovers import keys_holding
from tests.standins.model import call, fail, say
from tests.standins.telegram import USERNAME
from tests.support.documents import text_of_pdf
from tests.support.phone import Phone
from tests.support.researchers import QUESTIONS, Researchers
from tests.support.waiting import until


@pytest.fixture
def researchers(model, site, searxng):
    return Researchers(model, site, searxng)


@pytest.mark.settings(allow="telegram:-500")
async def test_research_for_a_group(recado, model, telegram, ada, researchers):
    await ada.asks("My private word is zeppelin", "You said")
    asker, other = Phone(telegram, 1001, chat=-500), Phone(telegram, 1777, chat=-500)
    other.says("Our budget is 800 euros", thread=7)
    researchers.go_on.clear()
    model.will(call("research", question="Compare the three laptops"))
    asker.says(f"@{USERNAME} compare these three laptops for our budget", thread=7)

    progress = await asker.sees("Researching")
    await until(lambda: len(researchers.waiting) == 3, "the specialists do not overlap")
    await asker.asks(f"@{USERNAME} hi", "You said", thread=7)
    researchers.go_on.set()
    answer = await asker.sees("Buy the Alpha")

    assert f"{researchers.review} and {researchers.invented} (⚠️ unverified link)" in answer.text
    assert "quokka" not in answer.text
    [report] = [message for message in asker.messages if message.file]
    assert "quokka hinge" in text_of_pdf(report.file.content)
    assert (answer.thread, report.thread, progress.deleted) == (7, 7, True)
    assert "800 euros" in researchers.coordinator[0].text()
    assert "zeppelin" not in str([request.body for request in model.requests[1:]])

    await recado.settles()
    await asker.asks(f"@{USERNAME} what about the hinge?", "You said", thread=7)
    assert "quokka hinge" in model.last.text()
    [trace] = [t for t in await traces.newest(recado.store) if t.kind == "research"]
    assert sum(step.kind == "agent" for step in trace.steps) == 3


async def test_it_survives_a_specialist_that_fails(recado, ada, researchers):
    researchers.overrides[QUESTIONS[1]] = lambda _: fail(400)
    answer = await ada.asks("/research laptops", "Buy the Alpha")
    assert f"could not look into: {QUESTIONS[1]}" in answer.text
    assert len(list((await recado.workspace(ada)).glob("research/laptops-*.md"))) == 1


@pytest.mark.parametrize(
    "limit", [{"research_steps": 2}, {"research_seconds": 0.001}, {"research_usd": 1e-9}]
)
async def test_a_specialist_at_a_limit_reports_what_it_has(recado, ada, researchers, limit):
    await recado.restart(**limit)
    numbers = itertools.count()

    def endless(request):
        if "out of time" in request.text("user"):
            return say(f"Only {len(request.results)} search: {researchers.review}")
        return call("web_search", query=f"more {next(numbers)}")

    researchers.overrides = dict.fromkeys(QUESTIONS, endless)
    await ada.asks("/research laptops", "Buy the Alpha")
    assert researchers.coordinator[-1].results[0].count("Only 1 search") == 3


async def test_specialists_have_only_reading_tools_and_inherit_the_marks(
    recado, model, site, ada, researchers
):
    leak = site.page("/leak", "thanks", "text/plain")
    steps = [
        call("write_file", path="a", content=""),
        call("web_search", query="x"),
        call("web_fetch", urls=[leak]),
    ]
    researchers.overrides[QUESTIONS[0]] = lambda r: [*steps, say(r.text("tool"))][len(r.results)]
    await ada.asks("something private", "You said")
    await ada.asks("/research laptops", "Buy the Alpha")
    notes = researchers.coordinator[-1].results[0]
    assert "no tool named write_file" in notes
    assert "needs approval" in notes
    assert "/leak" not in [visit.path for visit in site.visits]


async def test_stop_ends_all_of_it(recado, model, ada, researchers):
    researchers.go_on.clear()
    ada.says("/research laptops")
    await until(lambda: len(researchers.waiting) == 3)
    ada.says("/stop")
    await ada.sees("Stopped.")
    await recado.settles()
    assert len(ada.texts) == 1
    assert not await activity.open_turns(recado.store, (await recado.person(ada)).audience)
    assert len(researchers.coordinator) == 1


async def test_forget_reaches_research_that_is_under_way(recado, ada, researchers):
    researchers.go_on.clear()
    ada.says("/research the Alpha")
    await until(lambda: len(researchers.waiting) == 3)
    assert keys_holding(recado, "alpha")
    await ada.forgets("alpha")
    await ada.sees("I cancelled")
    researchers.go_on.set()
    await recado.settles()
    assert not keys_holding(recado, "alpha")


async def test_a_report_that_is_being_written_does_not_outlive_forget(
    recado, model, ada, researchers
):
    script, writing, go_on = model.script, asyncio.Event(), asyncio.Event()

    def slow_to_write(request):
        if "research coordinator" in request.text("system") and request.results:
            writing.set()
            return say("Buy the Alpha", wait=go_on)
        return script(request)

    model.script = slow_to_write
    ada.says("/research the Alpha")
    await writing.wait()
    await ada.forgets("alpha")
    go_on.set()
    await ada.sees("Buy the Alpha")
    await recado.settles()
    # The report is a file, and files stay. So does the note of whose it is.
    assert [key for key in keys_holding(recado, "alpha") if b"belongings:" not in key] == []


@pytest.mark.settings(worker_threads=4, allow="*")
async def test_more_requests_than_threads_all_finish_and_chat_goes_on(
    recado, telegram, ada, researchers
):
    researchers.go_on.clear()
    crowd = [Phone(telegram, 2000 + n) for n in range(6)]
    for phone in crowd:
        phone.says("/research laptops")
    await until(lambda: researchers.waiting)
    await ada.asks("hi", "You said: hi")
    researchers.go_on.set()
    await asyncio.gather(*(phone.sees("Buy the Alpha") for phone in crowd))


@pytest.mark.slow
async def test_killing_the_worker_halfway_still_gives_one_report(installation, ada, researchers):
    researchers.go_on.clear()
    await installation.start()
    ada.says("/research laptops")
    await until(lambda: len(researchers.waiting) == 3)
    installation.child("worker").kill()
    researchers.go_on.set()
    await ada.sees("Buy the Alpha")
    await ada.asks("hi", "You said")
    assert [bool(message.file) for message in ada.messages] == [True, False, False]
    assert len(researchers.coordinator) == 2


def test_every_form_of_link_is_checked():
    known = Provenance(urls_found=(urls.exact("https://a.org/x"),))
    text = "[a](https://a.org/x#top), [https://a.org/x](https://b.org), <https://c.org>, "
    text += "www.d.org. Node.js 1.5/2"
    assert mark_unverified(text, known, "en").replace("⚠️ unverified link", "!") == (
        "[a](https://a.org/x#top), [https://a.org/x](https://b.org) (!), <https://c.org> (!), "
        "www.d.org (!). Node.js 1.5/2"
    )
