"""What a process has one of: its settings, its connections, and whatever is costly to make."""

from collections.abc import Callable
from typing import Any, Protocol, Self, TypeVar

from recado_core.oversight.redaction import Redactor
from recado_core.settings import Settings
from recado_core.storage.lease import Leases
from recado_core.storage.store import Store


class Resource(Protocol):
    async def close(self) -> None: ...


R = TypeVar("R", bound=Resource)


class Resources:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings.store_url)
        self.leases = Leases(self.store)
        self.redact = Redactor(settings)
        self._made: dict[object, Any] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def get(self, kind: Callable[["Resources"], R]) -> R:
        """The one `kind(self)`, made on first use and closed with the process."""
        if kind not in self._made:
            self._made[kind] = kind(self)
        made: R = self._made[kind]
        return made

    async def close(self) -> None:
        for resource in reversed(list(self._made.values())):
            await resource.close()
        self.leases.close()
        await self.store.close()
