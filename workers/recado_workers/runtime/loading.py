"""Importing all that registers a handler, a hook or periodic work."""

import functools
import logging

from recado_core.feature import is_ours, modules, packages

log = logging.getLogger(__name__)

_OWN = (
    "personal_data",
    "runtime.scheduler",
    "turns.restoring",
    "turns.retry",
    "turns.summarising",
    "turns.tasks",
    "upkeep",
)


@functools.cache
def load_handlers() -> None:
    list(modules("recado_workers", *_OWN))
    for package in packages():
        try:
            list(modules(package, "commands", "jobs"))
        except Exception:
            if is_ours(package):
                raise
            log.exception("The commands and jobs of %s could not be loaded", package)
