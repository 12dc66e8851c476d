"""Trying a connection: when it is made, from time to time, and for the doctor.

The feature that speaks a kind's protocol says how, in its `probes` module.
"""

import functools
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from recado_core import installed
from recado_features.accounts.access import Access
from recado_features.accounts.connection import ConnectionKind


@dataclass(frozen=True)
class Reached:
    """What a connection gives access to."""

    names: Sequence[str] = ()  # of its calendars
    is_writable: bool = True
    own_name: str = ""  # a feed's, which tells it from another at the same host


@dataclass(frozen=True)
class Probe:
    kind: ConnectionKind
    read: Callable[[Access], Awaitable[Reached]]
    send: Callable[[Access], Awaitable[object]] | None = None  # it signs in, and sends nothing


@functools.cache
def _probes() -> dict[ConnectionKind, Probe]:
    declared = (getattr(module, "PROBE", None) for module in installed.of_every_feature("probes"))
    return {probe.kind: probe for probe in declared if probe}


async def check_reading(access: Access) -> Reached:
    """Sign in and read. Raises `ToolError`."""
    return await _probes()[access.connection.kind].read(access)


async def check_sending(access: Access) -> None:
    """Sign in to whatever sends. Raises `ToolError`."""
    if send := _probes()[access.connection.kind].send:
        await send(access)
