"""What the code in a worker has to work with."""

from dataclasses import dataclass

from recado_core.ids import ConversationId
from recado_core.lease import Lease, Leases
from recado_core.settings import Settings
from recado_core.store import Store
from recado_workers.models.metered import Models


@dataclass(frozen=True)
class Services:
    """One for each process."""

    settings: Settings
    store: Store
    leases: Leases
    models: Models

    @classmethod
    def connect(cls, settings: Settings) -> "Services":
        store = Store(settings.store_url)
        return cls(settings, store, Leases(store), Models(settings, store))

    async def close(self) -> None:
        self.leases.close()
        await self.store.close()


@dataclass(frozen=True)
class Desk:
    """A conversation whose lease this worker holds."""

    services: Services
    conversation: ConversationId
    lease: Lease

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @property
    def store(self) -> Store:
        return self.services.store
