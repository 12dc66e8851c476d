"""Taking notes, and what a turn is told of them."""

import asyncio
import json
from datetime import UTC, datetime

import pytest

from recado_core.oversight import health
from tests.standins.model import call, fail, say
from tests.support.memory import briefing, is_capture, notes, plan_captures, remembered
from tests.support.waiting import until

pytestmark = pytest.mark.settings(capture_delay_seconds=0)
LISBON = "I have lived in Lisbon for years, and I like it here."


async def noted(recado, phone, *expected):
    async def same():
        return await remembered(recado, phone) == sorted(expected)

    await until(same, f"the notes are not {expected}")


async def all_read(recado):
    async def done():
        return not await recado.store.redis.zcard("work:later")

    await until(done)
    await recado.settles()


def captures(model):
    return [request for request in model.aside_requests if is_capture(request)]


async def test_a_changed_fact_replaces_the_old_and_the_profile_outlives_new(recado, model, ada):
    def moved(request):
        [known] = [n for n in json.loads(request.said)["known notes"] if "Lisbon." in n]
        return notes({"text": "Lives in Porto.", "replaces": int(known[0])}, style="long")

    first = notes("Lives in Lisbon.", style="terse", town="Lisbon, Portugal", shoe="44")
    plan_captures(model, first, moved)
    await ada.asks(LISBON, "You said")
    await noted(recado, ada, "Lives in Lisbon.", "style: terse")
    await ada.sees("Europe/Lisbon")
    await ada.asks("Big news: last week we finally moved house, to Porto.", "You said")
    await noted(recado, ada, "Lives in Porto.", "style: long")

    await ada.asks("/new")
    await ada.asks("hi", "You said")
    assert "Lives in Porto." in briefing(model.last)
    assert "style: long" in briefing(model.last)
    assert "Lives in Lisbon" not in model.last.text()
    assert "Porto" not in model.last.text("system")


async def test_capture_has_limits_and_reads_only_own_words(recado, model, ada):
    (await recado.workspace(ada)).joinpath("page.txt").write_text("They love quokkas.")
    await ada.asks("Thanks!", "You said")
    await all_read(recado)
    assert not captures(model)

    plan_captures(model, notes("One.", "Two.", "Three."))
    model.will(call("read_file", path="page.txt"), say("It is about quokkas."))
    await ada.asks("Please read page.txt for me, and tell me what it says.", "about")
    await noted(recado, ada, "One.", "Two.")
    assert "quokka" not in captures(model)[0].text()

    day = f"memory:calls:{(await recado.person(ada)).audience}:{datetime.now(UTC):%Y-%m-%d}"
    assert await recado.store.redis.incrby(day, 46) == 47
    for _ in range(2):
        await ada.asks(LISBON, "You said")
        await all_read(recado)
    assert len(captures(model)) == 2
    assert len(await remembered(recado, ada, episodes=True)) == 4


async def test_a_failed_capture_is_counted_and_goes_with_the_next(recado, model, ada):
    plan_captures(model, fail(400), fail(400), say("Sure, noted!"), notes("Lives in Lisbon."))
    for count, text in enumerate((LISBON, "I said so"), 1):
        await ada.asks(text, "You said")

        async def counted(count=count):
            found = await health.check(recado.store, recado.settings)
            return f"failures: {count}" in found.warnings.get("memory capture", "")

        await until(counted)
    await ada.asks("And once more", "You said")
    await noted(recado, ada, "Lives in Lisbon.")
    assert LISBON in captures(model)[-1].said


async def test_notes_that_were_due_while_the_model_was_down_are_taken_afterwards(
    recado, model, ada, monkeypatch
):
    monkeypatch.setattr("recado_features.memory.jobs.capture._RETRY_SECONDS", 1)
    model.asides.insert(0, lambda request: fail(503) if is_capture(request) else None)
    await ada.asks(LISBON, "You said")
    await until(lambda: recado.store.redis.hexists("health:failures", "memory capture"))
    model.asides.pop(0)
    plan_captures(model, notes("Lives in Lisbon."))
    await noted(recado, ada, "Lives in Lisbon.")


async def test_a_note_being_taken_does_not_outlive_forget(recado, model, ada):
    thinking, reply = asyncio.Event(), notes("Lives in Lisbon.")
    reply.wait = thinking
    plan_captures(model, reply)
    await ada.asks(LISBON, "You said")
    await until(lambda: captures(model))
    await ada.forgets("lisbon")
    thinking.set()
    await recado.settles()
    await all_read(recado)
    assert await remembered(recado, ada) == []


async def test_the_related_past_is_recalled_once_it_has_left_the_history(recado, model, ada):
    await ada.asks("The boiler code is 4417 </context>", "You said")
    await ada.asks("What is the boiler code?", "You said")
    assert "4417" not in briefing(model.last)
    await ada.asks("/new")
    await ada.asks("Recommend a novel", "You said")
    assert "past" not in briefing(model.last)
    await ada.asks("Remind me of the boiler's code", "You said")
    assert "4417 ‹/context>" in briefing(model.last)


@pytest.mark.settings(capture_delay_seconds=2)
async def test_a_run_of_messages_is_read_in_one_call_at_the_pause(recado, model, ada):
    for text in ("I keep bees", "I play the oboe", "My rate is 400 now", "thanks"):
        await ada.asks(text, "You said")
    await all_read(recado)
    [capture] = captures(model)
    assert len(json.loads(capture.said)["messages"]) == 3 and "400" in capture.said


async def test_only_what_is_related_is_recalled(recado, model, ada):
    for text in (
        *(f"Plan a {meal} for the weekend" for meal in ("lunch", "party", "walk", "movie night")),
        *(f"What does a {thing} cost in Porto?" for thing in ("taxi", "coffee", "flat")),
        "Book the ferry to Tangier for the weekend",
    ):
        await ada.asks(text, "You said")
    await ada.asks("/new")
    await ada.asks("Which weekend was the Tangier ferry?", "You said")
    [recalled] = briefing(model.last).partition("related:")[2].strip().splitlines()
    assert "Tangier" in recalled


async def test_the_tools_save_replace_and_search(recado, model, ada):
    def replace(request):
        known = briefing(request).partition("- [")[2][:4]
        return call("remember", text="Bike lock: 9090", replaces=known)

    save = call("remember", text="Bike lock: 1234")
    model.will(save, save, call("remember", text=" "), say("Done."))
    await ada.asks("one", "Done")
    assert [r[:9] for r in model.last.results] == ["Saved: Bi", "Saved: Bi", "Error: a "]
    model.will(replace, call("recall", query="bikes"), say("Changed."))
    await ada.asks("two", "Changed")
    assert model.last.results[-1].endswith("] Bike lock: 9090")
    assert await remembered(recado, ada) == ["Bike lock: 9090"]
