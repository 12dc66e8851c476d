"""Load a family of tools, or a skill, only when it is needed."""

import asyncio
import itertools
import sys
from collections.abc import Iterable

from recado_core.settings import Settings
from recado_core.text.markdown import shorten
from recado_core.transcript import Provenance
from recado_tools.context import ToolContext
from recado_tools.registry import may_use
from recado_tools.skills import catalogue
from recado_tools.tool import Colour, Effect, Tool, ToolError, tool
from recado_tools.workspace import textfiles

_INDEX_CHARS = 1400


def _entries(settings: Settings, tools: Iterable[Tool]) -> dict[str, str]:
    """A family is described by the first line of its module's docstring, unless it says otherwise."""
    entries = {
        one.family: one.about
        or (sys.modules[one.function.__module__].__doc__ or "").partition("\n")[0]
        for one in tools
        if one.family and not one.offer.everyday
    }
    working = (skill for skill in catalogue.every_skill(settings) if not skill.problem)
    return entries | {f"skill:{skill.name}": skill.description for skill in working}


def index(settings: Settings, tools: Iterable[Tool]) -> str:
    """A line for each, for the system prompt. However many there are, it stays small."""
    entries, lines = _entries(settings, tools), ["More that you can `load`:"]
    width = max(_INDEX_CHARS // max(len(entries), 1), 70)
    for name, about in entries.items():
        if sum(map(len, lines)) > _INDEX_CHARS:
            lines.append('- and more: load "?" to list them')
            break
        lines.append(shorten(f"- {name}: {about}", min(width, 250)))
    return "\n".join(lines)


@tool(Colour.GREEN, effect=Effect.READS, safe_to_repeat=True)
async def load(ctx: ToolContext, name: str, file: str = "") -> str:
    """Load a family of tools, a skill, or one of a skill's files."""
    private = ctx.origin.chat.private
    usable = [
        t for t in ctx.tools.values() if may_use(ctx.settings, t, ctx.asker.role, private=private)
    ]
    if members := [one.name for one in usable if one.family == name]:
        ctx.learned |= Provenance(families=frozenset([name]))
        return f"You now have: {', '.join(members)}."
    for skill in catalogue.every_skill(ctx.settings):
        if skill.name == name.removeprefix("skill:") and not skill.problem:
            return await asyncio.to_thread(_from_skill, skill, file)
    listing = "\n".join(
        f"- {n}: {shorten(a, 200)}" for n, a in _entries(ctx.settings, usable).items()
    )
    if name != "?":
        raise ToolError(f"nothing is named {name}. These can be loaded:\n{listing}")
    return f"These can be loaded:\n{listing}"


def _from_skill(skill: catalogue.Skill, file: str) -> str:
    if not file:
        found = (p for p in skill.folder.rglob("*") if p.is_file() and p.name.lower() != "skill.md")
        names = (str(path.relative_to(skill.folder)) for path in found)
        others = ", ".join(itertools.islice((n for n in names if "/." not in f"/{n}"), 50))
        return skill.body + (f"\n\n[Its files, which you can load too: {others}]" if others else "")
    real = (skill.folder / file).resolve()
    if not real.is_relative_to(skill.folder) or "/." in f"/{real.relative_to(skill.folder)}":
        raise ToolError(f"{file} is not a file of that skill.")
    if (decoded := textfiles.decode(textfiles.read_bytes(real))) is None:
        raise ToolError(f"{file} is not a text file.")
    return decoded.text
