"""A guest may change and take away only what is their own."""

import pytest

from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.support.memory import indexed


@pytest.fixture
async def member(recado, ada, bea):
    await ada.in_group().asks("/enable", "I am now on")
    await bea.in_group().mentions("we chose the cabin at Elk Lake", "You said")
    return bea.in_group()


@pytest.fixture
def guest(member, eve):
    return eve.in_group()


async def test_forget_takes_only_what_they_said(recado, model, member, guest):
    await guest.mentions("my cabin bag is mauve", "You said")
    await indexed(recado)
    shown = await guest.forgets("cabin")
    assert "mauve" in shown and "Elk" not in shown
    await member.mentions("where do we go?", "where do we go?")
    assert "Elk Lake" in model.last.text() and "mauve" not in model.last.text()


async def test_they_cannot_end_the_groups_conversation(model, member, guest):
    await guest.asks("/new", "member")
    await member.mentions("and?", "and?")
    assert "Elk Lake" in model.last.text()


async def test_an_export_and_a_search_hold_only_their_words(recado, guest):
    await guest.mentions("my cabin bag is mauve", "You said")
    await indexed(recado)
    assert "Elk" not in (await guest.asks("/memory cabin", "mauve")).text
    await guest.asks("/memory export", "Memories: 1")
    await recado.settles()
    as_markdown, as_json = (message.file.content for message in guest.messages if message.file)
    assert b"mauve" in as_markdown and b"Elk" not in as_markdown + as_json


async def test_they_change_only_their_own_items(model, member, guest):
    model.will(call("edit_list", name="packing", add=["tent"]))
    await member.mentions("add tent to packing", "Added: tent")
    model.will(call("edit_list", name="packing", add=["kite"]))
    await guest.mentions("add kite to packing", "Added: kite")
    for change in ({"remove": ["tent"]}, {"done": ["tent"]}, {"clear": True}):
        model.will(call("edit_list", name="packing", **change), say("Tried."))
        await guest.mentions("change it", "Tried.")
        assert "only the items that they added" in model.last.results[-1]
    guest.presses(await guest.asks("/lists", "⬜ tent"), "tent")
    await guest.sees("A guest can change only")
    model.will(call("edit_list", name="packing", remove=["kite"]))
    await guest.mentions("remove kite", "Removed: kite")
    await member.asks("/lists", "⬜ tent")


@pytest.mark.settings(guest_quota_mb=1)
async def test_their_files_have_a_quota_and_are_all_that_they_see(member, guest):
    await member.mentions("ours", "You said", document=File("map.txt", b"a " * 400_000))
    theirs = await member.asks("/files", "map.txt")
    await guest.mentions("one", "You said", document=File("a.txt", b"a " * 400_000))
    await guest.mentions(
        "two", "a guest's files may take 1 MB", document=File("b.txt", b"b " * 400_000)
    )
    assert "map.txt" not in (await guest.asks("/files", "a.txt")).text
    guest.presses(theirs, "Delete")
    await guest.sees("not yours")
    await member.asks("/files", "map.txt")
