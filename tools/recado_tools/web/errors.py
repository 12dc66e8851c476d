"""How the web fails."""

from recado_tools.tool import ToolError


class WebError(ToolError):
    """The message names the cause. It never repeats a query, or what a service said about one."""


class SiteDown(WebError):
    """The site is there, but is overloaded or broken for now."""
