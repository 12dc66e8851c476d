"""recado prefetch"""

import asyncio

from recado_cli.commands import app, prepare
from recado_core.errors import SetupError


@app.command()
def prefetch() -> None:
    """Download the local models, so that they load with no network."""
    from recado_memory import embedder
    from recado_memory.errors import MemoryDown

    settings = prepare("prefetch")
    if settings.embedder != "local":
        print(f"RECADO_EMBEDDER is {settings.embedder}, so there is no embedder to download.")
        return
    try:
        print(f"The embedder is in {asyncio.run(embedder.download(settings.cache_dir))}")
    except MemoryDown as error:
        raise SetupError(f"Not done: {error}. Check the network and RECADO_CACHE_DIR.") from None
