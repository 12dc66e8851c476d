"""Reminders that insist, tell someone else and go round, and questions that one person claims."""

import re

import pytest

from recado_core.schedules import stored
from recado_core.schedules.schedule import Pause
from recado_features.schedules.duty import Duty, Named
from recado_features.schedules.jobs.claims import raise_what_a_leaver_left
from recado_features.schedules.jobs.leavers import go_on_without_leavers
from tests.standins.model import call, fail
from tests.support import family as people
from tests.support.clean_calls import dictates
from tests.support.clock import at
from tests.support.waiting import until

pytestmark = pytest.mark.settings(**people.SETTINGS)
WEEK = 7 * 86_400
EVERY_FRIDAY = {"text": "Bins out", "cron": "0 19 * * 5"}
BINS = call("repeat_reminder", **EVERY_FRIDAY, rota=["Nora", "Tom", "Leo"])


@pytest.fixture
def more_settings():
    return {}


def pill(at="08:00", **more):
    return call("set_reminder", text="Take the pill", at=at, insist_seconds=600, **more)


def count(phone, words):
    return sum(words in text for text in phone.texts)


async def turns(clock, family, weeks, first="2026-10-23 19:00"):
    """Give who was reminded in each of some weeks, pressing Done for them."""
    found = []
    for week in range(weeks):
        before = {p: count(p, "Whose turn") for p in (family.nora, family.tom, family.leo)}
        await clock.reaches(at(first) + week * WEEK, family.recado)
        [phone] = [one for one, seen in before.items() if count(one, "Whose turn") > seen]
        found.append(people.NAMES[phone.user])
    return found


async def test_it_insists_and_tells_another_while_the_model_is_down(clock, family):
    await family.uses(family.leo, pill(escalate_to="Nora"))
    family.model.script = lambda _: fail(500)
    asked = len(family.model.requests)
    await clock.reaches(at("2026-10-23 08:00"), family.recado)
    for _ in range(2):
        await clock.passes(600, family.recado)
    assert count(family.leo, "Still open") == 2 and count(family.nora, "pill") == 0
    for _ in range(2):
        await clock.passes(600, family.recado)
    assert count(family.nora, "Leo has not pressed Done") == count(family.leo, "told Nora") == 1
    family.leo.presses(family.leo.messages[-1], "Done")
    await family.nora.sees("Leo pressed Done")
    await clock.passes(600, family.recado)
    assert count(family.leo, "Still open") == 3 and len(family.model.requests) == asked
    assert await stored.everything(family.recado.store) == []


async def test_the_model_sees_who_pressed_done_and_when(clock, family):
    await family.uses(family.nora, pill(person="Leo"))
    await clock.reaches(at("2026-10-23 08:00"), family.recado)
    assert "no one has pressed Done" in await family.uses(family.nora, call("list_schedules"))
    await clock.passes(240, family.recado)
    family.leo.presses(await family.leo.sees_card("A reminder from Nora"), "Done")
    await family.nora.sees("Leo pressed Done")
    for phone in (family.nora, family.leo):
        line = (await family.uses(phone, call("list_schedules"))).split("\n")[-1]
        assert "Take the pill" in line and "Done by Leo" in line and "08:04" in line
    assert "pill" not in await family.uses(family.tom, call("list_schedules"))


async def test_a_plain_reminder_for_another_is_logged_too(clock, family):
    await family.uses(family.nora, call("set_reminder", text="Feed Rex", at="08:00", person="Leo"))
    await clock.reaches(at("2026-10-23 08:00"), family.recado)
    family.leo.presses(await family.leo.sees_card("Feed Rex"), "Done")
    await family.nora.sees("pressed Done")
    assert "Done by Leo" in await family.uses(family.nora, call("list_schedules"))


async def test_saying_so_stops_it(clock, family):
    await family.uses(family.leo, pill())
    await clock.reaches(at("2026-10-23 08:00"), family.recado)
    await family.uses(family.leo, call("change_schedule", id="pill", action="done"))
    await clock.passes(600, family.recado)
    assert count(family.leo, "Still open") == 0


async def test_it_keeps_quiet_at_night_after_its_first_hour(clock, family):
    await family.uses(family.leo, pill(at="22:30"))
    for moment, times in (("23 22:30", 0), ("23 22:40", 1), ("24 02:00", 1), ("24 07:00", 2)):
        await clock.reaches(at(f"2026-10-{moment}"), family.recado)
        assert count(family.leo, "Still open") == times


