"""Cross-signing, which nio lacks. Apps withhold keys from a device that its account has not signed.

The account's master key signs its self-signing key, and that signs the device.
"""

import base64
import hashlib
import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nio
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from recado_bot.adapters.base import AppProblem, Refused
from recado_bot.adapters.matrix import session
from recado_bot.adapters.matrix.reading import field
from recado_bot.adapters.matrix.session import Client, request
from recado_core.settings import Settings

log = logging.getLogger(__name__)
Json = dict[str, Any]

_USES = ("master", "self_signing", "user_signing")
FOREIGN = AppProblem(
    "The bot's account has cross-signing keys that Recado does not hold, so it cannot sign its "
    "device, and some apps will not talk to it in encrypted rooms.",
    "Restore files/matrix from a backup, or run `recado init`, choose Matrix and agree to replace "
    "them.",
    fatal=False,
)


@dataclass(frozen=True)
class _Identity:
    user: str
    keys: dict[str, Ed25519PrivateKey]

    def public(self, use: str) -> str:
        return _encoded(self.keys[use].public_key().public_bytes_raw())

    def signed(self, content: Json, use: str) -> Json:
        bare = {name: v for name, v in content.items() if name not in ("signatures", "unsigned")}
        signature = self.keys[use].sign(nio.Api.to_canonical_json(bare).encode())
        return bare | {
            "signatures": {self.user: {f"ed25519:{self.public(use)}": _encoded(signature)}}
        }

    def published(self, use: str) -> Json:
        key = self.public(use)
        return self.signed(
            {"user_id": self.user, "usage": [use], "keys": {f"ed25519:{key}": key}}, "master"
        )

    def is_among(self, known: Json, use: str) -> bool:
        return bool(field(known, f"{use}_keys", self.user, "keys") == self.published(use)["keys"])


async def sign_device(client: Client, settings: Settings) -> None:
    """Makes an identity if the account has none, and never replaces one."""
    known, ours = await _known(client), _load(settings, client.user_id)
    if _is_anothers(known, ours, client.user_id):
        return log.warning("matrix: %s", FOREIGN)
    # A homeserver stores the keys one by one, so it may hold only the first of ours.
    if not (ours and ours.is_among(known, "self_signing")):
        ours = await _publish(client, settings, known)
    device = field(known, "device_keys", client.user_id, client.device_id)
    own_keys = client.olm.account.identity_keys
    # Whatever else the homeserver lists under our device's name is not ours to vouch for.
    if field(device, "keys") != {
        f"{kind}:{client.device_id}": key for kind, key in own_keys.items()
    }:
        raise Refused("the homeserver lists other keys for this device")
    if not field(device, "signatures", client.user_id, f"ed25519:{ours.public('self_signing')}"):
        signed = {client.user_id: {client.device_id: ours.signed(device, "self_signing")}}
        if failures := (await request(client, "POST", "/keys/signatures/upload", signed)).get(
            "failures"
        ):
            raise Refused(f"the homeserver refused the signature: {failures}")
        log.info("Cross-signed the Matrix device %s", client.device_id)


async def is_foreign(client: Client, settings: Settings) -> bool:
    return _is_anothers(await _known(client), _load(settings, client.user_id), client.user_id)


def _is_anothers(known: Json, ours: _Identity | None, user: str) -> bool:
    return bool(field(known, "master_keys", user)) and not (ours and ours.is_among(known, "master"))


async def replace(settings: Settings) -> None:
    """Replace the bot's cross-signing keys.

    Only for when the operator has agreed. The gateway signs its device when it next starts.
    """
    async with session.visiting(settings) as client:
        await _publish(client, settings, await _known(client))


async def _publish(client: Client, settings: Settings, known: Json) -> _Identity:
    """Sends no key that the account has or had: Synapse fails on one that it has seen."""
    ours = _load(settings, client.user_id)
    if ours is None or _is_anothers(known, ours, client.user_id):
        ours = _Identity(client.user_id, {use: Ed25519PrivateKey.generate() for use in _USES})
        # Kept first: an identity that was published and then lost would be a foreign one.
        seeds = {use: key.private_bytes_raw().hex() for use, key in ours.keys.items()}
        session.keep(_file(settings, ours.user), seeds)
    path = "/keys/device_signing/upload"
    keys = {f"{use}_key": ours.published(use) for use in _USES if not ours.is_among(known, use)}
    answer = await request(client, "POST", path, keys)
    if "flows" in answer and settings.matrix_password:
        proof = {
            "type": "m.login.password",
            "session": answer.get("session"),
            "identifier": {"type": "m.id.user", "user": ours.user},
            "password": settings.matrix_password.get_secret_value(),
        }
        answer = await request(client, "POST", path, keys | {"auth": proof})
    if "flows" in answer:
        raise Refused(answer.get("error") or "the homeserver wants the account's password for that")
    return ours


async def _known(client: Client) -> Json:
    return await request(client, "POST", "/keys/query", {"device_keys": {client.user_id: []}})


def _load(settings: Settings, user: str) -> _Identity | None:
    try:
        seeds = json.loads((path := _file(settings, user)).read_text())
        keys = {
            use: Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seeds[use])) for use in _USES
        }
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        log.error("%s is damaged", path)
        return None
    return _Identity(user, keys)


def _file(settings: Settings, user: str) -> Path:
    name = hashlib.sha256(user.encode()).hexdigest()[:12]
    return session.folder_of(settings) / f"cross-signing-{name}.json"


def _encoded(raw: bytes) -> str:
    return base64.b64encode(raw).decode().rstrip("=")
