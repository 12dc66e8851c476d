"""Delivery always ends, on every app."""

from recado_core.identity import contacts, groups, people
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, File, Outgoing
from tests.support.apps.fixtures import app_fixture, apps_fixture, more_settings, on  # noqa: F401
from tests.support.apps.seat import MEMBER, OWNER, STRANGER
from tests.support.waiting import until


async def origin_of(recado, seat):
    return await contacts.reach(recado.store, recado.settings, await recado.person(seat))


async def send(recado, origin, text, **fields):
    outbox.reply(batch := recado.store.batch(), origin, text, **fields)
    await batch.commit()


async def test_someone_who_leaves_is_out_of_reach_until_they_return(app, recado):
    ada, bea = await app.private(OWNER), await app.private(MEMBER)
    await ada.asks("/start")
    await bea.asks("/start")
    origin = await origin_of(recado, bea)
    await recado.settles()
    await bea.leaves()
    for _ in range(2):
        await send(recado, origin, "Take your pills")
    report = await ada.sees("could not deliver a message to User1002")
    assert "pills" not in report.text
    assert await contacts.is_unreachable(recado.store, origin)
    await recado.settles()
    assert len(ada.texts) == 2

    async def is_back():
        return not await contacts.is_unreachable(recado.store, origin)

    bea = await bea.returns()
    await until(is_back)
    await send(recado, origin, "Water the plants")  # addressed as it was stored
    await bea.sees("Water the plants")


async def test_a_group_message_pings_only_whom_it_is_for(app, recado):
    ada, bea, _ = await app.group(OWNER, MEMBER, STRANGER)
    await bea.asks("/status", "member")
    asked = await ada.says("hello")
    [group] = await groups.every_group(recado.store)
    reminder = Outgoing(
        chat=group.chat, text="Bins, @everyone", reply_to=str(asked.id), notifies=[bea.account]
    )
    outbox.send(batch := recado.store.batch(), reminder)
    await batch.commit()
    shown = await bea.sees("Bins")
    assert (shown.pinged, shown.silent, shown.reply_to) == ([bea.account], False, None)
    assert ada.messages[0].pinged == []


async def test_a_persons_message_is_deleted_only_where_the_app_allows(app, recado):
    ada = await app.private(OWNER)
    secret = await ada.says("hunter2")
    await ada.sees("You said")
    await send(recado, await origin_of(recado, ada), "Connected.", deletes=str(secret.id))
    await ada.sees("Connected.")
    await recado.settles()
    assert getattr(secret, "deleted", False) == (app.name == "telegram")
    assert not await outbox.failures(recado.store)


async def test_a_file_that_cannot_go_is_named_and_its_words_still_arrive(app, recado):
    ada = await app.private(OWNER)
    await ada.asks("/start")
    origin, gone = await origin_of(recado, ada), File(name="plan.pdf", path="outgoing/gone")
    await send(
        recado, origin, "Publish it?", file=gone, buttons=[[Button(label="Yes", data="a:b")]]
    )
    await send(recado, origin, "In short: go.", file=gone)
    await ada.sees("could not send plan.pdf")
    await ada.sees("In short: go.")
    assert not any("Publish it?" in text for text in ada.texts)


@on("telegram", "discord")
async def test_a_blocked_chat_gives_way_to_a_linked_one(apps, recado):
    phone, laptop = await apps["telegram"].private(MEMBER), await apps["discord"].private(MEMBER)
    await laptop.asks("/start")
    await phone.asks("/start")
    origin = await origin_of(recado, phone)
    person = await recado.person(phone)
    people.write(
        batch := recado.store.batch(), person.but(accounts=(phone.account, laptop.account))
    )
    await batch.commit()
    await phone.leaves()
    await send(recado, origin, "Take your pills")
    await laptop.sees("Take your pills")
    assert not await contacts.is_unreachable(recado.store, origin)
