"""Someone who sends mail and watches an inbox, whatever is being killed."""

import asyncio
import contextlib
import re
from collections import Counter

import redis

from recado_core.mailbox import inbox
from recado_core.schedules import changes, stored
from recado_core.storage.store import Conflict
from recado_features.mail import WATCH
from tests.standins.model import call, say
from tests.support.mail_servers import SENT, letter
from tests.support.phone import Phone
from tests.support.waiting import until

USER = 4003  # the first owner, whose mailbox the settings name
SETTINGS = {"mail_check_minutes": 1}


def script(request):
    """One of the model's `asides`."""
    match request.said.split() if request.tools else ():
        case ["mail", subject, "to", address]:
            asked = call("send_mail", to=[address], subject=subject, body="Hello.")
        case ["report", "mail", "from", sender]:
            asked = call("watch_mail", name="The school", queries=[f"from:{sender}"])
        case _:
            return None
    return say("Done.") if request.messages[-1]["role"] == "tool" else asked


async def _check_now(store):
    """As the console's Run now does. By itself the watch looks only once a minute."""
    [watch] = [one for one in await stored.everything(store) if one.kind == WATCH.name]
    await changes.run_now(batch := store.batch(), watch)
    await batch.commit()


class Correspondent:
    def __init__(self, telegram, mailbox, smtp, patience):
        self.phone, self.mailbox, self.smtp = Phone(telegram, USER), mailbox, smtp
        self.patience = patience
        self.sent, self.arrived, self.in_doubt = [], [], []

    async def move_in(self):
        await self.phone.asks("report mail from school", "I will tell you")

    async def live(self, store, is_over):
        await asyncio.gather(self._write(is_over), self._receive(store, is_over))

    async def _write(self, is_over):
        while not is_over():
            self.sent.append(name := f"out-{len(self.sent) + 1}.")
            self.phone.says(f"mail {name} to {name}x@school.test")
            while not self._outcomes(name):
                for card in self.phone.messages:  # again and again, as an impatient person would
                    if card.buttons and name in card.text:
                        self.phone.presses(card, "Approve")
                await asyncio.sleep(2)
            await asyncio.sleep(3)

    def _outcomes(self, name):
        about = (text for text in self.phone.texts if name in text)
        return [text for text in about if "Sent to" in text or "may have run" in text]

    async def _receive(self, store, is_over):
        while not is_over():
            self.arrived.append(name := f"in-{len(self.arrived) + 1}.")
            await asyncio.to_thread(self.mailbox.gets, letter(name))
            while name not in self._announced():
                with contextlib.suppress(redis.RedisError, Conflict):  # it is asked for again
                    await _check_now(store)
                await asyncio.sleep(3)

    def _announced(self):
        """A message that was sent again counts once."""
        return re.findall(r"\bin-\d+\.", "\n".join(dict.fromkeys(self.phone.texts)))

    async def check(self, store):
        """Returns the messages that the phone shows for a second time."""
        assert self._announced() == self.arrived
        taken = Counter(mail["Subject"] for mail in self.smtp.taken)
        self.in_doubt = [n for n in self.sent if "may have run" in str(self._outcomes(n))]
        assert set(taken) <= set(self.sent)
        for name in self.sent:
            assert taken[name] == 1 or (taken[name] == 0 and name in self.in_doubt), name

        async def filed():
            waiting = [*await inbox.due_within(store, 3600), *await inbox.with_work(store)]
            return not any("filing" in conversation for conversation in waiting)

        await until(filed, "a sent mail is still to be filed", self.patience)
        copies = Counter(mail["Subject"] for mail in self.mailbox.holds(SENT))
        assert Counter(set(self.sent) - set(self.in_doubt)) <= copies <= taken
        first, again = {}, []
        for message in self.phone.messages:
            news = re.search(r"\bin-\d+\.|Sent to", message.text)
            if news and first.setdefault(message.text, message) is not message:
                again.append(first[message.text])
        return again
