"""A restore says what it brings back, and repeats nothing unasked."""

import asyncio

import pytest

from tests.standins.model import call, say
from tests.support.connections import mail_settings
from tests.support.waiting import until


@pytest.fixture
def more_settings(mailbox, smtp):
    return mail_settings(mailbox, smtp)


@pytest.fixture
def backup(recado, installation, tmp_path):
    async def backup():
        """Returns a function that restores it, and gives what the command printed."""
        file = tmp_path / "b.tar.gz"
        assert (await installation.command("backup", file)).status == 0

        async def restore():
            await recado.stop()
            ran = await installation.command("restore", file, "--force")
            assert ran.status == 0, ran
            await recado.start()
            return ran.out

        return restore

    return backup


@pytest.mark.slow
async def test_neither_a_mail_nor_a_reminder_goes_again(clock, recado, model, smtp, backup, ada):
    clock.now = 1_700_000_000  # before today, which is what the command goes by
    model.will(call("set_reminder", text="Take the pill", in_seconds=600))
    await ada.asks("remind me", "Take the pill")
    model.will(call("send_mail", to=["nuria@school.test"], subject="Trip", body="Yes."))
    ada.says("tell Nuria yes")
    await ada.sees_card("Send this mail")
    await recado.settles()
    restore = await backup()
    await ada.asks("yes", "Sent to")
    await clock.passes(600, recado)
    await ada.sees("⏰ Take the pill")

    printed = await restore()
    assert "approvals" in printed and "reminders" in printed
    card = await ada.sees_card("may have been done already")
    await ada.sees("are paused")
    await ada.asks("yes")
    await clock.passes(600, recado)
    assert len(smtp.taken) == 1 and sum("⏰ Take the pill" in text for text in ada.texts) == 1
    ada.presses(card, "Approve")
    await ada.sees("Sent to", after=card.id)
    assert len(smtp.taken) == 2


@pytest.mark.slow
async def test_a_revoked_member_stays_out_and_a_turn_waits_to_be_asked(model, backup, ada, bea):
    await bea.asks("hello", "You said")
    model.will(say("Once.", wait=(go_on := asyncio.Event())))
    ada.says("a slow one")
    await until(lambda: len(model.requests) == 2)
    restore = await backup()
    go_on.set()
    await ada.sees("Once.")
    await ada.asks(f"/people {bea.account} revoke", "User1002")

    assert "These have access: User1001." in await restore()
    await ada.sees("These have access now: User1001.")
    await bea.asks("hello again", "private assistant")
    card = await ada.sees_card("“a slow one” was still under way")
    assert len(model.requests) == 2
    ada.presses(card, "Do it now")
    await ada.sees("You said: a slow one")
