from recado_features.research.citing import findings, showing
from recado_features.research.citing.numbering import Numbering, Verdict
from tests.stored.life import WORD


async def fill(life):
    origin, batch = await life.origin(), life.recado.store.batch()
    where = {"url": "https://example.org", "asked_as": "https://example.org"}
    finding = findings.Finding(**where, title="", date="", quote=f"A {WORD}", claim="It exists")
    await findings.save(life.recado.settings, origin.audience, finding)
    await showing.remember(
        batch, origin, f"What is a {WORD}?", Numbering([finding], Verdict(frozenset()))
    )
    await batch.commit()
