"""Using the browser from any process."""

import base64
import shutil
from typing import Any

from recado_core.identity.ids import AudienceId, ConversationId
from recado_core.settings import Settings
from recado_core.storage.records import Text, Value
from recado_core.storage.store import Store
from recado_tools import hosting
from recado_tools.tool import InDoubt, ToolError

HOST = "browser"
GONE = (
    "no page is open: either none was opened, or the page is gone because the browser restarted "
    "or sat idle. Logins are kept. Start again with browser_navigate."
)
CHANGED = (
    "the page has changed since this action was checked, so it was not done. "
    "Take a new browser_snapshot."
)
_SECONDS = 90
_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


class Target(Value):
    """What an action would act on."""

    url: Text  # the page's
    label: Text  # such as: button "Pay"
    link: Text = ""  # where it leads, if it is a plain link
    submits: bool = False
    private: bool  # the site may know who this is
    typed: bool  # the model has put text into this conversation's pages
    fingerprint: str  # changes with the document, the element or what its form would send
    surroundings: str  # changes with the words around it, such as a price


class OpenPage(Value):
    conversation: ConversationId
    audience: AudienceId
    url: Text
    title: Text
    used_at: float


def program(settings: Settings) -> str | None:
    names = [settings.browser_path] if settings.browser_path else _PROGRAMS
    return next(filter(None, map(shutil.which, names)), None)


async def ask(store: Store, action: str, /, **request: Any) -> hosting.Json:
    try:
        return await hosting.ask(store, HOST, {"action": action, **request}, _SECONDS)
    except hosting.HostLost:
        raise InDoubt(
            "the browser crashed, and the page is gone. The action may or may not have happened: "
            "check before you repeat it."
        ) from None
    except TimeoutError:
        raise InDoubt(f"the browser did not answer in {_SECONDS} s.") from None


async def open_pages(store: Store) -> list[OpenPage]:
    """List each conversation's current page.

    Looking neither starts the browser nor keeps it open.
    """
    return [OpenPage(**page) for page in (await _look(store, "list")).get("pages", [])]


async def picture(store: Store, conversation: ConversationId) -> bytes | None:
    """A JPEG of that page as it is now. None if it is closed, or cannot be drawn just now."""
    jpeg = (await _look(store, "picture", conversation=conversation)).get("jpeg")
    return base64.b64decode(jpeg) if jpeg else None


async def _look(store: Store, action: str, **request: Any) -> hosting.Json:
    if not await hosting.is_up(store, HOST):
        return {}
    try:
        return await hosting.ask(store, HOST, {"action": action, **request}, 10, wake=False)
    except (ToolError, TimeoutError):
        return {}  # there is nothing to show, which is what the caller is told
