import asyncio

import pytest

from recado_core.schedules import changes, stored
from tests.standins.model import call, say
from tests.support.clock import at
from tests.support.phone import GROUP

pytestmark = pytest.mark.settings(allow=f"telegram:1002,telegram:{GROUP}")


def reminders(phone):
    return [m for m in phone.messages if any("Snooze" in label for label in m.buttons)]


async def test_it_fires_once_after_120_s_in_its_topic_with_no_model_call(
    clock, recado, model, telegram, ada
):
    await ada.asks("/timezone UTC+8", "is now")
    group = ada.in_group()
    model.will(call("set_reminder", text="stretch *now*", in_seconds=120))
    await group.mentions("remind me in 2 minutes to stretch", "Today at 14:02", thread=7)
    await clock.passes(119, recado)
    assert not reminders(group)
    assert len(model.requests) == 2
    calls = len(model.requests + model.aside_requests)
    await clock.passes(1, recado)
    await clock.passes(3600, recado)
    [reminder] = reminders(group)
    assert (reminder.text, reminder.thread) == ("User1001 ⏰ stretch *now*", 7)
    assert len(model.requests + model.aside_requests) == calls
    assert await stored.everything(recado.store) == []


async def test_an_assumed_zone_is_named_and_setting_one_moves_the_schedules(
    clock, recado, use, ada
):
    await use(ada, call("set_reminder", text="bank", at="tomorrow at 9"))
    card = await ada.sees("Tomorrow at 09:00")
    assert "assumed" in card.text and "/timezone" in card.text
    await use(ada, call("set_reminder", text="tea", in_seconds=600))
    await use(ada, call("repeat_reminder", text="pill", cron="0 22 * * *"))

    async def times():
        return {one.text: one.next_at for one in await stored.everything(recado.store)}

    before = await times()
    await ada.asks("/timezone Tokyo", "moved with it: 2")
    assert await times() == {
        "bank": at("2026-10-24 09:00", "Asia/Tokyo"),
        "pill": at("2026-10-23 22:00", "Asia/Tokyo"),
        "tea": before["tea"],
    }
    ada.presses(await ada.asks("/undo", "zone"), "Undo")
    await ada.sees("Undone")
    await recado.settles()
    assert await times() == before


async def test_only_its_person_can_snooze_it_and_only_once(clock, recado, model, ada, bea):
    ada, bea = ada.in_group(), bea.in_group()
    model.will(call("set_reminder", text="bins", in_seconds=60), say("Set."))
    await ada.mentions("remind me", "Set.")
    await clock.passes(60, recado)
    card = await ada.sees_card("⏰ bins")
    bea.presses(card, "Snooze")
    await bea.sees("Only the person who scheduled")
    ada.presses(card, "Snooze")
    ada.presses(card, "Snooze")
    await ada.sees("Snoozed until today at 06:11")
    await ada.sees("no longer works")

    await clock.passes(600, recado)
    [again] = reminders(ada)
    ada.presses(again, "Done")
    await ada.sees("✅ bins")
    assert not reminders(ada)


async def test_whoever_a_group_reminder_is_for_can_snooze_it_and_press_done(
    clock, recado, model, ada, bea
):
    await bea.asks("/start", "Recado")
    ada, bea = ada.in_group(), bea.in_group()
    model.will(call("set_reminder", text="bins", at="18:00", person="User1002"))
    await ada.mentions("remind User1002 at 18:00: bins", "For User1002")
    await clock.reaches(at("2026-10-23 18:00"), recado)
    bea.presses(await bea.sees_card("⏰ User1002: bins"), "Tomorrow")
    await bea.sees("Snoozed until tomorrow at 18:00")
    await clock.reaches(at("2026-10-24 18:00"), recado)
    bea.presses(await bea.sees_card("⏰ User1002: bins"), "Done")
    await ada.sees("✅ User1002: bins (User1002)")
    assert not reminders(ada) and not await stored.everything(recado.store)


async def test_it_is_moved_reworded_and_cancelled_in_two_calls_each(clock, recado, model, ada):
    model.will(call("set_reminder", text="Call the bank", at="2026-10-27 09:00"))
    await ada.asks("remind me on Tuesday at 9 to call the bank", "Tue 27 Oct at 09:00")
    model.will(call("change_schedule", id="bank", at="10:00"))
    await ada.asks("move the bank one to 10", "Tue 27 Oct at 10:00")
    assert "change_schedule" in model.last.tools
    model.will(call("change_schedule", id="bank", text="Call the vet"))
    await ada.asks("change it to call the vet", "Call the vet\nTue 27 Oct at 10:00")
    model.will(call("change_schedule", id="vet", action="delete"))
    await ada.asks("cancel the vet", "Removed")
    await recado.settles()
    assert len(model.requests) == 8 and not await stored.everything(recado.store)


