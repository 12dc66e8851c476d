"""A version's diff, and publishing it or rolling back to it."""

import difflib

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.pages.editor import permitted, require_unlocked
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core import audit, editions
from recado_core.editions import Edition


def _tool_lines(edition: Edition) -> list[str]:
    lines = [f"{name} is switched off" for name in edition.disabled]
    return sorted(lines + [f"{name}: {text}" for name, text in edition.descriptions.items()])


def _diff(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """Each line, with "del", "ins" or "same". Empty if there is no difference."""
    lines = []
    for change, i, j, k, m in difflib.SequenceMatcher(None, old, new).get_opcodes():
        lines += [("same" if change == "equal" else "del", line) for line in old[i:j]]
        lines += [("ins", line) for line in new[k:m] if change != "equal"]
    return lines if old != new else []


def _page(visit: Visit, edition: Edition, state: str, base: Edition) -> Response:
    diffs = {
        "Instructions": _diff(base.system_prompt.split("\n"), edition.system_prompt.split("\n")),
        "Tools": _diff(_tool_lines(base), _tool_lines(edition)),
    }
    return visit.page("version", edition=edition, state=state, base=base, diffs=diffs)


async def _draft(visit: Visit) -> Edition:
    if (draft := await editions.draft(visit.store)) is None:
        raise HTTPException(404, "There is no draft.")
    return await permitted(visit, draft)


async def show_draft(visit: Visit) -> Response:
    return _page(visit, await _draft(visit), "draft", await editions.published(visit.store))


async def settle_draft(visit: Visit) -> Response:
    require_unlocked(visit)
    draft, batch, by = await _draft(visit), visit.store.batch(), (await Viewer.of(visit)).origin
    if visit["saved"] != str(draft.at):
        raise HTTPException(409, "The draft has changed since you saw it. Look at it again.")
    editions.discard_draft(batch)
    if visit.choice("action", "publish", "discard") == "publish":
        number = (await editions.publish(batch, by, draft)).number
        notice = f"Version {number} is published. It is used from the next turn."
    else:
        audit.note(batch, by, "settings", "draft discarded")
        notice = "The draft is discarded."
    await batch.commit()
    return visit.redirect("/editor", notice)


async def _archived(visit: Visit) -> Edition:
    for edition in await editions.archived(visit.store):
        if edition.number == visit.number("number"):
            return await permitted(visit, edition)
    raise HTTPException(404, "There is no such archived version.")


async def show(visit: Visit) -> Response:
    published = await editions.published(visit.store)
    if published.number != visit.number("number"):
        return _page(visit, await _archived(visit), "archived", published)
    before = next(iter(await editions.archived(visit.store)), published)
    return _page(visit, published, "published", before)


async def roll_back(visit: Visit) -> Response:
    require_unlocked(visit)
    old, batch, by = await _archived(visit), visit.store.batch(), (await Viewer.of(visit)).origin
    name = f"version {old.number}" if old.number else "the built-in version"
    new = await editions.publish(batch, by, old.but(note=f"Rolled back to {name}"))
    await batch.commit()
    return visit.redirect("/editor", f"{new.note}, as version {new.number}.")
