"""/link and /unlink. Across apps they are tested in test_one_identity.py."""

import asyncio

import pytest

from recado_core.identity import people
from recado_core.identity.ids import background_conversation
from recado_core.mailbox import inbox
from recado_core.mailbox.messages import Chat, Origin
from recado_tools.workspace import moving
from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("recado")


async def confirm(first, second):
    await second.claims(await first.link_code())
    first.presses(await first.sees_card("you?"), "Link")


async def test_both_keep_what_they_had_and_each_leaves_with_its_own(recado, model, ada, bea):
    await ada.asks("I keep quokkas", "quokkas")
    await bea.asks("I keep axolotls", "axolotls")
    hers, his = await recado.workspace(ada), await recado.workspace(bea)
    (hers / "notes.txt").write_text("first")
    (his / "notes.txt").write_text("second")
    await confirm(ada, bea)
    await bea.sees("Linked")
    await bea.asks("a photo", "You said", photo=File("p.jpg", b"photo"))
    assert "quokkas" in model.last.text()
    assert "axolotls" in model.last.text()
    assert await bea.asks("/status", "owner")
    assert sorted(moving.listing(hers)) == ["notes-2.txt", "notes.txt", "received/photo.jpg"]
    assert len(await people.everyone(recado.store)) == 1

    await ada.asks("/unlink telegram:1", "name one of yours")
    await ada.asks("/unlink", "is unlinked")
    await bea.sees("is unlinked")
    await bea.asks("hello", "You said")
    assert "quokkas" not in model.last.text()
    assert "axolotls" in model.last.text()
    await ada.asks("hello", "You said")
    assert "quokkas" in model.last.text()
    assert "axolotls" not in model.last.text()
    assert await bea.asks("/status", "member")
    assert list(moving.listing(hers)) == ["notes.txt"]
    assert (await recado.workspace(bea) / "notes-2.txt").read_text() == "second"
    assert (await recado.workspace(bea) / "received/photo.jpg").exists()
    await ada.asks("/unlink", "not linked")


async def test_a_code_works_once_and_only_with_the_button(recado, ada, bea, eve):
    code = await ada.link_code()
    await eve.claims(code.lower())
    await bea.asks(code, "wrong, used")
    card = await ada.sees_card(eve.account)
    forged = bea.telegram.press(bea.user, bea.messages[0], card.buttons["✅ Link"])
    assert "no longer works" in await until(lambda: forged.answer)
    ada.presses(card, "Not me")
    await eve.sees("not linked")
    late = ada.presses(card, "Link")
    assert "no longer works" in await until(lambda: late.answer)
    await eve.asks("hello", "private assistant")

    await confirm(ada, eve)
    await eve.sees("Linked")
    await eve.asks("hello", "You said")
    await eve.asks("/unlink", "is unlinked")
    assert people.role_of(await recado.person(eve), recado.settings) is None


async def test_guessing_is_limited_and_codes_expire(recado, telegram, ada, bea, eve):
    code = await ada.link_code()
    for guess in range(5):
        await eve.asks(f"/link AAAA-000{guess}", "wrong")
    await eve.asks(code, "too many tries")
    eve.says(code)
    await until(lambda: not telegram.pending)
    await recado.settles()
    assert len(eve.texts) == 6
    [key] = await recado.store.redis.keys("link:code:*")
    assert 0 < await recado.store.redis.ttl(key) <= 600


async def test_a_member_cannot_confirm_their_way_into_an_owner(ada, bea):
    await ada.asks(await bea.link_code(), "must start here")
    await ada.in_group().asks("/enable", "I am now on")
    await ada.in_group().asks("/link", "only in a private chat")


async def test_running_work_ends_first_and_waiting_work_is_not_left_behind(recado, model, ada, bea):
    thinking = asyncio.Event()
    model.will(call("write_file", path="a", content="a"), say("Slow answer.", wait=thinking))
    bea.says("write it")
    card = await bea.sees_card()
    bea.says("think")
    await until(lambda: len(model.requests) == 2)
    person, batch = await recado.person(bea), recado.store.batch()
    origin = Origin(
        account=bea.account,
        person=person.id,
        audience=person.audience,
        chat=Chat(platform="telegram", id=str(bea.chat)),
        name="Bea",
        language="en",
    )
    job = inbox.Job(name="command.timezone", origin=origin)
    inbox.post_later(batch, background_conversation(person.audience, "x"), job, 3600)
    await batch.commit()

    await confirm(ada, bea)
    await ada.sees("as soon as")
    thinking.set()
    await bea.sees("Linked")
    await bea.sees("“write it” was still waiting")
    await until(lambda: not card.buttons)
    await ada.asks("hello", "You said")
    assert "Slow answer." in model.last.text()
    for delayed in await recado.store.redis.zrange("work:later", 0, -1):
        await recado.store.redis.zadd("work:later", {delayed: 0})
    await bea.sees("Your time zone")


def test_files_move_without_following_links_or_overwriting(tmp_path):
    source, target, outside = (tmp_path / name for name in ("source", "target", "outside"))
    for folder in (source / "docs", target, outside):
        folder.mkdir(parents=True)
    (outside / "secret").write_text("secret")
    (source / "docs/a.txt").write_text("a")
    (source / "door").symlink_to(outside)
    (target / "docs").symlink_to(outside)
    for _ in range(2):
        went = moving.copy_over(moving.listing(source), source, target)
    assert went == {"door": "door", "docs/a.txt": "docs-2/a.txt"}
    assert sorted(moving.listing(target)) == ["docs", "docs-2/a.txt", "door"]
    assert list(moving.listing(outside)) == ["secret"]


async def test_a_changed_limit_follows_its_person(ada, bea):
    await bea.asks("hello", "You said")
    await ada.asks("/usage limit month 7 telegram:1002", "$7")
    await confirm(ada, bea)
    await bea.sees("Linked")
    assert "$7.00" in (await bea.asks("/usage")).text


@pytest.mark.settings(allow="*")
async def test_the_rule_for_owners_is_checked_again_at_the_tap(recado, ada, bea, eve):
    await eve.claims(await bea.link_code())
    card = await bea.sees_card("you?")
    await recado.restart(owners=f"{ada.account},{eve.account}")
    bea.presses(card, "Link")
    await bea.sees("owner", after=card.id)
    assert (await recado.person(bea)).id != (await recado.person(eve)).id


async def test_nothing_moves_until_whoever_typed_the_code_has_agreed_too(recado, ada, bea):
    await bea.asks("I keep axolotls", "You said")
    bea.says(await ada.link_code())
    ada.presses(await ada.sees_card("User1002"), "Link")
    await ada.sees("Now confirm")
    card = await bea.sees_card("User1001")
    assert "your memories, your files" in card.text
    await recado.settles()
    assert (await recado.person(ada)).id != (await recado.person(bea)).id
    bea.presses(card, "Not me")
    await ada.sees("not linked")
    assert (await recado.person(ada)).id != (await recado.person(bea)).id
