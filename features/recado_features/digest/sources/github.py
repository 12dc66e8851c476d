"""GitHub. Only public repositories, whatever the operator's token could see."""

import os
import re
import time
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx
from pydantic import Base64Bytes, BaseModel

from recado_core.process import clock
from recado_core.process.resources import Resources
from recado_core.text.markdown import shorten
from recado_features.digest.settings import NewsSettings
from recado_tools.web.errors import WebError
from recado_tools.web.providers import PAUSE_SECONDS, Refusal, Shape, WebProvider
from recado_tools.web.rates import Rate, RateLimited
from recado_tools.web.story import Story
from recado_tools.workspace import textfiles

_NAME = re.compile(
    r"(?:(?:https?://)?(?:www\.)?github\.com/)?([\w-]{1,100}/(?!\.+(?:/|$))[\w.-]{1,100}?)"
    r"(?:\.git)?(?:[/?#].*)?",
    re.ASCII,
)
_MISSING = "GitHub has no public repository of that name"
_ADVICE = {
    401: "The owner should check GITHUB_TOKEN",
    422: "It does not accept that search: check the language's name",
}


class _License(BaseModel):
    spdx_id: str | None = None


class _Repository(BaseModel):
    full_name: str
    html_url: str
    private: bool
    description: str | None = None
    language: str | None = None
    stargazers_count: int = 0
    forks_count: int = 0
    open_issues_count: int = 0
    license: _License | None = None
    pushed_at: str | None = None
    archived: bool = False

    def as_story(self) -> Story:
        facts = [
            f"{self.stargazers_count} stars, {self.forks_count} forks",
            f"{self.open_issues_count} open issues and pull requests",
            self.language,
            self.license and self.license.spdx_id,
            self.pushed_at and f"last push {self.pushed_at[:10]}",
            self.archived and "archived",
        ]
        about = shorten(self.description or "", 300)
        return Story(self.full_name, self.html_url, about, ", ".join(str(f) for f in facts if f))


class _Found(BaseModel):
    items: list[_Repository]
    incomplete_results: bool = False


class _Readme(BaseModel):
    content: Base64Bytes


def _pause_for(response: httpx.Response) -> float | None:
    """GitHub says "slow down" with a 403 as well as with a 429."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 1)
    limited = response.status_code == 429 or "rate limit" in response.text.lower()
    return PAUSE_SECONDS if limited else None


async def _ask(resources: Resources, shape: type[Shape], path: str, **params: Any) -> Shape:
    headers = {"Accept": "application/vnd.github+json"}
    if token := os.environ.get("GITHUB_TOKEN", "").strip():
        headers["Authorization"] = f"Bearer {token}"
    if path.startswith("/search/"):
        rate = Rate("GitHub search", {60: 30 if token else 10})
    else:
        rate = Rate("GitHub", {3600: 5000 if token else 60})
    url = resources.settings.section(NewsSettings).github_api_url + path
    try:
        return await WebProvider(rate, _ADVICE, _pause_for).ask(
            resources.store,
            shape,
            "GET",
            url,
            params=params,
            headers=headers,
            follow_redirects=True,
        )
    except RateLimited as error:
        if token:
            raise
        raise WebError(f"{error}. The owner can raise it by setting GITHUB_TOKEN") from None


async def trending(
    resources: Resources, days: int, language: str, count: int
) -> tuple[list[Story], bool]:
    """The most starred of the repositories made in the last `days`, since the API has no list of
    what is trending; and whether the search was complete."""
    if not re.fullmatch(r"[\w+#.' -]{0,30}", language := language.strip()):
        raise WebError("that is not the name of a programming language")
    since = datetime.fromtimestamp(clock.now(), UTC) - timedelta(days)
    query = f"created:>={since:%Y-%m-%d} is:public" + (
        f' language:"{language}"' if language else ""
    )
    found = await _ask(
        resources,
        _Found,
        "/search/repositories",
        q=query,
        sort="stars",
        order="desc",
        per_page=count,
    )
    return [one.as_story() for one in found.items if not one.private], not found.incomplete_results


def repository_name(given: str) -> str:
    if not (found := _NAME.fullmatch(given.strip())):
        raise WebError("name the repository as owner/name, or by its URL")
    return found[1]


async def repository(resources: Resources, name: str) -> Story:
    try:
        found = await _ask(resources, _Repository, f"/repos/{name}")
    except Refusal as refusal:
        raise WebError(_MISSING) if refusal.status == 404 else refusal from None
    if found.private:
        raise WebError(_MISSING)
    return found.as_story()


async def readme(resources: Resources, public: Story) -> str:
    """Fetch the README of a repository that `trending` or `repository` gave.

    Empty if it has none.
    """
    try:
        found = await _ask(resources, _Readme, f"/repos/{public.title}/readme")
    except Refusal as refusal:
        if refusal.status != 404:
            raise
        return ""
    decoded = textfiles.decode(found.content)
    return decoded.text if decoded else ""
