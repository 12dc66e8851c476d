"""Calling the JSON services that the operator configured."""

import asyncio
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from recado_core.storage.store import Store
from recado_tools.web.client import service_client
from recado_tools.web.errors import WebError
from recado_tools.web.rates import Rate

Shape = TypeVar("Shape", bound=BaseModel)

_ATTEMPTS = 2
PAUSE_SECONDS = 60  # after a 429 that does not say for how long

TINYFISH_ADVICE = {
    401: "The owner should check TINYFISH_API_KEY",
    402: "The account is out of credit",
    403: "This API is not enabled for the account",
}


def tinyfish_headers() -> dict[str, str] | None:
    """Give TinyFish's headers, or None with no key."""
    key = os.environ.get("TINYFISH_API_KEY", "").strip()
    return {"X-API-Key": key} if key else None


class Refusal(WebError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class WebProvider:
    rate: Rate
    advice: Mapping[int, str] = field(default_factory=dict)  # by HTTP status
    # For a service with its own way to say "slow down": for how many seconds, if it did.
    pause_for: Callable[[httpx.Response], float | None] = lambda _: None

    async def ask(
        self,
        store: Store,
        shape: type[Shape],
        method: str,
        url: str,
        *,
        count: int = 1,
        seconds: float = 20,
        **request: Any,
    ) -> Shape:
        """Ask the service within the rate limit, and once more after a 429 or a 5xx.

        Raises `WebError`.
        """
        name = self.rate.service
        for _ in range(_ATTEMPTS):
            await self.rate.take(store, count)
            try:
                async with asyncio.timeout(seconds), service_client(seconds) as client:
                    response = await client.request(method, url, **request)
            except (httpx.HTTPError, TimeoutError) as error:
                raise WebError(f"{name} could not be reached ({type(error).__name__})") from None
            if (pause := self.pause_for(response)) is not None:
                await self.rate.pause(store, pause)  # the next attempt waits, or says how long
            elif response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                after = response.headers.get("retry-after", "")
                await self.rate.pause(store, int(after) if after.isdecimal() else PAUSE_SECONDS)
                if not after.isdecimal():
                    break
            elif not response.is_server_error:
                break
        if not response.is_success:
            advice = self.advice.get(response.status_code, "")
            message = f"{name} answered {response.status_code}. {advice}".rstrip(". ")
            raise Refusal(message, response.status_code)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            raise WebError(f"{name}'s answer is not the JSON that was expected") from None
