"""One conversation's tabs, and what a page looks like to the model."""

import asyncio
import contextlib
import hashlib
import json
import re
import time
from collections.abc import Coroutine, Sequence
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import BrowserContext, Dialog, Error, Locator, Page, Request

from recado_core.identity.ids import new_id
from recado_core.process.background import cancel
from recado_core.text.markdown import shorten
from recado_tools.browser.remote import GONE, Target
from recado_tools.tool import ToolError

MOST_TABS = 6
SNAPSHOT_CHARS = 12_000

_QUIET_SECONDS = 0.25
_SETTLE_SECONDS = 4
_LINK = re.compile(r'(?m)^( *- /url: )"?(.*?)"?$')
_CLOCK = re.compile(r"\b\d\d?:\d\d:\d\d\b")  # it would never read the same after a tap
_DESCRIBE = """element => {
    const control = element.closest('label')?.control
        ?? element.closest('a[href], button, input, select, textarea') ?? element;
    const form = control.form;
    const text = control.getAttribute('aria-label') || control.labels?.[0]?.innerText
        || (['submit', 'button'].includes(control.type) && control.innerText + control.value)
        || control.getAttribute('placeholder') || control.getAttribute('name')
        || (element === document.body ? '' : control.innerText) || '';
    const plain = control.localName === 'a' && /^https?:/.test(control.href)
        && !control.matches('[onclick], [data-method], [data-turbo-method], [role=button]')
        && !control.getAttribute('href').startsWith('#');
    return {
        kind: control.getAttribute('role') || {a: 'link'}[control.localName] || control.localName,
        text: text.slice(0, 200),
        link: plain ? control.href : '',
        submits: Boolean(form) && ['submit', 'image'].includes(control.type),
        sends: form && [form.getAttribute('action'), control.getAttribute('formaction'),
            [...new FormData(form)].map(String)],
        around: plain || element === document.body ? ''
            : (form ?? control.parentElement)?.innerText,
    };
}"""
_HAS_STORAGE = """() => {
    try { return localStorage.length + sessionStorage.length > 0 } catch { return false }
}"""


