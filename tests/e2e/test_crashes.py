"""Killing the real processes. Each person in the crowd is held at a different step of a turn."""

import asyncio
import random
import signal
import sys
from pathlib import Path

import pytest

from recado_core.mailbox import inbox
from recado_core.settings import Settings
from tests.standins.model import Reply, call, echo, say
from tests.support.phone import Phone
from tests.support.waiting import needs, until

pytestmark = needs("bwrap")
HELD = ("first reply", "card", "parked", "command", "second reply", "answer")
RACING = ("message", "press")  # sent a seeded moment before the fault
STEPS = dict(enumerate([*HELD, *RACING, *RACING], 3001))


@pytest.fixture
def more_settings(tmp_path):
    (tmp_path / "runs").mkdir()
    return {
        "owners": ",".join(f"telegram:{user}" for user in (1001, *STEPS)),
        "allowed_directories": tmp_path / "runs",
        "worker_threads": 16,
    }


class Crowd:
    def __init__(self, telegram, model, folder):
        self.phones = {user: Phone(telegram, user) for user in STEPS}
        self.folder = folder
        self.release = asyncio.Event()
        self.reached = set()
        model.script, telegram.before = self._script, self._before

    def _held(self, user, step):
        if STEPS.get(user) == step:
            self.reached.add(user)
            return self.release
        return None

    def _script(self, request):
        user = int(request.said)
        if request.results:
            return say("Finished.", wait=self._held(user, "second reply"))
        command = f"cd {self.folder}; echo ran >> {user}"
        if STEPS[user] == "command":
            command += "; until [ -e release ]; do sleep 0.05; done"
        return Reply(
            calls=[("run_command", {"command": command})], wait=self._held(user, "first reply")
        )

    async def _before(self, made):
        user, final = int(made.params.get("chat_id", 0)), made.params.get("text") == "Finished."
        step = "card" if made.params.get("reply_markup") else "answer" if final else None
        if step and (release := self._held(user, step)):
            await release.wait()

    def runs(self, user):
        file = self.folder / str(user)
        return len(file.read_text().split()) if file.exists() else 0

    async def live(self, user, racing):
        phone, step = self.phones[user], STEPS[user]
        if step == "message":
            self.reached.add(user)
            await racing(user)
        phone.says(str(user))
        card = await phone.sees_card()
        if release := self._held(user, "parked"):
            await release.wait()
        if step == "press":
            self.reached.add(user)
            await racing(user)
        phone.presses(card, "Approve")
        if step == "command":
            await until(lambda: self.runs(user))
            self.reached.add(user)
        await phone.sees("Finished.")

    async def meet(self, fault, seed):
        chance, go = random.Random(seed), asyncio.Event()
        delays = {user: chance.uniform(0, 0.08) for user in STEPS}

        async def racing(user):
            await go.wait()
            await asyncio.sleep(delays[user])

        lives = asyncio.gather(*(self.live(user, racing) for user in STEPS))
        await until(lambda: self.reached == set(STEPS), lambda: self.reached)
        go.set()
        await asyncio.sleep(0.08)
        await fault()
        self.let_go()
        await lives

    def let_go(self):
        self.release.set()
        (self.folder / "release").touch()

    def check(self, *, sends_may_repeat):
        for user, phone in self.phones.items():
            warned = any("may have run" in text for text in phone.texts)
            assert self.runs(user) == 1 or (self.runs(user) == 0 and warned), (user, phone.texts)
            answers = phone.texts.count("Finished.")
            in_flight = sends_may_repeat and STEPS[user] in ("answer", *RACING)
            assert answers == 1 or (answers == 2 and in_flight), (user, phone.texts)


@pytest.fixture
def crowd(telegram, model, tmp_path):
    return Crowd(telegram, model, tmp_path / "runs")


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3, 4))])
@pytest.mark.parametrize(
    "victim",
    [
        "everything",
        *(pytest.param(v, marks=pytest.mark.slow) for v in ("worker", "gateway", "redis")),
    ],
)
async def test_a_kill_at_any_step_loses_nothing(installation, model, crowd, victim, seed):
    async def fault():
        if victim == "everything":
            await installation.kill()
            await installation.start(wait=False)
        else:
            installation.child(victim).kill()

    await installation.start()
    await crowd.meet(fault, seed)
    await installation.healthy()

    crowd.check(sends_may_repeat=victim in ("gateway", "everything"))
    [running] = [user for user, step in STEPS.items() if step == "command"]
    if victim in ("worker", "everything"):
        assert any("may have run" in text for text in crowd.phones[running].texts)
    for user in (user for user, step in STEPS.items() if step in ("card", "parked", "answer")):
        assert sum(r.said == str(user) for r in model.requests) == 2, (
            "a finished step was paid again"
        )


@pytest.mark.slow
async def test_a_worker_paused_past_its_lease_is_fenced_out(installation, crowd, ada, model):
    await installation.start()
    paused = installation.child("worker")

    async def fault():
        paused.send_signal(signal.SIGSTOP)
        installation.launch("worker")

    await crowd.meet(fault, seed=1)
    paused.send_signal(signal.SIGCONT)
    await until(lambda: "lease ran out" in installation.log, lambda: installation.log)
    model.script = echo
    await ada.asks("hello", "You said")
    crowd.check(sends_may_repeat=False)


@pytest.mark.slow
async def test_a_message_behind_a_dead_workers_is_answered_too(installation, model, ada):
    model.will(say("never", wait=asyncio.Event()))
    await installation.start()
    ada.says("one")
    await until(lambda: model.requests)
    installation.child("worker").kill()
    await ada.asks("two", "two")
    assert ada.texts == ["You said: one\n\ntwo"]  # nothing had been shown, so it joined the turn
    assert model.requests[1].messages[:-1] == model.requests[0].messages[:-1]


@pytest.mark.slow
async def test_a_turn_that_keeps_killing_workers_is_set_aside(installation, model, ada):
    killed = []

    def kill_whoever_asks(request):
        if request.said != "poison":
            return echo(request)
        worker = installation.child("worker")
        alone = [c for c in worker.children() if "recado_workers.runtime.wakeup" in c.cmdline()]
        killed.append("alone" if alone else "worker")
        (alone or [worker])[0].kill()
        return call("list_files")

    model.script = kill_whoever_asks
    await installation.start()
    ada.says("poison")
    await until(lambda: ada.texts, lambda: installation.log, timeout=150)
    assert "set it aside" in ada.texts[0]
    assert killed == ["worker", "worker", "alone", "alone"]
    await ada.asks("hello", "You said: hello")


@pytest.mark.slow
async def test_rqs_own_worker_answers_and_its_info_shows_ours(installation, store, model, ada):
    async def rq(*arguments):
        options = ("--url", installation.values["redis_url"], "--serializer", "json")
        installation.program = str(Path(sys.executable).with_name("rq"))
        return await installation.command(*arguments, *options)

    installation.values["redis_url"] = Settings(home=installation.values["home"]).store_url
    recado_program = installation.program
    installation.launch("gateway")
    ada.says("hello")
    await until(lambda: inbox.with_work(store))
    assert "chat" in (await rq("info")).out
    assert (await rq("worker", "--burst", "chat")).status == 0
    await ada.sees("You said: hello")

    installation.launch("worker", program=recado_program)

    async def is_listed():
        return "idle" in (await rq("info", "--only-workers")).out

    await until(is_listed)
