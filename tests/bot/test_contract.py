"""What every app must do. Each test runs on Telegram, Discord and Matrix."""

import asyncio

import pytest

from recado_bot.intake import Intake
from recado_core.identity import contacts
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import File
from tests.standins.model import call, say
from tests.support.apps.fixtures import app_fixture, apps_fixture, more_settings  # noqa: F401
from tests.support.apps.seat import MEMBER, OWNER, STRANGER
from tests.support.waiting import until

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


@pytest.fixture
async def ada(app, recado):
    return await app.private(OWNER)


async def test_text_commands_and_edits(model, ada):
    literals = "Map<K,V> a_b_c 1 < 2 @everyone ñ 🦆"
    model.will(say(f"{literals} and **bold**"))
    await ada.asks("hello", literals)
    assert model.last.said == "hello"

    command = await ada.says("/new")
    await ada.sees("New conversation")
    await ada.edits(command, "/new now")
    await ada.asks("again", "You said: again")
    assert len(ada.texts) == 3
    assert len(model.requests) == 2


async def test_long_text_arrives_whole_under_a_rate_limit(app, recado, model, ada):
    lines = [f"line{number:04} {'🦆' * 8}" for number in range(350)]
    model.will(say("**Start** [link](https://example.org/a)\n\n```\n" + "\n".join(lines) + "\n```"))
    await app.slow_down()
    await ada.asks("go", "line0349")
    await recado.settles()
    assert len(ada.texts) > 1
    assert [line for text in ada.texts for line in text.split("\n") if "🦆" in line] == lines
    assert not await outbox.failures(recado.store)


async def test_a_preview_is_silent_and_its_answer_is_announced(recado, model, ada):
    finishing = asyncio.Event()
    model.will(call("list_files"), say("All done.", wait=finishing))
    await ada.says("go")
    assert (await ada.sees("Working")).silent
    finishing.set()
    answer = await ada.sees("All done.")
    assert (answer.silent, answer.edits) == (False, 0)
    await until(lambda: ada.texts == ["All done."])
    await ada.asks("and this?", "and this?", reply_to=answer)
    assert "> All done." in model.last.said


async def test_files_go_both_ways(recado, model, ada):
    await ada.asks("keep this", "You said", file=("año 1.png", PNG))
    assert "saved as received/año 1.png" in model.last.said
    assert "keep this" in model.last.said
    person = await recado.person(ada)
    path = recado.settings.workspace(person.audience) / "received/año 1.png"
    assert path.read_bytes() == PNG

    origin = await contacts.reach(recado.store, recado.settings, person)
    batch, stored = recado.store.batch(), str(path.relative_to(recado.settings.files_dir))
    outbox.reply(batch, origin, "", file=File(name="back.png", path=stored))
    outbox.reply(batch, origin, "Your notes.", file=File(name="notes.txt", text="ñ"))
    await batch.commit()
    photo, notes = await ada.sees_file("back.png"), await ada.sees_file("notes.txt")
    assert (photo.file[1], photo.is_photo) == (PNG, True)
    assert (notes.file[1], notes.is_photo) == ("ñ".encode(), False)
    await ada.sees("Your notes.")


async def test_an_approval_survives_a_restart_and_runs_once(recado, model, ada):
    model.will(call("write_file", path="plan.txt", content="go"), say("Written."))
    await ada.says("write it")
    card = await ada.sees_card("plan.txt")
    await recado.settles()
    await recado.restart()
    await ada.presses(card, "Approve")
    await ada.sees("Written.")
    await until(lambda: "Approved" in card.text and not card.buttons)
    await ada.presses(card, "Approve")
    await ada.asks("and now?", "You said")
    assert (await recado.workspace(ada) / "plan.txt").read_text() == "go"
    assert len(model.requests) == 3


async def test_it_catches_up_on_what_was_sent_while_it_was_down(recado, model, ada):
    await ada.asks("Q1", "You said: Q1")
    await recado.settles()
    await recado.stop()
    missed = [f"missed{number:03}" for number in range(3)]
    for text in missed:
        await ada.says(text)
    await recado.start()
    await ada.sees(missed[-1])
    await recado.settles()
    await recado.restart()
    await ada.asks("last", "You said: last")
    heard = [word for request in model.requests for word in request.said.split()]
    assert heard == ["Q1", *missed, "last"]


async def test_a_message_that_was_received_but_not_committed_comes_again(recado, ada, monkeypatch):
    await ada.asks("/start")
    await recado.settles()
    received = asyncio.Event()

    async def never_commit(_, events):
        if events:
            received.set()
            await asyncio.Event().wait()
        return []

    with monkeypatch.context() as patch:
        patch.setattr(Intake, "accept", never_commit)
        await ada.says("in flight")
        await until(received.is_set)
        await recado.stop()
    await recado.start()
    await ada.sees("You said: in flight")


async def test_buttons_rewrite_their_message(app, ada):
    await ada.asks(f"/people {app.account(STRANGER)} member", "member")
    await ada.says("/people")
    listing = await ada.sees_card("People")
    await ada.presses(listing, f"{app.account(STRANGER)[:16]}")
    await ada.presses(listing, "Back")
    await ada.presses(listing, f"{app.account(STRANGER)[:16]}")
    await ada.presses(listing, "Revoke")
    await until(lambda: "revoked" in listing.text and not listing.buttons)
    assert len(ada.messages) == 2


async def test_group_manners(app, recado, model):
    ada, bea, eve = await app.group(OWNER, MEMBER, STRANGER)
    await eve.says("I like Porto")
    budget = await bea.says("Our budget is 900")
    model.will(say("Porto it is."))
    asked = await ada.says("find options", mention=True, reply_to=budget)
    answer = await eve.sees("Porto it is.")
    assert answer.reply_to == asked.id
    assert "User1666: I like Porto" in model.last.said
    assert model.last.said.endswith("[Quoting User1002:]\n> Our budget is 900\nfind options")
    await eve.asks("why?", "why?", reply_to=answer)
    assert "> Porto it is." in model.last.said

    thread = await bea.in_new_thread()
    model.will(call("write_file", path="plan.txt", content="go"), say("Written."))
    await thread.says("write it", mention=True)
    card = await thread.sees_card("plan.txt")
    assert "find options" not in model.last.text()
    await eve.presses(card, "Approve")
    await eve.asks("/status", "Waiting")
    await thread.presses(card, "Approve")
    await thread.sees("Written.")
    assert len(model.requests) == 4
