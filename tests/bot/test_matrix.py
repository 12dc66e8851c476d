"""What is particular to Matrix, against a real Synapse."""

import asyncio
import io
import re
from urllib.parse import quote

import nio
import pytest
import vodozemac

from recado_bot.adapters.base import Refused
from recado_bot.adapters.configured import check_apps
from recado_bot.adapters.matrix import cross_signing, session
from recado_bot.adapters.matrix.receiving import MatrixReceiver
from recado_bot.adapters.matrix.rooms import Rooms
from recado_core.identity import contacts, groups
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Chat, Outgoing
from recado_core.settings import Settings
from tests.standins.model import call, say
from tests.support.apps.fixtures import app_fixture, apps_fixture, more_settings, on  # noqa: F401
from tests.support.apps.matrix import MatrixSeat
from tests.support.apps.seat import MEMBER, OWNER, STRANGER
from tests.support.waiting import until

pytestmark = on("matrix")


def devices(app):
    return [
        one["device_id"]
        for one in app.server.administer("GET", f"/v2/users/{app.bot}/devices")["devices"]
    ]


async def test_old_history_is_never_answered_and_gaps_are_filled(app, recado, model):
    ada = await app.private(OWNER)
    await ada.asks("Q1", "You said: Q1")
    await recado.settles()
    await recado.stop()
    missed = [f"missed{number:02}" for number in range(55)]  # more than one timeline holds
    for text in missed:
        await ada.says(text)
    await recado.start()
    await ada.sees(missed[-1])
    await recado.settles()

    await ada.person.client.room_kick(ada.room, app.bot)
    await ada.says("while it was out")
    await ada.person.client.room_invite(ada.room, app.bot)
    await ada.person.sees_member(ada.room, app.bot)
    await until(lambda: is_joined(app, ada.room))
    await ada.asks("Q3", "You said: Q3")
    answered = re.findall(r"Q\d|missed\d+|was out", " ".join(one.text for one in ada.messages))
    assert answered == ["Q1", *missed, "Q3"]
    assert len(devices(app)) == 2  # with the one from its registration


async def is_joined(app, room):
    path = f"/v1/users/{app.bot}/joined_rooms"
    return room in (await asyncio.to_thread(app.server.administer, "GET", path))["joined_rooms"]


async def test_with_its_keys_lost_it_says_what_it_cannot_read_and_reads_what_is_new(app, recado):
    ada = await app.private(OWNER)
    await ada.asks("Q1", "You said: Q1")
    await recado.settles()
    await recado.stop()
    for store in (recado.settings.files_dir / "matrix").glob("*.db"):
        store.unlink()
    await ada.says("for the old device")
    await recado.start()
    await ada.sees("could not decrypt")
    await ada.person.learns_devices(app.bot)
    await ada.asks("for the new one", "You said: for the new one")
    assert len(devices(app)) == 3  # with the one from its registration


async def test_a_digest_an_approval_and_a_file_are_all_encrypted(app, recado, model):
    ada = await app.private(OWNER)
    model.will(call("write_file", path="long.txt", content="secret\n" * 400), say("Written."))
    await ada.says("write it")
    await ada.presses(await ada.sees_card(), "Approve")
    await ada.sees("Written.")
    batch = recado.store.batch()
    origin = await contacts.reach(recado.store, recado.settings, await recado.person(ada))
    outbox.reply(batch, origin, "**Digest** of <b>secret</b> [news](https://example.org/?a&b)")
    await batch.commit()
    assert (await ada.sees("Digest")).content["formatted_body"] == (
        "<strong>Digest</strong> of &lt;b&gt;secret&lt;/b&gt; "
        '<a href="https://example.org/?a&amp;b">news</a>'
    )
    assert b"secret" in (await ada.sees_file("approval.txt")).file[1]
    on_server = app.server.administer("GET", f"/v1/rooms/{ada.room}/messages?limit=100")["chunk"]
    kinds = {e["type"] for e in on_server if e["sender"] == app.bot and "state_key" not in e}
    assert "m.room.encrypted" in kinds
    assert kinds <= {"m.room.encrypted", "m.reaction", "m.room.redaction"}
    assert "secret" not in str(on_server)


async def test_a_strangers_invite_waits_for_an_owner(app, recado):
    ada = await app.private(OWNER)
    await ada.asks("/start", "type ! in place of /")
    [eve] = await app.invite_bot(STRANGER)
    card = await ada.sees_card(eve.account)
    await recado.settles()
    await recado.restart()
    assert not await is_joined(app, eve.room)
    await ada.presses(card, "Admit")
    await eve.sees("let in")
    await eve.person.learns_devices(app.bot)
    await eve.asks("hello", "You said: hello")


