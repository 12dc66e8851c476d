"""A version's diff, and publishing it or rolling back to it."""

import difflib

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.pages.editor import permitted, require_unlocked
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.oversight import audit, prompt_versions
from recado_core.oversight.prompt_versions import PromptVersion
from recado_workers.turns.instructions import system_prompt


def _tool_lines(version: PromptVersion) -> list[str]:
    lines = [f"{name} is switched off" for name in version.disabled]
    return sorted(lines + [f"{name}: {text}" for name, text in version.descriptions.items()])


def _diff(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """Compare two texts, marking each line "del", "ins" or "same".

    Empty if there is no difference.
    """
    lines = []
    for change, i, j, k, m in difflib.SequenceMatcher(None, old, new).get_opcodes():
        lines += [("same" if change == "equal" else "del", line) for line in old[i:j]]
        lines += [("ins", line) for line in new[k:m] if change != "equal"]
    return lines if old != new else []


def _page(visit: Visit, version: PromptVersion, state: str, base: PromptVersion) -> Response:
    diffs = {
        "Instructions": _diff(system_prompt(base).split("\n"), system_prompt(version).split("\n")),
        "Tools": _diff(_tool_lines(base), _tool_lines(version)),
    }
    return visit.page("version", version=version, state=state, base=base, diffs=diffs)


async def _draft(visit: Visit) -> PromptVersion:
    if (draft := await prompt_versions.draft(visit.store)) is None:
        raise HTTPException(404, "There is no draft.")
    return await permitted(visit, draft)


async def show_draft(visit: Visit) -> Response:
    return _page(visit, await _draft(visit), "draft", await prompt_versions.published(visit.store))


async def settle_draft(visit: Visit) -> Response:
    require_unlocked(visit)
    await prompt_versions.to_replace(batch := visit.store.batch())
    if await prompt_versions.draft(visit.store) is None:
        return visit.unchanged("/editor", "That draft was already published or discarded.")
    draft, by = await _draft(visit), (await Viewer.of(visit)).origin
    if visit["saved"] != str(draft.at):
        raise HTTPException(409, "The draft has changed since you saw it. Look at it again.")
    prompt_versions.discard_draft(batch)
    if visit.choice("action", "publish", "discard") == "publish":
        number = (await prompt_versions.publish(batch, by, draft)).number
        note = f": “{draft.note}”" if draft.note else ""
        notice = f"Version {number} is published{note}. It is used from the next turn."
    else:
        audit.note(batch, by, "settings", "draft discarded")
        notice = "The draft is discarded."
    await batch.commit()
    return visit.redirect("/editor", notice)


async def _archived(visit: Visit) -> PromptVersion:
    for version in await prompt_versions.archived(visit.store):
        if version.number == visit.number("number"):
            return await permitted(visit, version)
    raise HTTPException(404, "There is no such archived version.")


async def show(visit: Visit) -> Response:
    published = await prompt_versions.published(visit.store)
    if published.number != visit.number("number"):
        return _page(visit, await _archived(visit), "archived", published)
    before = next(iter(await prompt_versions.archived(visit.store)), published)
    return _page(visit, published, "published", before)


async def roll_back(visit: Visit) -> Response:
    require_unlocked(visit)
    old, batch, by = await _archived(visit), visit.store.batch(), (await Viewer.of(visit)).origin
    if visit["over"] not in ("", str(now := (await prompt_versions.published(visit.store)).number)):
        stale = f"Version {now} was published after you opened that page, so nothing was done."
        return visit.unchanged("/editor", stale)
    name = f"version {old.number}" if old.number else "the built-in version"
    new = await prompt_versions.publish(batch, by, old.but(note=f"Rolled back to {name}"))
    await batch.commit()
    return visit.redirect("/editor", f"{new.note}, as version {new.number}.")
