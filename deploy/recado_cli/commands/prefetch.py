"""recado prefetch"""

import asyncio

from recado_cli.commands import app, prepare
from recado_core.errors import SetupError
from recado_core.extras import VOICE


@app.command()
def prefetch() -> None:
    """Download the local models, so that they load with no network."""
    from recado_core.errors import Unreadable
    from recado_memory import embedder
    from recado_memory.errors import RecallDown
    from recado_tools.speech import local

    settings = prepare("prefetch")
    try:
        if settings.embedder == "local":
            print(f"The embedder is in {asyncio.run(embedder.download(settings.cache_dir))}")
        else:
            print(f"RECADO_EMBEDDER is {settings.embedder}, so there is no embedder to download.")
        if settings.transcriber == "local" and VOICE.is_installed:
            print(f"The speech model is in {asyncio.run(local.download(settings))}")
    except (RecallDown, Unreadable) as error:
        raise SetupError(f"Not done: {error}. Check the network and RECADO_CACHE_DIR.") from None
