from recado_core.settings.fields import HttpUrl, Section


class MemorySettings(Section):
    """Memory"""

    chroma_url: HttpUrl | None = None
    """An outside Chroma server. Unset, Recado runs its own on loopback."""
