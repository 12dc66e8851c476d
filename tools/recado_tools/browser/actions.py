"""What can be done in a conversation's tabs. Each gives its own result, or None for a snapshot."""

import base64
import json
from collections.abc import Callable, Coroutine
from typing import Any

from playwright.async_api import Error, Page

from recado_tools.browser.tabs import Tabs
from recado_tools.tool import ToolError
from recado_tools.web.proxy import REFUSAL_HEADER

_SCROLL = """(element, [across, down]) => {
    const scrolls = e => e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1;
    let box = element;
    while (box && !(scrolls(box) && /auto|scroll/.test(getComputedStyle(box).overflow)))
        box = box.parentElement;
    if (!box || box === document.body) box = document.scrollingElement;
    box.scrollBy({
        left: across * box.clientWidth * 0.9, top: down * box.clientHeight * 0.9,
        behavior: 'instant'});
}"""
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_TALLEST_PICTURE = 8000


async def go_to(page: Page, url: str) -> int:
    """Open a page, and return its HTTP status."""
    try:
        response = await page.goto(url, wait_until="domcontentloaded")
    except Error as error:
        if "ERR_TUNNEL_CONNECTION_FAILED" in error.message:
            raise ToolError("the site cannot be reached, or its address is private.") from None
        if "Download is starting" in error.message:
            raise ToolError("that is a file and not a page. Try web_fetch.") from None
        raise
    if response and response.url.startswith("http:") and REFUSAL_HEADER in response.headers:
        raise ToolError(f"{response.headers[REFUSAL_HEADER]}.")
    return response.status if response else 200


async def navigate(tabs: Tabs, url: str, new_tab: bool) -> None:
    if new_tab or not tabs.pages:
        await tabs.open()
    if (status := await go_to(tabs.page, url)) >= 400:
        tabs.notes.append(f"The site answered {status}.")


async def back(tabs: Tabs) -> None:
    await tabs.page.go_back(wait_until="domcontentloaded")


async def click(tabs: Tabs, refs: list[str]) -> None:
    await (await tabs.element(refs[0])).click()


async def hover(tabs: Tabs, refs: list[str]) -> None:
    await (await tabs.element(refs[0])).hover()


async def type_in(tabs: Tabs, refs: list[str], texts: list[str], submit: bool) -> None:
    tabs.typed = True
    fields = [await tabs.element(ref) for ref in refs]
    for field, text in zip(fields, texts, strict=True):
        await field.fill(text)
    if submit:
        await fields[-1].press("Enter")


async def select(tabs: Tabs, refs: list[str], options: list[str]) -> None:
    tabs.typed = True
    await (await tabs.element(refs[0])).select_option(options)  # by value or by label


async def press(tabs: Tabs, key: str) -> None:
    """Chromium has one clipboard for all its contexts, so it is never pasted from."""
    tabs.typed, keys = True, key.lower().split("+")
    commands = any(name.startswith(("control", "meta")) for name in keys)
    inserts = {"insert", "numpad0"} & set(keys)
    shifted = any(name.startswith("shift") for name in keys)
    if "paste" in keys or (commands and {"v", "keyv"} & set(keys)) or (shifted and inserts):
        return await tabs.page.keyboard.insert_text(tabs.copied)
    if commands and (inserts or {"c", "keyc", "x", "keyx"} & set(keys)):
        tabs.copied = await tabs.page.evaluate("String(getSelection())")
    await tabs.page.keyboard.press(key)


async def scroll(tabs: Tabs, direction: str, refs: list[str]) -> None:
    inside = await tabs.element(refs[0]) if refs else tabs.page.locator(":root")
    await inside.evaluate(_SCROLL, _DIRECTIONS[direction])


async def wait(tabs: Tabs, text: str, seconds: float) -> None:
    if text:
        shown = tabs.page.get_by_text(text).filter(visible=True).first
        await shown.wait_for(timeout=seconds * 1000)
    else:
        await tabs.page.wait_for_timeout(seconds * 1000)


async def tab(tabs: Tabs, number: int | None, close: bool) -> str | None:
    current = tabs.page
    if number is None and not close:
        return "\n".join(
            f"{n}. {page.url}{' (current)' if page is current else ''}"
            for n, page in enumerate(tabs.pages, 1)
        )
    if number and number > len(tabs.pages):
        raise ToolError(f"there are only {len(tabs.pages)} tabs.")
    chosen = tabs.pages[number - 1] if number else current
    if close:
        await chosen.close()
        if not tabs.pages:
            return "The last tab is closed."
    tabs.switch(tabs.page if close else chosen)
    return None


async def answer_dialog(tabs: Tabs, accept: bool, text: str) -> None:
    if not (dialog := tabs.dialog):
        raise ToolError("no dialog is open.")
    tabs.typed |= bool(text)
    tabs.clear_dialog()
    await (dialog.accept(text or dialog.default_value) if accept else dialog.dismiss())


async def evaluate(tabs: Tabs, script: str) -> str:
    tabs.typed = True
    return json.dumps(await tabs.page.evaluate(script), ensure_ascii=False, default=str)[:30_000]


async def screenshot(tabs: Tabs, full_page: bool) -> str:
    """A JPEG, in base64."""
    jpeg = await tabs.page.screenshot(
        type="jpeg",
        quality=75,
        full_page=full_page,
        clip={"x": 0, "y": 0, "width": 1280, "height": _TALLEST_PICTURE} if full_page else None,
    )
    return base64.b64encode(jpeg).decode()


_ALL: list[Callable[..., Coroutine[Any, Any, str | None]]] = [
    *(navigate, back, click, hover, type_in, select, press, scroll, wait, tab),
    *(answer_dialog, evaluate, screenshot),
]
ACTIONS = {action.__name__: action for action in _ALL}
