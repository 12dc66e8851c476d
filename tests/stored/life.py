"""A member who has used everything, with one odd word in all of it.

A feature that stores anything adds `tests/features/NAME/fill.py`, with `async def fill(life)`.
"""

import importlib
from dataclasses import dataclass
from pathlib import Path

from recado_core.identity import contacts
from recado_core.mailbox import console_chat, dead_letters, outbox
from recado_core.mailbox.messages import Chat
from recado_core.storage import atomic
from recado_tools.browser import logins
from recado_tools.web import kept
from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.support.memory import indexed

WORD = "zorblat"


@dataclass
class Life:
    recado: object
    model: object
    owner: object
    phone: object

    async def uses(self, *calls, saying="go"):
        self.model.will(*calls, say("Used."))
        await self.phone.asks(saying, "Used.")

    async def origin(self):
        person = await self.recado.person(self.phone)
        return await contacts.reach(self.recado.store, self.recado.settings, person)

    async def live(self):
        await self.phone.asks(f"My {WORD} is blue", "You said")
        await self.phone.asks("/timezone Madrid", "Madrid")
        await self._files()
        for file in sorted(Path(__file__).parents[1].glob("features/*/fill.py")):
            await importlib.import_module(f"tests.features.{file.parent.name}.fill").fill(self)
        await self._what_only_mishaps_leave()
        await indexed(self.recado)

    async def _files(self):
        await self.phone.asks(
            "I have had this bill for many years now.", "You said", document=File("bill.txt", b"1")
        )
        await self.uses(call("query_sql", paths=["received/bill.txt"]))
        page = kept.Kept(url="https://example.org", title="", text=f"A page about the {WORD}")
        folder = kept.PAGES.folder(self.recado.settings, (await self.origin()).audience)
        atomic.write(folder / "page.json", page.dump().encode())
        self.model.will(call("write_file", path="a.txt", content="a"), say("Written."))
        self.phone.says("write")
        await self.phone.approves("a.txt")
        await self.phone.sees("Written.")
        self.model.will(call("write_file", path="b.txt", content=WORD))
        self.phone.says(f"write about the {WORD}")
        await self.phone.sees_card("b.txt")

    async def _what_only_mishaps_leave(self):
        origin, batch = await self.origin(), self.recado.store.batch()
        dead_letters.add(batch, origin.audience, origin, f"the {WORD} crashed it")
        switched_off = origin.but(chat=Chat(platform="matrix", id="!room:example.org"))
        outbox.reply(batch, switched_off, f"the {WORD} is not delivered")
        cookie = {"name": "session", "value": "1", "domain": "bank.example", "path": "/"}
        signed_in = logins.Logins(accounts={origin.account}, cookies=[cookie])
        logins.replace(batch, origin.audience, signed_in)
        line = console_chat.Line(id="1", text=f"a {WORD} in the console")
        await console_chat.add(batch, console_chat.chat_of(origin.account), line)
        await batch.commit()
