"""What "always for this site" covers: opening its pages, and nothing else."""

import re
from typing import Any
from urllib.parse import unquote

from recado_core.oversight.standing import Permission
from recado_core.text import urls
from recado_core.transcript import Mark, Provenance
from recado_tools.tool import Tool

_PLAIN_URL = re.compile(r"(?i)(?:https?://)?([a-z0-9.-]+(?::\d+)?)([/?#].{0,300})?")
_ADDRESS = re.compile(r"(?i)[/\\]{2}|https?:|@|=[a-z0-9-]+(\.[a-z0-9-]+)*\.[a-z]{2,}")


def permission_for(tool: Tool, arguments: dict[str, Any], context: Provenance) -> Permission | None:
    """Give a permission for one site, if every URL that the model composed is a plain one there."""
    if not tool.traffic.opens or tool.traffic.outward_if or Mark.OUTWARD in tool.marks:
        return None
    composed = [
        url for url in tool.traffic.opens(**arguments) if urls.exact(url) not in context.urls_found
    ]
    sites = set(map(_site_of, composed))
    site = sites.pop() if len(sites) == 1 else None
    return Permission(kind="site", site=site) if site else None


def _site_of(url: str) -> str | None:
    """A site may pass on an address that it is given, and with it the data."""
    if not (found := _PLAIN_URL.fullmatch(url)):
        return None
    return None if _ADDRESS.search(unquote(unquote(found[2] or ""))) else found[1].lower()
