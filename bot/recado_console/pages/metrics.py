"""/metrics, in Prometheus's text format. No label names a person."""

from collections.abc import Mapping
from operator import attrgetter

from starlette.responses import Response

from recado_console.status import Status
from recado_console.visit import Visit
from recado_core.oversight import traces
from recado_core.spending import ledger
from recado_core.spending.ledger import Period
from recado_core.storage.records import storable

_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


async def show(visit: Visit) -> Response:
    store, lines = visit.store, list[str]()
    status = await Status.read(store, visit.settings)
    rows = await ledger.details(store, Period.MONTH, ledger.today(visit.settings))

    def gauge(name: str, meaning: str, value: float | Mapping[str, float], by: str = "") -> None:
        lines.extend([f"# HELP recado_{name} {meaning}", f"# TYPE recado_{name} gauge"])
        if isinstance(value, Mapping):
            for label, amount in value.items():
                lines.append(f'recado_{name}{{{by}="{label.translate(_ESCAPES)}"}} {amount}')
        else:
            lines.append(f"recado_{name} {value}")

    up = {
        n: int(not part.problem)
        for n, part in status.parts.items()
        if ":" not in n and n != "worker"
    }
    gauge("healthy", "1 if /healthz is.", int(not any(p.problem for p in status.parts.values())))
    gauge("up", "1 for a part that has no problem.", up, "part")
    gauge("workers", "Worker processes that are alive.", status.workers)
    gauge("queue_depth", "Messages and jobs that wait for a worker.", status.queued)
    gauge("conversations_active", "Conversations that have work.", status.working)
    gauge("outbox_depth", "Messages that wait to be sent.", status.unsent, "platform")
    gauge("approvals_pending", "Approvals that wait for a person.", status.approvals)
    gauge("deliveries_failed", "Failed deliveries that are listed.", len(status.failures))
    gauge("turns_set_aside", "Set-aside turns that are listed.", len(status.set_aside))
    gauge("traces", "Traces that are kept.", await traces.count(store))
    for name, meaning, amounts in (
        ("spent_usd", "Spent so far in the period.", status.spent),
        ("budget_usd", "The installation's budget.", status.budget),
    ):
        gauge(name, meaning, {period.value: usd for period, usd in amounts.items()}, "period")
    for by in ("model", "purpose"):
        gauge(f"{by}_spent_usd", "Spent this month.", ledger.summed(rows, attrgetter(by)), by)
    return Response(storable("\n".join(lines)) + "\n", media_type="text/plain; version=0.0.4")
