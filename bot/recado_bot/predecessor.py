"""A gateway that knows that no other is alive need not wait for a dead one's leases to run out."""

import contextlib
import fcntl
from collections.abc import Iterator

from recado_core.settings import Settings


@contextlib.contextmanager
def is_the_only_gateway(settings: Settings) -> Iterator[bool]:
    """Say whether no other gateway runs here.

    Each gateway holds one file's lock while it lives. With an outside Redis, others may be far.
    """
    if settings.redis_url:
        yield False
        return
    with (settings.run_dir / "gateways.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            alone = True
        except BlockingIOError:
            alone = False
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield alone
