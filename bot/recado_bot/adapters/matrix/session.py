"""Signing in to Matrix. The device, its token and its keys are kept together, or made anew."""

import contextlib
import json
import logging
from collections.abc import AsyncIterator, Awaitable
from pathlib import Path
from typing import Any

import aiohttp
import nio

from recado_bot.adapters import base
from recado_bot.adapters.base import PlatformError
from recado_core.settings import Settings
from recado_core.storage import atomic

log = logging.getLogger(__name__)
logging.getLogger("nio").setLevel(logging.ERROR)  # it warns of each error that we handle

Client = Any  # nio has no types


class SignedOut(base.NotConnected):
    """The homeserver no longer knows the token."""


async def call(request: Awaitable[Any]) -> Any:
    """nio returns the server's errors and raises the network's. Both become ours."""
    try:
        result = await request
    except aiohttp.ClientConnectorError as error:
        raise base.NotConnected(str(error)) from None
    except (aiohttp.ClientError, OSError, nio.LocalProtocolError, nio.EncryptionError) as error:
        raise PlatformError(str(error) or type(error).__name__) from None
    response = result[0] if isinstance(result, tuple) else result
    http = response.transport_response
    status = http.status if http else 200
    if status < 400 and not isinstance(response, nio.ErrorResponse):
        return result
    code = getattr(response, "status_code", None) or f"HTTP {status}"
    reason = f"{getattr(response, 'message', 'failed')} ({code})"
    if status == 429:
        header = http.headers.get("Retry-After", "")
        milliseconds = getattr(response, "retry_after_ms", None) or 5000
        raise base.SlowDown(float(header) if header.isdecimal() else milliseconds / 1000)
    kinds = {401: SignedOut, 404: base.MessageGone, 413: base.TooBig}
    raise kinds.get(status, base.Refused if 400 <= status < 500 else PlatformError)(reason)


async def request(client: Client, method: str, path: str, body: object = None) -> dict[str, Any]:
    """Make a request that nio has no call for.

    A demand for the password is returned: it has `flows`.
    """
    headers = {"Authorization": f"Bearer {client.access_token}", "Content-Type": "application/json"}
    try:
        async with await client.send(
            method, f"/_matrix/client/v3{path}", json.dumps(body or {}), headers, timeout=30
        ) as response:
            answer: dict[str, Any] = await response.json(content_type=None)
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise PlatformError(str(error) or type(error).__name__) from None
    if response.status < 400 or "flows" in answer:
        return answer
    passing = response.status in (401, 429) or response.status >= 500
    raise (PlatformError if passing else base.Refused)(
        f"{answer.get('error')} ({answer.get('errcode')})"
    )


def new_client(settings: Settings, *, with_keys: bool = False) -> Client:
    has_password = settings.matrix_user and settings.matrix_password
    if not (settings.matrix_homeserver and (has_password or settings.matrix_access_token)):
        raise PlatformError(
            "set RECADO_MATRIX_HOMESERVER, RECADO_MATRIX_USER and RECADO_MATRIX_PASSWORD"
        )
    url = settings.matrix_homeserver.strip().rstrip("/")
    config = nio.AsyncClientConfig(
        store=nio.store.SqliteStore,
        encryption_enabled=with_keys and settings.matrix_encryption,
        max_limit_exceeded=0,  # it would otherwise retry for ever, out of delivery's sight
        max_timeouts=0,
    )
    return nio.AsyncClient(
        url if "://" in url else f"https://{url}",
        settings.matrix_user or "",
        store_path=str(folder_of(settings)),
        config=config,
    )


async def sign_in(client: Client, settings: Settings) -> None:
    folder = folder_of(settings)
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    if token := settings.matrix_access_token:
        me = await _identify(client, token.get_secret_value())
        if settings.matrix_encryption and not me.device_id:
            raise PlatformError("RECADO_MATRIX_ACCESS_TOKEN has no device, so it cannot encrypt")
        client.restore_login(me.user_id, me.device_id or "none", client.access_token)
    elif (me := await _saved_device(client, settings)) and _has_keys(settings, me):
        client.restore_login(me.user_id, me.device_id, client.access_token)
    else:
        # Others would refuse new keys under an old device's name, so it is a new device.
        await log_in(client, settings)
        log.info("Signed in to Matrix as the new device %s", client.device_id)
        keep(folder / "session.json", {"account": _account(settings), "token": client.access_token})


async def log_in(client: Client, settings: Settings) -> None:
    assert settings.matrix_password
    client.access_token = client.device_id = ""
    try:
        await call(client.login(settings.matrix_password.get_secret_value(), "Recado"))
    except base.MessageGone:
        cause = "no homeserver is at that URL. It is often https://matrix.DOMAIN"
        raise PlatformError(cause) from None
    except base.Refused as error:
        cause = f"{error}. Check RECADO_MATRIX_USER and RECADO_MATRIX_PASSWORD"
        raise PlatformError(cause) from None


@contextlib.asynccontextmanager
async def visiting(settings: Settings, *, try_password: bool = False) -> AsyncIterator[Client]:
    """A client that disturbs no running gateway, and leaves no device behind.

    The password is otherwise tried only if there is no device that is still signed in.
    """
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback((client := new_client(settings)).close)
        if token := settings.matrix_access_token:
            client.user_id = (await _identify(client, token.get_secret_value())).user_id
        elif not try_password and (me := await _saved_device(client, settings)):
            client.user_id = me.user_id
        else:
            await log_in(client, settings)
            stack.push_async_callback(lambda: call(client.logout()))
        yield client


async def _identify(client: Client, token: str) -> Any:
    client.access_token = token
    return await call(client.whoami())


async def _saved_device(client: Client, settings: Settings) -> Any:
    try:
        saved = json.loads((folder_of(settings) / "session.json").read_text())
        if saved["account"] == _account(settings):  # a token goes only to the server that gave it
            return await _identify(client, saved["token"])
    except (FileNotFoundError, ValueError, KeyError, SignedOut) as error:
        log.debug("No Matrix session to resume: %r", error)
    return None


def _has_keys(settings: Settings, me: Any) -> bool:
    store = folder_of(settings) / f"{me.user_id}_{me.device_id}.db"
    return not settings.matrix_encryption or (store.exists() and store.stat().st_size > 0)


def keep(path: Path, secrets: object) -> None:
    atomic.write(path, json.dumps(secrets).encode(), private=True)


def _account(settings: Settings) -> str:
    return f"{settings.matrix_user} {settings.matrix_homeserver}"


def folder_of(settings: Settings) -> Path:
    """Among the shared files, so that a standby gateway is the same device."""
    return settings.files_dir / "matrix"
