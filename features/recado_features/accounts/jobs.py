"""Waiting for a sign-in at Microsoft, and trying each connection every hour."""

import contextlib
import time

from recado_core.handlers import NoArguments
from recado_core.identity import contacts, people
from recado_core.identity.ids import background_conversation
from recado_core.identity.people import Person
from recado_core.storage import sealing
from recado_core.storage.store import Conflict
from recado_features.accounts import CHECK, SIGN_IN, SigningIn, adding, connection, outlook
from recado_features.accounts.access import Access, NotWorking, connected, from_each
from recado_features.accounts.connection import ConnectionKind, Secrets
from recado_features.accounts.probes import check_reading
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.runtime.services import LockedConversation, Services

_CHECKED = "connect:checked"
_CHECK_SECONDS = 3600


@handles(SIGN_IN)
async def look_for_the_sign_in(ctx: JobContext, waiting: SigningIn) -> None:
    try:
        answer = await outlook.poll(
            ctx.resources, sealing.unseal(ctx.settings, waiting.device_code)
        )
    except NotWorking:
        answer = {"error": "slow_down"}
    except sealing.KeyLost:
        answer = {"error": "expired_token"}
    if (error := answer.get("error")) is None:
        mailbox = connection.mailbox(waiting.address, waiting.imap_url, waiting.smtp_url)
        await adding.keep(ctx, mailbox.but(outlook=True), Secrets(password=answer["refresh_token"]))
    elif error in ("authorization_pending", "slow_down") and time.time() < waiting.until:
        adding.look_again(ctx, waiting.but(every=waiting.every + 5 * (error == "slow_down")))
    else:
        ctx.say("connect_outlook_ended", name=waiting.address)


@hooks.every(300, at_start=False)
async def check_everyones(services: Services) -> None:
    """Try every connection, so that a person hears of a broken one before they need it."""
    store, settings, batch = services.store, services.settings, services.store.batch()
    if await store.redis.exists(_CHECKED):
        return
    batch.require("EXISTS", _CHECKED, equals=0)
    batch.add("SET", _CHECKED, 1, "EX", _CHECK_SECONDS)
    for person in await people.everyone(store):
        if await connection.of(store, settings, person) and (
            origin := await contacts.reach(store, settings, person)
        ):
            CHECK.post(
                batch, background_conversation(person.audience, "check"), origin, NoArguments()
            )
    with contextlib.suppress(Conflict):  # another worker did it
        await batch.commit()


async def _names_in(access: Access) -> list[str]:
    return list((await check_reading(access)).names)


@handles(CHECK)
async def check(ctx: JobContext, _: NoArguments) -> None:
    for kind in ConnectionKind:
        await from_each(
            await connected(ctx, kind, patient=True), _names_in
        )  # each failure is noted


async def _connected_kinds(locked: LockedConversation, person: Person) -> set[str]:
    return {str(one.kind) for one in await connection.of(locked.store, locked.settings, person)}


hooks.families_in_private.append(_connected_kinds)
