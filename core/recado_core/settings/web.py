from pydantic import Field

from recado_core.settings.fields import HttpUrl, Section, Words


class WebSettings(Section):
    """The web"""

    searxng_url: HttpUrl | None = None
    """A SearXNG server to search with."""
    fetch_allow: Words = Field(default_factory=list)
    """Private `host:port` entries that fetch and the browser may reach."""
