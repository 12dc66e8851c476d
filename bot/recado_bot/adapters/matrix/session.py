"""Signing in to Matrix. The device, its token and its keys are kept together, or made anew."""

import json
import logging
import os
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

import aiohttp
import nio

from recado_bot.adapters import base
from recado_bot.adapters.base import PlatformError, Problem
from recado_core.settings import Settings

log = logging.getLogger(__name__)
logging.getLogger("nio").setLevel(logging.ERROR)  # it warns of each error that we handle

Client = Any  # nio has no types


class SignedOut(PlatformError):
    """The homeserver no longer knows the token."""


async def call(request: Awaitable[Any]) -> Any:
    """nio returns the server's errors and raises the network's. Both become ours."""
    try:
        result = await request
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
        store_path=str(_folder(settings)),
        config=config,
    )


async def sign_in(client: Client, settings: Settings) -> None:
    folder = _folder(settings)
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
        _save(settings, client.access_token)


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


async def check(settings: Settings, *, try_password: bool = False) -> list[Problem]:
    """The password is otherwise tried only if there is no device that is still signed in."""
    client = None
    try:
        client = new_client(settings)
        if token := settings.matrix_access_token:
            await _identify(client, token.get_secret_value())
        elif try_password or not await _saved_device(client, settings):
            await log_in(client, settings)
            await call(client.logout())  # or each check would leave a device behind
    except PlatformError as error:
        fix = "Check the RECADO_MATRIX_ settings by signing in with them in a Matrix app."
        return [Problem(f"Cannot sign in: {error}.", fix)]
    finally:
        if client:
            await client.close()
    if settings.matrix_encryption:
        return []
    what = "Encryption is off, so the bot is deaf and mute in encrypted rooms, as most DMs are."
    return [Problem(what, "Unset RECADO_MATRIX_ENCRYPTION.", fatal=False)]


async def _identify(client: Client, token: str) -> Any:
    client.access_token = token
    return await call(client.whoami())


async def _saved_device(client: Client, settings: Settings) -> Any:
    try:
        saved = json.loads((_folder(settings) / "session.json").read_text())
        if saved["account"] == _account(settings):  # a token goes only to the server that gave it
            return await _identify(client, saved["token"])
    except (FileNotFoundError, ValueError, KeyError, SignedOut) as error:
        log.debug("No Matrix session to resume: %r", error)
    return None


def _has_keys(settings: Settings, me: Any) -> bool:
    store = _folder(settings) / f"{me.user_id}_{me.device_id}.db"
    return not settings.matrix_encryption or (store.exists() and store.stat().st_size > 0)


def _save(settings: Settings, token: str) -> None:
    draft = _folder(settings) / "session.draft"
    draft.touch(mode=0o600)
    with draft.open("w") as file:
        json.dump({"account": _account(settings), "token": token}, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(draft.with_suffix(".json"))


def _account(settings: Settings) -> str:
    return f"{settings.matrix_user} {settings.matrix_homeserver}"


def _folder(settings: Settings) -> Path:
    """Among the shared files, so that a standby gateway is the same device."""
    return settings.files_dir / "matrix"
