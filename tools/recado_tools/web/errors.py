"""How the web fails."""

import httpx

from recado_core.text.catalogue import Phrase
from recado_tools.tool import ToolError


class WebError(ToolError):
    """The message names the cause. It never repeats a query, or what a service said about one."""


class SiteDown(WebError):
    """The site is there, but is overloaded or broken for now."""


class SiteAnswered(WebError):
    """The site answered with an error's status."""

    def __init__(self, status: int) -> None:
        named = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
        super().__init__(Phrase("cause_site_answered", value=named))
        self.status = status


class SiteBusy(SiteAnswered, SiteDown):
    """The site answered 429, or with a server's error."""
