"""Signing in at Google, for a calendar that refuses the app password.

Google's sign-in by code covers no calendars. So the person opens a link, and sends back the address
at which it ends (RFC 8252, with the proof key of RFC 7636).
"""

import base64
import hashlib
import secrets
from typing import Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from recado_core.identity.ids import AccountId
from recado_core.settings import Settings
from recado_core.storage import sealing
from recado_core.storage.records import Value
from recado_core.storage.store import Batch
from recado_features.accounts import connection, providers, tokens
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.connection import Connection
from recado_features.accounts.settings import ConnectionSettings
from recado_tools.mcp.config import CALLBACK

_SCOPE = "https://www.googleapis.com/auth/calendar https://www.googleapis.com/auth/carddav"
_STATE = "google-"  # tells our sign-ins from those at MCP servers, which end at the same address
_SECONDS = 86_400


class _Begun(Value):
    address: str
    state: str
    verifier: str


def is_offered(settings: Settings) -> bool:
    own = settings.section(ConnectionSettings)
    return bool(own.google_client_id and own.google_client_secret)


def _client(settings: Settings) -> dict[str, str]:
    own = settings.section(ConnectionSettings)
    secret = own.google_client_secret.get_secret_value() if own.google_client_secret else ""
    return {"client_id": own.google_client_id or "", "client_secret": secret}


def _key(account: AccountId) -> str:
    return f"connect:google:{account}"


def begin(batch: Batch, settings: Settings, account: AccountId, address: str) -> str:
    """Begin a sign-in, and give its link."""
    state, verifier = _STATE + secrets.token_hex(12), secrets.token_urlsafe(48)
    begun = _Begun(address=address, state=state, verifier=verifier)
    batch.add("SET", _key(account), sealing.seal(settings, begun.model_dump_json()), "EX", _SECONDS)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
    query = {
        "client_id": _client(settings)["client_id"],
        "redirect_uri": CALLBACK,
        "response_type": "code",
        "scope": _SCOPE,
        "access_type": "offline",
        "prompt": "consent",  # or a second sign-in brings no refresh token
        "login_hint": address,
        "state": state,
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
    }
    return f"{providers.google(settings).authorize}?{urlencode(query)}"


def ends_a_sign_in(url: str) -> bool:
    state = dict(parse_qsl(urlsplit(url).query)).get("state", "")
    return url.startswith(CALLBACK) and state.startswith(_STATE)


async def finish(
    batch: Batch, settings: Settings, account: AccountId, reached: str
) -> tuple[str, str] | None:
    """Give the address and the refresh token, or None if the sign-in was declined or is over."""
    given = dict(parse_qsl(urlsplit(reached).query))
    if not (sealed := await batch.store.redis.get(_key(account))):
        return None
    begun = _Begun.model_validate_json(sealing.unseal(settings, sealed))
    if given["state"] != begun.state or "code" not in given:
        return None
    answer = await tokens.post(
        providers.google(settings).token,
        grant_type="authorization_code",
        code=given["code"],
        code_verifier=begun.verifier,
        redirect_uri=CALLBACK,
        **_client(settings),
    )
    batch.add("DEL", _key(account))
    if answer.get("error") == "invalid_client":
        raise NotWorking("google_client")
    return (begun.address, answer["refresh_token"]) if "refresh_token" in answer else None


async def access_token(access: Access) -> str:
    settings = access.resources.settings

    async def renew(token: str) -> tokens.Answer:
        grant = {"grant_type": "refresh_token", "refresh_token": token}
        answer = await tokens.post(providers.google(settings).token, **grant, **_client(settings))
        if error := answer.get("error"):
            raise NotWorking("google_client" if error == "invalid_client" else "google_signed_out")
        return answer

    return await tokens.fresh(access, renew)


def calendar(address: str, way: Literal["password", "sign_in"]) -> Connection:
    """Make the connection to an account's calendar. One way takes the place of the other."""
    made = connection.calendar("google", address.lower())
    return made.but(name="Google Calendar", google=way)


def is_feed(settings: Settings, url: str) -> bool:
    return url.startswith(providers.google(settings).feeds)
