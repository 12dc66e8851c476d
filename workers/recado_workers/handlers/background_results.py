"""What background work sent goes into the chat's history."""

from recado_core.transcript import ChatMessage, Provenance
from recado_memory import history
from recado_workers.jobs import JobContext, handles


@handles("history.add")
async def add(ctx: JobContext) -> None:
    exchange = history.Exchange(
        account=ctx.origin.account,
        messages=(
            ChatMessage(role="user", content=str(ctx.job.data["occasion"])),
            ChatMessage(role="assistant", content=ctx.job.text),
        ),
        provenance=Provenance.model_validate(ctx.job.data["provenance"]),
    )
    await history.append(
        ctx.batch, ctx.desk.conversation, exchange, ctx.desk.settings.history_chars
    )
