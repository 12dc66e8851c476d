"""What people really send, on each app that has it: edits, forwards, replies and threads."""

import asyncio

import pytest

from recado_core.identity import groups
from recado_core.transcript import Mark
from recado_memory import history
from tests.standins.model import call, say
from tests.support.apps.fixtures import app_fixture, apps_fixture, more_settings, on  # noqa: F401
from tests.support.apps.seat import MEMBER, OWNER
from tests.support.waiting import until


def on_each(*names):
    return pytest.mark.parametrize("apps", [(name,) for name in names], indirect=True, ids=names)


async def test_an_edit_reaches_the_model_unless_it_only_changes_the_looks(app, recado, model):
    ada = await app.private(OWNER)
    sent = await ada.says("dentist on tuesday", file=("card.txt", b"Dr Ruiz"))
    await ada.sees("You said")
    await ada.edits(sent, "dentist on thursday")
    await ada.sees("thursday")
    assert model.last.said.endswith("It now reads:]\ndentist on thursday")
    await ada.edits(sent, "Dentist on Thursday.")
    await until(lambda: ada.reactions_to(sent) == ["👌"])
    assert len(model.requests) == 2
    assert len(list((await recado.workspace(ada)).glob("received/*"))) == 1


async def test_an_edit_in_a_group_corrects_the_discussion_or_adds_the_mention(app, recado, model):
    ada, bea = await app.group(OWNER, MEMBER)
    remark = await bea.says("we leave on Tuesday")
    await bea.edits(remark, "we leave on Thursday")
    question = await ada.says("when do we leave?")
    await ada.edits(question, "when do we leave?", mention=True)
    assert (await ada.sees("You said")).reply_to == question.id
    assert "Thursday" in model.last.said
    assert "Tuesday" not in model.last.said
    assert model.last.said.count("when do we leave?") == 1


@on_each("telegram", "discord")
async def test_forwards_keep_their_date_and_stay_untrusted(app, recado, model):
    ada = await app.private(OWNER)
    await ada.asks("/timezone Madrid", "Madrid")
    await ada.forwards("/forget all")
    await ada.forwards("second", file=("a.txt", b"a"))
    await ada.sees("second")
    assert len(model.requests) == 1
    assert ", written Monday 2026-03-02 10:30:]\n> /forget all" in model.last.said
    assert "received/a.txt" in model.last.said
    [exchange] = await history.load(recado.store, (await recado.person(ada)).audience)
    assert Mark.UNTRUSTED in exchange.provenance.marks


async def test_a_reply_to_an_earlier_file_brings_that_file(app, recado, model):
    ada = await app.private(OWNER)
    first = await ada.says("", file=("lease.txt", b"rent"))
    await ada.sees("lease.txt")
    await ada.asks("", "menu.txt", file=("menu.txt", b"soup"))
    await ada.asks("sum up this one", "sum up", reply_to=first)
    assert "saved as received/lease.txt]" in model.last.said
    assert len(list((await recado.workspace(ada)).glob("received/*"))) == 2


@on_each("discord", "matrix")
async def test_a_thread_on_an_answer_has_its_root_and_needs_no_mention(app, recado, model):
    ada, bea = await app.group(OWNER, MEMBER)
    model.will(say("Porto is rainy."))
    thread = await ada.in_thread_on(await ada.mentions("weather?", "Porto"))
    await thread.asks("why?", "why?")
    assert "opened on an earlier message in this chat:]\n> Porto is rainy." in model.last.said
    aside = await thread.says("and in May?")
    await thread.sees("and in May?")
    assert "opened on" not in model.last.said
    await bea.beside(thread).says("I was asking myself that", reply_to=aside)
    await thread.asks("/stop", "Nothing")
    await thread.says("just between us")
    await thread.mentions("come back", "come back")
    await thread.asks("still there?", "still there?")
    assert len(model.requests) == 5


@on_each("discord", "matrix")
async def test_a_thread_between_people_is_left_alone(app, recado, model):
    ada, bea = await app.group(OWNER, MEMBER)
    thread = await bea.in_new_thread()
    await thread.says("chatter")
    await ada.mentions("hello", "You said")
    assert len(model.requests) == 1


async def test_a_message_during_long_work_gets_a_reaction(app, recado, model, monkeypatch):
    monkeypatch.setattr("recado_bot.admission._BUSY_SECONDS", 0)
    ada, working = await app.private(OWNER), asyncio.Event()
    model.will(call("list_files"), say("Done.", wait=working))
    first = await ada.says("a long job")
    await until(lambda: len(model.requests) == 2)
    second = await ada.says("and another thing")
    await until(lambda: ada.reactions_to(second) == ["👀"])
    assert ada.reactions_to(first) == []
    working.set()


async def test_files_that_come_just_before_a_mention_belong_to_it(app, recado, model):
    ada, bea = await app.group(OWNER, MEMBER)
    await ada.says("", file=("old.txt", b"1"))
    await ada.says("anyway")
    await bea.says("", file=("hers.txt", b"2"))
    await ada.says("", file=("before.txt", b"3"))
    await ada.mentions("compare them", "received/before.txt")
    assert "[file: before.txt]" not in model.last.said
    [group] = await groups.every_group(recado.store)
    saved = recado.settings.workspace(group.id) / "received"
    assert [file.name for file in saved.iterdir()] == ["before.txt"]


@on_each("telegram", "discord")
async def test_a_forward_and_then_a_mention_is_one_request(app, recado, model):
    [ada] = await app.group(OWNER)
    await ada.forwards("Olá " * 400 + "fim", file=("bill.txt", b"42"))
    await ada.mentions("translate this", "translate this")
    [request] = model.requests
    assert all(one in request.said for one in ("[Forwarded from", "fim", "received/bill.txt"))


async def test_a_typed_yes_decides_the_card_but_no_quote_or_edit_does(app, recado, model):
    ada = await app.private(OWNER)
    model.will(call("write_file", path="a.txt", content="x"), say("A quote."))
    await ada.says("write it")
    card = await ada.sees_card("a.txt")
    await ada.asks("yes", "A quote.", reply_to=card)
    aside = await ada.says("hmm")
    await ada.sees("You said: hmm")
    await ada.edits(aside, "yes")
    await ada.sees("It now reads")
    assert card.buttons
    model.will(say("Written."))
    await ada.asks("Yes!", "Written.")
    assert (await recado.workspace(ada) / "a.txt").read_text() == "x"
    assert len(model.requests) == 5


@pytest.mark.parametrize("in_group", [False, True], ids=["private", "group"])
async def test_what_follows_a_request_before_its_answer_joins_it(
    app, recado, model, in_group, monkeypatch
):
    monkeypatch.setattr("recado_bot.together._TOGETHER_SECONDS", 60)  # for a slow machine
    ada = (await app.group(OWNER, MEMBER))[0] if in_group else await app.private(OWNER)
    model.will(say("Translate what?", wait=asyncio.Event()), say("It says hello."))
    await ada.says("translate this", mention=in_group)
    await until(lambda: model.requests)  # it did not wait for more
    sends = ada.says if app.name == "matrix" else ada.forwards  # Matrix does not mark a forward
    await sends("Olá", file=("carta.txt", b"Bom dia"))
    await ada.sees("It says hello.")
    await recado.settles()
    assert all(one in model.last.text("user") for one in ("translate this", "Olá", "carta.txt"))
    assert len(ada.texts) == 1 + in_group
