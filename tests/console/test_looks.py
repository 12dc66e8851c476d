"""Every page, empty and full, on a phone and a desktop, and the first in the dark too.

It checks that none overflows and that a finger can hit each control, and leaves the screenshots
in its temporary folder to be looked at.
"""

import random
import re

import pytest
from PIL import Image

from recado_console import menu
from recado_core.mailbox import dead_letters, outbox
from recado_core.mailbox.inbox import Said
from recado_core.oversight import approvals
from recado_core.spending import ledger
from tests.standins.model import call, echo, fail, say
from tests.standins.web import article
from tests.support.clicking import DESKTOP, PHONE, follow, press, sees
from tests.support.phone import Phone
from tests.support.waiting import needs

pytestmark = [needs("chromium"), pytest.mark.timeout(600)]
PAGES = {name: path for group in menu.groups().values() for name, path in group.items()}
SCREENS = {"desktop": DESKTOP, "phone": PHONE}
# A link inside a sentence is as tall as its line.
TOO_SMALL = """() => [...document.querySelectorAll('a, button, select, textarea, summary, .check, input')]
    .filter(one => one.checkVisibility() && !one.matches('[type=checkbox], :is(.words, small, .banner) a'))
    .filter(one => Math.min(one.offsetWidth, one.offsetHeight) < 44)
    .map(one => one.outerHTML.slice(0, 120))"""


async def furnish(recado, console, model, site, ada, bea):
    """A made-up month. Returns the routes that now exist too."""
    url = site.page("/", article("Night trains to Lisbon", "The 21:40 leaves from platform 4."))
    model.will(
        call("remember", text="Prefers trains to flying, and a window seat"),
        call("set_reminder", text="Renew the passport", in_seconds=90_000),
        call("edit_list", name="shopping", add=["Oat milk", "Lemons", "Coffee beans"]),
        call("browser_navigate", url=url),
        say("The **21:40** leaves from platform 4.\n\n- One change\n- From 39 €", word_delay=0.05),
        call("write_file", path="trips/lisbon.md", content="# Lisbon\n\n- 21:40, platform 4\n"),
    )
    await console.post("/chat", text=f"Find me a night train to Lisbon on {url}")
    await console.shows("/chat", "From 39 €")
    await recado.settles()
    await console.post("/chat", text="Save that to my trips")
    await console.shows("/chat", "Deny")
    [approval] = await approvals.pending(recado.store)
    model.will(call("set_reminder", text="Call the dentist", in_seconds=9000), say("Set."))
    await bea.asks("Remind me", "Set.")
    await bea.in_group().mentions("What shall we cook?", "You said")
    await ada.asks("x" * 300, "You said")
    await Phone(ada.telegram, 1666).asks("hello")

    origin, batch, folder = approval.origin, recado.store.batch(), await recado.workspace(ada)
    (folder / "receipts").mkdir()
    (folder / f"{'a-very-long-name-' * 6}.txt").write_text("Milk\nEggs\n" * 8)
    Image.radial_gradient("L").resize((900, 300)).save(folder / "chart.png")
    today, chance = ledger.today(recado.settings), random.Random(3)
    audiences = [origin.audience, (await recado.person(bea)).audience]
    for day in range(1, today.day + 1):
        for purpose, size, most in (("chat", "standard", 1), ("research", "complex", 0.5)):
            spent = ledger.Spending(chance.choice(audiences), purpose, size, chance.random() * most)
            ledger.add(batch, today.replace(day=day), spent)
    request = "Summarise the tenancy agreement"
    dead_letters.add(batch, origin.conversation, origin, request, Said(origin=origin, text=request))
    unsent = outbox.Outgoing(
        chat=origin.chat, text="Hi", account=bea.account, audience=audiences[1]
    )
    outbox.note_failure(batch, unsent, "Forbidden: bot was blocked by the user")
    await batch.commit()

    text = "You are Recado, the household's assistant.\n- Be brief and direct.\n- Use metric units."
    await console.post("/editor", instructions=text, note="Metric units")
    await console.post(await console.form("/editor/draft", "/editor/draft"), action="publish")
    off = {"description:run_command": ""}
    await console.post("/editor", instructions=text.replace("direct", "warm"), **off)
    traces = re.findall(r'href="(/traces/[^"]+)"', (await console.get("/traces")).text)
    return [traces[-1], traces[2], "/editor/draft", "/workspace?path=chart.png", "/nowhere"]


