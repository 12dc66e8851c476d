"""Editing the instructions and the tools. Saving makes a draft, which changes nothing yet."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console import lookups
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.oversight import prompt_versions
from recado_core.oversight.prompt_versions import PromptVersion
from recado_core.text.markdown import shorten
from recado_workers.turns.instructions import INSTRUCTIONS, system_prompt

_LONGEST_INSTRUCTIONS = 20_000
_LONGEST_DESCRIPTION = 1024  # OpenAI refuses a longer one


def require_unlocked(visit: Visit) -> None:
    if visit.settings.console_editor == "locked":
        raise HTTPException(403, "RECADO_CONSOLE_EDITOR has locked the editor.")


async def permitted(visit: Visit, version: PromptVersion) -> PromptVersion:
    """Where only the instructions may change, the tools stay as they are published."""
    if visit.settings.console_editor == "open":
        return version
    return version.with_tools_of(await prompt_versions.published(visit.store))


async def show(visit: Visit, typed: PromptVersion | None = None, problem: str = "") -> Response:
    store, draft = visit.store, await prompt_versions.draft(visit.store)
    published, tools, no_tools = await prompt_versions.published(store), dict[str, Any](), ""
    try:
        tools = await lookups.tools(store)
    except lookups.Unavailable as error:
        no_tools = error.detail
    return visit.page(
        "editor",
        400 if problem else 200,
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
    version = _with_typed_tools(visit, await prompt_versions.on_trial(visit.store)).but(
        instructions=None if typed in ("", INSTRUCTIONS) else typed,
        note=shorten(visit["note"], 120),
    )
    version = await permitted(visit, version)
    if problem := _problem_with(version):
        return await show(visit, version, problem)
    batch = visit.store.batch()
    prompt_versions.save_draft(batch, (await Viewer.of(visit)).origin, version)
    await batch.commit()
    return visit.redirect("/editor/draft", "The draft is saved. No one gets it until you publish.")
