"""A crowd keeps talking while processes and Redis are killed, paused and cut off."""

import asyncio
import itertools
import os
import random
import re
from collections import Counter

import pytest

from recado_core.mailbox import inbox, outbox
from tests.standins.model import call, say, text_of
from tests.support import correspondent, duties, household
from tests.support.cluster import Cluster
from tests.support.connections import dovecot, mail_settings, mailbox, smtp
from tests.support.phone import Phone
from tests.support.waiting import needs, until
from tests.support.web import site

__all__ = ["dovecot", "mailbox", "site", "smtp"]
pytestmark = [needs("bwrap"), needs("redis-server")]
FIRST_USER = 5001
PATIENCE = 300
IN_FLIGHT_SECONDS = 2  # from a send's arrival until the gateway has noted it, on a loaded machine


class Talker:
    """Sends numbered messages without waiting, and now and then approves a command."""

    def __init__(self, telegram, user, chance, runs):
        self.phone, self.chance, self.runs = Phone(telegram, user), chance, runs
        self.sent = []

    @property
    def answers(self):
        return [message for message in self.phone.messages if message.text.endswith("answered.")]

    @property
    def repeated(self):
        """Those that the next one says again. It says more if a message has joined the turn."""
        pairs = itertools.pairwise(self.answers)
        return [a for a, b in pairs if b.text.startswith(a.text.removesuffix("answered."))]

    @property
    def answered(self):
        """In the order of the screen. A message that was sent again counts once."""
        again = {message.id for message in self.repeated}
        return [name for m in self.answers if m.id not in again for name in m.text.split()[:-1]]

    async def caught_up(self):
        while self.sent and self.sent[-1] not in self.answered:
            await asyncio.sleep(0.2)

    async def talk(self, messages, seconds):
        for number in range(messages):
            await asyncio.sleep(self.chance.uniform(0, 2 * seconds / messages))
            risky = self.chance.random() < 0.15
            if risky:  # a parked turn lets later messages overtake it, by design
                await self.caught_up()
            self.sent.append(f"{'run' if risky else 'say'}-{self.phone.user}-{number}")
            self.phone.says(self.sent[-1])
            if risky:
                await self._approve(self.sent[-1])
        await self.caught_up()

    async def _approve(self, name):
        """Again and again, as an impatient person would."""
        while name not in self.answered:
            for card in self.phone.messages:
                if card.buttons and f"{name} " in card.text:
                    self.phone.presses(card, "Approve")
            await asyncio.sleep(2)

    def check(self, faults):
        """Returns how many messages were repeated."""
        assert self.answered == self.sent
        for name in (name for name in self.sent if name.startswith("run")):
            warned = any("may have run" in text and f"{name} " in text for text in self.phone.texts)
            runs = self.runs.read_text().split().count(name)
            assert runs == 1 or (runs == 0 and warned), name
        return count_in_flight(self.repeated, faults)


def count_in_flight(repeated, faults):
    """Only a send that a fault caught on its way may be made again."""
    for message in repeated:
        assert any(
            fault.role != "worker"
            and fault.began - IN_FLIGHT_SECONDS < message.sent_at < fault.ended + IN_FLIGHT_SECONDS
            for fault in faults
        ), (message, faults)
    return len(repeated)


def script_for(runs):
    def script(request):
        """Names every message of this turn."""
        turn = itertools.takewhile(
            lambda m: m["role"] != "assistant" or m.get("tool_calls"), reversed(request.messages)
        )
        said = [text_of(m).rpartition("</context>")[2] for m in turn if m["role"] == "user"]
        names = re.findall(r"\w+-\d+-\d+", " ".join(reversed(said)))
        # It may have joined a turn whose answer was on the screen, as a preview, at a fault.
        if names[-1].startswith("run") and request.messages[-1]["role"] != "tool":
            return call("run_command", command=f"echo {names[-1]} >> {runs}; sleep 0.3")
        return say(" ".join([*names, "answered."]), word_delay=0.05)

    return script