class Tabs:
    def __init__(self, context: BrowserContext) -> None:
        self.context = context
        self.pages: list[Page] = []  # in the order that they were opened
        self.dialog: Dialog | None = None
        self.typed = False
        self.copied = ""  # its own clipboard
        self.title = ""
        self.used_at = time.time()
        self.awaited_at = 0.0  # when an approval for it was last seen pending
        self.notes: list[str] = []  # for the next snapshot
        self._current: Page | None = None
        self._document = new_id()  # changes with every navigation and dialog
        self._asked = asyncio.Event()
        self._loading: set[Request] = set()

    @property
    def page(self) -> Page:
        if not self.pages:
            raise ToolError(GONE)
        return self._current if self._current in self.pages else self.pages[-1]

    def switch(self, page: Page) -> None:
        self._current, self._document = page, new_id()

    async def open(self) -> None:
        if len(self.pages) >= MOST_TABS:
            raise ToolError(f"{MOST_TABS} tabs are open. Close one with browser_tabs.")
        await self._adopt(await self.context.new_page())

    async def _adopt(self, page: Page) -> None:
        if len(self.pages) >= MOST_TABS:
            self._note("The page tried to open a tab, but too many are open.")
            return await page.close()
        self.pages.append(page)
        self.switch(page)
        page.on("popup", self._adopt)
        page.on("dialog", self._on_dialog)
        page.on("close", self._forget)
        page.on("crash", self._on_crash)
        page.on("download", lambda _: self._note("A download was refused. Try web_fetch."))
        page.on("request", self._on_request)
        page.on("requestfinished", lambda request: self._loading.discard(request))
        page.on("requestfailed", lambda request: self._loading.discard(request))
        page.on("domcontentloaded", self._on_document)

    def _note(self, note: str) -> None:
        self.notes = [*self.notes[-4:], note]

    def _forget(self, page: Page) -> None:
        if page in self.pages:
            self.pages.remove(page)
        if self.dialog and self.dialog.page is page:
            self.clear_dialog()

    async def _on_crash(self, page: Page) -> None:
        self._forget(page)
        self._note("A tab crashed, and is gone.")
        await page.close()

    def _on_document(self, page: Page) -> None:
        if page is self._current:
            self._document = new_id()

    def _on_request(self, request: Request) -> None:
        if request.resource_type in ("document", "script", "xhr", "fetch"):
            self._loading.add(request)

    async def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type in ("confirm", "prompt"):
            self.dialog, self._document = dialog, new_id()
            self._asked.set()
            return
        if dialog.type == "alert":
            self._note(f"The page showed an alert: {shorten(dialog.message, 300)}")
        with contextlib.suppress(Error):  # the page has closed meanwhile
            await dialog.accept()

    def clear_dialog(self) -> None:
        self.dialog, self._document = None, new_id()
        self._asked.clear()

    async def unless_asked(self, work: Coroutine[Any, Any, Any]) -> Any:
        """A dialog freezes its page, and whatever was being done there. Then this gives None."""
        task, asked = asyncio.create_task(work), asyncio.create_task(self._asked.wait())
        try:
            await asyncio.wait([task, asked], return_when=asyncio.FIRST_COMPLETED)
            return task.result() if task.done() else None
        finally:
            await cancel(one for one in (task, asked) if not one.done())

    async def settle(self) -> None:
        """Wait until the page has stopped fetching for a moment. Some never do."""
        deadline, quiet_since = time.monotonic() + _SETTLE_SECONDS, time.monotonic()
        while (now := time.monotonic()) < min(deadline, quiet_since + _QUIET_SECONDS):
            if self._loading:
                quiet_since = now
            await asyncio.sleep(0.05)
        self._loading.clear()  # so that a long poll holds up one action only

    async def element(self, ref: str) -> Locator:
        found = self.page.locator(f"aria-ref={ref}")
        with contextlib.suppress(Error):  # the ref names a frame that has gone
            if await found.count():
                return found
        raise ToolError(f"{ref} is not on the page now. Take a new browser_snapshot.")

    async def is_private(self) -> bool:
        if self.typed or self.dialog:
            return True
        if not self.page.url.startswith("http"):
            return False
        return bool(
            await self.context.cookies([self.page.url])
            or await self.unless_asked(self.page.evaluate(_HAS_STORAGE)) is not False
        )

    async def target(self, refs: Sequence[str]) -> Target:
        """Describe what a call would act on.

        With no refs, it is the open dialog, or else the element that has the focus.
        """
        found: list[dict[str, Any]]
        if self.dialog:
            found = [{"kind": "dialog", "text": self.dialog.message, "link": "", "submits": False}]
        elif refs:
            found = [await (await self.element(ref)).evaluate(_DESCRIBE) for ref in refs]
        else:
            found = [await self.page.evaluate(f"({_DESCRIBE})(document.activeElement)")]
        around = _CLOCK.sub("", "\n".join(one.pop("around", None) or "" for one in found))
        facts = json.dumps([self._document, self.page.url, found])
        return Target(
            url=self.page.url,
            label="\n".join(
                shorten(f"{one['kind']} “{one['text'].strip()}”", 120) for one in found
            ),
            link=found[0]["link"],
            submits=found[0]["submits"],
            private=await self.is_private(),
            typed=self.typed,
            fingerprint=hashlib.sha256(facts.encode()).hexdigest(),
            surroundings=hashlib.sha256(around.encode(errors="replace")).hexdigest(),
        )

    async def snapshot(self, start: int = 0) -> str:
        page = self.page
        body = "" if self.dialog else await self.unless_asked(self._outline(page))
        notes, self.notes = self.notes, []
        if len(self.pages) > 1:
            notes.append(f"This is tab {self.pages.index(page) + 1} of {len(self.pages)}.")
        if self.dialog:
            asked = shorten(self.dialog.message, 500)
            body = f"A {self.dialog.type} dialog is open: “{asked}” Answer it with browser_dialog."
        end = start + SNAPSHOT_CHARS
        if end < len(body):
            end = body.rfind("\n", start, end) + 1 or end
            more = f"[{len(body) - end} more characters: call browser_snapshot with start={end}.]"
            body = f"{body[:end]}\n{more}"
            end = len(body)
        head = [f"URL: {page.url}", f"Title: {self.title}", *(f"[{note}]" for note in notes)]
        return "\n".join([*head, "", body[start:end] or "(nothing here)"])

    async def _outline(self, page: Page) -> str:
        await page.wait_for_load_state("domcontentloaded")
        outline = await page.aria_snapshot(mode="ai")
        self.title = shorten(await page.title(), 200)

        def absolute(link: re.Match[str]) -> str:
            try:
                return link[1] + shorten(urljoin(page.url, link[2]), 500)
            except ValueError:  # one broken link does not spoil the page
                return link[0]

        return _LINK.sub(absolute, outline).replace(" [cursor=pointer]", "")

    async def close(self) -> None:
        for page in list(self.pages):
            await page.close()
