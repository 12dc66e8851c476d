import hashlib
import os
from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr, field_validator

from recado_core.identity.ids import AudienceId
from recado_core.settings.fields import Folder, Section

_LONGEST_SOCKET_PATH = 100


def default_home() -> Path:
    return platformdirs.user_data_path("recado")


class StorageSettings(Section):
    """Storage"""

    home: Folder = Field(default_factory=default_home)
    """All stored data. The default is the platform's user data folder."""
    cache_dir: Folder = Field(default_factory=lambda: platformdirs.user_cache_path("recado"))
    """Local models. The default is the platform's user cache folder."""
    redis_url: SecretStr | None = None
    """An outside Redis, 7.0 or newer. Unset, Recado runs its own on a private socket."""
    min_free_mb: int = Field(100, ge=0)
    """With less disk space than this, messages wait until there is more, and owners are told."""
    backup_days: int = Field(7, ge=0)
    """How many days of daily backups are kept, in the home's `backups`. 0 makes none."""
    download_days: float = Field(0, ge=0)
    """Delete a file that someone sent after this many days in `received/`. 0 keeps it."""
    files_quota_mb: int = Field(20_000, gt=0)
    """How much the files of one person or one group may take."""
    guest_quota_mb: int = Field(200, ge=0)
    """How much of a group's quota the files of one guest may take."""

    @field_validator("redis_url")
    @classmethod
    def _check_redis_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("must look like redis://host:6379/0")
        return url

    @property
    def files_dir(self) -> Path:
        return self.home / "files"

    @property
    def backups_dir(self) -> Path:
        return self.home / "backups"

    def workspace(self, audience: AudienceId) -> Path:
        return self.files_dir / "workspaces" / audience

    @property
    def run_dir(self) -> Path:
        """Give the folder for sockets.

        Their paths are short by law, so a long home cannot hold them.
        """
        inside = self.home / "run"
        if len(os.fsencode(inside / "redis.sock")) <= _LONGEST_SOCKET_PATH:
            return inside
        digest = hashlib.sha256(os.fsencode(self.home)).hexdigest()[:16]
        return Path("/tmp", f"recado-{os.getuid()}-{digest}").resolve()

    @property
    def store_url(self) -> str:
        if self.redis_url:
            return self.redis_url.get_secret_value()
        return (self.run_dir / "redis.sock").as_uri().replace("file:", "unix:", 1)
