"""What people store is neither lost nor erased unasked."""

import threading

import pytest
import redis

from recado_core.mailbox import outbox, undelivered
from recado_core.mailbox.messages import Chat
from recado_core.schedules import stored
from recado_memory.topics import Topic
from tests.memory.leftovers import keys_holding
from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.stored.life import Life
from tests.support.memory import indexed, notes, plan_captures, remembered
from tests.support.waiting import needs, until


@pytest.mark.parametrize(
    ("named", "goes", "stay"),
    [
        ("vitamin D", "Takes vitamin D", ["Takes vitamin B12", "Takes vitamin C"]),
        ("Will Smith", "Will Smith is a friend", ["Jane Smith is a dentist"]),
        ("todo", "Keeps a todo file", ["Likes tea"]),
        ("room 4", "Teaches in room 4", ["Sleeps in room 40"]),
    ],
)
async def test_forget_shows_and_erases_only_what_was_named(recado, model, ada, named, goes, stay):
    for note in (goes, *stay):
        model.will(call("remember", text=note))
        await ada.asks(note, f"Noted: {note}")
    shown = await ada.forgets(named)
    assert goes in shown and not any(note in shown for note in stay)
    assert await remembered(recado, ada) == stay


async def test_forget_asks_again_if_more_has_come_since_it_was_shown(recado, model, ada):
    await ada.asks("my quokka is blue", "You said")
    ada.says("/forget quokka")
    card = await ada.sees_card("for good")
    await ada.asks("my quokka is also fat", "You said")
    ada.presses(card, "Forget")
    await ada.sees_card("also fat")
    assert keys_holding(recado, "quokka")


async def test_forget_matches_off_the_event_loop(recado, ada, monkeypatch):
    await ada.asks("my quokka is blue", "You said")
    await indexed(recado)
    threads, is_in = set(), Topic.is_in
    monkeypatch.setattr(
        Topic, "is_in", lambda *given: threads.add(threading.current_thread()) or is_in(*given)
    )
    await ada.forgets("quokka")
    assert threads and threading.main_thread() not in threads


@needs("bwrap")
@pytest.mark.settings(approve_commands=False)
async def test_undo_keeps_a_file_that_arrived_during_a_command(recado, model, ada):
    workspace = await recado.workspace(ada)
    model.will(call("run_command", command="touch made; sleep 1.5"), say("Ran."))
    ada.says("run it")
    await until((workspace / "made").exists)
    ada.says("", document=File("bill.txt", b"120 euros"))
    await until((workspace / "received/bill.txt").exists)
    await recado.settles()
    ada.says("/undo")
    ada.presses(await ada.sees_card("Undo this?"), "Undo")
    await until(lambda: not (workspace / "made").exists())
    await recado.settles()
    assert (workspace / "received/bill.txt").read_text() == "120 euros"


@pytest.mark.settings(capture_delay_seconds=4, model_complex="openai/heavy")
async def test_a_link_takes_along_a_pin_and_notes_not_yet_taken(recado, model, ada, bea):
    plan_captures(model, notes("Lives in Lisbon."))
    await bea.asks("/model complex", "pinned")
    await bea.asks("I have lived in Lisbon for many years now.", "You said")
    await ada.links(bea)
    await until(lambda: remembered(recado, ada))
    await ada.asks("hi", "You said")
    assert model.last.body["model"] == "heavy"


async def test_what_waits_for_an_app_that_is_off_is_bounded_and_forgotten(recado, model, ada):
    await ada.asks("hi", "You said")
    origin, batch = await Life(recado, model, ada, ada).origin(), recado.store.batch()
    for _ in range(undelivered.MOST_WAITING + 50):
        outbox.reply(batch, origin.but(chat=Chat(platform="matrix", id="!a:b")), "the quokka")
    await batch.commit()

    async def bounded():
        return await outbox.length(recado.store, "matrix") == undelivered.MOST_WAITING

    await until(bounded)
    await ada.forgets("all")
    await indexed(recado)
    assert keys_holding(recado, "quokka") == []


async def test_calls_in_one_reply_that_change_one_record_all_apply(recado, model, ada):
    model.will(
        call("set_digest", on=True, time="07:15")
        + call("set_digest", topics=["chess"])
        + call("set_digest", days="weekdays"),
        say("Set."),
    )
    await ada.asks("set it up", "Set.")
    assert not [result for result in model.last.results if "rror" in result]
    [digest] = await stored.everything(recado.store)
    assert digest.cron.startswith("15 7") and not digest.cron.endswith("*")
    assert digest.details["topics"] == ["chess"]


async def test_a_batch_with_a_write_of_the_wrong_type_writes_nothing(store):
    await store.redis.set("taken", "text")
    batch = store.batch()
    batch.add("RPUSH", "first", 1)
    batch.add("RPUSH", "taken", 1)
    with pytest.raises(redis.ResponseError, match="nothing was written"):
        await batch.commit()
    assert not await store.redis.exists("first")


async def test_a_task_for_one_time_runs(recado, model, ada):
    model.will(call("schedule_task", prompt="Say boo", cron="0 0 1 1 *"), say("Set."))
    await ada.asks("later", "Set.")
    [task], batch = await stored.everything(recado.store), recado.store.batch()
    stored.save(batch, task.but(cron=None, next_at=1))
    model.will(say("Boo."))
    await batch.commit()
    await ada.sees("Boo.")
    assert await stored.everything(recado.store) == []
