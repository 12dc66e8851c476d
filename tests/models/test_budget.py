"""A price of $1,000 for a million tokens out makes each scripted reply cost 10 cents."""

import asyncio
import itertools
import json

import pytest

from recado_core.mailbox.later import Later
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.spending import budget, ledger
from recado_core.spending.ledger import Period, Spending
from recado_core.spending.limits import Limit
from recado_core.storage.store import Store
from tests.standins.model import Reply, say
from tests.support.installation import Installation
from tests.support.phone import Phone
from tests.support.waiting import until

pytestmark = pytest.mark.settings(
    model_price="0,1000", model_max_output_tokens=100, budget_monthly_usd=1
)


def dime(request):
    return say(f"From {request.body['model']}.", tokens=(10, 100))


async def spent(store, settings):
    return await ledger.spent(store, Period.MONTH, ledger.today(settings))


@pytest.mark.settings(model_cheap="openai/cheap", model_prices="openai/cheap=0/900")
async def test_warn_once_then_economise_then_stop(recado, model, ada):
    model.script = dime
    answers = []
    while not answers or "I have stopped" not in answers[-1]:
        sent = ada.says("hi")
        answers.append(
            (
                await until(
                    lambda s=sent: [m for m in ada.messages if m.id > s.id and "⚠️" not in m.text]
                )
            )[0].text
        )

    assert answers[:-1] == ["From standin."] * 10 + ["From cheap."] * 2
    assert "monthly budget of $1.00. It resets on" in answers[-1]
    assert [text for text in ada.texts if "⚠️" in text] == [(await ada.sees("$0.80 of")).text]
    assert len(model.requests) == 12

    report = (await ada.asks("/usage", "This month: $1.18")).text
    assert all(line in report for line in ("User1001: $1.18", "openai/cheap: $0.18", "Chat: $1.18"))
    await ada.asks("/usage limit month 2", "now $2.00")
    await ada.asks("hi", "From standin.")


@pytest.mark.settings(budget_person_daily_usd=0.1)
async def test_one_persons_limit_stops_no_one_else(recado, values, model, ada, bea, tmp_path):
    model.script = dime
    await bea.asks("hi", "From")
    await bea.asks("hi", "this chat's daily budget of $0.10. It resets")
    await ada.asks("hi", "From")
    await bea.asks("/usage limit day 9", "Only an owner")
    assert "User1001" not in (await bea.asks("/usage", "This month: $0.10")).text

    await ada.asks(f"/usage limit day 5 {bea.account}", "now $5.00")
    await bea.asks("hi", "From")
    usage = json.loads((await Installation(tmp_path, values).command("usage", "--json")).out)
    assert usage["purpose"] == {"chat": pytest.approx(0.3)}


@pytest.mark.settings(allow="*", budget_monthly_usd=0.2, model_price="0,1500")
async def test_a_call_that_only_lacks_room_for_now_waits_its_turn(recado, model, telegram):
    thinking = asyncio.Event()
    model.script = say("Fine.", tokens=(10, 1), wait=thinking)
    crowd = [Phone(telegram, 2000 + n) for n in range(3)]
    for phone in crowd:
        phone.says("hi")
    await until(lambda: recado.store.redis.zcard("work:later"))
    await until(lambda: model.requests)
    assert len(model.requests) == 1
    thinking.set()
    for phone in crowd:
        assert await phone.sees("Fine.")


async def test_a_dead_workers_reservation_expires(store, tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "HOLD_SECONDS", 1)
    monkeypatch.setattr(budget, "_RENEW", "return 0")  # as when its worker has died
    worst, limits = Spending("p1", "chat", "m", 1), [Limit("*", Period.DAY, 1)]
    async with Resources(Settings(home=tmp_path / "home")) as resources:
        books = resources.get(budget.Budget)

        async def has_room():
            try:
                async with books.spending(None, worst, limits):
                    return True
            except Later:
                return False

        async with books.spending(None, worst, limits):
            assert not await has_room()
            await until(has_room)


@pytest.mark.settings(model_price=None, budget_monthly_usd=30)
async def test_an_unknown_price_is_counted_cautiously_with_one_warning(recado, model, ada):
    model.script = say("Fine.", tokens=(1000, 100))
    await ada.asks("hi", "Fine.")
    await recado.restart()
    await ada.asks("hi", "Fine.")
    assert sum("RECADO_MODEL_PRICE" in text for text in ada.texts) == 1
    assert await spent(recado.store, recado.settings) == pytest.approx(2 * (0.005 + 0.0025))


@pytest.mark.settings(allow="*", workers=2, worker_threads=32, budget_monthly_usd=4, max_steps=1000)
@pytest.mark.slow
async def test_fifty_endless_turns_on_two_workers_never_pass_the_hard_limit(
    installation, model, telegram
):
    numbers = itertools.count()
    model.script = lambda _: Reply(
        calls=[("read_file", {"path": f"f{next(numbers)}"})], tokens=(10, 70)
    )
    await installation.start()
    settings = Settings(**installation.values)
    store = Store(settings.store_url)

    async def both_workers():
        return sum(part.startswith("worker") for part in await store.redis.hkeys("health")) == 2

    await until(both_workers)
    crowd = [Phone(telegram, 2000 + n) for n in range(50)]
    await asyncio.gather(*(phone.asks("go", "I have stopped") for phone in crowd))

    billed = 0.07 * len(model.requests)
    assert await spent(store, settings) == pytest.approx(billed)
    assert 4.6 < billed <= 4.8
    await store.close()


async def test_a_guest_is_given_no_limit_that_would_limit_nothing(recado, ada, bea):
    await bea.asks("hi", "You said")
    await ada.asks(f"/people {bea.account} guest")
    await ada.asks(f"/usage limit day 5 {bea.account}", "not a member")
