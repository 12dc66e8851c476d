"""Text to vectors. Get the process's one embedder with `resources.get(Embedder)`."""

from __future__ import annotations

import asyncio
import importlib
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recado_core.identity.ids import SYSTEM, AudienceId
from recado_core.process import children
from recado_core.process.resources import Resources
from recado_memory.embedders import local_model
from recado_memory.errors import RecallDown
from recado_memory.vectors import packing
from recado_memory.vectors.link import ServerLink

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

log = logging.getLogger(__name__)

_LOCAL_AT_ONCE = 16
_HOSTED_AT_ONCE = 96


class Embedder:
    """A worker calls `load` shortly after it starts. Until that ends, `ready` is false."""

    def __init__(self, resources: Resources) -> None:
        chosen = resources.settings.embedder
        self.enabled = chosen != "none"
        self.local = chosen == "local"
        self.name = local_model.NAME if self.local else chosen
        self.unrelated_below = (
            local_model.UNRELATED_BELOW if self.local else 1.0
        )  # not known of others
        self.problem: str | None = None  # why it last failed to load
        self._resources = resources
        self._loading = asyncio.Lock()
        self.ready = False

    async def load(self) -> None:
        """Make it ready, downloading it if need be. Raises `RecallDown`."""
        async with self._loading:
            if self.ready or not self.enabled:
                return
            settings = self._resources.settings
            try:
                if self.local:
                    await download(settings.cache_dir, bar=settings.log_level in ("debug", "info"))
                    await self._embed_locally(["It works."])
                else:
                    await asyncio.to_thread(
                        importlib.import_module, "recado_memory.embedders.hosted"
                    )
            except RecallDown as error:
                self.problem = str(error)
                raise
            self.problem, self.ready = None, True

    async def embed(
        self, texts: Sequence[str], audience: AudienceId = SYSTEM, *, can_wait: bool = False
    ) -> Vectors:
        """Give a unit vector for each text. A hosted embedder is charged to `audience`.

        Work that `can_wait` gives way to everything else. Raises `RecallDown` if it is not ready,
        or fails.
        """
        import numpy as np

        if not self.ready:
            raise RecallDown(self.problem or "the embedder is not loaded")
        rows: list[Any] = []
        step = _LOCAL_AT_ONCE if self.local else _HOSTED_AT_ONCE
        for part in (texts[start : start + step] for start in range(0, len(texts), step)):
            if self.local:
                rows.extend(await self._embed_locally(part, can_wait))
            else:
                from recado_memory.embedders import hosted

                rows.extend(await hosted.embed(self._resources, part, audience))
        vectors = np.array(rows, np.float32, ndmin=2)[: len(rows)]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    async def _embed_locally(self, texts: Sequence[str], can_wait: bool = False) -> Any:
        folder = str(local_model.folder(self._resources.settings.cache_dir))
        short = [text[: local_model.MOST_CHARS] for text in texts]
        packed = await self._resources.get(ServerLink).ask(
            "embed", folder, texts=short, can_wait=can_wait
        )
        return packing.unpack(packed, len(texts))

    async def close(self) -> None:
        self.ready = False


async def download(cache: Path, *, bar: bool = True) -> Path:
    """Put the local embedder in `cache`, unless it is there. Raises `RecallDown`."""
    if not (folder := local_model.folder(cache)).exists():
        log.info("Downloading the embedder (480 MB, once) into %s", cache)
        quiet = {} if bar and sys.stderr.isatty() else {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
        child = await children.spawn(
            children.python_module("recado_memory.embedders.build", str(cache)),
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | quiet,
        )
        try:
            said, _ = await child.communicate()
        finally:
            await children.end(child, grace=1)
        if child.returncode:
            reason = said.decode(errors="replace").strip() or f"status {child.returncode}"
            raise RecallDown(f"the embedder could not be downloaded into {cache} ({reason})")
    return folder
