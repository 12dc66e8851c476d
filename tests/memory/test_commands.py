"""/memory and /forget"""

import json
import re

import pytest

from recado_core.mailbox import activity
from recado_core.oversight import audit_log, undo
from recado_memory.topics import Topic
from tests.memory.leftovers import keys_holding
from tests.standins.model import call, say
from tests.standins.telegram import USERNAME
from tests.support.memory import indexed, is_capture, memories_of, notes, remembered
from tests.support.waiting import until


async def keeps(model, phone, *texts):
    model.will(*(call("remember", text=text) for text in texts), say("Kept."))
    await phone.asks("keep", "Kept.")


async def test_memory_lists_pages_searches_deletes_and_undoes(recado, model, ada, bea):
    await ada.asks("/memory", "no notes")
    await keeps(model, ada, *(f"Shelf {n} holds *item{n}*" for n in range(10)))
    ada.says("/memory")
    ada.presses(await ada.sees_card("*item9*"), "More")
    card = await ada.sees_card("*item0*")
    bea.says("/memory item0")
    await bea.sees("nothing about that")

    ada.presses(card, "Delete 10")
    await ada.sees("Deleted “Shelf 0")
    await ada.asks("/memory item0", "nothing about that")
    ada.says("/undo")
    ada.presses(await ada.sees_card("Shelf 0"), "Undo")
    await until(lambda: has(recado, ada, 10))
    await recado.settles()
    await ada.asks("/memory item0", "Shelf 0")

    await ada.asks("/memory export", "Memories: 11")
    as_markdown, as_json = (m.file.content.decode() for m in ada.messages if m.file)
    assert r"Shelf 3 holds \*item3\*" in as_markdown
    assert len(json.loads(as_json)["recado_memories"]) == 11


@pytest.mark.settings(capture_delay_seconds=0)
async def test_forget_leaves_the_word_in_no_prompt_and_in_no_file(recado, model, ada):
    hint = notes("The safe's password hint is Zorblat.")
    model.asides.insert(0, lambda one: is_capture(one) and "quuxly" in one.text("user") and hint)
    await ada.asks("My cat is called Miso", "You said")
    await keeps(model, ada, "Zorblats are kept in the attic")
    await ada.asks("the hint for the safe is Z-o-r-b-l-a-t, quuxly spelt out", "You said")
    await until(lambda: has(recado, ada, 2))
    model.will(call("write_file", path="a.txt", content="line\nzorblat"))
    ada.says("write")
    await ada.sees_card()
    await indexed(recado)

    def files_with(word):
        files = (f for f in recado.settings.home.rglob("*") if f.is_file())
        return [f.name for f in files if word in f.read_bytes().lower()]

    assert files_with(b"zorblat")
    await ada.forgets("ZORBLAT")
    await indexed(recado)
    audience = (await recado.person(ada)).audience
    assert not await activity.open_turns(recado.store, audience)
    assert not await undo.changes(recado.store, audience)
    await until(lambda: not files_with(b"quuxly"), lambda: files_with(b"quuxly"))

    await recado.restart()
    model.will(call("recall", query="zorblat quuxly safe attic cat"), say("Well."))
    await ada.asks("What is in the attic, and in the safe?", "Well.")
    told = model.last.text().lower()
    assert "zorblat" not in told
    assert "quuxly" not in told
    assert "Miso" in model.last.results[-1]


async def has(recado, phone, count):
    return len(await remembered(recado, phone)) == count


async def test_forgetting_everything_asks_first(recado, model, ada, bea):
    for phone in (ada, bea):
        await keeps(model, phone, "Likes tea")
    await ada.asks("/forget", "Say what")
    await ada.asks("/forget coffee", "Nothing that I remember")
    for choice, outcome, left in (("Keep", "erased nothing", 1), ("Forget", "Forgotten", 0)):
        ada.says("/forget all")
        ada.presses(await ada.sees_card("for good"), choice)
        await ada.sees(outcome)
        assert len(await remembered(recado, ada)) == left
    await ada.asks("hi", "You said")
    assert len(model.last.messages) == 2
    assert await remembered(recado, bea) == ["Likes tea"]


async def test_as_many_things_are_erased_as_were_shown(recado, model, ada):
    model.will(say("**Quince** it is."))
    await ada.asks("I like quince", "it is")
    await indexed(recado)
    shown = await ada.forgets("quince")
    assert "**" not in shown
    count = sum(map(int, re.findall(r"\((\d+)\)", shown)))
    await ada.sees(f"Forgotten: {count} thing")


async def test_in_a_group_only_an_owner_erases_what_others_said(recado, model, ada, bea):
    ada, bea = ada.in_group(), bea.in_group()
    await ada.asks("/enable", "I am now on")
    model.will(call("remember", text="The picnic is on Sunday"), say("Kept."))
    await ada.mentions("keep", "Kept.")
    await bea.asks("/forget picnic", "Only an owner")
    await bea.asks("/forget all", "Only an owner")
    await bea.asks("/memory", "picnic")
    assert "The picnic is on Sunday" in await ada.forgets("picnic")


async def test_a_guest_cannot_forget_away_anothers_request_or_its_audit(recado, model, ada, eve):
    ada, eve = ada.in_group(), eve.in_group()
    await ada.asks("/enable", "I am now on")
    model.will(call("write_file", path="a.txt", content="picnic"))
    ada.says(f"@{USERNAME} write it")
    card = await ada.sees_card()
    await eve.asks("/forget picnic", "Nothing that I remember")
    assert any(["picnic" in (e.content or "") async for e in audit_log.entries(recado.store)])
    ada.presses(card, "Approve")
    await ada.sees("You said")


async def test_forget_reaches_what_an_account_kept_before_it_was_linked(recado, model, ada, bea):
    await keeps(model, bea, "The password is zorblat")
    await ada.links(bea)
    await bea.forgets("zorblat")
    await indexed(recado)
    assert not keys_holding(recado, "zorblat")


async def test_a_note_can_be_edited(recado, model, ada):
    await keeps(model, ada, "Likes tea")
    async with memories_of(recado, ada) as memories:
        [note], batch = await memories.notes(), recado.store.batch()
        await memories.edit(batch, note.id, "Likes mate")
        await batch.commit()
        await indexed(recado)
        assert not await memories.search("tea", 5)
        assert [hit.memory.id for hit in await memories.search("mate", 5)] == [note.id]


@pytest.mark.parametrize(
    ("named", "text", "erased"),
    [
        ("ines", "Inés's birthday", True),
        ("dentist", "two DENTISTS", True),
        ("Inés", r'{"a": "x\nIn\u00e9s"}', True),
        ("北京", "我住在北京市", True),
        ("organ", "an organization", False),
        ("red car", "a red bus", False),
    ],
)
def test_what_a_topic_matches(named, text, erased):
    assert Topic.named(named).is_in(text) is erased
