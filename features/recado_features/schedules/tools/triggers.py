"""A secret URL that wakes a task."""

from recado_core.people import Role
from recado_features.schedules import scheduling, triggers
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Availability, Colour, Effect, ToolError, tool


@tool(
    Colour.GREEN,
    effect=Effect.ADDS,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="triggers",
    offer=Availability(schedules=True),
)
async def add_trigger(ctx: ToolContext, prompt: str, quiet: bool = False) -> Done:
    """Make a secret URL for a doorbell, a build or a script to call. Each call runs `prompt` with
    what was sent, and its answer comes here. With `quiet`, a run may send nothing."""
    draft = scheduling.drafted(ctx, triggers.TRIGGER, prompt, quiet=quiet, woken=True)
    trigger, url = triggers.with_new_address(draft, ctx.settings)
    with scheduling.refusals_explained():
        saved = await scheduling.save(ctx, trigger)
    # In a message of its own, which is in no history, trace or prompt.
    if not await triggers.show_address(ctx, trigger, url):
        raise ToolError("its URL is a secret, so they must first open a private chat with you.")
    return Done(
        f"{saved.result} Its URL went to them in private, and you cannot see it.",
        saved.receipt.but(buttons=()),
    )
