"""Long pages that were read a moment ago, so that reading on needs no second download."""

import asyncio

from recado_core.identity.ids import AudienceId
from recado_core.process.resources import Resources
from recado_tools.web.fetch import Page

_MOST_PAGES = 20
_KEPT_SECONDS = 600


class RecentPages:
    def __init__(self, _: Resources) -> None:
        self._pages: dict[tuple[AudienceId, str], tuple[Page, asyncio.TimerHandle]] = {}

    def get(self, audience: AudienceId, url: str) -> Page | None:
        kept = self._pages.get((audience, url))
        return kept[0] if kept else None

    def keep(self, audience: AudienceId, url: str, page: Page) -> None:
        key = (audience, url)
        self._drop(key)
        timer = asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._drop, key)
        self._pages[key] = (page, timer)
        if len(self._pages) > _MOST_PAGES:
            self._drop(next(iter(self._pages)))

    def _drop(self, key: tuple[AudienceId, str]) -> None:
        if kept := self._pages.pop(key, None):
            kept[1].cancel()

    async def close(self) -> None:
        for key in list(self._pages):
            self._drop(key)
