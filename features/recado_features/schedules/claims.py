"""A question to the household, such as who fetches a child, which one person answers with a tap."""

from datetime import datetime
from zoneinfo import ZoneInfo

from recado_core.handlers import JobType
from recado_core.identity.households import Home
from recado_core.identity.ids import AudienceId, new_id
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Origin
from recado_core.process import clock
from recado_core.schedules.schedule import Details
from recado_core.storage.collection import Collection, Item, Items, OnForget, OnLink, Scope
from recado_core.storage.records import Text, Value
from recado_core.storage.store import Batch
from recado_core.text.catalogue import dated, label, text
from recado_core.text.markdown import literal
from recado_features.schedules.duty import Named
from recado_features.schedules.taps import ClaimTap

_SHOWN_SECONDS = 7 * 86_400  # after its time


class ClaimCard(Value):
    origin: Origin
    handle: str


class Claim(Item):
    text: Text
    asker: Text
    zone: str
    needed_at: float | None = None
    untrusted: bool = False
    taker: Named | None = None
    cards: tuple[ClaimCard, ...] = ()  # the latest in each chat

    @property
    def is_to_come(self) -> bool:
        return self.needed_at > clock.now() if self.needed_at else not self.is_past

    @property
    def is_past(self) -> bool:
        return (self.needed_at or self.at) < clock.now() - _SHOWN_SECONDS


class Unclaimed(Details):
    claim: str
    until: float

    def particulars(self, language: str) -> list[str]:
        return [label("claim_until_taken", language)]


CLAIMS = Collection(
    name="claims",
    item=Claim,
    wording=lambda claim: claim.text,
    on_forget=OnForget.DELETE,
    on_link=OnLink.FOLLOW_ACCOUNT,
    exported=True,
    most=200,
)


class ClaimBefore(Value):
    was: Claim
    household: AudienceId
    is_new: bool  # there was none


UNDO = JobType("undo.claim", ClaimBefore)


def reminder_id(claim: Claim) -> str:
    """Name the reminder that whoever takes it gets."""
    return f"s{claim.id}"


def of(batch: Batch, home: Home, by: Origin) -> Items[Claim]:
    return Items(CLAIMS, batch, home.audience, by.account)


async def within_reach(scope: Scope) -> list[Claim]:
    home = scope.asker.home
    every = await of(scope.batch, home, scope.origin).all() if home else []
    return [claim for claim in every if not claim.is_past]


def post(batch: Batch, claim: Claim, chats: list[Origin], *, again: bool = False) -> Claim:
    """Put a new card in each chat, so that it makes a sound."""
    cards = tuple(ClaimCard(origin=to, handle=f"claim.{new_id()}") for to in chats)
    draw(batch, claim := claim.but(cards=cards), again=again)
    return claim


def draw(batch: Batch, claim: Claim, *, again: bool = False) -> None:
    for card in claim.cards:
        language = card.origin.language
        action = "drop" if claim.taker else "take"
        tap = ClaimTap.model_validate({"action": action, "claim": claim.id})
        button = tap.button(label(f"claim_button_{action}", language))
        outbox.reply(
            batch,
            card.origin,
            worded(claim, language, again=again),
            buttons=[[button]],
            handle=card.handle,
        )


def in_short(claim: Claim, language: str) -> str:
    return " · ".join(filter(None, [claim.text, moment(claim, language)]))


def moment(claim: Claim, language: str) -> str:
    if not claim.needed_at:
        return ""
    needed = datetime.fromtimestamp(claim.needed_at, ZoneInfo(claim.zone))
    return dated("pattern_claim_moment", language, needed)


def worded(claim: Claim, language: str, *, again: bool = False) -> str:
    lines: list[str] = [
        text("claim_again" if again else "claim_card", language, name=claim.asker, text=claim.text)
    ]
    if claim.needed_at:
        lines.append(literal(moment(claim, language)))
    if claim.taker:
        lines.append(text("claim_taken", language, name=claim.taker.name))
    return "\n".join(lines)
