"""The `recado` command."""

from recado_core.process import lean_imports

# Redis's client loads these if they are installed, for features that we do not use.
with lean_imports.without("opentelemetry"), lean_imports.without("cryptography"):
    import redis  # noqa: F401