@pytest.mark.slow
@pytest.mark.settings(allow="telegram:1002,telegram:-100500", model_price="3,15")
async def test_no_page_overflows(recado, console, page, model, site, ada, bea, tmp_path):
    async def look(state, routes):
        for number, route in enumerate(routes):
            await page.goto(console.url + route)
            await page.evaluate("document.querySelector('.list details')?.toggleAttribute('open')")
            for screen, size in SCREENS.items():
                await page.set_viewport_size(size)
                width = await page.evaluate("document.documentElement.scrollWidth")
                assert width <= size["width"], (route, screen)
                assert screen != "phone" or not await page.evaluate(TOO_SMALL), route
                for scheme in ("light", "dark") if route == "/" else ("light",):
                    await page.emulate_media(color_scheme=scheme)
                    name = f"{state}-{screen}-{scheme}-{number:02}.png"
                    await page.screenshot(path=tmp_path / "screenshots" / name, full_page=True)

    await look("empty", PAGES.values())
    await look("full", [*PAGES.values()] + await furnish(recado, console, model, site, ada, bea))
    await page.context.clear_cookies()
    await look("out", ["/sign-in", "/sign-in?code=used"])


async def test_on_a_phone(recado, console, page, model, ada, tmp_path):
    await page.set_viewport_size(PHONE)
    await sees(page, "All is working")
    model.script = lambda _: fail(401)
    await ada.asks("hello", "refused the key")
    await sees(page, "Needs attention")  # with no reload
    await page.screenshot(path=tmp_path / "screenshots" / "failing.png", full_page=True)
    model.script = echo

    await press(page, "Menu")
    for name in PAGES:
        box = await page.locator("#menu").get_by_role("link", name=name).bounding_box()
        assert box["height"] >= 44 and box["y"] + box["height"] <= PHONE["height"], name
        assert 0 <= box["x"] <= PHONE["width"] - box["width"], name
    await page.screenshot(path=tmp_path / "screenshots" / "menu.png")
    await follow(page, "Chat")

    (folder := await recado.workspace(ada)).mkdir(parents=True, exist_ok=True)
    Image.radial_gradient("L").resize((900, 300)).save(folder / "chart.png")
    model.will(
        call("send_file", path="chart.png"),
        say("| To | Fare |\n|---|---|\n| Porto | 39 € |\n\nFrom https://trains.test/porto."),
        call("write_file", path="long.txt", content="A line of the plan.\n" * 135 + "The end."),
    )
    await page.wait_for_url("**/chat")
    await page.get_by_label("Message").press_sequentially("Fares\nand a chart")
    await press(page, "Send")
    await page.get_by_role("cell", name="39 €").wait_for()
    assert "Fares\nand a chart" in model.last.text("user")
    await page.locator('a[href="https://trains.test/porto"]').wait_for()
    await page.locator(".line img").evaluate("picture => picture.decode()")
    await page.screenshot(path=tmp_path / "screenshots" / "chat.png")
    await recado.settles()
    await page.get_by_label("Message").fill("Write the plan")
    await page.get_by_role("button", name="Send").dblclick()
    await page.locator(".line:has(button) pre", has_text="The end.").wait_for()
    assert await page.locator(".mine", has_text="Write the plan").count() == 1
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    await page.screenshot(path=tmp_path / "screenshots" / "approval.png")
