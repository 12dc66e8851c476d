import contextlib
from ipaddress import ip_address
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from recado_core.settings.fields import HttpUrl, Section, Words


def endpoint(host: str, port: int) -> str:
    """Give `host:port`, spelled one way."""
    with contextlib.suppress(ValueError):  # it is a name
        host = str(ip_address(host))
    host = host.lower().rstrip(".")
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _parse_endpoint(entry: str) -> str:
    problem = f"“{entry}” must be a host and a port, as in nas.local:8080"
    try:
        url = urlsplit(entry if "://" in entry else f"//{entry}")
        port = url.port or {"http": 80, "https": 443}.get(url.scheme)
    except ValueError:
        raise ValueError(problem) from None
    if not url.hostname or not port or "*" in url.hostname or url.path.strip("/"):
        raise ValueError(problem)
    return endpoint(url.hostname, port)


class WebSettings(Section):
    """The web"""

    searxng_url: HttpUrl | None = None
    """A SearXNG server to search with."""
    fetch_allow: Words = Field(default_factory=list)
    """Private `host:port` entries that fetch, the browser and commands with network may reach."""
    fetch_timeout_seconds: float = Field(30, gt=0)
    """How long one page may take to download."""
    fetch_max_mb: int = Field(20, gt=0)
    """The largest page or PDF that is read."""
    tinyfish_search_url: HttpUrl = "https://api.search.tinyfish.ai"
    """TinyFish's search endpoint, used when `TINYFISH_API_KEY` is set."""
    tinyfish_fetch_url: HttpUrl = "https://api.fetch.tinyfish.ai"
    """TinyFish's fetch endpoint."""

    @field_validator("fetch_allow")
    @classmethod
    def _check_endpoints(cls, entries: list[str]) -> list[str]:
        return [_parse_endpoint(entry) for entry in entries]