async def make_trouble(cluster, chance, seconds_apart, done):
    """Each kind of fault meets each role, in a seeded order, over and over."""
    menu = list(itertools.product(("kill", "pause", "cut"), ("worker", "gateway", "redis")))
    for kind, role in itertools.chain.from_iterable(
        chance.sample(menu, len(menu)) for _ in itertools.count()
    ):
        await asyncio.sleep(chance.uniform(0, 2 * seconds_apart))
        if done():
            return
        await cluster.suffer(kind, chance.choice(cluster.of(role)), chance.choice((0.5, 2, 6)))


@pytest.mark.timeout(1500)
@pytest.mark.parametrize(
    ("people", "messages", "seconds", "workers", "seconds_apart"),
    [
        pytest.param(12, 6, 25, 2, 0.5, id="short"),
        pytest.param(100, 10, 180, 3, 3, id="whole", marks=pytest.mark.slow),
    ],
)
async def test_nothing_is_lost_reordered_or_run_twice(
    installation,
    telegram,
    model,
    site,
    mailbox,
    smtp,
    tmp_path,
    people,
    messages,
    seconds,
    workers,
    seconds_apart,
):
    seed, users = os.environ.get("CHAOS_SEED", "1"), range(FIRST_USER, FIRST_USER + people)
    faults = int(os.environ.get("CHAOS_FAULTS", "9"))  # at least
    (runs := tmp_path / "allowed" / "runs").parent.mkdir()
    runs.touch()
    installation.values |= {
        "owners": ",".join(f"telegram:{user}" for user in (correspondent.USER, *users)),
        "allowed_directories": runs.parent,
        "capture_delay_seconds": None,
        "worker_threads": 16,
        "allow": ",".join(f"telegram:{user}" for user in (*household.USERS, *duties.USERS)),
        "fetch_allow": site.endpoint,
        **household.SETTINGS,
        **correspondent.SETTINGS,
        **duties.SETTINGS,
        **mail_settings(mailbox, smtp),
    }
    model.asides[:0] = [household.script, correspondent.script, duties.script]
    chores = duties.Duties(telegram, PATIENCE)
    writer = correspondent.Correspondent(telegram, mailbox, smtp, PATIENCE)
    home = household.Household(telegram, site, PATIENCE)
    model.script = script_for(runs)
    crowd = [Talker(telegram, user, random.Random(f"{seed} {user}"), runs) for user in users]

    async with Cluster(installation, workers=workers, gateways=2).running() as cluster:
        await home.move_in()
        await writer.move_in()
        await chores.move_in()
        calm = asyncio.Event()
        talk = asyncio.gather(
            home.live(calm.is_set),
            chores.live(calm.is_set),
            writer.live(cluster.store, calm.is_set),
            *(talker.talk(messages, seconds) for talker in crowd),
        )
        end = asyncio.get_running_loop().time() + seconds
        await make_trouble(
            cluster,
            random.Random(seed),
            seconds_apart,
            lambda: len(cluster.faults) >= faults and asyncio.get_running_loop().time() > end,
        )
        calm.set()
        await until(
            talk.done,
            lambda: [(t.sent, t.phone.texts) for t in crowd if t.sent != t.answered][:3],
            timeout=PATIENCE,
        )
        await talk
        await cluster.whole()

        async def settled():
            store = cluster.store
            return not (await inbox.with_work(store) or await outbox.length(store, "telegram"))

        await until(settled)
        repeats = count_in_flight(await home.check(cluster.store), cluster.faults)
        repeats += count_in_flight(await writer.check(cluster.store), cluster.faults)
        repeats += count_in_flight(await chores.check(cluster.store), cluster.faults)
        left = await cluster.store.redis.keys("rq:job:*")
        assert all([-1 != await cluster.store.redis.ttl(key) <= 3600 for key in left])

    repeats += sum(talker.check(cluster.faults) for talker in crowd)
    kinds = Counter(f"{fault.kind} {fault.role}" for fault in cluster.faults)
    commands = len(runs.read_text().split())
    print(f"{people * messages} messages, {commands} commands, {repeats} repeated, under {kinds}")
    print(f"{home.rounds} rounds of two items on a shared list, a message and a watch's news")
    sent, arrived, in_doubt = map(len, (writer.sent, writer.arrived, writer.in_doubt))
    print(f"{sent} mails sent ({in_doubt} in doubt), {arrived} announced")
    print(f"{len(cluster.faults)} faults with seed {seed}")
