"""Outlook takes no password. A person signs in at Microsoft with a code, and we keep a token."""

import contextlib
import time
from typing import Any

import httpx

from recado_core.identity import people
from recado_core.process.resources import Resources
from recado_core.storage.collection import Items
from recado_core.storage.store import Conflict
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.connection import CONNECTIONS, Secrets
from recado_features.accounts.settings import ConnectionSettings
from recado_tools.web.client import service_client

_SCOPE = (
    "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send "
    "offline_access"
)
Answer = dict[str, Any]  # as RFC 8628 has it. A refusal has an `error`


async def begin(resources: Resources) -> Answer:
    return await _post(resources, "devicecode", scope=_SCOPE)


async def poll(resources: Resources, device_code: str) -> Answer:
    grant = "urn:ietf:params:oauth:grant-type:device_code"
    return await _post(resources, "token", grant_type=grant, device_code=device_code)


async def _post(resources: Resources, endpoint: str, **form: str) -> Answer:
    own = resources.settings.section(ConnectionSettings)
    try:
        async with service_client() as client:
            response = await client.post(
                f"{own.outlook_login_url}/oauth2/v2.0/{endpoint}",
                data={"client_id": own.outlook_client_id or "", **form},
            )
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


async def access_token(access: Access) -> str:
    resources, one, kept = access.resources, access.connection, access.resources.get(_Tokens)
    kept.by_sealed = {k: v for k, v in kept.by_sealed.items() if v[1] > time.time()}
    if one.sealed in kept.by_sealed:
        return kept.by_sealed[one.sealed][0]
    renewal = {"grant_type": "refresh_token", "refresh_token": access.secrets.password}
    if "error" in (answer := await _post(resources, "token", scope=_SCOPE, **renewal)):
        raise NotWorking("signed_out")
    token = str(answer["access_token"])
    kept.by_sealed[one.sealed] = (token, time.time() + int(answer["expires_in"]) - 300)
    # A refresh token ages, so each new one takes the last one's place.
    person = await people.by_account(resources.store, one.account)
    if person and one.revision and (newer := answer.get("refresh_token")):
        renewed = one.with_secrets(resources.settings, Secrets(password=newer))
        kept.by_sealed[renewed.sealed] = kept.by_sealed[one.sealed]
        batch = resources.store.batch()
        Items(CONNECTIONS, batch, person.audience, one.account).put(renewed)
        with contextlib.suppress(Conflict):  # it was renewed or removed meanwhile
            await batch.commit()
    return token
