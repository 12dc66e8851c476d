"""What an owner sees of budgets, schedules, the audit log, backups and sessions, at both sizes."""

import gzip
import os
import re

import pytest

from recado_core.oversight import damage
from recado_core.schedules import stored
from recado_core.storage import backups
from tests.standins.model import call, say
from tests.support.clicking import DESKTOP, PHONE, press, sees
from tests.support.console import ADMIN_TOKEN
from tests.support.waiting import needs

pytestmark = [
    needs("chromium"),
    pytest.mark.timeout(300),
    pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"]),
]


@pytest.mark.settings(timezone="America/Los_Angeles")
async def test_an_owners_round(recado, console, chromium, page, model, ada, bea, screen):
    async def go(route):
        await page.goto(console.url + route)

    async def change(name):
        await go("/people")
        row = page.locator("li", has_text=name).first
        await row.get_by_text("Change…").click()
        return row

    await page.set_viewport_size(screen)
    for phone, text in ((ada, "Stretch"), (bea, "Buy zorblat")):
        model.will(call("set_reminder", text=text, in_seconds=9000), say("Set."))
        await phone.asks("remind me", "Set.")
    schedules = await stored.everything(recado.store)

    await go("/schedules")
    await page.locator("li", has_text="Stretch").get_by_role("button", name="Run now").click()
    await sees(page, re.compile(r"last run [^·]*\(America/Los_Angeles\)"))

    row = await change("Everyone together")
    await row.get_by_label("Dollars a month").fill("0")
    await row.get_by_role("button", name="Set budget").click()
    await sees(page, "may now spend")
    await go("/")
    await ada.asks("more", "I have stopped")
    await sees(page, "Needs attention")
    await sees(page, "has stopped model calls")

    row = await change("User1002")
    await row.get_by_label("Role").select_option("guest")
    await row.get_by_role("button", name="Set role").click()
    await sees(page, "is now a guest")
    assert not await (await change("User1002")).get_by_label("Dollars a day").count()
    await go("/schedules")
    await sees(page, "It will not run: User1002")

    await go("/audit")
    ids = [bea.account, *(word for one in schedules for word in (one.id, one.origin.audience))]
    shown = await page.locator("main").inner_text()
    assert "Stretch" in shown and not [one for one in ids if one in shown]
    await page.locator("[name=q]").fill("budget")
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    shown = await page.locator("main").inner_text()
    assert "$0.00" in shown and "Stretch" not in shown

    recado.settings.backups_dir.mkdir(parents=True, exist_ok=True)
    old = backups.new_path(recado.settings, backups.KEPT, backups.SUFFIX)
    old.write_bytes(gzip.compress(b"x"))
    os.utime(old, (1e9, 1e9))
    await go("/backups")
    await sees(page, "more than two days old")
    await damage.note(recado.store, "it is empty")
    await go("/backups")
    await sees(page, "recado restore --force")

    other = await chromium.new_page(viewport=screen)
    await other.goto(f"{console.url}/approvals")
    await other.get_by_label("Admin token").fill(ADMIN_TOKEN)
    await press(other, "Sign in")
    await other.wait_for_url("**/approvals")
    if screen is PHONE:
        await press(page, "Menu")
    await press(page, "Sign out")
    await page.get_by_label("Admin token").wait_for()
    await other.goto(f"{console.url}/approvals")
    await other.get_by_label("Admin token").wait_for()
    await other.close()
