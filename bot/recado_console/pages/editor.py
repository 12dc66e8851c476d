"""Editing the instructions and the tools. Saving makes a draft, which changes nothing yet."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console import lookups
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core import editions
from recado_core.editions import INSTRUCTIONS, Edition
from recado_core.markdown import shorten

_LONGEST_INSTRUCTIONS = 20_000
_LONGEST_DESCRIPTION = 1024  # OpenAI refuses a longer one


def require_unlocked(visit: Visit) -> None:
    if visit.settings.console_editor == "locked":
        raise HTTPException(403, "RECADO_CONSOLE_EDITOR has locked the editor.")


async def permitted(visit: Visit, edition: Edition) -> Edition:
    """Where only the instructions may change, the tools stay as they are published."""
    if visit.settings.console_editor == "open":
        return edition
    return edition.with_tools_of(await editions.published(visit.store))


async def show(visit: Visit, typed: Edition | None = None, problem: str = "") -> Response:
    store, draft = visit.store, await editions.draft(visit.store)
    published, tools, no_tools = await editions.published(store), dict[str, Any](), ""
    try:
        tools = await lookups.tools(store)
    except lookups.Unavailable as error:
        no_tools = error.detail
    return visit.page(
        "editor",
        400 if problem else 200,
        problem=problem,
        edition=typed or draft or published.but(note=""),
        draft=draft,
        published=published,
        archived=await editions.archived(store),
        tools=tools,
        no_tools=no_tools,
    )


def _with_typed_tools(visit: Visit, edition: Edition) -> Edition:
    """A tool that the form lacks, such as one whose server is down, stays as it was."""
    disabled, descriptions = set(edition.disabled), dict(edition.descriptions)
    for field, typed in visit.form.items():
        kind, _, name = field.partition(":")
        if kind != "description":
            continue
        disabled = disabled - {name} if visit[f"enabled:{name}"] else disabled | {name}
        descriptions.pop(name, None)
        if typed.strip() and typed.split() != visit[f"built-in:{name}"].split():
            descriptions[name] = typed.strip()
    return edition.but(disabled=tuple(sorted(disabled)), descriptions=descriptions)


def _problem_with(edition: Edition) -> str:
    if (size := len(edition.system_prompt)) > _LONGEST_INSTRUCTIONS:
        return f"The instructions have {size:,} characters. The limit is {_LONGEST_INSTRUCTIONS:,}."
    for name, description in edition.descriptions.items():
        if len(description) > _LONGEST_DESCRIPTION:
            return f"The description of {name} is over {_LONGEST_DESCRIPTION:,} characters."
    return ""


async def save(visit: Visit) -> Response:
    require_unlocked(visit)
    typed = visit["instructions"].strip()
    edition = _with_typed_tools(visit, await editions.on_trial(visit.store)).but(
        instructions=None if typed in ("", INSTRUCTIONS) else typed,
        note=shorten(visit["note"], 120),
    )
    edition = await permitted(visit, edition)
    if problem := _problem_with(edition):
        return await show(visit, edition, problem)
    batch = visit.store.batch()
    editions.save_draft(batch, (await Viewer.of(visit)).origin, edition)
    await batch.commit()
    return visit.redirect("/editor/draft", "The draft is saved. No one gets it until you publish.")
