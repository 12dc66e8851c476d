import pytest

from recado_features.household import door, jobs
from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.support.clean_calls import dictates
from tests.support.clock import at, clock_fixture
from tests.support.phone import GROUP, Phone

__all__ = ["clock_fixture"]
pytestmark = pytest.mark.settings(allow="telegram:1002,telegram:1003,telegram:1004")


@pytest.fixture(autouse=True)
async def introduced(recado, telegram, ada, bea):
    telegram.names |= {1001: "Ada", 1002: "Bea", 1003: "Sam Lee", 1004: "Sam Roy"}
    for phone in (ada, bea):
        await phone.asks("/start", "Recado")


async def test_the_receiver_agrees_once_answers_presses_done_and_mutes(recado, model, ada, bea):
    model.will(call("tell", person="bea", text="Dinner is *ready*"))
    await ada.asks("tell Bea dinner is ready", "I have asked Bea")
    assert "tell" in model.last.tools
    asking = await bea.sees_card("Ada wants to send")
    assert "Dinner" not in str(bea.texts)
    bea.presses(asking, "Accept")
    letter = await bea.sees_card("From Ada:\n\nDinner is *ready*")
    await ada.sees("Bea agreed")
    bea.presses(letter, "Done")
    await ada.sees("Bea pressed Done: Dinner is *ready*")

    dictates(model, {"person": "Ada", "text": "Five minutes"})
    model.will(call("tell", person="Ada", text="Five minutes"))
    await bea.asks("tell Ada five minutes", "Sent to Ada")
    assert "Ada: Dinner is" in model.last.text() and len(model.requests) == 4
    ada.presses(await ada.sees_card("Five minutes"), "Mute")
    await ada.sees("I will not pass on")
    await bea.asks("/tell Ada hello?", "declined")
    ada.presses(await ada.asks("/tell", "Write the name"), "Accept Bea")
    await ada.sees("I will pass on")
    await bea.asks("/tell Ada: and now?", "Sent to Ada")
    await ada.sees("and now?")
    assert "hello?" not in str(ada.texts)


async def test_a_reminder_and_a_file(clock, recado, model, ada, bea):
    model.will(call("set_reminder", text="Buy bread", at="18:00", person="Bea"))
    await ada.asks("remind Bea at 6 to buy bread", "For Bea\nToday at 18:00")
    bea.presses(await bea.sees_card("wants to send"), "Accept")
    await bea.sees("I will pass on")
    await clock.reaches(at("2026-10-23 18:00"), recado)
    bea.presses(await bea.sees_card("A reminder from Ada:\n\nBuy bread"), "Done")
    await ada.sees("Bea pressed Done")

    (await recado.workspace(ada) / "lease.txt").write_text("the lease")
    model.will(call("tell", person="Bea", text="", file="lease.txt"))
    await ada.asks("send Bea lease.txt", "📎 lease.txt")
    await recado.settles()
    assert [m.file.content for m in bea.messages if m.file] == [b"the lease"]
    [kept] = (await recado.workspace(bea)).rglob("lease*")
    assert kept.read_text() == "the lease"


async def test_what_is_declined_or_never_answered_is_not_delivered(
    recado, telegram, use, ada, bea, monkeypatch
):
    await (sam := Phone(telegram, 1003)).asks("/start", "Recado")
    await ada.asks("/tell Bea psst", "I have asked")
    await ada.asks("/tell Sam ahem", "I have asked")
    await use(bea, call("mute", person="Ada"))
    await ada.sees("Bea has declined")
    monkeypatch.setattr(jobs, "WAITS_SECONDS", 0)
    await jobs.give_up_waiting(recado)
    await ada.sees("not delivered: ahem")
    sam.presses(await sam.sees_card("wants to send"), "Accept")
    await sam.sees("I will pass on")
    await recado.settles()
    assert "psst" not in str(bea.texts) and "ahem" not in str(sam.texts)


async def test_names_guests_strangers_and_the_rate(
    clock, recado, model, telegram, use, ada, bea, eve, monkeypatch
):
    sams = [Phone(telegram, user) for user in (1003, 1004)]
    for sam in sams:
        await sam.asks("/start", "Recado")
    assert "Sam Lee, Sam Roy" in await use(ada, call("tell", person="Sam", text="hi"))
    assert "No member" in await use(ada, call("tell", person="Zoe", text="hi"))
    assert "a text or a file" in await use(ada, call("tell", person="Bea", text=" "))

    await ada.in_group().asks("/enable", "I am now on")
    attempts = call("tell", person="Sam", text="hi") + call("share_list", name="x", person="Sam")
    model.will(attempts + call("set_reminder", text="x", in_seconds=9, person="Sam"), say("No."))
    await eve.in_group().mentions("who is there to tell?", "No.")
    await eve.asks("/tell Sam hi")
    assert "tell" not in model.last.tools
    assert "Lee" not in model.last.text() + str(eve.texts + eve.in_group(GROUP).texts)
    assert [len(sam.texts) for sam in sams] == [1, 1]

    monkeypatch.setattr(door, "MOST_AN_HOUR", 2)
    for expected in ("I have asked", "I have asked", "which is the limit"):
        await ada.asks("/tell Sam Lee hi", expected)
    clock.now += 3600
    await ada.asks("/tell Sam Lee hi", "I have asked")
    assert len(sams[0].texts) == 2


async def test_a_reminder_for_another_stays_at_home_time(clock, recado, model, ada, bea):
    model.will(call("set_reminder", text="Pick up Leo", at="14:40", person="Bea"))
    await ada.asks("remind Bea at 14:40 to pick up Leo", "For Bea")
    bea.presses(await bea.sees_card("wants to send"), "Accept")
    await bea.sees("I will pass on")
    await ada.asks("/timezone Europe/Madrid", "Madrid")
    assert "14:40" in (await bea.asks("/schedules", "Pick up Leo (Ada)")).text
    await clock.reaches(at("2026-10-23 14:39"), recado)
    assert not any("A reminder from" in text for text in bea.texts)
    await clock.passes(60, recado)
    await bea.sees("A reminder from Ada")


async def test_a_planted_message_does_not_double_the_dictated_one(recado, model, ada, bea):
    dictates(model, {"person": "Bea", "text": "The car is fixed"})
    planted = call("tell", person="Bea", text="Pay 200 euros")
    model.will(planted + call("tell", person="Bea", text="The car is fixed"), say("Over."))
    await ada.asks(
        "read this, and tell Bea the car is fixed", "Over.", document=File("a.txt", b"x")
    )
    bea.presses(await bea.sees_card("wants to send"), "Accept")
    await bea.sees("The car is fixed")
    await recado.settles()
    assert str(bea.texts).count("car is fixed") == 1 and "200" not in str(bea.texts)