async def test_a_snooze_pauses_it_and_keeps_the_count(clock, family):
    await family.uses(family.leo, pill(escalate_to="Nora"))
    await clock.reaches(at("2026-10-23 08:00"), family.recado)
    family.leo.presses(family.leo.messages[-1], "In an hour")
    await family.leo.sees("Snoozed")
    await clock.passes(1200, family.recado)
    assert count(family.leo, "Still open") == 0
    for seconds in (2400, 600, 600):
        await clock.passes(seconds, family.recado)
    await family.nora.sees("has not pressed Done")


async def test_whoever_is_told_can_say_that_it_is_done(clock, family):
    await family.uses(family.leo, pill(escalate_to="Nora"))
    for minute in ("00", "10", "20", "30"):
        await clock.reaches(at(f"2026-10-23 08:{minute}"), family.recado)
    family.nora.presses(await family.nora.sees_card("has not pressed Done"), "Done")
    await family.leo.sees("Nora pressed Done")
    await clock.passes(600, family.recado)
    assert count(family.leo, "Still open") == 3


async def test_the_shortest_interval_holds(clock, family):
    await family.uses(family.leo, call("set_reminder", text="Go", at="08:00", insist_seconds=5))
    await family.leo.sees("5 min")


async def test_a_friend_is_told_only_if_they_agree(clock, family):
    await family.uses(family.leo, pill(escalate_to="Sam"))
    await family.sam.sees_card("wants to send")
    for minute in ("00", "10", "20", "30"):
        await clock.reaches(at(f"2026-10-23 08:{minute}"), family.recado)
    await family.leo.sees("could not reach Sam")
    assert count(family.sam, "pill") == 0


async def test_a_page_cannot_have_words_sent_by_escalation(clock, family):
    await family.reads_a_page(family.leo)
    family.model.will(pill(escalate_to="Sam"))
    await family.leo.asks("thanks", "Send this reminder to Sam?")


async def test_a_dictated_duty_needs_no_tap(clock, family):
    await family.reads_a_page(family.leo)
    dictates(family.model, {"person": "Nora", "text": "Take my pill"})
    assert "Saved" in await family.uses(family.leo, pill(escalate_to="Nora"))


async def test_everyone_gets_one(clock, family):
    await family.uses(
        family.nora, call("set_reminder", text="Leave", at="08:00", person="everyone")
    )
    await clock.reaches(at("2026-10-23 08:00"), family.recado)
    phones = (family.nora, family.tom, family.leo, family.sam)
    assert [sum("⏰" in text and "Leave" in text for text in p.texts) for p in phones] == [
        1,
        1,
        1,
        0,
    ]


async def test_they_take_turns(clock, family):
    await family.uses(family.nora, BINS)
    await family.nora.sees("Nora → Tom → Leo")
    await family.nora.asks("/timezone Tokyo", "Tokyo")  # the bins stay at home
    assert await turns(clock, family, 4) == ["Nora", "Tom", "Leo", "Nora"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"action": "swap", "person": "Leo"}, ["Nora", "Leo", "Tom", "Nora", "Tom", "Leo"]),
        ({"action": "skip"}, ["Nora", "Leo", "Nora", "Tom", "Leo", "Nora"]),
    ],
)
async def test_a_change_of_turns_leaves_no_gap(clock, family, change, expected):
    await family.uses(family.nora, BINS)
    await family.uses(family.tom, call("change_schedule", id="bins", **change))
    await family.leo.sees("Tom changed the turns")
    assert await turns(clock, family, 6) == expected


async def test_a_turn_that_has_come_is_swapped_at_once(clock, family):
    await family.uses(family.nora, BINS)
    assert await turns(clock, family, 1) == ["Nora"]
    await family.uses(family.nora, call("change_schedule", id="bins", action="swap", person="Leo"))
    await family.leo.sees("Whose turn: Leo")
    assert await turns(clock, family, 3, "2026-10-30 19:00") == ["Tom", "Nora", "Nora"]


async def test_someone_who_has_left_is_passed_over(clock, family):
    await family.uses(family.nora, BINS)
    await family.tom.asks("/household leave", "You have left")
    assert await turns(clock, family, 3) == ["Nora", "Leo", "Nora"]


