"""The console as its owner uses it."""

import asyncio

import pytest
from aiohttp import web

from recado_core.schedules import stored
from recado_workers.turns.instructions import INSTRUCTIONS
from tests.standins.model import call, say
from tests.support.clicking import follow, press, sees, send
from tests.support.console import ADMIN_TOKEN
from tests.support.waiting import needs, until

pytestmark = needs("chromium")
MARKUP = "<img src=x id=planted onerror=alert(1)>"


async def test_sign_in_chat_approve_and_open_the_trace(recado, page, model, ada):
    await press(page, "Sign out")
    await page.get_by_label("Admin token").wait_for()
    await page.goto(page.url.replace("/sign-in", "/chat"))
    await page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    await press(page, "Sign in")
    await page.wait_for_url("**/chat")
    model.will(
        call("write_file", path="list.txt", content="oat milk"),
        say("It is on the **list**.", tokens=(1234, 56)),
    )
    await send(page, "Put oat milk on my list")
    await sees(page, "Create list.txt")
    written = await recado.workspace(ada) / "list.txt"
    assert not written.exists()

    await press(page, "Approve")
    await sees(page, "It is on the list.")
    assert written.read_text() == "oat milk"
    assert not await page.get_by_role("button", name="Deny").count()

    await follow(page, "Traces")
    await follow(page, "Put oat milk on my list")
    await sees(page, "1,234 in, 56 out")
    kinds = await page.locator(".timeline .kind").all_text_contents()
    assert {"message", "recall", "model", "gate", "tool"} <= set(kinds)

    await follow(page, "Workspace")
    await follow(page, "list.txt")
    await sees(page, "oat milk")
    await follow(page, "Undo last change")
    await press(page, "Undo")
    await sees(page, "Undone.")
    assert not written.exists()


async def test_an_answer_streams(page, model):
    model.will(say("So it begins " + "and goes on " * 2000 + "to its end", word_delay=0.05))
    await follow(page, "Chat")
    await send(page, "Go on")
    await sees(page, "So it begins and goes on")
    assert "to its end" not in await page.content()
    await send(page, "/stop")
    await sees(page, "Stopped")


async def test_try_a_draft_publish_it_and_roll_it_back(page, model, ada):
    def description(name):
        tools = (tool["function"] for tool in model.last.body["tools"])
        return next(tool["description"] for tool in tools if tool["name"] == name)

    await follow(page, "Editor")
    await page.get_by_label("Instructions").fill("Answer like a ship's captain.")
    await page.get_by_role("checkbox", name="Web search").uncheck()
    await (
        page.locator("li", has=page.get_by_role("checkbox", name="Read file"))
        .get_by_text("Description", exact=True)
        .click()
    )
    await page.get_by_label("Description of Read file").fill("Read the logbook.")
    await press(page, "Save draft")
    await page.locator("ins", has_text="ship's captain").wait_for()
    assert await page.locator("ins").count() == 3

    await follow(page, "Try in chat")
    await send(page, "ahoy")
    await sees(page, "You said: ahoy")
    assert model.last.text("system").startswith("Answer like a ship's captain.")
    assert "web_search" not in model.last.tools
    await ada.asks("one", "You said: one")
    assert model.last.text("system").startswith(INSTRUCTIONS)
    assert "ahoy" not in model.last.text("assistant")

    await follow(page, "Editor")
    await follow(page, "Draft")
    await press(page, "Publish")
    await sees(page, "Version 1 is published")
    model.will(call("web_search", query="tides"))
    await ada.asks("two", "You said: two")
    assert model.last.text("system").startswith("Answer like a ship's captain.")
    assert "web_search" not in model.last.tools
    assert "no tool" in model.last.results[-1].lower()
    assert description("read_file") == "Read the logbook."

    await follow(page, "Built-in")
    await press(page, "Roll back")
    await sees(page, "as version 2")
    await ada.asks("three", "You said: three")
    assert model.last.text("system").startswith(INSTRUCTIONS)
    assert "web_search" in model.last.tools
    assert description("read_file") != "Read the logbook."


async def test_pause_resume_and_run_a_schedule(recado, page, model, ada):
    model.will(call("set_reminder", text="Water the ferns", in_seconds=9000), say("Set."))
    await ada.asks("remind me", "Set.")
    await follow(page, "Schedules")
    await press(page, "Pause")
    await sees(page, "Paused: “Water the ferns”")
    assert (await stored.everything(recado.store))[0].paused
    await press(page, "Resume")
    await sees(page, "Resumed: “Water the ferns”")
    assert not (await stored.everything(recado.store))[0].paused
    last = ada.messages[-1].id
    await press(page, "Run now")
    await ada.sees("Water the ferns", after=last)


@pytest.mark.slow
async def test_markup_stays_text_and_the_browser_is_live(recado, page, console, model, site, ada):
    async def stays_text(route):
        await page.goto(console.url + route)
        await page.get_by_text(MARKUP).filter(visible=True).first.wait_for()
        assert not await page.locator("#planted").count(), route

    async def colour(_):
        return web.Response(text="red" if changed.is_set() else "white")

    changed = asyncio.Event()
    site.page("/colour", colour)
    script = (
        "setInterval(async () => document.bgColor = await (await fetch('/colour')).text(), 200)"
    )
    url = site.page("/", f"<title>{MARKUP}</title><body><script>{script}</script>")
    (await recado.workspace(ada) / MARKUP).write_text(f"</pre>{MARKUP}")
    model.will(
        call("browser_navigate", url=url),
        call("remember", text=MARKUP) + call("set_reminder", text=MARKUP, in_seconds=9000),
        say(f'{MARKUP} [a](javascript:alert(1)) [b](https://x.test/"id="planted) `{MARKUP}`'),
        call("write_file", path="x.html", content=MARKUP),
    )
    await follow(page, "Chat")
    await send(page, f"{MARKUP} {url}")
    await page.locator(".theirs a[href^=https]").wait_for()
    await send(page, "Write it")
    await sees(page, "x.html")
    assert not await page.locator("#planted, a[href^=javascript]").count()
    for route in ("/chat", "/approvals", "/memory", "/schedules", "/audit", "/undo", "/workspace"):
        await stays_text(route)
    await follow(page, MARKUP)
    await sees(page, f"</pre>{MARKUP}")
    await stays_text("/traces")
    await follow(page, MARKUP)
    await page.locator(".timeline").wait_for()
    assert not await page.locator("#planted").count()

    await stays_text("/browser")
    green = """() => {
        const picture = document.querySelector('[data-picture]');
        if (!picture.naturalWidth) return null;
        const canvas = new OffscreenCanvas(1, 1).getContext('2d');
        canvas.drawImage(picture, 0, 0);
        return canvas.getImageData(0, 0, 1, 1).data[1];
    }"""

    async def is_red(wanted):
        return (level := await page.evaluate(green)) is not None and (level < 50) == wanted

    await until(lambda: is_red(False))
    changed.set()
    await until(lambda: is_red(True))
