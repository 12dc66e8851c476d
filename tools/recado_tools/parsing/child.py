"""A parser's process. Each request is a line of JSON and then bytes; each reply is a line."""

import importlib
import json
import logging
import math
import os
import resource
import signal
import sys
from typing import Any

from recado_core.errors import Unreadable
from recado_core.process import heap

MEMORY_MB = 1024


def _answer(request: dict[str, Any], data: bytes) -> dict[str, Any]:
    try:
        function = getattr(importlib.import_module(request["module"]), request["function"])
        return {"result": function(data, **request["options"])}
    except Unreadable as error:
        return {"problem": error.dump()}
    except MemoryError:
        return {"problem": Unreadable.of("cause_memory", value=MEMORY_MB).dump()}
    except Exception as error:  # noqa: BLE001 - a damaged file can make a parser raise anything
        return {"problem": Unreadable.of("cause_damaged").dump(), "detail": repr(error)[:500]}


def main() -> None:
    if sys.platform == "linux":  # macOS refuses to limit memory
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB * 2**20,) * 2)
    os.nice(5)  # chat and recall come first
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    logging.disable(logging.CRITICAL)  # libraries would quote the document
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a library prints is not a reply
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        signal.alarm(math.ceil(request["seconds"]) + 5)  # in case the parent dies before it kills
        reply = _answer(request, sys.stdin.buffer.read(request["size"]))
        signal.alarm(0)
        print(json.dumps(reply), file=replies, flush=True)
        del reply
        heap.trim()


if __name__ == "__main__":
    main()