async def test_nothing_private_goes_to_a_room_that_another_has_entered(app, recado, model):
    ada, other = await app.private(OWNER), await app.person(MEMBER)
    thinking = asyncio.Event()
    model.will(say("Your diagnosis.", wait=thinking))
    await ada.says("a private question")
    await until(lambda: model.requests)
    await ada.person.client.room_invite(ada.room, other.id)
    thinking.set()
    [failure] = await until(lambda: outbox.failures(recado.store))
    assert "no longer private" in failure.reason
    await ada.mentions("hello", "not on in this group")

    await other.client.join(ada.room)
    await ada.person.client.room_leave(ada.room)
    batch = recado.store.batch()
    outbox.send(batch, failure.message)
    await batch.commit()
    await recado.settles()
    assert len(await outbox.failures(recado.store)) == 2


async def test_a_reaction_never_comes_to_mean_another_button(app, recado):
    ada = await app.private(OWNER)
    await ada.asks("/start")
    origin = await contacts.reach(recado.store, recado.settings, await recado.person(ada))

    async def show(*items, **fields):
        batch = recado.store.batch()
        buttons = [[Button(label=f"🗑 {item}", data=f"note:{item}")] for item in items]
        outbox.reply(batch, origin, "Notes", buttons=buttons, **fields)
        await batch.commit()

    await show("a", "b", "c")
    card = await ada.sees_card("Notes")
    await until(lambda: list(card.buttons) == ["🗑 a", "1️⃣ 🗑 b", "2️⃣ 🗑 c"])
    await show("c", "d", rewrites=card.id)
    await until(lambda: list(card.buttons) == ["2️⃣ 🗑 c", "3️⃣ 🗑 d"])
    await ada.person.react(card, "🗑")
    await ada.person.react(card, "3\u20e3")
    await ada.asks("/timezone", "UTC")
    assert sum("no longer works" in text for text in ada.texts) == 1


async def test_odd_events_never_reach_the_model(app, recado, model):
    ada = await app.private(OWNER)
    for odd in (
        {"msgtype": "m.notice", "body": "from a bot"},
        {"msgtype": "m.file", "body": "no url"},
        {"msgtype": "m.text", "body": 7},
        {"body": "no type"},
    ):
        await ada.person.send(ada.room, odd)
    answer = await ada.asks("!important", "You said: !important")
    old_style = {"msgtype": "m.text", "body": f"> <{app.bot}> You said\n\n!timezone"}
    old_style["m.relates_to"] = {"m.in_reply_to": {"event_id": answer.id}}
    await ada.person.send(ada.room, old_style)
    await ada.sees("Your time zone")
    assert len(model.requests) == 1


async def test_an_access_token_works_in_place_of_a_password(app, recado):
    await recado.restart(matrix_password=None, matrix_access_token=app.bot_login["access_token"])
    await (await app.private(OWNER)).asks("hello", "You said: hello")


async def test_the_check_names_each_fault_and_leaves_no_device(app, values):
    async def problems(**changes):
        return " ".join(map(str, (await check_apps(Settings(**values | changes)))["matrix"]))

    before = devices(app)
    assert await problems() == ""
    assert "RECADO_MATRIX_PASSWORD" in await problems(matrix_password="wrong")
    assert "set RECADO_MATRIX_HOMESERVER" in await problems(matrix_homeserver=None)
    assert "no homeserver" in await problems(matrix_homeserver=f"{app.server.url}/elsewhere")
    assert "M_UNKNOWN_TOKEN" in await problems(matrix_access_token="wrong")
    assert devices(app) == before


