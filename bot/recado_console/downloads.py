"""Sending a file that someone else wrote, so that a browser never runs it."""

import re
from urllib.parse import quote

from recado_core.storage.records import storable

# Not SVG, which can hold scripts.
_IMAGES = {
    rb"\x89PNG\r\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"RIFF....WEBP": "image/webp",
}


def image_type(start: bytes) -> str | None:
    return next((kind for mark, kind in _IMAGES.items() if re.match(mark, start, re.DOTALL)), None)


def headers_for(name: str, start: bytes) -> dict[str, str]:
    return {
        "Content-Type": image_type(start) or "application/octet-stream",
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(storable(name), safe='')}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
