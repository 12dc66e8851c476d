"""Outlook takes no password. A person signs in at Microsoft with a code, and we keep a token."""

from recado_core.process.resources import Resources
from recado_features.accounts import tokens
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.settings import ConnectionSettings
from recado_features.accounts.tokens import Answer

_SCOPE = (
    "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send "
    "offline_access"
)


async def begin(resources: Resources) -> Answer:
    return await _post(resources, "devicecode", scope=_SCOPE)


async def poll(resources: Resources, device_code: str) -> Answer:
    grant = "urn:ietf:params:oauth:grant-type:device_code"
    return await _post(resources, "token", grant_type=grant, device_code=device_code)


async def _post(resources: Resources, endpoint: str, **form: str) -> Answer:
    own = resources.settings.section(ConnectionSettings)
    url = f"{own.outlook_login_url}/oauth2/v2.0/{endpoint}"
    return await tokens.post(url, client_id=own.outlook_client_id or "", **form)


async def access_token(access: Access) -> str:
    async def renew(token: str) -> Answer:
        grant = {"grant_type": "refresh_token", "refresh_token": token}
        if "error" in (answer := await _post(access.resources, "token", scope=_SCOPE, **grant)):
            raise NotWorking("signed_out")
        return answer

    return await tokens.fresh(access, renew)
