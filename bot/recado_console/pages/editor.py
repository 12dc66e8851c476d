"""Editing the instructions and the tools. Saving makes a draft, which changes nothing yet."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console import lookups
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.oversight import prompt_versions
from recado_core.oversight.prompt_versions import PromptVersion
from recado_core.storage.store import Conflict
from recado_core.text.markdown import shorten
from recado_workers.turns.instructions import INSTRUCTIONS, system_prompt

_LONGEST_INSTRUCTIONS = 20_000
_LONGEST_DESCRIPTION = 1024  # OpenAI refuses a longer one
_OVERTAKEN = (
    "Not saved: this was changed elsewhere after you opened it. Both texts are below. "
    "Copy what you want to keep into yours, and save again."
)


def require_unlocked(visit: Visit) -> None:
    if visit.settings.console_editor == "locked":
        raise HTTPException(403, "The server's settings have locked the editor.")


async def permitted(visit: Visit, version: PromptVersion) -> PromptVersion:
    """Keep of a version only what may be changed.

    Where only the instructions may change, the tools stay as they are published.
    """
    if visit.settings.console_editor == "open":
        return version
    return version.with_tools_of(await prompt_versions.published(visit.store))


async def show(
    visit: Visit,
    typed: PromptVersion | None = None,
    problem: str = "",
    newer: PromptVersion | None = None,
) -> Response:
    """Show the editor. `newer` is what was saved elsewhere while `typed` was being written."""
    await Viewer.of(visit)  # for their time zone
    store, draft = visit.store, await prompt_versions.draft(visit.store)
    published, tools, no_tools = await prompt_versions.published(store), dict[str, Any](), ""
    try:
        tools = await lookups.tools(store)
    except lookups.LookupFailed as error:
        no_tools = error.detail
    return visit.page(
        "editor",
        409 if newer else 400 if problem else 200,
        newer=newer,
        base=(newer or draft or published).at,
        problem=problem,
        version=typed or draft or published.but(note=""),
        draft=draft,
        published=published,
        archived=await prompt_versions.archived(store),
        tools=tools,
        no_tools=no_tools,
    )


def _with_typed_tools(visit: Visit, version: PromptVersion) -> PromptVersion:
    """A tool that the form lacks, such as one whose server is down, stays as it was."""
    disabled, descriptions = set(version.disabled), dict(version.descriptions)
    for field, typed in visit.form.items():
        kind, _, name = field.partition(":")
        if kind != "description":
            continue
        disabled = disabled - {name} if visit[f"enabled:{name}"] else disabled | {name}
        descriptions.pop(name, None)
        if typed.strip() and typed.split() != visit[f"built-in:{name}"].split():
            descriptions[name] = typed.strip()
    return version.but(disabled=tuple(sorted(disabled)), descriptions=descriptions)


def _problem_with(version: PromptVersion) -> str:
    if (size := len(system_prompt(version))) > _LONGEST_INSTRUCTIONS:
        return f"The instructions have {size:,} characters. The limit is {_LONGEST_INSTRUCTIONS:,}."
    for name, description in version.descriptions.items():
        if len(description) > _LONGEST_DESCRIPTION:
            return f"The description of {name} is over {_LONGEST_DESCRIPTION:,} characters."
    return ""


async def save(visit: Visit) -> Response:
    require_unlocked(visit)
    typed = visit["instructions"].strip()
    current = await prompt_versions.to_replace(batch := visit.store.batch())
    version = _with_typed_tools(visit, current).but(
        instructions=None if typed in ("", INSTRUCTIONS) else typed,
        note=shorten(visit["note"], 120),
    )
    version = await permitted(visit, version)
    if visit["base"] not in ("", str(current.at)):
        return await show(visit, version, _OVERTAKEN, current)
    if problem := _problem_with(version):
        return await show(visit, version, problem)
    prompt_versions.save_draft(batch, (await Viewer.of(visit)).origin, version)
    try:
        await batch.commit()
    except Conflict:
        return await show(visit, version, _OVERTAKEN, await prompt_versions.on_trial(visit.store))
    return visit.redirect("/editor/draft", "The draft is saved. No one gets it until you publish.")
