"""/connect, as far as the password. That is sealed here, before anything is stored."""

import re

from recado_bot.commands import Request, Typed, handles
from recado_bot.flood_control import within_limits
from recado_core.connections import requests, sealing
from recado_core.handlers import Command
from recado_core.identity.ids import background_conversation
from recado_core.identity.people import Role
from recado_core.mailbox import outbox
from recado_core.text.catalogue import plain, typed

# One long word, one with a digit, or an app password as Google and Yahoo show it.
_LIKE_A_PASSWORD = re.compile(r"\S{8,}|(?=\S*\d)\S{4,}|[a-z0-9]{4}(\s[a-z0-9]{4}){3}", re.I)


_LONGEST_PHRASE = 8  # words
_LIKE_A_CALENDAR = re.compile(r"(?i)^webcal|\.ics\b|dav\b|ical|calendar|/recado-sign-in")


@handles(Command("connect", Role.MEMBER, order=710))  # in a group too, to delete a password there
async def connect(request: Request) -> None:
    secret = requests.holds_a_secret(request.text)
    if secret:
        _delete(request)
    if request.in_group:
        return request.say("connect_in_group" if secret else "private_only")
    await _hand_over(request, request.text)


async def takes(request: Request) -> bool:
    """For a plain message. True if it is the rest of a /connect, and so must go nowhere else."""
    said = request.text.strip()
    if request.in_group or not (
        sealed := await requests.awaited(request.store, request.origin.account)
    ):
        return False
    try:
        start = sealing.unseal(request.settings, sealed)
    except sealing.KeyLost:
        return False
    given = requests.parse(said)
    # They may have moved on, to "bo@example.org is my plumber" or a link to sum up.
    is_whole = not given.password or _LIKE_A_PASSWORD.fullmatch(given.password)
    if (
        (given.address and is_whole)
        or _LIKE_A_CALENDAR.search(given.url)
        or (given.url and given.password and is_whole)
    ):
        whole = said
    elif start and said and not _is_talk(said, request.origin.language):
        whole = f"{start} {said}"
    else:
        return False
    if requests.holds_a_secret(whole):
        _delete(request)
        requests.note_secret(request.batch, request.settings, said)
    await _hand_over(request, whole)
    return True


def _is_talk(said: str, language: str) -> bool:
    """A password was asked for, and may be several words. So in doubt, it is one."""
    words = [plain(word).strip(".,!¡¿") for word in said.split()]
    openings = {
        word for key in ("question_words", "errand", "small_talk") for word in typed(key, language)
    }
    asks = len(words) > 1 and said.endswith("?")
    return asks or len(words) > _LONGEST_PHRASE or "\n" in said or words[0] in openings


async def held_one(request: Request, quoted: str) -> bool:
    """Where the app cannot delete a password's message, a reply to it would quote the password."""
    if (command := Typed.parse(re.sub(r"^!", "/", quoted))) and command.name == "connect":
        return True
    return await requests.is_secret(request.store, request.settings, quoted.strip())


def _delete(request: Request) -> None:
    if request.origin.message_id:
        outbox.reply(request.batch, request.origin, "", deletes=request.origin.message_id)


async def _hand_over(request: Request, said: str) -> None:
    origin, batch = request.origin, request.batch
    requests.await_nothing(batch, origin.account)
    if await within_limits(batch, request.settings, origin, said):
        sealed = requests.Sealed(typed=sealing.seal(request.settings, said))
        conversation = background_conversation(origin.audience, "connect")
        requests.CONNECT.post(batch, conversation, origin, sealed)
