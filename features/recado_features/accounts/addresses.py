"""The addresses of mailboxes and servers, as people type them. Each raises `ValueError`."""

import re
from urllib.parse import urlsplit

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_MAIL = re.compile(rf"({_ATOM}(?:\.{_ATOM})*)@([\w-]+(?:\.[\w-]+)*)")
PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}


def mail_address(given: str) -> str:
    """A domain in another script is spelled in ASCII, so that it cannot pass for its like."""
    found = _MAIL.fullmatch(given.strip()) if len(given) <= 254 else None
    if not found or "=?" in given:  # which a mail program would decode into something else
        raise ValueError("must be a mail address, such as name@example.org")
    return f"{found[1]}@{found[2].lower().encode('idna').decode()}"


def server_url(given: str, protocol: str) -> str:
    url = urlsplit(given.strip())
    if url.scheme not in (protocol, f"{protocol}s") or not url.hostname or url.port == 0:
        raise ValueError(f"must look like {protocol}s://mail.example.org")
    if url.password:
        raise ValueError("must not hold the password")
    return f"{url.scheme}://{url.netloc}"


def calendar_url(given: str) -> str:
    url = re.sub(r"(?i)^webcals?://", "https://", given.strip())
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a URL that starts with https://, http:// or webcal://")
    return url
