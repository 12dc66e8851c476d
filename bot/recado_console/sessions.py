"""One-time links, sessions and the admin token. Redis holds only digests, and all of them expire."""

import hashlib
import hmac
import secrets
import time

from recado_core.oversight import audit
from recado_core.settings import Settings
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.store import Store

LINK_SECONDS = 600
SESSION_SECONDS = 7 * 86_400
_SIGNED_OUT = "console:session:ended"  # when. Each session's key holds when it began
MOST_GUESSES = 10  # from one address in a minute
# One step, so that guesses that arrive together cannot all find the count low.
_GUESS = """
if tonumber(redis.call('GET', KEYS[1]) or 0) >= tonumber(ARGV[1]) then return 0 end
if ARGV[2] == '0' then redis.call('INCR', KEYS[1]) redis.call('EXPIRE', KEYS[1], 60, 'NX') end
return 1
"""


class TooManyGuesses(Exception):
    """An address gave too many wrong tokens.

    No token from this address is looked at until its minute is over.
    """


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()


def _token(settings: Settings) -> str:
    return settings.admin_token.get_secret_value() if settings.admin_token else ""


def _session_key(settings: Settings, session: str) -> str:
    """The token is part of it, so changing the token signs everyone out."""
    return f"console:session:{_digest(session, _token(settings))}"


async def new_link(store: Store, settings: Settings) -> str:
    code = secrets.token_urlsafe(24)
    await store.redis.set(f"console:link:{_digest(code)}", 1, ex=LINK_SECONDS)
    return f"{settings.console_address}/sign-in?code={code}"


async def redeem(store: Store, code: str) -> bool:
    return bool(await store.redis.getdel(f"console:link:{_digest(code)}"))


async def is_admin_token(store: Store, settings: Settings, given: str, address: str) -> bool:
    if not (given and _token(settings)):
        return False
    right = hmac.compare_digest(_digest(given), _digest(_token(settings)))
    if not await store.redis.eval(
        _GUESS, 1, f"console:guesses:{address}", MOST_GUESSES, int(right)
    ):
        raise TooManyGuesses
    return right


async def begin(store: Store, settings: Settings, how: str) -> str:
    session, batch = secrets.token_urlsafe(32), store.batch()
    batch.add("SET", _session_key(settings, session), time.time(), "EX", SESSION_SECONDS)
    audit.note(batch, None, "console", f"signed in by {how}")
    await batch.commit()
    return session


async def is_open(store: Store, settings: Settings, session: str) -> bool:
    began, ended = await store.redis.mget(_session_key(settings, session), _SIGNED_OUT)
    return bool(session and began) and float(began) > float(ended or 0)


async def end_all(store: Store) -> None:
    """Every session is the same owner's, and one that they forgot should not outlive this."""
    batch = store.batch()
    batch.add("SET", _SIGNED_OUT, time.time(), "EX", SESSION_SECONDS)
    audit.note(batch, None, "console", "signed out")
    await batch.commit()


def form_token(session: str) -> str:
    """Every form carries it. Another site can send the cookie, but cannot read it."""
    return _digest("form", session)


def is_form_token(session: str, given: str) -> bool:
    return hmac.compare_digest(_digest(given), _digest(form_token(session)))


DATA = wordless(
    "sign-ins to the console",
    "console:session:*",
    "console:link:*",
    "console:guesses:*",
    lasts="a week",
    backup=Backup.NEVER,  # or a restore would sign in again whoever has signed out
)
