"""/new"""

from recado_core import activity, discussion
from recado_core.people import Role
from recado_memory import history
from recado_workers.jobs import JobContext, handles
from recado_workers.turns import journal
from recado_workers.turns.ending import cancel_parked


@handles("command.new")
async def new(ctx: JobContext) -> None:
    desk = ctx.desk
    if ctx.asker.role is Role.GUEST:  # the conversation is the whole group's
        return ctx.say("members_only")
    # A parked turn would bring the old conversation back when it ended.
    for parked in await activity.open_turns(desk.store, ctx.origin.audience):
        mine = ctx.asker.is_owner or parked.origin.person == ctx.origin.person
        if parked.conversation != desk.conversation or not mine:
            continue
        if turn := await journal.load(desk.store, parked.id):
            await cancel_parked(ctx.batch, turn)
    history.clear(ctx.batch, desk.conversation)
    if not ctx.origin.chat.private:
        await discussion.clear(ctx.batch, ctx.origin)
    ctx.say("new_conversation")