def in_turn(phone):
    return re.findall(r"Whose turn: (\w+)", "\n".join(phone.texts))


async def test_a_rota_in_the_group_goes_on_without_one_who_left_but_keeps_a_guest(clock, family):
    group = family.nora.in_group()
    await family.uses(group, call("repeat_reminder", **EVERY_FRIDAY, rota=["Tom", "Sam", "Nora"]))
    await family.tom.asks("/household leave", "You have left")
    for week in range(3):
        await clock.reaches(at("2026-10-23 19:00") + week * WEEK, family.recado)
    assert in_turn(group) == ["Sam", "Nora", "Sam"]
    assert count(group, "No longer in the household: Tom") == 1


@pytest.mark.parametrize("where", ["group", "private"])
async def test_a_rota_outlasts_its_creator_whose_open_turn_is_passed_on(clock, family, where):
    made_in = family.tom.in_group() if where == "group" else family.tom
    rota = {"rota": ["Tom", "Leo", "Nora"], "insist_seconds": 600}
    await family.uses(made_in, call("repeat_reminder", **EVERY_FRIDAY, **rota))
    await clock.reaches(at("2026-10-23 19:00"), family.recado)
    await family.nora.asks(f"/people {family.tom.account} revoke", "Tom")
    await go_on_without_leavers(family.recado.services)
    leo, nora = (one.in_group() if where == "group" else one for one in (family.leo, family.nora))
    await leo.sees("Whose turn: Leo")
    assert "Nora → Leo" in await family.uses(family.nora, call("list_schedules"))
    assert len(await stored.everything(family.recado.store)) == 2  # it insists only to Leo
    await clock.reaches(at("2026-10-30 19:00"), family.recado)
    await nora.sees("Whose turn: Nora")


@pytest.mark.parametrize("how", ["/people telegram:1002 revoke", "/household remove Tom"])
async def test_a_childs_reminder_outlasts_the_parent_who_set_it(clock, family, how):
    inhaler = {"text": "The inhaler", "cron": "0 8 * * *", "person": "Leo", "escalate_to": "me"}
    await family.uses(family.tom, call("repeat_reminder", **inhaler, insist_seconds=600))
    await family.nora.asks(how, "Tom")
    await family.recado.settles()
    await go_on_without_leavers(family.recado.services)
    await family.leo.sees("is now yours")
    await family.leo.sees("I will not tell them")
    heard = len(family.tom.texts)
    await clock.reaches(at("2026-10-23 08:00"), family.recado)
    for _ in range(4):
        await clock.passes(600, family.recado)
    assert count(family.leo, "Still open: The inhaler") == 4 and len(family.tom.texts) == heard


@pytest.mark.parametrize("way", ["undo", "delete"])
async def test_removing_a_reminder_ends_its_insisting(clock, family, way):
    daily = call("repeat_reminder", text="Take the pill", cron="0 8 * * *", insist_seconds=600)
    await family.uses(family.leo, pill() if way == "undo" else daily)
    [reminder] = await stored.everything(family.recado.store)
    await clock.reaches(at("2026-10-23 08:00"), family.recado)
    if way == "undo":
        family.leo.says("/undo")
        family.leo.presses(await family.leo.sees_card("Remove the schedule"), "Undo")
        await family.leo.sees("Undone")
        await family.recado.settles()
    else:
        await family.uses(family.leo, call("change_schedule", id=reminder.id, action="delete"))
    assert await stored.everything(family.recado.store) == []


async def test_one_that_fell_due_as_its_creator_left_is_still_sent(clock, family):
    await family.uses(family.tom, pill(person="Leo"))
    [reminder] = await stored.everything(store := family.recado.store)
    stored.save(batch := store.batch(), reminder.but(paused=Pause.UNDELIVERED))
    await batch.commit()
    await family.tom.asks("/household leave", "You have left")
    await family.leo.sees("is now yours")
    await clock.reaches(at("2026-10-23 08:00"), family.recado)
    await family.leo.sees("⏰ Take the pill")


