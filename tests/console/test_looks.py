"""Every page, empty and full, on a phone and a desktop, in light and dark.

It checks that none overflows, and leaves the screenshots in its temporary folder to be looked at.
"""

import random
import re

import pytest
from PIL import Image

from recado_core.mailbox import dead_letters, outbox
from recado_core.mailbox.inbox import Said
from recado_core.oversight import approvals
from recado_core.spending import ledger
from tests.standins.model import call, say
from tests.standins.web import article
from tests.support.phone import Phone
from tests.support.waiting import needs

pytestmark = [needs("chromium"), pytest.mark.slow, pytest.mark.timeout(600)]
PAGES = (
    "/ /chat /traces /approvals /schedules /browser /memory /workspace /undo /people /editor /audit"
)
SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 375, "height": 740}}


async def furnish(recado, console, model, site, ada, bea):
    """A made-up month. Returns the routes that now exist too."""
    url = site.page("/", article("Night trains to Lisbon", "The 21:40 leaves from platform 4."))
    model.will(
        call("remember", text="Prefers trains to flying, and a window seat"),
        call("set_reminder", text="Renew the passport", in_seconds=90_000),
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
                for scheme in ("light", "dark"):
                    await page.emulate_media(color_scheme=scheme)
                    name = f"{state}-{screen}-{scheme}-{number:02}.png"
                    await page.screenshot(path=tmp_path / "screenshots" / name, full_page=True)

    await look("empty", PAGES.split())
    await look("full", PAGES.split() + await furnish(recado, console, model, site, ada, bea))
    await page.context.clear_cookies()
    await look("out", ["/sign-in", "/sign-in?code=used"])
