"""The approvals that are waiting."""

from functools import partial

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.oversight import approvals
from recado_core.oversight.approvals import Approval, State
from recado_core.text.catalogue import label


def _may_decide(viewer: Viewer, approval: Approval) -> bool:
    """As in a chat: an owner's own, and any in a group. But none that they cannot read."""
    origin = approval.origin
    own = origin.account in viewer.person.accounts
    return viewer.sees(origin) and (own or not origin.chat.private)


async def show(visit: Visit) -> Response:
    viewer, waiting = await Viewer.of(visit), await approvals.pending(visit.store)
    may_decide = partial(_may_decide, viewer)
    return visit.page("approvals", viewer=viewer, approvals=waiting, may_decide=may_decide)


async def decide(visit: Visit) -> Response:
    viewer, approval = await Viewer.of(visit), await approvals.get(visit.store, visit["id"])
    if approval is None:
        raise HTTPException(404, "There is no such approval.")
    if not _may_decide(viewer, approval):
        raise HTTPException(403, "Only the person who asked can decide this.")
    if (state := approval.state) is State.PENDING:
        batch, choice = visit.store.batch(), State(visit.choice("choice", *approval.choices))
        # Under the approval's audience, so that /forget there reaches the audit entry.
        decider = viewer.origin.but(audience=approval.origin.audience)
        state = approvals.decide(batch, approval, choice, decider)
        await batch.commit()
    return visit.redirect("/approvals", label(f"approval_{state}", "en").lstrip("✅❌⌛ "))
