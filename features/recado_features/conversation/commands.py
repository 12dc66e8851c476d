"""/new"""

from recado_core.mailbox import activity, discussion
from recado_features.conversation import NEW
from recado_memory import history
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.turns import journal
from recado_workers.turns.ending import cancel_parked


@handles(NEW)
async def new(ctx: JobContext) -> None:
    locked = ctx.locked
    # A parked turn would bring the old conversation back when it ended.
    for parked in await activity.open_turns(locked.store, ctx.origin.audience):
        mine = ctx.asker.is_owner or parked.origin.person == ctx.origin.person
        if parked.conversation != locked.conversation or not mine:
            continue
        if turn := await journal.load(locked.store, parked.id):
            await cancel_parked(ctx.batch, turn)
    history.clear(ctx.batch, locked.conversation)
    if not ctx.origin.chat.private:
        await discussion.clear(ctx.batch, ctx.origin)
    ctx.say("new_conversation")
