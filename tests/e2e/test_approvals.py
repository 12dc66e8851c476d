"""Asking first, and running once."""

import psutil
import pytest

from tests.standins.model import call, say
from tests.support.installation import alive
from tests.support.waiting import needs, until

pytestmark = [needs("bwrap"), pytest.mark.usefixtures("recado")]
COUNT = call("run_command", command="echo ran >> runs")


async def runs(recado, phone):
    counter = await recado.workspace(phone) / "runs"
    return len(counter.read_text().split()) if counter.exists() else 0


async def test_write_a_script_and_run_it(recado, model, ada):
    model.will(
        call("write_file", path="sum.py", content="print(6 * 7)  # *not* <b>markup</b>"),
        call("run_command", command="python3 sum.py"),
        lambda request: say(f"It printed {request.results[-1].split()[0]}."),
    )
    ada.says("Write a script and run it")

    card = await ada.sees_card("Create sum.py?")
    assert card.styled("pre") == ["print(6 * 7)  # *not* <b>markup</b>"]
    assert list(card.buttons) == [
        "✅ Approve",
        "❌ Deny",
        "Allow for this task",
        "Always in my workspace",
    ]
    assert not (await recado.workspace(ada) / "sum.py").exists()
    ada.presses(card, "Approve")

    second = await ada.sees_card("python3 sum.py")
    assert list(second.buttons) == ["✅ Approve", "❌ Deny", "Allow offline commands for this task"]
    ada.presses(second, "Approve")

    await ada.sees("It printed 42.")
    assert all(c.text.endswith("✅ Approved") and not c.buttons for c in (card, second))


async def test_pressing_twice_runs_once(recado, model, ada):
    model.will(COUNT, say("Done."))
    ada.says("go")
    card = await ada.sees_card()
    presses = [ada.presses(card, label) for label in ("Approve", "Approve", "Deny")]
    await ada.sees("Done.")
    await until(lambda: presses[-1].answer)
    assert [press.answer for press in presses] == ["✅ Approved"] * 3
    assert await runs(recado, ada) == 1


async def test_denying_also_skips_what_depended_on_it(recado, model, ada):
    model.will(call("write_file", path="a", content="x") + COUNT, say("Understood."))
    ada.says("go")
    card = await ada.sees_card()
    await ada.asks("/deny", "Understood.")
    assert "Denied" in card.text
    assert "denied" in model.last.results[0]
    assert not list((await recado.workspace(ada)).iterdir())


@pytest.mark.settings(approval_timeout_seconds=0.5, approve_commands=False)
async def test_an_ignored_step_expires_as_unanswered_and_the_next_never_runs(recado, model, ada):
    model.will(call("write_file", path="a", content="x") + COUNT)
    card = await ada.asks("go", "Expired")
    await recado.settles()
    assert len(model.requests) == 1

    await ada.asks("what happened?", "You said")
    assert "unanswered" in model.last.results[0]
    assert "denied" not in model.last.text("tool")
    assert not card.buttons
    assert await runs(recado, ada) == 0


@pytest.mark.settings(approval_timeout_seconds=3)
async def test_a_press_after_expiry_runs_nothing(recado, model, ada):
    model.will(COUNT)
    ada.says("go")
    card = await ada.sees_card()
    await ada.sees("Expired")
    press = ada.presses(card, "Approve")
    assert "Expired" in await until(lambda: press.answer)
    assert await runs(recado, ada) == 0


async def test_the_person_can_chat_while_a_turn_is_parked(recado, model, ada):
    model.will(COUNT)
    ada.says("count")
    await ada.sees_card()
    await ada.asks("meanwhile", "You said: meanwhile")
    assert "waits" in model.last.text("user") and "run_command" in model.last.text("user")
    assert not model.last.results
    await ada.asks("/status", "Waiting: Run this command")

    model.will(say("Counted."))
    await ada.asks("/approve", "Counted.")
    assert model.last.messages[0] == model.requests[0].messages[0]
    await ada.asks("and now", "You said")
    assert "Counted." in model.last.text()
    assert "meanwhile" in model.last.text()


async def test_approve_asks_which_when_several_wait(recado, model, ada):
    model.will(call("run_command", command="touch one"), call("run_command", command="touch two"))
    for text in ("one", "two"):
        ada.says(text)
        await ada.sees_card(text)
    which = await ada.asks("/approve", "Say which")
    await ada.asks(which.styled("code")[1], "You said")
    assert [file.name for file in (await recado.workspace(ada)).iterdir()] == ["two"]


async def test_allow_covers_the_tasks_edits_but_not_commands_or_later_tasks(model, ada):
    write, edit = (
        call("write_file", path="a", content="1"),
        call("edit_file", path="a", old="1", new="2"),
    )
    model.will(write, edit, COUNT, say("Done."), call("edit_file", path="a", old="2", new="3"))
    ada.says("go")
    ada.presses(await ada.sees_card("Create a?"), "Allow")
    await ada.approves("echo ran")
    await ada.sees("Done.")
    ada.says("again")
    assert (await ada.sees_card()).styled("pre") == ["@@ -1 +1 @@\n-2\n+3"]


async def test_a_long_card_attaches_all_of_it(model, ada):
    content = "\n".join(f"line {n}" for n in range(900))
    model.will(call("write_file", path="long.txt", content=content))
    ada.says("go")
    await ada.sees_card("attached file")
    assert ada.messages[0].file.content.decode() == content


async def test_a_card_shows_characters_that_would_hide_text(model, ada):
    model.will(call("run_command", command="echo ```\u202eok\r; rm x"))
    ada.says("go")
    assert (await ada.sees_card()).styled("pre") == ["echo ```\\u202eok\\r; rm x"]


async def test_someone_else_cannot_decide(recado, model, ada, bea):
    model.will(COUNT)
    ada.says("go")
    card = await ada.sees_card()
    press = bea.presses(card, "Approve")
    assert "Only the person who asked" in await until(lambda: press.answer)
    await bea.asks("/approve", "Nothing is waiting")
    assert card.buttons


async def test_a_file_changed_while_waiting_is_not_overwritten(recado, model, ada):
    file = await recado.workspace(ada) / "a"
    file.write_text("old")
    model.will(call("read_file", path="a"), call("write_file", path="a", content="new"), say("Hm."))
    ada.says("go")
    card = await ada.sees_card()
    file.write_text("mine")
    ada.presses(card, "Approve")
    await ada.sees("Hm.")
    assert file.read_text() == "mine"


@pytest.mark.parametrize("command", ["/stop", "/new"])
async def test_stop_and_new_cancel_a_waiting_approval(recado, model, ada, command):
    model.will(COUNT)
    ada.says("go")
    card = await ada.sees_card()
    ada.says(command)
    await ada.sees("Cancelled")
    ada.presses(card, "Approve")
    await ada.asks("hello", "You said: hello")
    assert await runs(recado, ada) == 0


async def test_stop_ends_a_command_and_its_children(model, ada):
    def sleepers():
        ours = psutil.Process().children(recursive=True)
        return [child for child in ours if alive(child) and child.name() == "sleep"]

    model.will(call("run_command", command="setsid sleep 600 & sleep 600"))
    ada.says("go")
    await ada.approves()
    started = await until(lambda: len(found := sleepers()) == 2 and found)
    await ada.asks("/stop", "Stopped.")
    await until(lambda: not any(map(alive, started)))
    await ada.asks("hello", "You said: hello")
    assert "the person stopped it" in model.last.results[0]