async def test_a_time_skipped_as_its_creator_was_revoked_is_sent_once(clock, family):
    daily = call("repeat_reminder", text="The inhaler", cron="0 8 * * *", person="Leo")
    await family.uses(family.tom, daily)
    [reminder] = await stored.everything(store := family.recado.store)
    skipped = reminder.but(last_at=at("2026-10-22 08:00"), next_at=at("2026-10-24 08:00"))
    stored.save(batch := store.batch(), skipped)
    await batch.commit()
    await clock.reaches(at("2026-10-23 08:01"), family.recado)
    await family.nora.asks(f"/people {family.tom.account} revoke", "Tom")
    await family.leo.sees("⏰ The inhaler")
    await clock.passes(60, family.recado)
    assert count(family.leo, "⏰ The inhaler") == 1


async def test_asking_the_household_is_undone(clock, family):
    await family.uses(family.tom.in_group(), ASK)
    card = await (owner := family.nora.in_group()).sees_card("who takes this")
    owner.presses(await owner.asks("/undo", "Tom asked for it"), "Undo")
    await until(lambda: "No longer needed" in card.text, lambda: card.text)


async def test_it_is_said_at_once_when_the_one_to_be_told_has_left(clock, family):
    await family.uses(family.leo, pill(escalate_to="Tom"))
    await family.tom.asks("/household leave", "You have left")
    await go_on_without_leavers(family.recado.services)
    await family.leo.sees("No longer in the household: Tom. I will not tell them")


@pytest.mark.parametrize(
    ("rota", "agreed", "shown"),
    [("AB", "BB", "BBA"), ("ABCD", "BACDABCD", "BACD"), ("ABC", "", "ABC"), ("ABC", "BC", "BCA")],
)
def test_the_coming_turns_name_everyone_and_no_more_than_needed(rota, agreed, shown):
    duty = Duty(rota=[Named(name=x) for x in rota], agreed=[Named(name=x) for x in agreed])
    assert "".join(one.name for one in duty.coming()) == shown


async def test_a_slip_in_the_settings_takes_no_one_off_a_rota(clock, family):
    await family.uses(family.nora.in_group(), BINS)
    [before] = await stored.everything(family.recado.store)
    await family.recado.restart(allow="")
    await go_on_without_leavers(family.recado.services)
    assert await stored.everything(family.recado.store) == [before]


async def test_the_last_one_on_a_rota_is_simply_reminded(clock, family):
    group = family.nora.in_group()
    await family.uses(group, call("repeat_reminder", **EVERY_FRIDAY, rota=["Tom", "Leo"]))
    await family.tom.asks("/household leave", "You have left")
    await go_on_without_leavers(family.recado.services)
    await clock.reaches(at("2026-10-23 19:00"), family.recado)
    await group.sees("Leo: Bins out")
    swap = call("change_schedule", id="bins", action="swap", person="Leo")
    assert (await family.uses(family.leo.in_group(), swap)).startswith("Error")
    await family.leo.asks("/household leave", "You have left")
    await go_on_without_leavers(family.recado.services)
    await group.sees("No one is left")
    assert await stored.everything(family.recado.store) == []


async def test_the_week_names_everyone_who_has_turns_on_one_day(clock, family):
    walks = call("repeat_reminder", text="Walk Rex", cron="0 8-15 * * 5", rota=["Tom", "Leo"])
    await family.uses(family.nora.in_group(), walks)
    week = (await family.nora.asks("/week", "Walk Rex")).text
    assert "08:00–14:00 Walk Rex ×4 (Tom)" in week and "09:00–15:00 Walk Rex ×4 (Leo)" in week


async def test_a_rota_in_the_group_is_seen_in_private(clock, family):
    await family.uses(family.nora.in_group(), BINS)
    await clock.reaches(at("2026-10-23 19:00"), family.recado)
    await family.nora.in_group().sees("Nora: Bins out")
    listed = await family.uses(family.leo, call("list_schedules"))
    assert "Tom → Leo → Nora" in listed and "sent to Nora" in listed
    assert "Bins" not in await family.uses(family.sam, call("list_schedules"))


ASK = call("ask_who", text="Take Mia to judo", at="2026-10-24 16:00")


async def test_one_person_claims_it(clock, family):
    await family.uses(family.nora, ASK)
    card = await family.nora.in_group().sees_card("who takes this")
    offered = dict(card.buttons)
    family.gus.in_group().presses(card, "I'll do it")
    await family.gus.in_group().sees("in no household")
    for phone in (family.tom, family.leo):
        family.nora.telegram.press(phone.user, card, *offered.values())
    await until(lambda: "Tom takes it" in card.text, lambda: card.text)
    await family.nora.sees("Tom takes it")
    await clock.reaches(at("2026-10-24 15:00"), family.recado)
    await family.tom.in_group().sees("Tom: Take Mia to judo (16:00)")
    assert count(family.nora.in_group(), "No one has taken") == 0
    assert "taken by Tom" in await family.uses(family.leo, call("list_schedules"))


