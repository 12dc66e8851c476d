from pydantic import Field, SecretStr, field_validator

from recado_core.settings.fields import HttpUrl, Section, parse_local_or_hosted


class MemorySettings(Section):
    """Memory"""

    chroma_url: HttpUrl | None = None
    """An outside Chroma server. Unset, Recado runs its own, which has no port."""
    embedder: str = "local"
    """`local`, `none` for full-text recall only, or a litellm embedding model, such as
    `openai/text-embedding-3-small`. Changing it re-indexes memory."""
    embedder_api_base: HttpUrl | None = None
    """A hosted embedder's endpoint, where it is not the provider's usual one."""
    embedder_api_key: SecretStr | None = None
    """A hosted embedder's key, where it is not in the provider's usual variable."""
    capture_delay_seconds: float = Field(90, ge=0)
    """Notes are taken, in one model call, once a conversation has paused for this long."""

    @field_validator("embedder")
    @classmethod
    def _check_embedder(cls, name: str) -> str:
        return parse_local_or_hosted(name, "openai/text-embedding-3-small")
