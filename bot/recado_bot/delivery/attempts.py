"""Trying a call to a platform again: within its rate limits, and not for ever."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from recado_bot.adapters.base import Adapter, NotConnected, PlatformError, Refused, SlowDown
from recado_bot.delivery.throttle import Window
from recado_core.settings import Settings
from recado_core.storage.lease import Lease
from recado_core.storage.store import patiently

log = logging.getLogger(__name__)
T = TypeVar("T")

TEXT_TRIES = 25  # about nine minutes
FILE_TRIES = 4
_LONGEST_PAUSE = 30
_LONGEST_QUIET = 3600  # of being told to slow down, for one call


class GaveUp(Refused):
    """A message that kept failing while the platform otherwise worked."""


@dataclass
class DeliveryState:
    """What all of a platform's lanes have in common."""

    adapter: Adapter
    lease: Lease
    overall: Window
    settings: Settings
    is_up: Callable[[], bool]
    redact: Callable[[str], str]
    superseded: OrderedDict[str, None] = field(default_factory=OrderedDict)


class Attempts:
    """One chat's."""

    def __init__(self, shared: DeliveryState) -> None:
        self._shared = shared
        self.quiet_until = 0.0  # set by a 429

    def slow_down(self, error: SlowDown) -> None:
        self.quiet_until = time.monotonic() + error.seconds

    async def _still_ours(self) -> None:
        await patiently(self._shared.lease.check)

    async def persist(
        self, action: Callable[[], Awaitable[T]], windows: Sequence[Window] = (), tries: int = 0
    ) -> T:
        """Failures count only while the platform is up, so that an outage loses nothing."""
        pause, quiet, left = 0.25, 0.0, tries or TEXT_TRIES
        while True:
            if (wait := self.quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            # After the wait, or all that were in line would go out unrecorded if Redis went away.
            for window in windows:
                await window.take(self._still_ours)
            if not windows:
                await self._still_ours()
            try:
                return await action()
            except SlowDown as error:
                self.slow_down(error)
                if quiet > _LONGEST_QUIET:
                    raise GaveUp(str(error)) from None
                quiet += error.seconds
            except Refused:
                raise
            except PlatformError as error:
                outage = isinstance(error, NotConnected) or not self._shared.is_up()
                if (left := left if outage else left - 1) == 0:
                    raise GaveUp(str(error)) from None
                platform = self._shared.adapter.platform
                log.warning("Will try %s again in %g s: %s", platform, pause, error)
                await asyncio.sleep(pause)
                pause = min(pause * 2, _LONGEST_PAUSE)
