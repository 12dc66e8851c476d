"""A restore gives back no access that was withdrawn since its backup, and takes away no other."""

import re

import pytest

from recado_cli.backups import restoring, saving
from recado_cli.stores import running_stores
from recado_core.identity import households, people
from recado_core.process.resources import Resources
from recado_features.accounts.connection import CONNECTIONS
from recado_features.calendar import publishing
from recado_features.schedules import triggers
from tests.standins.model import call, say
from tests.support import calendar_server
from tests.support import family as household
from tests.support.family import family, strangers

__all__ = ["family", "strangers"]
pytestmark = pytest.mark.settings(**household.SETTINGS, max_messages_per_minute=999)


@pytest.fixture
def backup(recado, tmp_path):
    async def backup(name="backup"):
        """Returns a function that restores it, and gives what is then said."""
        await recado.settles()
        await saving.save(recado.services, file := tmp_path / f"{name}.tar.gz", secrets=False)

        async def restore():
            await recado.stop()
            with restoring.unpacked(recado.settings, file) as staging:
                async with (
                    running_stores(recado.settings, as_it_is=True),
                    Resources(recado.settings) as resources,
                ):
                    said = await restoring.restore(resources, staging)
            await recado.start()
            await recado.settles()
            return "\n".join(said)

        return restore

    return backup


async def feed_of(family, phone):
    """Make an address for the household's calendar. Gives a function that says whether it works."""
    phone.presses(
        card := await phone.asks("/calendar", "Your household"), "household's on my phone"
    )
    secret = re.search(r"(\S{32})\.ics", (await phone.sees("Subscribe", after=card.id)).text)[1]

    async def works():
        return bool(await publishing.feed_at(family.recado.store, family.recado.settings, secret))

    return works


async def revokes_addresses(phone):
    phone.presses(await phone.asks("/calendar", "Your household"), "Revoke")
    await phone.sees("no longer works")


async def test_calendars(family, backup):
    toms, leos = await feed_of(family, family.tom), await feed_of(family, family.leo)
    for phone in (family.tom, family.leo):
        await family.uses(phone, call("share_calendar", level="details"))
    before = (await family.tom.asks("/calendar", "Your household")).text
    restore = await backup()
    await revokes_addresses(family.tom)
    await family.uses(family.tom, call("share_calendar", level="none"))
    narrowed = (await family.tom.asks("/calendar", "Your household")).text

    assert "stays withdrawn" in await restore()
    assert (await toms(), await leos()) == (False, True)
    assert (await family.tom.asks("/calendar", "Your household")).text == narrowed != before


async def test_households_groups_and_roles(family, backup):
    nora, tom, leo, sam = family.nora, family.tom, family.leo, family.sam
    await nora.asks(f"/people {sam.account} owner", "Sam")
    restore = await backup()
    await tom.asks("/household leave", "You have left")
    await nora.asks(f"/people {sam.account} member", "Sam")
    await nora.in_group().asks("/disable", "")

    await restore()
    [home] = await households.every_household(family.recado.store)
    assert home.accounts == [nora.account, leo.account]
    assert "member" in (await sam.asks("/status", "")).text
    asked = len(family.model.requests)
    leo.in_group().says("@recado_bot hello")
    await leo.asks("hello", "You said")
    assert len(family.model.requests) == asked + 1


async def test_an_unlinked_account(family, backup):
    await family.tom.asks("I keep quokkas", "quokkas")
    await family.tom.links(family.sam)
    restore = await backup()
    await family.tom.asks(f"/unlink {family.sam.account}", "is unlinked")
    await restore()
    assert "quokkas" not in await family.prompt_of(family.sam)
    assert "quokkas" in await family.prompt_of(family.tom)


async def test_shared_lists_mutes_and_standing_approvals(family, backup):
    tom, leo = family.tom, family.leo
    await family.uses(tom, call("edit_list", name="gifts", add=["scarf"]))
    family.model.will(call("share_list", name="gifts", person="Sam"))
    await tom.asks("share the gifts list with Sam", "I have asked")
    family.sam.presses(await family.sam.sees_card("wants to send"), "Accept")
    await family.sam.sees("shared the list")
    await family.sam.asks("/lists gifts", "scarf")
    family.model.will(call("write_file", path="diary", content="quokka"), say("Written."))
    leo.says("write my diary")
    leo.presses(await leo.sees_card("diary"), "Always in my workspace")
    await leo.sees("Written.")
    restore = await backup()
    await family.uses(tom, call("share_list", name="gifts", person="Sam", stop=True))
    await family.uses(leo, call("mute", person="Tom"))
    leo.presses(await leo.asks("/allowed", "Change files"), "Withdraw 1")
    await leo.sees("Nothing is allowed")

    await restore()
    assert "scarf" not in await family.uses(family.sam, call("show_list"))
    assert "scarf" in await family.uses(tom, call("show_list"))
    await leo.asks("/allowed", "Nothing is allowed")
    await tom.asks("/tell Leo hello", "Leo has declined")


async def test_a_disconnected_calendar(family, backup, calendar):
    login = f"{calendar.server.url} {calendar.user} {calendar_server.PASSWORD}"
    await family.recado.restart(fetch_allow=f"127.0.0.1:{calendar.server.port}")
    for phone in (family.tom, family.leo):
        await phone.asks(f"/connect {login}", "Your calendar is connected")
    restore = await backup()
    family.tom.presses(await family.tom.asks("/connect", "calendar"), "Disconnect")
    await family.tom.sees("is disconnected")
    await family.sam.links(family.leo)  # which moves his, and withdraws nothing
    await restore()
    everyone = await people.everyone(store := family.recado.store)
    assert [one.name for one in everyone if await CONNECTIONS.of(store, one.audience)] == ["Leo"]


async def test_a_triggers_old_address(family, backup):
    tom = family.tom

    async def address(after):
        card = await tom.sees("Keep it secret", after=after)
        return card, re.search(r"/triggers/(\w+)/([\w-]+)", card.text).groups()

    family.model.will(call("add_trigger", prompt="Say who is at the door"))
    await tom.asks("make a webhook to say who is at the door", "Trigger")
    card, old = await address(0)
    restore = await backup()
    tom.presses(card, "New address")
    _, new = await address(card.id)
    await restore()
    assert await triggers.at_address(family.recado.store, *old) is None
    assert await triggers.at_address(family.recado.store, *new)


async def test_a_newer_backup_loses_nothing_to_older_data(family, backup):
    restore_older = await backup("older")
    toms = await feed_of(family, family.tom)
    restore_newer = await backup("newer")
    await restore_older()
    assert not await toms()
    assert "check it" in await restore_newer()
    assert await toms()


async def test_it_holds_when_a_restore_is_interrupted(family, backup, monkeypatch):
    toms = await feed_of(family, family.tom)
    restore = await backup()
    await revokes_addresses(family.tom)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(restoring, "_restore_files", lambda *_: 1 / 0)
        await restore()
    await restore()
    assert not await toms()
