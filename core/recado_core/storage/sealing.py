"""Encrypting secrets. The key is a file, so neither Redis nor an ordinary backup can open them."""

import contextlib
import hmac
import os
import tempfile
from pathlib import Path

from recado_core.settings import Settings
from recado_core.storage.declared import Backup, wordless

_FOLDER = "keys"


class KeyLost(Exception):
    """A secret that was sealed with another key, as after restoring a backup that has no secrets."""


def seal(settings: Settings, secret: str) -> str:
    from cryptography.fernet import Fernet

    return Fernet(_key(settings.home / _FOLDER / "sealing")).encrypt(secret.encode()).decode()


def unseal(settings: Settings, sealed: str) -> str:
    from cryptography.fernet import Fernet, InvalidToken

    try:
        return Fernet(_key(settings.home / _FOLDER / "sealing")).decrypt(sealed).decode()
    except InvalidToken:
        raise KeyLost from None


def fingerprint(settings: Settings, secret: str) -> str:
    """Hash a secret, to know it again by. Without the key, guesses cannot be tried against it."""
    key = _key(settings.home / _FOLDER / "sealing")
    return hmac.new(key, secret.encode(errors="replace"), "sha256").hexdigest()[:32]


def has_key(settings: Settings) -> bool:
    return (settings.home / _FOLDER / "sealing").exists()


def _key(path: Path) -> bytes:
    if not path.exists():
        from cryptography.fernet import Fernet

        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
            draft.write(Fernet.generate_key())
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):  # another process made one first
                path.hardlink_to(draft.name)
    return path.read_bytes()


DATA = wordless(
    "the key to stored passwords", folders=(_FOLDER,), lasts="for ever", backup=Backup.WITH_SECRETS
)