async def test_every_kind_of_event_is_read_or_named(app, recado, model):
    ada, text = await app.private(OWNER), "org.matrix.msc1767.text"
    poll = {"question": {text: "Dinner?"}, "answers": [{"id": "1", text: "Rice"}]}
    stable = {
        "question": {"m.text": [{"body": "Lunch?"}]},
        "answers": [{"m.text": [{"body": "Soup"}]}],
    }
    stored, _ = await ada.person.client.upload(io.BytesIO(b"x"), filesize=1)
    file, message = {"url": stored.content_uri}, "m.room.message"
    kinds = [
        (
            message,
            {"msgtype": "m.location", "body": "Here", "geo_uri": "geo:41.1,-8.6;u=5"},
            "[Location: 41.1, -8.6]",
        ),
        (message, {"msgtype": "m.emote", "body": "waves"}, "*waves*"),
        (message, {"msgtype": "org.example.new", "body": "its fallback"}, "its fallback"),
        *(
            (message, file | {"msgtype": f"m.{k}", "body": k}, f"received/{k}")
            for k in ("image", "audio", "video", "file")
        ),
        (
            message,
            {"msgtype": "m.gallery", "body": "", "itemtypes": [file | {"body": "two"}]},
            "received/two",
        ),
        ("m.sticker", file | {"body": "a duck", "info": {}}, "[Sticker a duck]"),
        (
            "org.matrix.msc3381.poll.start",
            {"org.matrix.msc3381.poll.start": poll},
            "[Poll: Dinner?]\n- Rice",
        ),
        ("m.poll.start", {"m.poll": stable}, "[Poll: Lunch?]\n- Soup"),
    ]
    for kind, content, _ in kinds:
        await ada.person.send(ada.room, content, kind)
    await until(lambda: model.requests and all(one[2] in model.last.text("user") for one in kinds))

    unreadable = [
        (message, {"msgtype": "m.key.verification.request", "body": "Verify"}),
        (message, {"msgtype": "m.location", "body": "no place"}),
        (
            "m.call.invite",
            {"call_id": "1", "version": 0, "lifetime": 1, "offer": {"type": "offer", "sdp": ""}},
        ),
    ]
    for kind, content in unreadable:
        await ada.person.send(ada.room, content, kind)
    await ada.person.client.room_put_state(
        ada.room, "org.matrix.msc3672.beacon_info", {"live": True}, ada.person.id
    )
    await until(lambda: sum("can't read that kind" in one for one in ada.texts) == 4)


async def test_a_mention_written_as_a_link_still_runs_its_command(app, recado, model):
    [ada, _] = await app.group(OWNER, MEMBER)
    for written in (app.bot, quote(app.bot)):
        await ada.asks(f"[{app.bot}](https://matrix.to/#/{written}) !status", "owner")
    assert not model.requests


async def test_no_one_can_edit_anothers_message(app, recado, model):
    ada, bea = await app.group(OWNER, MEMBER)
    await bea.edits(await ada.says("chatter"), "forged", mention=True)
    await ada.mentions("hello", "You said")
    assert "forged" not in model.last.text()


def keys_of(app, login):
    return app.server.call(login, "POST", "/keys/query", {"device_keys": {app.bot: []}})


def signed_devices(app, login):
    """Those that another client finds a whole chain for, checked with its own library."""
    known = keys_of(app, login)

    def is_signed(content, by):
        [(name, key)] = known[by][app.bot]["keys"].items()
        if (signature := content["signatures"][app.bot].get(name)) is None:
            return False
        bare = {k: v for k, v in content.items() if k not in ("signatures", "unsigned")}
        vodozemac.Ed25519PublicKey.from_base64(key).verify_signature(
            nio.Api.to_canonical_json(bare).encode(),
            vodozemac.Ed25519Signature.from_base64(signature),
        )
        return True

    if app.bot not in known["self_signing_keys"]:  # Synapse stores it after the master key
        return []
    assert is_signed(known["self_signing_keys"][app.bot], "master_keys")
    return [
        id
        for id, one in known["device_keys"][app.bot].items()
        if is_signed(one, "self_signing_keys")
    ]


async def test_it_cross_signs_each_device_and_keeps_its_identity(app, recado, values, caplog):
    ada, folder = (await app.person(OWNER)).login, recado.settings.files_dir / "matrix"

    async def signed(count):
        await until(lambda: len(signed_devices(app, ada)) == count)
        return keys_of(app, ada)["master_keys"][app.bot]["keys"]

    identity = await signed(1)
    [kept] = folder.glob("cross-signing-*.json")
    assert kept.stat().st_mode & 0o077 == 0
    await recado.stop()
    (folder / "session.json").unlink()
    await recado.start()
    assert await signed(2) == identity

    await recado.stop()
    first_keys = kept.read_text()
    kept.unlink()
    (folder / "session.json").unlink()
    await recado.start()
    await (await app.private(OWNER)).asks("hello", "You said")
    assert "keys that Recado does not hold" in caplog.text
    assert await signed(2) == identity
    assert (await check_apps(Settings(**values)))["matrix"] == [cross_signing.FOREIGN]

    await cross_signing.replace(recado.settings)
    await recado.restart()
    assert (second := await signed(1)) != identity
    assert (await check_apps(Settings(**values)))["matrix"] == []

    kept.write_text(first_keys)  # as after a reset in another app
    await cross_signing.replace(recado.settings)
    await recado.restart()
    assert await signed(1) not in (identity, second)


