"""Starting a household, joining it and leaving it."""

import re

import pytest

from recado_core.identity import households
from tests.standins.model import call
from tests.support import family as people
from tests.support.phone import Phone

pytestmark = pytest.mark.settings(**people.SETTINGS)
WIFI = call("remember", text="The wifi password is zebra42", shared=True)


async def code_from(phone):
    return re.search(r"home-\w+", (await phone.asks("/household invite", "this code")).text)[0]


async def test_the_card_says_what_is_shared_and_who_can_read(strangers):
    card = await strangers.starts()
    assert "Shared:" in card.text and "Private:" in card.text and "even those who" in card.text
    shown = await strangers.leo.asks("/household", "Your household")
    assert re.findall("Nora|Tom|Leo|Sam", shown.text)[:3] == ["Nora", "Tom", "Leo"]


async def test_a_member_starts_none_in_a_group(strangers):
    await strangers.tom.in_group().asks("/household", "An owner can make it one")
    assert await households.every_household(strangers.recado.store) == []


async def test_a_guest_joins_only_once_an_owner_agrees(strangers):
    card, gus = await strangers.starts(), strangers.gus.in_group()
    await strangers.uses(strangers.nora, WIFI)
    gus.presses(card, "Join")
    request = await gus.sees_card("Gus wants to join")
    strangers.tom.in_group().presses(request, "Let them in")
    await strangers.recado.settles()
    assert "zebra42" not in await strangers.prompt_of(gus)
    strangers.nora.in_group().presses(request, "Let them in")
    await gus.sees("Gus joined")
    assert "zebra42" in await strangers.prompt_of(strangers.gus)


async def test_it_needs_no_group(strangers):
    await strangers.tom.asks("/household add leo", "I have sent Leo the card")
    strangers.leo.presses(await strangers.leo.sees_card("Tom invites you"), "Join")
    await strangers.leo.sees("in a household with Tom")
    await strangers.tom.sees("Leo joined")


async def test_a_card_is_in_the_language_of_someone_who_has_not_written(strangers, telegram):
    telegram.languages[1005] = "de"
    await strangers.gus.asks("/start")  # as a stranger, of whom only the request is kept
    await strangers.nora.asks("/people telegram:1005 member", "Gus")
    await strangers.nora.asks("/household add Gus", "I have sent")
    await strangers.gus.sees("lädt dich in den Haushalt ein")


async def test_a_code_admits_and_joins_one_person(family, telegram):
    code, telegram.languages[2001] = await code_from(family.nora), "es"
    assert f"?start={code}" in family.nora.texts[-1]
    await family.nora.asks(f"/start {code}", "still good")
    welcome = await Phone(telegram, 2001).asks(f"/start {code}", "bienvenida")
    assert welcome.text.count("\n• ") + welcome.text.count("\n- ") == 3
    await Phone(telegram, 2002).asks(code, "has been used")
    assert family.model.requests == []


async def test_a_code_lets_no_one_back_in_who_was_revoked(family):
    await family.nora.asks("/people telegram:1004 revoke", "Sam")
    await family.sam.asks(await code_from(family.nora), "has been used")


async def test_no_one_is_in_two(family):
    await family.sam.asks("/household add Leo", "I have sent")
    family.leo.presses(await family.leo.sees_card("Sam invites you"), "Join")
    await family.leo.sees("in another household")


@pytest.mark.parametrize("how", ["leaves", "removed", "revoked"])
async def test_who_is_out_loses_access_and_the_others_keep_it(strangers, how):
    card, leo, nora = await strangers.starts(), strangers.leo, strangers.nora
    await strangers.uses(leo, WIFI)
    await strangers.uses(nora, call("remember", text="The safe opens with okapi7", shared=True))
    assert "okapi7" in await strangers.uses(leo, call("recall", query="safe"))
    if how == "leaves":
        await leo.asks("/household leave", "You have left")
    elif how == "removed":
        await nora.asks("/household remove Leo", "no longer in")
    else:
        await nora.asks("/people telegram:1003 revoke", "Leo")
        await nora.asks("/people telegram:1003 member", "Leo")
    assert "okapi7" not in await strangers.prompt_of(leo, "the safe?")
    await leo.asks("/undo", "othing")
    leo.in_group().presses(card, "Join")
    await leo.in_group().sees("no longer works")
    assert "zebra42" in await strangers.prompt_of(strangers.tom)


async def test_the_last_to_leave_gets_it_all_back(strangers):
    nora = strangers.nora
    await nora.in_group().asks("/household", "invites you")
    await strangers.uses(nora, WIFI)
    await nora.asks("/household leave", "its last person")
    nora.presses(await nora.asks("/household", "no household"), "Start")
    await nora.sees("Your household")
    assert "zebra42" in await strangers.uses(nora, call("recall", query="wifi"))


async def test_a_link_brings_an_account_in_and_an_unlink_takes_it_out(family):
    await family.uses(family.nora, WIFI)
    await family.tom.links(family.sam)
    assert "zebra42" in await family.uses(family.sam, call("recall", query="wifi"))
    await family.tom.asks("/unlink telegram:1004", "1004")
    await family.recado.settles()
    assert "zebra42" not in await family.uses(family.sam, call("recall", query="wifi"))
    assert "zebra42" in await family.uses(family.tom, call("recall", query="wifi"))


async def test_a_link_of_two_households_keeps_the_issuers(family):
    family.sam.presses(await family.sam.asks("/household", "no household"), "Start")
    await family.sam.sees("Your household")
    await family.tom.links(family.sam)
    found = await households.every_household(family.recado.store)
    assert sorted(len(one.accounts) for one in found) == [0, 3]


async def test_a_backup_has_the_household_and_no_invitation(family, installation, tmp_path):
    await family.uses(family.nora, WIFI)
    code = await code_from(family.nora)
    assert (await installation.command("backup", tmp_path / "all.tar.gz")).status == 0
    installation.values["home"] = home = tmp_path / "restored"
    assert (await installation.command("restore", tmp_path / "all.tar.gz")).status == 0
    await family.recado.restart(home=home)
    assert "zebra42" in await family.uses(family.leo, call("recall", query="wifi"))
    await family.sam.asks(code, "has expired")
