"""Pairing, and /people."""

import asyncio

import pytest

from recado_core.identity import roles
from tests.standins.model import say
from tests.standins.telegram import USERNAME
from tests.support.phone import Phone
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("recado")


async def test_an_owner_admits_a_stranger_with_a_button(recado, model, ada, bea, eve):
    await ada.asks("/start")
    await bea.asks("/start")
    await eve.asks("my secret request", "private assistant")
    card = await ada.sees_card(eve.account)
    assert "secret" not in card.text

    forged = bea.telegram.press(bea.user, bea.messages[0], card.buttons["✅ Admit"])
    assert "Only an owner" in await until(lambda: forged.answer)
    ada.presses(card, "Admit")
    await eve.sees("You have been let in")
    await until(lambda: "member" in card.text and not card.buttons)
    await recado.restart()
    await eve.asks("hello", "You said: hello")
    assert len(model.requests) == 1


async def test_strangers_cannot_flood_the_owner(recado, telegram, ada):
    await ada.asks("/start")
    crowd = [Phone(telegram, 5000 + n) for n in range(12)]
    for stranger in crowd * 2:
        stranger.says("let me in")
    await until(lambda: all(stranger.texts for stranger in crowd) and not telegram.pending)
    await recado.settles()
    assert sum(bool(message.buttons) for message in ada.messages) == 3
    assert all(len(stranger.texts) == 1 for stranger in crowd)

    listing = await ada.asks("/people", "1–8 of 13")
    ada.presses(listing, "More")
    await until(lambda: "9–13 of 13" in listing.text)
    ada.presses(listing, next(iter(listing.buttons)))
    await until(lambda: "wants to use" in listing.text)
    ada.presses(listing, "Ignore")
    await until(lambda: "not let in" in listing.text)
    assert len(await roles.waiting(recado.store)) == 11


async def test_revoking_works_at_once_and_everywhere(recado, telegram, model, ada, bea):
    await ada.in_group().asks("/enable", "I am now on")
    model.will(say("never", wait=asyncio.Event()))
    bea.says("a long job")
    await until(lambda: model.requests)

    listing = await ada.asks("/people", "User1002: member")
    assert "Groups: Group" in listing.text
    ada.presses(listing, "User1002")
    await until(lambda: "🚫 Revoke" in listing.buttons)
    ada.presses(listing, "Revoke")
    await bea.sees("Stopped.")
    await bea.asks("hello?", "private assistant")
    bea.in_group().says(f"@{USERNAME} hello?")
    await until(lambda: not telegram.pending)
    await recado.settles()
    assert len(model.requests) == 1
    assert not await roles.waiting(recado.store)


async def test_roles_change_by_command(ada, bea):
    await bea.asks("/people", "Only an owner")
    await ada.asks(f"/people {bea.account} owner", "User1002: owner")
    await bea.asks(f"/people {ada.account} revoke", "RECADO_OWNERS")
    await bea.asks(f"/people {bea.account} member", "another owner")
    await ada.asks("/people bea king", "/people telegram:1002 member")
    await ada.asks(f"/people {bea.account} guest", "User1002: guest")
    await bea.asks("hello", "private assistant")


async def test_a_name_follows_the_app(ada, eve):
    await ada.asks(f"/people {eve.account} member", "member")
    for name in ("Eve", "Eva"):
        sender = {"from": {"id": eve.user, "is_bot": False, "first_name": name}}
        await eve.asks("hello", "You said", **sender)
        await ada.asks("/people", f"{name}: member")


async def test_a_group_is_no_person(ada):
    await ada.asks("/people telegram:-100500 member", "That is a group")
    await ada.in_group().asks("/enable", "I am now on")
    listing = await ada.in_group().asks("/help", "/disable")
    assert "/people" not in listing.text and "/link" not in listing.text
