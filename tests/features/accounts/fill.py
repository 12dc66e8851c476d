from recado_core.storage.collection import Items
from recado_features.accounts import connection
from recado_features.accounts.connection import CONNECTIONS, Secrets


async def fill(life):
    """Not by /connect, so that this needs no server."""
    origin, batch = await life.origin(), life.recado.store.batch()
    feed = connection.calendar(url := "http://127.0.0.1:9/feed.ics", "")
    sealed = feed.with_secrets(life.recado.settings, Secrets(url=url))
    await Items(CONNECTIONS, batch, origin.audience, origin.account).add(sealed)
    await batch.commit()