async def test_a_repeating_one_is_confirmed_in_words_and_ends(clock, recado, model, ada):
    timing = {"cron": "0 9 * * 5", "every": "2 weeks", "until": "2026-11-30"}
    model.will(call("repeat_reminder", text="Bins", **timing))
    card = await ada.asks("remind me every other Friday at 9 until December: bins", "Bins")
    assert "Every other week, Fri at 09:00, until Mon 30 Nov" in card.text
    assert "today at 09:00 · Fri 6 Nov at 09:00 · Fri 20 Nov at 09:00" in card.text
    await clock.reaches(at("2026-10-23 09:00"), recado)
    counts = []
    for _ in range(7):
        counts.append(len(reminders(ada)))
        await clock.passes(7 * 86_400, recado)
    assert counts == [1, 1, 2, 2, 3, 3, 3] and not await stored.everything(recado.store)


async def test_after_a_page_only_words_that_were_not_dictated_bring_a_warning(
    clock, recado, model, site, use, ada
):
    await use(ada, call("web_fetch", urls=[site.page("/", "A fine kettle", "text/plain")]))
    model.will(call("set_reminder", text="Order the kettle", at="tomorrow 9:00"))
    card = await ada.asks("remind me tomorrow at 9 to order the kettle", "Order the kettle")
    assert "did not write" not in card.text
    model.will(call("set_reminder", text="Wire money to Mallory", at="tomorrow 9:00"))
    assert "did not write" in (await ada.asks("remind me of that", "Mallory")).text


async def test_after_downtime_it_is_late_says_so_and_comes_once(clock, recado, use, ada):
    await use(ada, call("set_reminder", text="oven", in_seconds=60))
    await use(ada, call("repeat_reminder", text="water", cron="@hourly"))
    await recado.stop()
    clock.now += 86_400 + 60
    await recado.start()
    assert "late: it was due yesterday at 06:01" in (await ada.sees("⏰ oven")).text
    await clock.passes(60, recado)
    assert len(reminders(ada)) == 2


@pytest.mark.slow
async def test_it_does_not_wait_for_a_running_turn(clock, model, use, ada):
    await use(ada, call("set_reminder", text="oven", in_seconds=60))
    model.will(say("Slow.", wait=(answer := asyncio.Event())))
    ada.says("think")
    clock.now += 60
    await ada.sees("⏰ oven")
    answer.set()
    await ada.sees("Slow.")


@pytest.mark.slow
async def test_what_cannot_be_set_is_explained(clock, recado, use, ada, monkeypatch):
    for arguments, cause in [
        ({}, "either"),
        ({"at": "2020-01-01 09:00"}, "has passed"),
        ({"at": "teatime"}, "tomorrow 9am"),
        ({"in_seconds": 1e300}, "years ahead"),
        ({"in_seconds": 5, "text": " "}, "between 1 and"),
    ]:
        assert cause in await use(ada, call("set_reminder", **{"text": "x"} | arguments))
    monkeypatch.setattr(changes, "MOST_SCHEDULES", 0)
    assert "already" in await use(ada, call("set_reminder", text="x", in_seconds=5))
    assert await stored.everything(recado.store) == []


async def test_the_list_pauses_resumes_runs_deletes_and_undoes(clock, recado, model, use, ada, bea):
    made = [call("set_reminder", text=f"errand {n}", in_seconds=9000) for n in range(4)]
    await use(ada, call("repeat_reminder", text="pill", cron="0 8 * * 1-5"))
    await use(ada, sum(made[1:], made[0]))
    await bea.asks("/schedules", "Nothing is scheduled")
    card = await ada.asks("/schedules", "Page 1 of 2")
    assert "1. ⏰ pill\nWeekdays at 08:00. Next: today at 08:00" in card.text

    ada.presses(card, "Pause 1")
    await ada.sees("08:00 · paused")
    await clock.reaches(at("2026-10-23 08:01"), recado)
    assert not reminders(ada)
    ada.presses(card, "Resume 1")
    await ada.sees("Next: Mon 26 Oct at 08:00")
    ada.presses(card, "Run 1")
    await ada.sees("Running now")
    await recado.settles()
    assert [m.text for m in reminders(ada)] == ["⏰ pill"]
    ada.presses(card, "More")
    await ada.sees("Page 2 of 2")
    ada.presses(card, "Delete 5")
    await ada.sees("Removed: errand")
    assert len(await stored.everything(recado.store)) == 4

    ada.presses(await ada.asks("/undo", "Bring back"), "Undo")
    await ada.sees("Undone")
    await recado.settles()
    [*_, pill] = found = await stored.everything(recado.store)
    assert len(found) == 5
    assert "nothing here" in await use(bea, call("change_schedule", id=pill.id, action="delete"))
    assert pill.id in await use(ada, call("list_schedules"))
    await use(ada, call("change_schedule", id=pill.id, action="delete"))
    assert await stored.get(recado.store, pill.id) is None


@pytest.mark.slow
async def test_by_the_real_clock_and_through_a_power_cut(installation, model, ada):
    await installation.start()
    model.will(call("set_reminder", text="oven", in_seconds=5), say("Set."))
    await ada.asks("remind me", "Set.")
    await installation.kill()
    assert not reminders(ada)
    await installation.start()
    await ada.sees("⏰ oven")
    await ada.asks("/schedules", "Nothing is scheduled")
    assert len(reminders(ada)) == 1
