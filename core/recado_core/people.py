"""Where packages of tools import `Role` from, as docs/tools.md says."""

from recado_core.identity.people import Role

__all__ = ["Role"]