@pytest.fixture
def first_upload_stops_after_the_master_key(monkeypatch):
    request = cross_signing.request

    async def cut_short(client, method, path, body):
        if path != "/keys/device_signing/upload":
            return await request(client, method, path, body)
        await request(client, method, path, {"master_key": body["master_key"]})
        raise Refused("the homeserver went down")

    monkeypatch.setattr(cross_signing, "request", cut_short)


async def test_it_finishes_an_identity_that_the_homeserver_stored_in_part(
    first_upload_stops_after_the_master_key, app, recado, values, monkeypatch
):
    ada = (await app.person(OWNER)).login
    master = await until(lambda: keys_of(app, ada)["master_keys"].get(app.bot))
    await recado.stop()
    assert signed_devices(app, ada) == []
    monkeypatch.setattr(cross_signing, "request", session.request)
    assert (await check_apps(Settings(**values)))["matrix"] == []
    await recado.start()
    await until(lambda: signed_devices(app, ada))
    assert keys_of(app, ada)["master_keys"][app.bot]["keys"] == master["keys"]


@pytest.mark.parametrize("users", [(OWNER,), (OWNER, MEMBER)], ids=["private", "group"])
async def test_it_follows_a_room_that_is_upgraded(app, recado, model, users):
    [ada, *others] = await (app.group if len(users) > 1 else app.new_group)(*users)
    await ada.mentions("we meet on Friday", "Friday")
    [audience] = await groups.every_group(recado.store) or [await recado.person(ada)]
    path = f"/rooms/{ada.room}/upgrade"
    new = app.server.call(ada.person.login, "POST", path, {"new_version": "11"})["replacement_room"]
    old_chat = Chat(platform="matrix", id=ada.room, private=not others)
    await ada.person.client.room_invite(new, app.bot)
    await ada.person.sees_member(new, app.bot)
    ada = MatrixSeat(ada.person, new, app.bot)
    await ada.mentions("when?", "when?")
    assert "Friday" in model.last.text()
    outbox.send(
        batch := recado.store.batch(), Outgoing(chat=old_chat, text="Bins", audience=audience.id)
    )
    await batch.commit()
    await ada.sees("Bins")


async def test_a_message_waits_for_the_room_that_is_being_joined(app, recado, monkeypatch):
    ada = await app.private(OWNER)
    await ada.asks("/start")
    origin = await contacts.reach(recado.store, recado.settings, await recado.person(ada))
    await ada.leaves()
    tried, sync, is_private_now = asyncio.Event(), MatrixReceiver.sync, Rooms.is_private_now

    async def late_sync(self):
        if await self._rooms.invited():
            await tried.wait()
        return await sync(self)

    async def noted(self, room):
        try:
            return await is_private_now(self, room)
        finally:
            tried.set()

    monkeypatch.setattr(MatrixReceiver, "sync", late_sync)
    monkeypatch.setattr(Rooms, "is_private_now", noted)
    ada = await ada.returns()
    outbox.reply(batch := recado.store.batch(), origin, "Bins")
    await batch.commit()
    await ada.sees("Bins")


async def test_a_tombstone_cannot_hand_a_group_to_an_unrelated_room(app, recado):
    [ada, _], direct = await app.group(OWNER, MEMBER), await app.private(OWNER)
    tombstone = {"body": "Moved", "replacement_room": direct.room}
    await ada.person.client.room_put_state(ada.room, "m.room.tombstone", tombstone)
    await direct.asks("hello", "You said: hello")
    [group] = await groups.every_group(recado.store)
    assert group.chat.id == ada.room


async def test_a_reminder_for_a_group_that_everyone_left_comes_in_private(app, recado):
    direct, seats = await app.private(OWNER), await app.group(OWNER, MEMBER)
    for seat in seats:
        await seat.leaves()
    await direct.asks("/start")
    [group] = await groups.every_group(recado.store)
    reminder = Outgoing(chat=group.chat, text="Bins", audience=group.id, notifies=[direct.account])
    outbox.send(batch := recado.store.batch(), reminder)
    await batch.commit()
    await direct.sees("Bins")
