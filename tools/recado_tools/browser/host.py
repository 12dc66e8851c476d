"""The browser's holder: a context for each audience, and tabs for each conversation."""

import asyncio
import contextlib
import json
import logging
import time
from dataclasses import dataclass, field

from playwright.async_api import BrowserContext, Error
from playwright.async_api import TimeoutError as TooSlow

from recado_core.identity.ids import AccountId, AudienceId, ConversationId, audience_of
from recado_core.oversight import approvals
from recado_core.process.resources import Resources
from recado_core.storage.lease import Lease
from recado_core.storage.store import Conflict
from recado_tools.browser import actions, logins
from recado_tools.browser.chromium import Chromium, reason
from recado_tools.browser.logins import Logins
from recado_tools.browser.remote import CHANGED, GONE
from recado_tools.browser.tabs import Tabs
from recado_tools.hosting import Json
from recado_tools.tool import ToolError

log = logging.getLogger(__name__)

_MOST_CONVERSATIONS = 8
_RENDERS_AT_ONCE = 3
_AFTER_A_RENDER_SECONDS = 30
_FOR_AN_APPROVAL_SECONDS = 3600
_MOST_STORAGE_CHARS = 500_000  # of one site's, kept in Redis
_MOST_STORING_SITES = 40
_SAVE_SECONDS = 5


@dataclass
class _Session:
    """One audience's."""

    context: BrowserContext
    epoch: str | None
    saved: Logins
    tabs: dict[ConversationId, Tabs] = field(default_factory=dict)

    @property
    def alive(self) -> bool:
        return bool(self.context.browser and self.context.browser.is_connected())


