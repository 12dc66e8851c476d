"""`recado chat`, with no bot token."""

import asyncio

import pexpect
import pytest

from tests.standins.model import call, say
from tests.support.waiting import needs

pytestmark = pytest.mark.settings(telegram_token=None, owners=None)


@pytest.mark.settings(modle="x")
@pytest.mark.slow
async def test_one_message_starts_and_stops_all_that_it_needs(installation, model):
    model.will(say("Hello \x1b[31m**there**"))
    ran = await installation.command("chat", "-m", "hi")
    assert (ran.status, ran.out) == (0, "Hello \ufffd[31mthere\n")
    assert ran.err == "RECADO_MODLE is not a setting, and is ignored. Did you mean RECADO_MODEL?\n"
    assert installation.processes() == []


@needs("bwrap")
@pytest.mark.slow
async def test_approvals_in_a_terminal_and_from_a_script(installation, model):
    def talk():
        terminal = pexpect.spawn(
            installation.program, ["chat"], env=installation.env, encoding="utf-8", timeout=60
        )
        terminal.expect("›")
        terminal.sendline("add")
        terminal.expect("Deny")
        terminal.expect("›")
        terminal.sendline("y")
        terminal.expect("Got 5")
        terminal.expect("›")
        terminal.sendeof()
        terminal.expect(pexpect.EOF)
        return terminal.wait()

    steps = [call("run_command", command="expr 2 + 3"), lambda r: say(f"Got {r.results[-1]}")]
    model.will(*steps, *steps)
    await installation.start()
    assert await asyncio.to_thread(talk) == 0

    asked = await installation.command("chat", "-m", "again")
    assert "expr 2 + 3" in asked.out
    assert "/approve" in asked.err
    assert "Got 5" in (await installation.command("chat", "-m", "/approve")).out
