"""Taps, as a finger makes them, and a page that outlives its server's knowledge."""

import asyncio

import psutil
import pytest

from recado_core.oversight import approvals
from tests.standins.model import call
from tests.support.clicking import DESKTOP, PHONE, press, sees
from tests.support.waiting import needs

pytestmark = needs("chromium")


@pytest.fixture(autouse=True, params=[DESKTOP, PHONE], ids=["desktop", "phone"])
async def _screen(request, page):
    await page.set_viewport_size(request.param)


@pytest.fixture
async def chat(console, page, ada):
    await ada.asks("/start", "Recado")
    await page.goto(f"{console.url}/chat")
    return page


async def send(page, text):
    await page.get_by_label("Message").fill(text)
    await press(page, "Send")


async def at_rest(recado, page):
    await recado.settles()
    await page.get_by_text("Working…").wait_for(state="detached")


async def middle_of(button):
    await button.page.wait_for_function("() => !document.getAnimations().length")  # it takes taps
    await button.scroll_into_view_if_needed()
    box = await button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def test_a_double_tap_approves_one_of_two_cards(recado, model, chat, ada):
    for name in ("a.txt", "b.txt"):
        model.will(call("write_file", path=name, content="line\n" * 12))
        await send(chat, f"write {name}")
        await sees(chat, f"Create {name}")
    await at_rest(recado, chat)
    spot = await middle_of(chat.get_by_role("button", name="Approve").first)
    await chat.mouse.click(*spot)
    await asyncio.sleep(0.3)
    await chat.mouse.click(*spot)
    await sees(chat, "You said")
    await recado.settles()
    [waiting] = await approvals.pending(recado.store)
    assert "b.txt" in waiting.question.title


async def test_two_ticks_in_a_row_both_count_and_the_view_stays(recado, model, chat):
    model.will(call("edit_list", name="packing", add=[f"thing {n:02}" for n in range(20)]))
    await send(chat, "make the list")
    await sees(chat, "Added")
    await send(chat, "/lists")
    first, second = (chat.get_by_role("button", name=f"thing {n:02}") for n in (0, 2))
    await second.wait_for()
    await at_rest(recado, chat)
    spots = [await middle_of(first), await middle_of(second)]
    for spot in spots:
        await chat.mouse.click(*spot)
        await asyncio.sleep(0.5)
    await sees(chat, "✅ thing 00")
    await sees(chat, "✅ thing 02")
    assert (await middle_of(first))[1] == spots[0][1]


async def test_the_overview_is_not_green_once_redis_is_down(recado, page, console, monkeypatch):
    await page.goto(console.url)
    await sees(page, "All is working")
    server = psutil.Process((await recado.store.redis.info())["process_id"])
    server.suspend()
    try:
        await page.get_by_text("All is working").wait_for(state="detached")
    finally:
        server.resume()
    await sees(page, "All is working")
