"""All the stored data that a worker knows of: its own, that of the layers below, and features'."""

import functools

import recado_core.inventory
import recado_memory.inventory
import recado_tools.inventory
from recado_core.feature import features
from recado_core.storage.declared import Data
from recado_workers.llm import engines, lessons, outages
from recado_workers.llm.routing import router
from recado_workers.runtime import attempts, waiting
from recado_workers.turns import declared


@functools.cache
def everything() -> list[Data]:
    """In the order of a walk: a turn that /forget cancels leaves an approval, which is erased too."""
    return [
        *recado_memory.inventory.DATA,
        *(data for feature in features() for data in feature.declared),
        declared.DATA,
        *recado_core.inventory.DATA,
        *recado_tools.inventory.DATA,
        router.DATA,
        attempts.DATA,
        waiting.DATA,
        lessons.DATA,
        outages.DATA,
        engines.DATA,
    ]
