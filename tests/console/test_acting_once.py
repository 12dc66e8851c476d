"""Double clicks, a slow network and old tabs, in Chromium at both sizes."""

import asyncio

import pytest

from recado_core.oversight import approvals, prompt_versions, undo
from recado_core.schedules import stored
from recado_core.spending import limits
from recado_core.spending.ledger import EVERYONE, Period
from tests.standins.model import call, say
from tests.support.clicking import DESKTOP, PHONE, press, sees
from tests.support.waiting import needs

pytestmark = [needs("chromium"), pytest.mark.timeout(300)]


async def slow_down(page):
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Network.enable")
    conditions = {
        "offline": False,
        "latency": 200,
        "downloadThroughput": -1,
        "uploadThroughput": -1,
    }
    await devtools.send("Network.emulateNetworkConditions", conditions)


async def hammer(page, name):
    """Click twice at once, and again on the same spot just as the next page appears.

    Returns the banner. The page's animations stand still meanwhile, so no step here is timed.
    """
    button = page.get_by_role("button", name=name, exact=True).first
    await button.click(trial=True)
    box = await button.bounding_box()
    spot = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Animation.enable")
    await devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    async with page.expect_navigation():
        await page.mouse.dblclick(*spot)
    await page.mouse.click(*spot)
    if await (same := page.get_by_role("button", name=name, exact=True)).count():
        await same.first.click(force=True)  # wherever the banner has pushed the next one
    await devtools.send("Animation.setPlaybackRate", {"playbackRate": 1})
    return await page.get_by_role("status").text_content()


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_each_form_acts_once_on_what_was_shown(recado, console, page, model, ada, screen):
    async def go(route):
        await page.goto(console.url + route)

    store = recado.store
    await page.set_viewport_size(screen)
    model.will(call("set_reminder", text="Water the ferns", in_seconds=9000), say("Set."))
    await ada.asks("remind me", "Set.")
    await go("/approvals")
    await sees(page, "Nothing is waiting")
    for name in ("one", "two", "three"):
        model.will(call("write_file", path=f"{name}.txt", content=name))
        ada.says(f"write {name}")
        await ada.sees_card(f"{name}.txt")
    await sees(page, "three.txt")  # with no reload
    await page.locator("[data-count]:visible", has_text="3").wait_for()
    await slow_down(page)

    assert (await hammer(page, "Approve")).startswith("Approved: Create one.txt")
    await recado.settles()
    two, three = await approvals.pending(store)
    await page.route("**/approvals/live*", lambda route: route.fulfill(status=204))
    await console.post(f"/approvals/{two.id}", choice="approved")
    await press(page, "Deny")
    await page.locator(".notice.warn", has_text="Already approved").wait_for()
    assert await approvals.pending(store) == [three]
    await recado.settles()

    await go("/undo")
    before = await undo.changes(store, three.origin.audience)
    assert "two.txt" in await hammer(page, "Undo")
    assert await undo.changes(store, three.origin.audience) == before[1:]
    assert (await recado.workspace(ada) / "one.txt").exists()

    await go("/schedules")
    last = ada.messages[-1].id
    assert "“Water the ferns”. It will still run" in await hammer(page, "Run now")
    await ada.sees("Water the ferns", after=last)
    await recado.settles()
    assert sum("Water the ferns" in one.text for one in ada.messages if one.id > last) == 1
    assert len(await stored.everything(store)) == 1

    await go("/editor")
    await console.post("/editor", instructions="From the newer tab.")
    await page.get_by_label("Instructions").fill("From the older tab.")
    await press(page, "Save draft")
    await sees(page, "From the newer tab.")
    assert await page.get_by_label("Instructions").input_value() == "From the older tab."
    assert (await prompt_versions.draft(store)).instructions == "From the newer tab."
    await press(page, "Save draft")
    assert "Version 1 is published" in await hammer(page, "Publish")
    await go("/editor/versions/0")
    assert "as version 2" in await hammer(page, "Roll back to this")
    assert (await prompt_versions.published(store)).number == 2

    await go("/people")
    await page.get_by_text("Change…").first.click()
    await page.get_by_label("Dollars a month").first.fill("1,000")
    await page.get_by_label("Dollars a day").first.fill("lots")
    await press(page, "Set budget")
    await page.locator("label:has([name=day]) .fault", has_text="such as 12.50").wait_for()
    await page.get_by_label("Dollars a day").first.fill("")
    await press(page, "Set budget")
    await sees(page, "may now spend $1,000.00 a month")
    assert await limits.changed_limit(store, EVERYONE, Period.MONTH) == 1000

    await page.get_by_label("User number").fill("1002")
    await page.get_by_label("Role").last.select_option("owner")
    await press(page, "Add")
    await sees(page, "an owner?")
    assert "made owner" not in await console.read("/audit")
    await press(page, "Yes, make them an owner")
    await sees(page, "is now an owner")


async def test_a_form_that_arrives_twice_gets_one_answer(recado, console):
    """With no script, as when the first answer is slow or lost."""
    form = {"csrf": console.csrf, "page": "the same", "text": "Only once"}
    answers = await asyncio.gather(*(console.client.post("/chat", data=form) for _ in range(3)))
    assert [one.status_code for one in answers] == [303] * 3
    await console.shows("/chat", "You said: Only once")
    assert (await console.read("/chat")).count("Only once") == 2
