"""How memory fails."""


class MemoryDown(Exception):
    """Chroma or the embedder cannot be used now. The message says which, and why."""