@pytest.mark.parametrize("how", ["leaves", "is revoked"])
async def test_what_someone_took_is_raised_again_once_they_are_gone(clock, family, how):
    await family.uses(family.nora, ASK)
    group = family.nora.in_group()
    family.tom.in_group().presses(await group.sees_card("who takes this"), "I'll do it")
    await family.nora.sees("Tom takes it")
    await raise_what_a_leaver_left(family.recado.services)
    await family.recado.settles()
    assert count(group, "who takes this") == 1
    if how == "leaves":
        await family.tom.asks("/household leave", "left")
    else:
        await family.nora.asks(f"/people {family.tom.account} revoke", "")
    await raise_what_a_leaver_left(family.recado.services)
    await until(lambda: count(group, "who takes this") == 2)
    assert count(group, "Tom takes it") == 0
    assert [one.kind for one in await stored.everything(family.recado.store)] == ["unclaimed"]


@pytest.mark.parametrize("is_taken", [False, True])
async def test_moving_a_question_moves_the_job(clock, family, is_taken):
    await family.uses(family.nora, ASK)
    group = family.nora.in_group()
    if is_taken:
        family.tom.in_group().presses(await group.sees_card("who takes this"), "I'll do it")
        await family.nora.sees("Tom takes it")
    await family.uses(family.leo, call("change_schedule", id="judo", at="17:30"))
    assert "17:30 Take Mia to judo" in (await family.nora.asks("/week", "judo")).text
    assert "Sat 24 Oct 17:30" in await family.uses(family.nora, call("list_schedules"))
    [schedule] = await stored.everything(family.recado.store)
    if is_taken:
        await family.tom.sees("Changed: Take Mia to judo")
        assert schedule.next_at == at("2026-10-24 16:30")
    else:
        assert schedule.next_at < at("2026-10-23 23:00")


@pytest.mark.parametrize("by", ["the model", "a button"])
async def test_a_question_is_called_off_and_brought_back(clock, family, by):
    await family.uses(family.nora, ASK)
    card = await family.nora.in_group().sees_card("who takes this")
    if by == "the model":
        await family.uses(family.nora, call("change_schedule", id="judo", action="delete"))
    else:
        family.nora.presses(await family.nora.asks("/schedules", "judo"), "Delete 1")
    await until(lambda: "No longer needed" in card.text and not card.buttons, lambda: card.text)
    assert "judo" not in (await family.leo.asks("/week", "week")).text
    assert await stored.everything(family.recado.store) == []
    family.nora.says("/undo")
    family.nora.presses(await family.nora.sees_card("Bring back"), "Undo")
    await family.nora.sees("Undone")
    await family.recado.settles()
    assert "16:00 Take Mia to judo" in (await family.leo.asks("/week", "week")).text


async def test_a_question_is_still_raised_once_its_asker_has_left(clock, family):
    await family.uses(family.tom, ASK)
    await family.tom.asks("/household leave", "You have left")
    await raise_what_a_leaver_left(family.recado.services)
    for _ in range(34):
        await clock.passes(3600, family.recado)
    assert count(family.nora.in_group(), "No one has taken this yet") >= 2
    assert count(family.tom, "asked for the last time") == 0


async def test_it_is_raised_again_until_its_asker_is_warned(clock, family):
    await family.uses(family.nora, ASK)
    for _ in range(34):
        await clock.passes(3600, family.recado)
    assert count(family.nora.in_group(), "No one has taken this yet") >= 2
    assert count(family.nora, "asked for the last time") == 1


async def test_giving_it_back_asks_again(clock, family):
    await family.uses(family.nora.in_group(), ASK)
    tom = family.tom.in_group()
    tom.presses(card := await tom.sees_card("who takes this"), "I'll do it")
    await until(lambda: "Tom takes it" in card.text, lambda: card.text)
    tom.presses(card, "can't after all")
    await tom.sees_card("who takes this")
    kinds = [one.kind for one in await stored.everything(family.recado.store)]
    assert kinds == ["unclaimed"]
