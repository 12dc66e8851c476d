from tests.standins.model import call
from tests.stored.life import WORD


async def fill(life):
    (await life.recado.workspace(life.phone) / "papers.txt").write_text(f"The {WORD} is insured")
    await life.uses(call("search_files", query="insured"))