class BrowserHost:
    def __init__(self, resources: Resources, lease: Lease) -> None:
        self._resources = resources
        self._lease = lease
        self._chromium = Chromium(resources)
        self._sessions: dict[AudienceId, _Session] = {}
        self._turns: dict[AudienceId, asyncio.Lock] = {}  # one action at a time, in order
        self._renders = asyncio.Semaphore(_RENDERS_AT_ONCE)
        self._rendered_at = 0.0

    async def answer(self, request: Json) -> Json:
        try:
            match action := request.pop("action"):
                case "list":
                    return {"pages": self._listing()}
                case "picture":
                    tabs = self._every_tabs().get(request["conversation"])
                    return {"jpeg": tabs and await actions.screenshot(tabs, full_page=False)}
                case "render":
                    return await self._render(request["url"])
            conversation, account = request.pop("conversation"), request.pop("account")
            async with self._turn(audience_of(conversation)):
                return await self._in_tabs(conversation, account, action, request)
        except TooSlow:
            raise ToolError(
                "it timed out: the page is slow, or what you named is hidden, covered, disabled "
                "or not there."
            ) from None
        except Error as error:
            gone = "has been closed" in error.message or "crashed" in error.message
            raise ToolError(GONE if gone else reason(error)) from None

    def _turn(self, audience: AudienceId) -> asyncio.Lock:
        return self._turns.setdefault(audience, asyncio.Lock())

    def _every_tabs(self) -> dict[ConversationId, Tabs]:
        return {c: tabs for one in self._sessions.values() for c, tabs in one.tabs.items()}

    def _listing(self) -> list[Json]:
        return [
            {"conversation": conversation, "audience": audience_of(conversation)}
            | {"url": tabs.page.url, "title": tabs.title, "used_at": tabs.used_at}
            for conversation, tabs in self._every_tabs().items()
            if tabs.pages
        ]

    async def _in_tabs(
        self, conversation: ConversationId, account: AccountId, action: str, request: Json
    ) -> Json:
        audience = audience_of(conversation)
        if action == "close":
            await self._close_tabs(conversation)
            return {}
        tabs = await self._tabs(conversation, create=action == "navigate")
        tabs.used_at = time.time()
        if action == "target":
            return (await tabs.target(request["refs"])).model_dump()
        expected = request.pop("expected", None)
        if expected and expected != (await tabs.target(request.get("refs", []))).fingerprint:
            raise ToolError(CHANGED)
        if tabs.dialog and action not in ("answer_dialog", "snapshot"):
            raise ToolError("a dialog is open. Answer it first, with browser_dialog.")
        result = None
        if action == "answer_dialog":
            await actions.answer_dialog(tabs, **request)
        elif action != "snapshot":
            result = await tabs.unless_asked(actions.ACTIONS[action](tabs, **request))
        if result is None:
            await tabs.settle()
        if result is None and action == "screenshot":
            raise ToolError("a dialog has opened. Answer it first, with browser_dialog.")
        text = result or await tabs.snapshot(request.get("start", 0))
        await self._save(audience, account)
        tabs.used_at = time.time()
        private = not tabs.pages or await tabs.is_private()
        url = tabs.page.url if tabs.pages else ""
        return {"text": text, "url": url, "private": private, "typed": tabs.typed}

    async def _tabs(self, conversation: ConversationId, *, create: bool) -> Tabs:
        audience, store = audience_of(conversation), self._resources.store
        epoch = await self._drop_if_stale(audience)
        session = self._sessions.get(audience)
        if session and conversation in session.tabs:
            return session.tabs[conversation]
        if not create:
            raise ToolError(GONE)
        await self._make_room(audience)
        if not (session := self._sessions.get(audience)):
            saved = await logins.load(store, audience)
            state = {"cookies": saved.cookies, "origins": saved.origins}
            session = _Session(await self._chromium.new_context(state), epoch, saved)
            self._sessions[audience] = session
        return session.tabs.setdefault(conversation, Tabs(session.context))

    async def _drop_if_stale(self, audience: AudienceId) -> str | None:
        """Close a context whose browser has died, or whose logins were erased or have moved."""
        epoch = await logins.epoch(self._resources.store, audience)
        session = self._sessions.get(audience)
        if session and (session.epoch != epoch or not session.alive):
            del self._sessions[audience]
            await _close(session.context)
        return epoch

    async def _make_room(self, mine: AudienceId) -> None:
        if len(everyone := self._every_tabs()) < _MOST_CONVERSATIONS:
            return
        for conversation in sorted(everyone, key=lambda one: everyone[one].used_at):
            if (audience := audience_of(conversation)) == mine:
                return await self._close_tabs(conversation)
            if not self._turn(audience).locked():
                async with self._turn(audience):
                    return await self._close_tabs(conversation)
        raise ToolError("the browser is busy with other chats. Try again shortly.")

    async def _save(self, audience: AudienceId, account: AccountId | None = None) -> None:
        """Cookies after every action. Local storage is slow to read, so only on closing."""
        session = self._sessions[audience]
        if account:
            now = session.saved.but(
                accounts=session.saved.accounts | {account}, cookies=await session.context.cookies()
            )
        else:
            state = await session.context.storage_state()
            small = [o for o in state["origins"] if len(json.dumps(o)) < _MOST_STORAGE_CHARS]
            now = session.saved.but(cookies=state["cookies"], origins=small[-_MOST_STORING_SITES:])
        if now != session.saved:
            batch = self._lease.batch()
            logins.save(batch, audience, now, session.epoch)
            with contextlib.suppress(Conflict):  # they were replaced, or another worker has them
                await batch.commit()
            session.saved = now

    async def _close_tabs(self, conversation: ConversationId) -> None:
        audience = audience_of(conversation)
        if not (session := self._sessions.get(audience)) or conversation not in session.tabs:
            return
        try:
            async with asyncio.timeout(_SAVE_SECONDS):
                await session.tabs.pop(conversation).close()
                if not session.tabs and session.alive:
                    await self._save(audience)
        except (Error, TimeoutError) as error:
            log.warning("A page's local storage was not saved (%s)", type(error).__name__)
        finally:
            if not session.tabs:
                del self._sessions[audience]
                await _close(session.context)

    async def _render(self, url: str) -> Json:
        """Render a page for fetch, in a context of its own that has no one's cookies."""
        async with self._renders:
            tabs = Tabs(await self._chromium.new_context())
            try:
                await tabs.open()
                page = tabs.page
                await tabs.unless_asked(actions.go_to(page, url))
                await tabs.settle()
                with contextlib.suppress(TooSlow):  # then fetch reports that it has no text
                    shown = "document.body?.innerText.trim()"
                    await tabs.unless_asked(page.wait_for_function(shown, timeout=3000))
                html = await tabs.unless_asked(page.content()) or ""
                return {
                    "url": page.url,
                    "html": html[: self._resources.settings.fetch_max_mb << 20],
                }
            finally:
                self._rendered_at = time.time()
                await _close(tabs.context)

    async def tidy(self) -> bool:
        idle = self._resources.settings.browser_idle_seconds
        for audience in list(self._sessions):
            if not (turn := self._turn(audience)).locked():
                async with turn:
                    await self._drop_if_stale(audience)
        for conversation, tabs in self._every_tabs().items():
            turn, unused = self._turn(audience_of(conversation)), time.time() - tabs.used_at
            if unused > idle and not turn.locked():
                async with turn:
                    if unused > _FOR_AN_APPROVAL_SECONDS or not await self._awaited(
                        conversation, tabs
                    ):
                        await self._close_tabs(conversation)
        rendering = time.time() - self._rendered_at < min(idle, _AFTER_A_RENDER_SECONDS)
        return bool(self._sessions) or rendering

    async def _awaited(self, conversation: ConversationId, tabs: Tabs) -> bool:
        waiting = await approvals.pending(self._resources.store, audience_of(conversation))
        if any(a.conversation == conversation and a.tool.startswith("browser_") for a in waiting):
            tabs.awaited_at = time.time()
        # The turn needs a moment to resume once the approval is no longer pending.
        return time.time() - tabs.awaited_at < 15

    async def close(self) -> None:
        try:
            for conversation in self._every_tabs():
                await self._close_tabs(conversation)
        finally:
            await self._chromium.close()


async def _close(context: BrowserContext) -> None:
    try:
        await context.close()
    except Error as error:
        log.info("A context had already gone: %s", reason(error))
