"""The approvals that are waiting."""

from functools import partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.oversight import approvals
from recado_core.oversight.approvals import Approval, State
from recado_core.text.markdown import shorten

_OUTCOMES = {
    State.APPROVED: "Approved",
    State.ALLOWED: "Approved for the whole task",
    State.ALWAYS: "Approved from now on",
    State.DENIED: "Denied",
    State.EXPIRED: "Expired",
    State.CANCELLED: "Cancelled",
    State.WITHDRAWN: "Withdrawn",
    State.REPLACED: "Replaced by a later request",
}


def _may_decide(viewer: Viewer, approval: Approval) -> bool:
    """Say whether a viewer may answer a card.

    As in a chat: an owner's own, and any in a group. But none that they cannot read.
    """
    origin = approval.origin
    own = origin.account in viewer.person.accounts
    return viewer.sees(origin) and (own or not origin.chat.private)


async def _waiting(visit: Visit) -> dict[str, Any]:
    viewer, waiting = await Viewer.of(visit), await approvals.pending(visit.store)
    return {"viewer": viewer, "approvals": waiting, "may_decide": partial(_may_decide, viewer)}


async def show(visit: Visit) -> Response:
    return visit.page("approvals", **await _waiting(visit))


async def live(visit: Visit) -> Response:
    return visit.fragment("approvals_live", **await _waiting(visit))


async def count(visit: Visit) -> Response:
    return JSONResponse(await approvals.count_pending(visit.store))


async def decide(visit: Visit) -> Response:
    viewer, approval = await Viewer.of(visit), await approvals.get(visit.store, visit["id"])
    if approval is None:
        return visit.unchanged("/approvals", "That is no longer waiting, so nothing was done.")
    if not _may_decide(viewer, approval):
        raise HTTPException(403, "Only the person who asked can decide this.")
    asked = (approval.question.title.removesuffix("?"), approval.question.detail)
    what = shorten(" · ".join(filter(None, asked)), 160)
    if approval.state is not State.PENDING:
        already = f"Already {_OUTCOMES[approval.state].lower()}, so nothing was changed"
        return visit.unchanged("/approvals", f"{already}: {what}" if what else f"{already}.")
    batch, choice = visit.store.batch(), State(visit.choice("choice", *approval.choices))
    # Under the approval's audience, so that /forget there reaches the audit entry.
    decider = viewer.origin.but(audience=approval.origin.audience)
    state = approvals.decide(batch, approval, choice, decider)
    try:
        await batch.commit()
    except approvals.AlreadyDecided:
        if (await approvals.get(visit.store, approval.id)) == approval:
            raise
        return await decide(visit)  # to say how
    if state is not choice:
        return visit.unchanged("/approvals", f"It had expired, so nothing was done: {what}")
    return visit.redirect("/approvals", f"{_OUTCOMES[state]}: {what}")
