"""OAuth tokens: asking a sign-in service for them, and keeping them fresh."""

import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import Any

import httpx

from recado_core.identity import people
from recado_core.process.resources import Resources
from recado_core.storage.collection import Items
from recado_core.storage.store import Conflict
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.connection import CONNECTIONS
from recado_tools.web.client import service_client

Answer = dict[str, Any]  # as RFC 6749 has it. A refusal has an `error`


async def post(url: str, **form: str) -> Answer:
    try:
        async with service_client() as client:
            response = await client.post(url, data=form)
        if response.status_code not in (400, 401):
            response.raise_for_status()
        return dict(response.json())
    except (httpx.HTTPError, ValueError):
        raise NotWorking("unreachable") from None


class _Tokens:
    def __init__(self, _: Resources) -> None:
        self.by_sealed: dict[str, tuple[str, float]] = {}

    async def close(self) -> None:
        self.by_sealed.clear()


async def fresh(access: Access, renew: Callable[[str], Awaitable[Answer]]) -> str:
    """Give a connection's access token. `renew` is given its refresh token, if one is needed."""
    resources, one, kept = access.resources, access.connection, access.resources.get(_Tokens)
    kept.by_sealed = {k: v for k, v in kept.by_sealed.items() if v[1] > time.time()}
    if one.sealed in kept.by_sealed:
        return kept.by_sealed[one.sealed][0]
    answer = await renew(access.secrets.password)
    token = str(answer["access_token"])
    kept.by_sealed[one.sealed] = (token, time.time() + int(answer["expires_in"]) - 300)
    # A refresh token ages, so each new one takes the last one's place.
    person = await people.by_account(resources.store, one.account)
    if person and one.revision and (newer := answer.get("refresh_token")):
        renewed = one.with_secrets(resources.settings, access.secrets.but(password=newer))
        kept.by_sealed[renewed.sealed] = kept.by_sealed[one.sealed]
        batch = resources.store.batch()
        Items(CONNECTIONS, batch, person.audience, one.account).put(renewed)
        with contextlib.suppress(Conflict):  # it was renewed or removed meanwhile
            await batch.commit()
    return token
