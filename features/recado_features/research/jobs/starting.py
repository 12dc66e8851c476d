"""From a request to a coordinator's turn."""

from recado_core.identity.ids import background_conversation, new_id
from recado_core.mailbox import activity, discussion
from recado_core.settings.models import Tier
from recado_core.text.markdown import shorten
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_features.research import (
    COORDINATOR,
    RESEARCH,
    START,
    ResearchRequest,
    board,
    progress,
    roles,
)
from recado_features.research.board import Board
from recado_tools.gates.rule_of_two import found_in
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.turns import prompt, tasks
from recado_workers.turns.entries import Task

_MOST_AT_ONCE = 10  # for one audience
_DEEPER = (
    "\n[They have read the earlier report on this, and pressed “Go deeper”. Look into what it left "
    "open, unchecked or in dispute, and add detail.]"
)

hooks.task_discarded.append(lambda batch, turn: board.close(batch, turn.id))


@handles(RESEARCH)
async def command(ctx: JobContext) -> None:
    await start(ctx, ResearchRequest(request=ctx.job.text, provenance=Provenance()))


@handles(START)
async def start(ctx: JobContext, asked: ResearchRequest) -> None:
    """Runs in the chat's conversation, to gather what led to the request."""
    locked, origin, quote = ctx.locked, ctx.origin, ctx.job.quote
    question = ctx.job.text.strip() or (quote.text if quote else "")
    if not question:
        return ctx.say("research_what")
    open_turns = await activity.open_turns(locked.store, origin.audience)
    running = sum(f"-b{COORDINATOR}" in turn.conversation for turn in open_turns)
    if running >= _MOST_AT_ONCE:
        return ctx.say("research_too_many", count=running)
    prefix = await prompt.prefix(locked, origin, ctx.asker)
    briefing, briefed = await prompt.briefing(locked, origin, ctx.asker, question)
    provenance = prefix.provenance | briefed | asked.provenance
    if len(prefix.messages) > 1:
        provenance |= Provenance(marks=frozenset([Mark.PRIVATE]))
    provenance |= found_in(asked.request, provenance)
    others = [remark.line for remark in await discussion.recent(locked.store, origin)]
    others += (
        [f"> Replied to, {quote.author or 'you'}: {shorten(quote.text, 2000)}"] if quote else []
    )
    if others:
        briefing += "\n[The discussion that led to this:]\n" + "\n".join(others)
        provenance |= Provenance(marks=frozenset([Mark.UNTRUSTED, Mark.PRIVATE]))
        provenance |= found_in("\n".join(others), provenance)
    briefing += _DEEPER * asked.deeper
    task = Task(
        kind=COORDINATOR,
        tier=Tier.COMPLEX,
        only_tools=("delegate",),
        max_steps=4,
        quiet=True,
        internal=True,
    )
    turn = tasks.start(
        ctx.batch,
        background_conversation(origin.audience, new_id(COORDINATOR)),
        origin,
        task,
        prefix=[ChatMessage(role="system", content=roles.COORDINATOR), *prefix.messages[1:]],
        request=question,
        briefing=briefing,
        provenance=provenance,
    )
    progress.show(ctx.batch, origin, turn.id, question, Board())
