"""Importing all that registers a handler, a hook or periodic work."""

import functools

from recado_core import installed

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
    list(installed.modules("recado_workers", *_OWN))
    installed.of_every_feature("commands", "jobs")
