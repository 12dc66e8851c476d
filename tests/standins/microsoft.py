"""A loopback stand-in for Microsoft's device sign-in (RFC 8628)."""

from aiohttp import web

from tests.standins.server import LoopbackServer
from tests.support.mail_servers import TOKEN

CLIENT = "made-up-client-id"
_DEVICE = "urn:ietf:params:oauth:grant-type:device_code"


class Microsoft(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.agreed = False
        self.polls = 0
        self.refresh_tokens = []  # using one does not revoke it
        self.renewed_with = None
        self.app.router.add_post("/oauth2/v2.0/{endpoint:devicecode|token}", self._answer)

    async def _answer(self, request):
        form = await request.post()
        if form.get("client_id") != CLIENT:
            return _error("unauthorized_client")
        if request.match_info["endpoint"] == "devicecode":
            if "offline_access" not in form.get("scope", ""):
                return _error("invalid_scope")
            codes = {"device_code": "device-1", "user_code": "ABCD1234"}
            times = {"expires_in": 900, "interval": 1}
            return web.json_response({**codes, **times, "verification_uri": f"{self.url}/link"})
        if form.get("grant_type") == _DEVICE and form.get("device_code") == "device-1":
            self.polls += 1
            if not self.agreed:
                return _error("authorization_pending")
        elif form.get("refresh_token") not in self.refresh_tokens:
            return _error("invalid_grant")
        self.renewed_with = form.get("refresh_token")
        self.refresh_tokens.append(f"made-up-refresh-token-{len(self.refresh_tokens)}")
        tokens = {"access_token": TOKEN, "refresh_token": self.refresh_tokens[-1]}
        return web.json_response({"token_type": "Bearer", "expires_in": 1, **tokens})


def _error(code):
    return web.json_response({"error": code}, status=400)
