"""Approvals: the exact call, who may decide, and when it expires. Deciding is a compare-and-set."""

import hashlib
import time
from collections.abc import Callable
from enum import StrEnum
from typing import Literal

from recado_core.identity.ids import AudienceId, ConversationId, PersonId, TurnId
from recado_core.identity.people import Person
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.messages import Button, File, Origin
from recado_core.mailbox.taps import Tap
from recado_core.oversight import audit
from recado_core.oversight.standing import Permission
from recado_core.storage.declared import Backup, Data, Every, Exporting, Forgetting, Moving, Rows
from recado_core.storage.records import Record, Text, Value
from recado_core.storage.store import Batch, Conflict, Store
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import Markdown, code_block, literal, shorten, visible

_PENDING = "approvals:pending"  # approval id, scored by expiry
_DECIDED = "approvals:decided"  # approval id, scored by when it was decided or retired
_DECIDED_SECONDS = 7 * 86_400  # a late press still learns the outcome
_LONGEST_INLINE = 1100  # leaves the card one message on every app
_CODE_LENGTH = 4  # of an approval's id; unlike a position in a list, it cannot shift


class State(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    ALLOWED = "allowed"  # approved, and so are calls like it for the rest of the turn
    ALWAYS = "always"  # approved, and the question's permission stands from now on
    DENIED = "denied"
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    WITHDRAWN = "withdrawn"  # the person changed their mind, in words
    REPLACED = "replaced"  # a later request has taken its actions over


class ApprovalTap(Tap, kind="approval"):
    approval: str = ""
    choice: str = ""


class Question(Value):
    """What the card shows. All of it is plain text."""

    title: Text
    detail: Text  # the whole command or diff
    syntax: str = ""
    notes: tuple[Text, ...] = ()
    can_allow: bool = False  # for the rest of the turn
    allows: Literal["edits", "commands"] = "edits"
    permission: Permission | None = None  # that would cover this call, if it stood

    @property
    def digest(self) -> str:
        """Changes if the action does."""
        return hashlib.sha256(f"{self.title}\n{self.detail}".encode()).hexdigest()[:16]


class Approval(Record):
    id: str
    turn: TurnId
    conversation: ConversationId
    origin: Origin
    tool: str
    arguments: Text
    question: Question
    expires_at: float
    state: State = State.PENDING
    decided_by: PersonId | None = None
    asked_at: float = 0
    more: tuple[Question, ...] = ()  # for the other actions that share its card

    @property
    def questions(self) -> tuple[Question, ...]:
        return (self.question, *self.more)

    @property
    def code(self) -> str:
        return self.id[:_CODE_LENGTH]

    def is_for(self, person: Person) -> bool:
        return self.origin.account in person.accounts

    @property
    def wording(self) -> str:
        parts = (part for one in self.questions for part in (one.title, one.detail, *one.notes))
        return "\n".join([self.arguments, *parts])

    @property
    def choices(self) -> list[State]:
        """An approval that outlasts the card is offered only if it covers all that is on it."""
        first, choices = self.question, [State.APPROVED, State.DENIED]
        if all(one.can_allow and one.allows == first.allows for one in self.questions):
            choices.append(State.ALLOWED)
        if first.permission and all(one.permission == first.permission for one in self.more):
            choices.append(State.ALWAYS)
        return choices

    @property
    def summary(self) -> str:
        return shorten(visible(" ".join(f"{q.title} {q.detail}" for q in self.questions)), 120)


class AlreadyDecided(Conflict):
    """Someone else decided first."""


def _key(approval: str) -> str:
    return f"approval:{approval}"


def _audience_key(audience: AudienceId) -> str:
    return f"approvals:of:{audience}"


def ask(batch: Batch, approval: Approval, supersedes: str | None = None) -> None:
    batch.add("SET", _key(approval.id), approval.dump())
    batch.add("ZADD", _PENDING, approval.expires_at, approval.id)
    batch.add("SADD", _audience_key(approval.origin.audience), approval.id)

    question, language = approval.question, approval.origin.language

    def button(shown: str, state: State) -> Button:
        return ApprovalTap(approval=approval.id, choice=state).button(shown)

    approve, deny = label("approve", language), label("deny", language)
    rows = [[button(approve, State.APPROVED), button(deny, State.DENIED)]]
    if State.ALLOWED in approval.choices:
        rows.append([button(label(f"allow_{question.allows}", language), State.ALLOWED)])
    if question.permission and State.ALWAYS in approval.choices:
        rows.append([button(question.permission.button(language), State.ALWAYS)])
    outbox.reply(
        batch,
        approval.origin,
        _card(approval),
        buttons=rows,
        file=File(name="approval.txt", text=whole)
        if (whole := left_off_its_card(approval))
        else None,
        handle=approval.id,
        supersedes=supersedes,
    )


def ask_again(batch: Batch, approval: Approval, warning: str) -> None:
    """Show a card anew, with a warning. From then on a typed yes is not enough for it."""
    question = approval.question.but(notes=(warning, *approval.question.notes))
    outbox.unplace(batch, approval.id)
    ask(batch, approval.but(question=question, asked_at=0))
    note_other_question(batch, approval.origin.conversation)


def decide(batch: Batch, approval: Approval, state: State, decider: Origin | None = None) -> State:
    """Settle a pending approval and resume its turn. Returns the outcome, which may be expiry."""
    if time.time() >= approval.expires_at:
        state = State.EXPIRED
    decided = approval.but(state=state, decided_by=decider and decider.person)
    pending = _audience_key(approval.origin.audience)
    batch.require("SISMEMBER", pending, approval.id, equals=1, otherwise=AlreadyDecided)
    batch.add("SET", _key(approval.id), decided.dump())
    batch.add("ZREM", _PENDING, approval.id)
    batch.add("SREM", pending, approval.id)
    _list_as_decided(batch, approval.id)
    outbox.reply(batch, approval.origin, _card(decided), handle=approval.id)
    audit.note(
        batch, decider or approval.origin, "approval", f"{approval.tool} {state}", approval.summary
    )
    inbox.post(batch, approval.conversation, inbox.Resume(turn=approval.turn))
    return state


def note_other_question(batch: Batch, conversation: ConversationId) -> None:
    """Note that something else was asked.

    From now on a typed yes could mean that one, so it decides no card that is already there.
    """
    batch.add("SET", f"approvals:overtaken:{conversation}", time.time(), "EX", _DECIDED_SECONDS)


async def is_last_question(store: Store, approval: Approval) -> bool:
    other = await store.redis.get(f"approvals:overtaken:{approval.origin.conversation}")
    return approval.asked_at >= float(other or 0)


def retire(batch: Batch, approval: str) -> None:
    """Let an approval expire, now that its turn has ended."""
    batch.add("EXPIRE", _key(approval), _DECIDED_SECONDS)
    _list_as_decided(batch, approval)


def _list_as_decided(batch: Batch, approval: str) -> None:
    batch.add("ZADD", _DECIDED, time.time(), approval)
    batch.add("ZREMRANGEBYSCORE", _DECIDED, 0, time.time() - _DECIDED_SECONDS)
    batch.add("EXPIRE", _DECIDED, _DECIDED_SECONDS)


async def erase_decided(batch: Batch, chosen: Callable[[Approval], bool]) -> None:
    """Erase what was asked. The outcome stays, for its turn and for a late press."""
    ids = await batch.store.redis.zrange(_DECIDED, 0, -1)
    for start in range(0, len(ids), 200):
        page = await batch.store.redis.mget([_key(one) for one in ids[start : start + 200]])
        for approval in filter(chosen, map(Approval.load, filter(None, page))):
            blank = approval.but(arguments="", question=Question(title="", detail=""), more=())
            batch.add("SET", _key(approval.id), blank.dump(), "XX", "KEEPTTL")


async def get(store: Store, approval: str) -> Approval | None:
    stored = await store.redis.get(_key(approval))
    return Approval.load(stored) if stored else None


async def pending(store: Store, audience: AudienceId | None = None) -> list[Approval]:
    """List the approvals that wait in one audience, or in all, oldest first."""
    if audience is None:
        ids = await store.redis.zrange(_PENDING, 0, -1)
    else:
        ids = await store.redis.smembers(_audience_key(audience))
    found = [approval for one in ids if (approval := await get(store, one))]
    return sorted(found, key=lambda approval: approval.expires_at)


async def waiting_in(store: Store, origin: Origin) -> list[Approval]:
    """List the cards that wait in the conversation where a request was made."""
    waiting = await pending(store, origin.audience)
    return [one for one in waiting if one.origin.conversation == origin.conversation]


async def count_pending(store: Store) -> int:
    return int(await store.redis.zcard(_PENDING))


async def close_unanswered(store: Store, approval: str, state: State) -> bool:
    """Expire or cancel an approval. False if it had been decided."""
    found = await get(store, approval)
    if found is None or found.state is not State.PENDING:
        return False
    batch = store.batch()
    decide(batch, found, state)
    try:
        await batch.commit()
    except AlreadyDecided:
        return False
    return True


async def expire_overdue(store: Store) -> None:
    for approval in await store.redis.zrangebyscore(_PENDING, 0, time.time()):
        await close_unanswered(store, approval, State.EXPIRED)


def _in_full(approval: Approval) -> str:
    if not approval.more:
        return visible(approval.question.detail)
    numbered = enumerate(approval.questions, 1)
    return visible("\n\n".join(f"{n}. {one.title}\n{one.detail}" for n, one in numbered))


def left_off_its_card(approval: Approval) -> str:
    """Give all that is asked, if that is too long for a card. It is empty otherwise."""
    whole = _in_full(approval)
    return whole if len(whole) > _LONGEST_INLINE else ""


def _card(approval: Approval) -> str:
    language, fits, lines = approval.origin.language, not left_off_its_card(approval), []
    room = _LONGEST_INLINE
    for number, question in enumerate(approval.questions, 1):
        title = shorten(
            visible(f"{number}. {question.title}" if approval.more else question.title), 300
        )
        if (room := room - len(title)) < 0:
            lines.append(text("card_more", language, count=len(approval.questions) - number + 1))
            break
        lines.append(Markdown(f"**{literal(title)}**"))
        if fits and question.detail:
            lines.append(code_block(visible(question.detail), question.syntax))
    if not fits:
        lines.append(text("card_attached", language))
    if approval.state is State.PENDING:
        notes = dict.fromkeys(note for one in approval.questions for note in one.notes)
        lines += [literal(shorten(note, 200)) for note in notes]
    else:
        lines.append(text(f"approval_{approval.state}", language))
    return "\n\n".join(lines)


async def _forget(event: Forgetting) -> None:
    def chosen(one: Approval) -> bool:
        of = one.origin
        return event.covers(of.audience, of.account, of.chat.private) and event.matches(one.wording)

    await erase_decided(event.batch, chosen)


async def _cancel(move: Moving) -> None:
    for approval in await pending(move.store, move.source):
        if approval.origin.account in move.accounts:
            decide(move.batch, approval, State.CANCELLED)


async def _cancel_and_leave(move: Moving) -> None:
    await _cancel(move)
    move.batch.add("DEL", f"approvals:overtaken:{move.source}")


async def _export(event: Exporting) -> Rows:
    return [{"text": one.summary} for one in await pending(event.store, event.audience)]


DATA = Data(
    name="approvals that wait",
    keys=("approval:*", "approvals:*"),
    forget=_forget,
    link=_cancel_and_leave,
    unlink=_cancel,
    export=_export,
    retention=Every(0.5, lambda own: expire_overdue(own.store)),
    backup=Backup.ALWAYS,
)
