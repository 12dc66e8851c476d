"""/connect, as far as the password. That is sealed here, before anything is stored."""

import re
import uuid
from dataclasses import replace

from recado_bot.commands import (
    Request,
    TypedCommand,
    handles,
    intercepts,
    secret_quotes,
    status_lines,
)
from recado_bot.flood_control import within_limits
from recado_core.handlers import Command
from recado_core.identity.ids import background_conversation
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Incoming
from recado_core.people import Role
from recado_core.storage import sealing
from recado_core.storage.records import Record
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import Markdown
from recado_features.accounts import problems, requests
from recado_features.accounts.requests import PasswordTap, StopConnectingTap

_LIKE_A_CALENDAR = re.compile(r"(?i)^webcal|\.ics\b|dav\b|ical|calendar|/recado-sign-in")
_END_OF_A_SIGN_IN = re.compile(r"http\S+/recado-sign-in\?\S+")


class _Held(Record):
    message: Incoming
    whole: str  # what follows /connect, if it is a password


@handles(Command("connect", Role.MEMBER, order=710))  # in a group too, to delete a password there
async def connect(request: Request) -> None:
    secret = requests.holds_a_secret(request.text)
    if secret:
        _delete(request)
    if request.in_group:
        return request.say("connect_in_group" if secret else "private_only")
    await _hand_over(request, request.text)


async def takes(request: Request, message: Incoming) -> bool:
    """Seal a message that may be the rest of a /connect. True if it must go nowhere else."""
    said = _words_of(message)
    if request.in_group or not said:
        return False
    if _END_OF_A_SIGN_IN.fullmatch(said):  # even a late one, since it has a code in it
        await _accept(request, said, said)
        return True
    if (start := await _awaited(request)) is None:
        return False
    given = requests.parse(said)
    starts_afresh = (
        given.address or _LIKE_A_CALENDAR.search(given.url) or (given.url and given.password)
    )
    if not (starts_afresh or start):
        return False
    whole = said if starts_afresh else f"{start} {said}"
    only_an_address = starts_afresh and not (given.user or given.password or message.forwarded)
    if only_an_address or _answers_the_question(message, start):
        await _accept(request, said, whole)
    else:
        await _ask(request, _Held(message=message, whole=whole))
    return True


def _answers_the_question(message: Incoming, start: str) -> bool:
    """Say whether it is a reply to the message in which Recado asked for the password."""
    quote = message.quote
    if not start or quote is None or quote.author is not None or quote.forwarded:
        return False
    return f"/connect {start.split()[0]}" in quote.text


def _words_of(message: Incoming) -> str:
    """A password may be forwarded from where they saved it."""
    forwarded = message.quote.text if message.quote and message.forwarded else ""
    return message.text.strip() or forwarded.strip()


async def _awaited(request: Request) -> str | None:
    """How the /connect began. Empty if they have not yet given an address."""
    sealed = await requests.awaited(request.store, request.origin.account)
    try:
        return sealing.unseal(request.settings, sealed) if sealed else None
    except sealing.KeyLost:
        return None


async def _accept(request: Request, said: str, whole: str) -> None:
    if requests.holds_a_secret(whole):
        _delete(request)
        requests.note_secret(request.batch, request.settings, said)
    await _hand_over(request, whole)


async def _ask(request: Request, held: _Held) -> None:
    """A wrong guess would give the model a password, or give a mail server their talk."""
    said, origin, batch = _words_of(held.message), request.origin, request.batch
    requests.note_secret(batch, request.settings, said)
    if not await _within_limits(request, said):
        return
    token = uuid.uuid4().hex[:12]
    requests.hold(batch, origin.account, token, sealing.seal(request.settings, held.dump()))
    row = [
        PasswordTap(token=token, choice=choice).button(label(key, origin.language))
        for choice, key in (("yes", "connect_doubt_yes"), ("no", "connect_doubt_no"))
    ]
    request.reply(text("connect_doubt", origin.language), buttons=[row])


@handles(PasswordTap)
async def settle(request: Request, tap: PasswordTap) -> Incoming | None:
    """Act on their yes or no. Returns the held message, if that is to be answered after all."""
    origin = request.origin
    if not (sealed := await requests.take_held(request.batch, origin.account, tap.token)):
        request.say("connect_doubt_over")
        return None
    try:
        held = _Held.load(sealing.unseal(request.settings, sealed))
    except sealing.KeyLost:
        request.say("connect_doubt_over")
        return None
    said, language = _words_of(held.message), origin.language
    if tap.choice == "yes":
        request.reply(text("connect_doubt_trying", language), rewrites=origin.message_id)
        theirs = replace(request, origin=origin.but(message_id=held.message.message_id))
        await _accept(theirs, said, held.whole)
        return None
    requests.note_no_secret(request.batch, request.settings, said)
    cancel = StopConnectingTap().button(label("connect_doubt_stop", language))
    request.reply(
        text("connect_doubt_passed", language),
        buttons=[[cancel]] if await _awaited(request) is not None else [],
        rewrites=origin.message_id,
    )
    return held.message


async def held_one(request: Request, quoted: str) -> bool:
    """Say whether a quoted message held a password.

    Where the app cannot delete a password's message, a reply to it would quote the password.
    """
    if (command := TypedCommand.parse(re.sub(r"^!", "/", quoted))) and command.name == "connect":
        return True
    return await requests.is_secret(request.store, request.settings, quoted.strip())


def _delete(request: Request) -> None:
    if request.origin.message_id:
        outbox.reply(request.batch, request.origin, "", deletes=request.origin.message_id)


async def _hand_over(request: Request, said: str) -> None:
    origin, batch = request.origin, request.batch
    typed = requests.parse(said)
    if not typed.password and (typed.address or typed.user or not said):
        # At once: it may come before a worker has asked for it.
        requests.await_more(batch, request.settings, origin.account, said)
    else:
        requests.await_nothing(batch, origin.account)
    if await _within_limits(request, said):
        sealed = requests.Sealed(typed=sealing.seal(request.settings, said))
        conversation = background_conversation(origin.audience, "connect")
        requests.CONNECT.post(batch, conversation, origin, sealed)


async def _within_limits(request: Request, said: str) -> bool:
    """A refusal quotes the start of the message, so it is given only the length."""
    return await within_limits(request.batch, request.settings, request.origin, "•" * len(said))


async def _what_is_not_working(request: Request) -> list[Markdown]:
    person, language = request.asker.person, request.origin.language
    return await problems.lines(request.store, request.settings, person, language)


intercepts.append(takes)
secret_quotes.append(held_one)
status_lines.append(_what_is_not_working)
