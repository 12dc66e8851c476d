"""How the installation is doing, for the overview and the metrics."""

from dataclasses import dataclass
from typing import Self

from recado_core.mailbox import console_chat, dead_letters, inbox, outbox
from recado_core.oversight import approvals, health
from recado_core.settings import Settings
from recado_core.spending import ledger, limits
from recado_core.spending.ledger import EVERYONE, Period
from recado_core.storage.store import Store


@dataclass(frozen=True)
class Status:
    parts: dict[str, health.HealthReport]
    queued: int  # messages and jobs in inboxes
    working: int  # conversations with work
    unsent: dict[str, int]  # by platform
    approvals: int
    failures: list[outbox.FailedDelivery]
    set_aside: list[dead_letters.DeadLetter]
    spent: dict[Period, float]
    budget: dict[Period, float]

    @classmethod
    async def read(cls, store: Store, settings: Settings) -> Self:
        day, conversations = ledger.today(settings), await inbox.with_work(store)
        platforms = [*settings.platforms, console_chat.PLATFORM]
        budgets = await limits.limits_on(store, settings, EVERYONE, owner=True)
        return cls(
            parts=(await health.check(store, settings)).parts,
            queued=sum([await inbox.length(store, one) for one in conversations]),
            working=len(conversations),
            unsent={platform: await outbox.length(store, platform) for platform in platforms},
            approvals=len(await approvals.pending(store)),
            failures=await outbox.failures(store),
            set_aside=await dead_letters.entries(store),
            spent={period: await ledger.spent(store, period, day) for period in Period},
            budget={limit.period: limit.usd for limit in budgets},
        )

    @property
    def workers(self) -> int:
        return sum(name.startswith("worker:") for name in self.parts)
