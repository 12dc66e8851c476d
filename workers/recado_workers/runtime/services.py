"""What the code in a worker has to work with."""

import math
from dataclasses import dataclass

from recado_core.identity.ids import ConversationId
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage.lease import Lease
from recado_core.storage.store import Store


class Services(Resources):
    def __init__(self, settings: Settings) -> None:
        from recado_workers.llm.metered import Models  # late: a backup must not load litellm

        super().__init__(settings)
        self.models = Models(self)
        self.chatted_at = -math.inf  # when it last took up a message, by `time.monotonic`


@dataclass(frozen=True)
class LockedConversation:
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
