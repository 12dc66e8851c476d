from pydantic import field_validator

from recado_core.errors import BadSchedule
from recado_core.schedules.times import parse_time
from recado_core.settings.fields import HttpUrl, Section

OFF = "off"


class NewsSettings(Section):
    """The digest and its sources"""

    owner_digest: str | None = None
    """A time, such as `07:30`, or `off`, for the first owner's digest. Each new value is applied
    once, and `/digest` changes it from there."""
    hacker_news_url: HttpUrl = "https://hacker-news.firebaseio.com/v0"
    """The root of Hacker News's API."""
    github_api_url: HttpUrl = "https://api.github.com"
    """The root of GitHub's API. `GITHUB_TOKEN` is sent to it, if that is set."""

    @field_validator("owner_digest")
    @classmethod
    def _check_time(cls, given: str | None) -> str | None:
        if given is None:
            return None
        if given.strip().lower() in (OFF, "no", "n", "false"):
            return OFF
        try:
            return f"{parse_time(given):%H:%M}"
        except BadSchedule as error:
            raise ValueError(f"{error} Or write off.") from None
