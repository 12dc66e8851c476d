"""A waiting card is part of the conversation."""

from recado_core.oversight import approvals
from tests.standins.model import call, say
from tests.support.waiting import until


def write(path, content):
    return call("write_file", path=path, content=content)


async def files(recado, phone):
    await recado.settles()
    return {file.name: file.read_text() for file in (await recado.workspace(phone)).glob("*.txt")}


async def test_a_reworded_card_replaces_the_old_one(recado, model, ada):
    model.will(write("note.txt", "Dear Madam"))
    ada.says("write a note")
    old = await ada.sees_card("Dear Madam")
    model.will(write("note.txt", "Hiya"), say("Written."))
    ada.says("make it less formal")
    await ada.sees_card("Hiya")
    assert "Dear Madam" in model.last.text("user")
    await until(lambda: "Replaced" in old.text)
    ada.presses(old, "Approve")
    await recado.settles()
    await ada.asks("yes", "Written.")
    assert await files(recado, ada) == {"note.txt": "Hiya"} and len(model.requests) == 3


async def test_a_card_about_something_else_waits_beside_it(recado, model, ada):
    for name in "ab":
        model.will(write(f"{name}.txt", name))
        ada.says(f"write {name}")
        await ada.sees_card(f"{name}.txt")
    assert len(await approvals.pending(recado.store)) == 2


async def test_a_card_is_withdrawn_in_words(recado, model, ada):
    model.will(write("a.txt", "a"))
    ada.says("write it")
    card = await ada.sees_card("a.txt")
    model.will(lambda r: call("withdraw_card", card=r.text("user").partition("Card [")[2][:4]))
    await ada.asks("never mind", "withdrawn")
    ada.presses(card, "Approve")
    assert await files(recado, ada) == {} and "Withdrawn" in card.text


async def test_the_actions_of_one_reply_share_a_card(recado, model, ada):
    reminder = call("set_reminder", text="Check", in_seconds=60)
    model.will(write("a.txt", "first") + reminder + write("b.txt", "second"), say("All three."))
    ada.says("do three things")
    card = await ada.sees_card()
    for shown in ("1. Create a.txt?", "first", "2. Create b.txt?", "second", "reminder “Check”"):
        assert shown in card.text
    ada.presses(card, "Approve")
    await ada.sees("All three.")
    assert await files(recado, ada) == {"a.txt": "first", "b.txt": "second"}


async def test_rewording_one_action_keeps_the_others(recado, model, ada):
    reminder = call("set_reminder", text="Check", in_seconds=60)
    model.will(write("a.txt", "first") + write("b.txt", "second") + reminder)
    ada.says("do three things")
    await ada.sees_card()
    model.will(write("b.txt", "shorter"))
    ada.says("make the second shorter")
    ada.presses(await ada.sees_card("shorter"), "Approve")
    await ada.sees("Reminder: Check")
    assert await files(recado, ada) == {"a.txt": "first", "b.txt": "shorter"}
    assert sum("Reminder: Check" in text for text in ada.texts) == 1


async def test_a_shared_card_that_is_denied_says_what_was_not_done(recado, model, ada):
    model.will(write("a.txt", "a") + write("b.txt", "b"), say("Both written."))
    ada.says("write two")
    ada.presses(await ada.sees_card(), "Deny")
    shown = (await ada.sees("Both written.")).text
    assert shown.endswith("✗ Not done: Write a.txt\n✗ Not done: Write b.txt")


async def test_an_action_that_an_earlier_one_changes_is_asked_again(recado, model, ada):
    model.will(write("a.txt", "one") + write("a.txt", "two"), say("Over."))
    ada.says("write twice")
    await ada.approves("2. Create a.txt?")
    await ada.sees_card("Change a.txt?")
    assert await files(recado, ada) == {"a.txt": "one"}


async def test_what_was_done_before_a_card_is_shown_with_it(recado, model, ada):
    model.will(say("Here goes.") + call("remember", text="Likes tea") + write("a.txt", "a"))
    ada.says("two things")
    await ada.sees_card()
    before, card = ada.messages
    assert before.text == "Here goes.\n\n📝 Noted: Likes tea" and before.silent and not card.silent


async def test_a_resumed_turn_knows_what_was_said_since(recado, model, ada):
    model.will(write("a.txt", "a"))
    ada.says("write the invitation for Monday")
    card = await ada.sees_card()
    await ada.asks("the party has moved to Tuesday", "You said")
    model.will(say("Written."))
    ada.presses(card, "Approve")
    await ada.sees("Written.")
    assert "moved to Tuesday" in model.last.text("user") and "came after it" in model.last.text()


async def test_a_withdrawn_action_is_not_carried_over(recado, model, ada):
    model.will(write("sitter.txt", "a") + write("plumber.txt", "b"))
    ada.says("write both")
    await ada.sees_card("plumber.txt")

    def again(request):
        code = request.text("user").partition("Card [")[2][:4]
        return call("withdraw_card", card=code) + write("sitter.txt", "a")

    model.will(again, say("Over."))
    ada.says("never mind the plumber")
    await ada.approves("sitter.txt")
    assert "✗" not in (await ada.sees("Over.")).text
    assert await files(recado, ada) == {"sitter.txt": "a"}
