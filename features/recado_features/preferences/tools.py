"""The model sets a person's name, place and language."""

import contextlib

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.storage.records import Text
from recado_features.preferences.changing import change
from recado_features.preferences.profile import WantedProfile
from recado_tools.context import ToolContext
from recado_tools.dictation import Errand, Unread
from recado_tools.outcomes import Done
from recado_tools.tool import Colour, Tool, ToolError, tool


class Profile(Errand):
    """They say what to call them, where they now live or keep time, or which language to use."""

    name: Text = Field("", description="what to call them, if they say")
    town: Text = Field("", description="as Town, Country, if they say")
    language: Text = Field("", description="the one to answer in, if they ask for one")


async def _assess(ctx: ToolContext, one: Tool, **given: str) -> Tool:
    """Decide whether a change to the profile needs a tap.

    Only they can change this, so with others' text in view it is dictated or it asks.
    """
    if not ctx.has_read_others:
        return one
    with contextlib.suppress(Unread):  # then it asks
        errands = await ctx.dictation.errands(Profile, {})
        if profile := ctx.dictation.take(errands, like=" ".join(given.values())):
            return one.as_dictated(**dict(profile))
    return one.outward()


@tool(Colour.GREEN, safe_to_repeat=True, assess=_assess)
async def set_profile(ctx: ToolContext, name: str = "", town: str = "", language: str = "") -> Done:
    """Set what to call them, the town whose time they keep, or the language to answer in."""
    if not (name or town or language):
        raise ToolError("give a name, a town or a language.")
    outcome = await change(ctx, WantedProfile(name=name, place=town, language=language))
    if outcome.problems:
        raise ToolError(" ".join(outcome.problems))
    buttons = tuple(button for row in outcome.buttons for button in row)
    return Done(
        " ".join(outcome.said).replace("\\", ""),
        Receipt(text="\n".join(outcome.said), buttons=buttons),
    )
