"""A form acts once. Sent again from the same page, it gets the answer that it got the first time."""

import asyncio
import hashlib
from collections.abc import Callable, Coroutine
from typing import Any

from starlette.responses import Response

from recado_console.visit import Visit

_KEPT = 200


class Repeats:
    """The answers to forms that may be sent again.

    In memory, since an answer may quote someone, and a repeat comes within seconds.
    """

    def __init__(self) -> None:
        self._answers: dict[bytes, asyncio.Task[Response]] = {}

    async def once(
        self, visit: Visit, act: Callable[[Visit], Coroutine[Any, Any, Response]]
    ) -> Response:
        if not visit.form.get("page"):
            return await act(visit)
        sent = ascii([visit.path, visit.query, visit.form])
        if (key := hashlib.sha256(sent.encode()).digest()) not in self._answers:
            if len(self._answers) >= _KEPT:
                del self._answers[next(iter(self._answers))]
            self._answers[key] = asyncio.create_task(act(visit))
        acted = False
        try:
            response = await asyncio.shield(self._answers[key])
            acted = response.status_code in (204, 303)
            return response
        finally:
            if not acted:  # what was refused may be tried again
                self._answers.pop(key, None)
