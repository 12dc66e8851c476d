"""The model sets a person's name, place and language."""

from recado_core.identity.profile import Wanted
from recado_core.transcript import Mark
from recado_features.preferences.changing import change
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, ToolError, tool


@tool(Colour.GREEN, safe_to_repeat=True)
async def set_profile(ctx: ToolContext, name: str = "", town: str = "", language: str = "") -> str:
    """Set what to call them, the town whose time they keep, or the language to answer in."""
    if not (name or town or language):
        raise ToolError("give a name, a town or a language.")
    given = f"{name} {town.partition(',')[0]} {language}"
    if Mark.UNTRUSTED in ctx.provenance.marks and not ctx.is_their_words(given):
        raise ToolError("only they can change this. Use the very words of their message.")
    outcome = await change(ctx, Wanted(name=name, place=town, language=language))
    if outcome.problems:
        raise ToolError(" ".join(outcome.problems))
    ctx.confirm("\n".join(outcome.said), outcome.buttons)
    return "Set. They have been shown: " + " ".join(outcome.said).replace("\\", "")
