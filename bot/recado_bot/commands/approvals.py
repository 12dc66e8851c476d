"""Deciding an approval, by its buttons or by /approve and /deny."""

import time

from recado_bot.commands import Request, handles
from recado_core.handlers import Command
from recado_core.identity.ids import AudienceId
from recado_core.mailbox import discussion, outbox
from recado_core.mailbox.messages import Incoming
from recado_core.oversight import approvals
from recado_core.oversight.approvals import Approval, ApprovalTap, State
from recado_core.people import Role
from recado_core.storage.store import Store
from recado_core.text.catalogue import label, means
from recado_core.text.markdown import Markdown, literal

_CLOCKS_DIFFER_SECONDS = 5  # the app's and ours


def _may_decide(request: Request, approval: Approval) -> bool:
    asked = approval.origin
    if asked.audience != request.origin.audience:
        return False
    return request.asker.is_owner or asked.account in request.asker.person.accounts


@handles(ApprovalTap)
async def press(request: Request, tap: ApprovalTap) -> str:
    language = request.origin.language
    approval, choice = await approvals.get(request.store, tap.approval), tap.choice
    if approval is None or choice not in approval.choices:
        return label("button_outdated", language)
    if not _may_decide(request, approval):
        return label("approval_not_yours", language)
    state = approval.state
    if state is State.PENDING:
        state = approvals.decide(request.batch, approval, State(choice), request.origin)
    return label(f"approval_{state}", language)


@handles(Command("approve", Role.GUEST, order=40))
async def approve(request: Request) -> None:
    await _decide(request, State.APPROVED, "approve")


@handles(Command("deny", Role.GUEST, order=50))
async def deny(request: Request) -> None:
    await _decide(request, State.DENIED, "deny")


async def _decide(request: Request, state: State, command: str) -> None:
    waiting = await approvals.pending(request.store, request.origin.audience)
    theirs = [approval for approval in waiting if _may_decide(request, approval)]
    if not theirs:
        return request.say("approval_not_yours" if waiting else "approval_none")
    named = [approval for approval in theirs if approval.id.startswith(request.text.lower())]
    if len(named) != 1:
        choices = (f"`/{command} {a.code}` {literal(a.summary)}" for a in theirs)
        return request.say("approval_which", choices=Markdown("\n".join(choices)))
    state = approvals.decide(request.batch, named[0], state, request.origin)
    if named[0].origin.chat != request.origin.chat:  # the card, and its outcome, are elsewhere
        request.say(f"approval_{state}")


def _meant_by(said: str) -> State | None:
    typed = said.strip(" .!¡\n").replace(",", "").replace("’", "'")
    return {(True, False): State.APPROVED, (False, True): State.DENIED}.get(
        (means("approve", typed), means("deny", typed))
    )


async def is_under_their_card(store: Store, group: AudienceId, message: Incoming) -> bool:
    """A yes or no needs no mention if no one has spoken since its sender's request."""
    if message.quote or message.edited or _meant_by(message.text) is None:
        return False
    for card in await approvals.pending(store, group):
        if (card.origin.chat, card.origin.account) == (message.chat, message.sender.account):
            return await discussion.is_quiet_since(store, group, card.origin.at)
    return False


async def decided_in_words(request: Request, sent_at: float) -> bool:
    """A typed yes or no decides the card in this chat, if it is the only thing that was asked."""
    state = _meant_by(request.text)
    if state is None or request.quote:
        return False
    waiting = await approvals.pending(request.store, request.origin.audience)
    here = [one for one in waiting if one.origin.chat == request.origin.chat]
    # Only their own: in a group, an owner's "ok" may well be meant for someone else.
    if len(here) != 1 or here[0].origin.account not in request.asker.person.accounts:
        return False
    if not await approvals.is_last_question(request.store, here[0]):
        return False
    # After downtime, an "ok" that was typed before the card was there can arrive after it.
    card = await outbox.placed(request.store, here[0].id)
    if sent_at + _CLOCKS_DIFFER_SECONDS < (card.at if card else time.time()):
        return False
    approvals.decide(request.batch, here[0], state, request.origin)
    return True
