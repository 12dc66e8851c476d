"""What is particular to Telegram: its many kinds of message, uploads, topics and menus."""

import asyncio

import pytest
import telegram as library

from recado_bot.adapters.telegram.updates import translate
from recado_bot.delivery import attempts, lane
from recado_core.identity import contacts
from recado_core.mailbox import messages, outbox
from tests.standins.model import call, say
from tests.standins.telegram import BOT, USERNAME, ApiError, File
from tests.support.waiting import until

USER = {"id": 1001, "is_bot": False, "first_name": "Ada"}
CHAT = {"id": 1001, "type": "private"}
CHANNEL = {"id": -7, "type": "channel", "title": "Town news"}
FILE = {"file_id": "f", "file_unique_id": "f", "width": 1, "height": 1, "duration": 1}
PLACE = {"latitude": 41.1, "longitude": -8.6}
OPTIONS = [{"persistent_id": t, "text": t, "voter_count": 2} for t in ("Rice", "Soup")]
FLAGS = ("is_closed", "is_anonymous", "allows_multiple_answers", "allows_revoting", "members_only")
POLL = {
    "id": "1",
    "question": "Dinner?",
    "options": OPTIONS,
    "total_voter_count": 4,
    "type": "regular",
}
TASKS = [{"id": 1, "text": "Milk", "completion_date": 5}, {"id": 2, "text": "Eggs"}]
LINK = {"type": "url", "text": {"type": "bold", "text": "map"}, "url": "https://a.org"}
BLOCKS = [
    {"type": "paragraph", "text": ["See the ", LINK]},
    {"type": "list", "items": [{"label": "1.", "blocks": [{"type": "paragraph", "text": "Go"}]}]},
    {"type": "table", "cells": [[{"text": "Bus"}, {"text": "9:10"}]]},
]
SOLD = {"title": "Chess", "description": "A game"}

# Each kind that a person can send, and the words or the file that the model gets.
READ = {
    "text": ("hello", "hello"),
    "photo": ([FILE], "photo.jpg"),
    "live_photo": (FILE | {"photo": [FILE]}, "photo.jpg"),
    "animation": (FILE, "animation.mp4"),
    "audio": (FILE, "audio"),
    "document": (FILE | {"file_name": "a.pdf"}, "a.pdf"),
    "video": (FILE, "video.mp4"),
    "video_note": (FILE | {"length": 1}, "video.mp4"),
    "voice": (FILE, "voice.ogg"),
    "sticker": (
        FILE | {"type": "regular", "is_animated": False, "is_video": False, "emoji": "🦆"},
        "[Sticker 🦆]",
    ),
    "location": (PLACE, "[Location: 41.1, -8.6]"),
    "venue": (
        {"location": PLACE, "title": "Café Sol", "address": "Rua 1"},
        "[Place: Café Sol, Rua 1 (41.1, -8.6)]",
    ),
    "contact": (
        {
            "phone_number": "+351",
            "first_name": "Rui",
            "last_name": "Sá",
            "vcard": "PHOTO:x\nEMAIL:r@a.org",
        },
        "[Contact: Rui Sá, +351]\nEMAIL:r@a.org",
    ),
    "poll": (
        POLL | dict.fromkeys(FLAGS, False),
        "[Poll: Dinner?]\n- Rice (2 votes)\n- Soup (2 votes)",
    ),
    "checklist": ({"title": "Shop", "tasks": TASKS}, "[Checklist: Shop]\n- [x] Milk\n- [ ] Eggs"),
    "rich_message": ({"blocks": BLOCKS}, "See the map (https://a.org)\n1. Go\nBus | 9:10"),
    "dice": ({"emoji": "🎲", "value": 4}, "[Rolled 🎲: 4]"),
    "game": (SOLD | {"photo": [FILE]}, "[Game: Chess. A game]"),
    "invoice": (
        SOLD | {"start_parameter": "", "currency": "EUR", "total_amount": 1},
        "[Invoice: Chess. A game]",
    ),
}
UNREADABLE = {
    *(
        "story",
        "paid_media",
        "giveaway",
        "giveaway_winners",
        "gift",
        "unique_gift",
        "gift_upgrade_sent",
    ),
    *("successful_payment", "refunded_payment", "users_shared", "chat_shared", "passport_data"),
    *("web_app_data", "suggested_post_info", "a_kind_of_next_year"),
}
ANNOUNCED = {
    *(
        "new_chat_members",
        "left_chat_member",
        "new_chat_title",
        "new_chat_photo",
        "delete_chat_photo",
    ),
    *(
        "chat_owner_left",
        "chat_owner_changed",
        "chat_background_set",
        "pinned_message",
        "boost_added",
    ),
    *(
        "group_chat_created",
        "supergroup_chat_created",
        "channel_chat_created",
        "managed_bot_created",
    ),
    *("message_auto_delete_timer_changed", "connected_website", "write_access_allowed"),
    *("proximity_alert_triggered", "checklist_tasks_done", "checklist_tasks_added"),
    *("direct_message_price_changed", "paid_message_price_changed", "poll_option_added"),
    *("poll_option_deleted", "giveaway_created", "giveaway_completed"),
    *(f"forum_topic_{what}" for what in ("created", "edited", "closed", "reopened")),
    *(f"general_forum_topic_{what}" for what in ("hidden", "unhidden")),
    *(
        f"suggested_post_{what}"
        for what in ("approved", "approval_failed", "declined", "paid", "refunded")
    ),
    *(f"video_chat_{what}" for what in ("scheduled", "started", "ended", "participants_invited")),
}
# The library lists these beside the kinds, but they only say something about a message.
DETAILS = {
    *("business_connection_id", "effect_id", "reply_to_story", "sender_boost_count"),
    *("sender_business_bot", "migrate_to_chat_id"),
}


def taken(kind="message", **fields):
    message = {"message_id": 1, "date": 1, "chat": CHAT, "from": USER, **fields}
    return translate({"update_id": 1, kind: message}, library.User.de_json(BOT))


def test_every_kind_is_read_or_named_or_telegrams_own():
    assert set(library.constants.MessageType) <= {*READ, *UNREADABLE, *ANNOUNCED, *DETAILS}
    for kind, (content, expected) in READ.items():
        message = taken(**{kind: content})
        assert (message.text or message.attachments[0].name) == expected
        assert message.unreadable is None
    assert {kind for kind in UNREADABLE if not taken(**{kind: {}}).unreadable} == set()
    assert {kind for kind in ANNOUNCED if taken(**{kind: {}})} == set()


def test_a_reply_to_another_chat_brings_its_author_words_and_file():
    origin = {"type": "channel", "date": 1, "chat": CHANNEL, "message_id": 3}
    message = taken(
        text="true?",
        external_reply={"origin": origin, "photo": [FILE]},
        quote={"text": "Closed", "position": 0},
    )
    assert (message.quote.author, message.quote.text) == ("Town news, in another chat", "Closed")
    assert [file.quoted for file in message.attachments] == [True]


@pytest.mark.parametrize(
    ("origin", "author"),
    [
        ({"type": "user", "sender_user": USER | {"last_name": "Sá"}}, "Ada Sá"),
        ({"type": "chat", "sender_chat": CHANNEL, "author_signature": "Rui"}, "Town news (Rui)"),
    ],
)
def test_a_forward_names_its_writer(origin, author):
    message = taken(text="/new@another_bot", forward_origin=origin | {"date": 9})
    assert (message.text, message.quote.author, message.quote.at) == ("", author, 9)


def test_what_no_one_typed_is_not_an_edit():
    assert taken("edited_message", edit_date=3 * 86_400, text="an old one, reacted to") is None
    assert taken("edited_message", edit_date=2, location=PLACE | {"live_period": 900}) is None


async def test_what_cannot_be_read_is_said_to_be(recado, model, ada):
    await ada.asks("", "can't read that kind", story={"chat": CHANNEL, "id": 1})
    assert not model.requests


async def test_a_paste_that_was_cut_gets_one_answer_in_a_group_too(recado, model, ada):
    await ada.in_group().asks("/enable", "I am now on")
    for phone, start in ((ada, ""), (ada.in_group(), f"@{USERNAME} ")):
        model.will(say("Read it all."))
        for part in (start + "alpha " * 670, "bravo " * 680, "the end"):
            phone.says(part)
            await asyncio.sleep(0.1)
        await phone.sees("Read it all.")
        assert all(word in model.last.said for word in ("alpha", "bravo", "the end"))
        assert "not to you" not in model.last.said
    assert len(model.requests) == 2


@pytest.mark.parametrize("mentioned", [0, 2])
async def test_an_album_is_whole_wherever_its_mention_is(recado, model, ada, mentioned):
    await ada.in_group().asks("/enable", "I am now on")
    for number in range(4):
        caption = f"@{USERNAME} compare" if number == mentioned else ""
        ada.in_group().says(caption, document=File(f"{number}.txt", b"x"), media_group_id="a")
    await ada.in_group().sees("You said")
    [request] = model.requests
    assert [n for n in range(4) if f"saved as received/{n}.txt" in request.said] == [0, 1, 2, 3]


async def test_an_edited_command_runs_only_if_it_had_not(recado, telegram, ada):
    typo = ada.says("/tmezone")
    await ada.sees("/timezone")
    telegram.edit(typo, "/timezone")
    await ada.sees("Your time zone")
    telegram.edit(typo, "/timezone Madrid")
    assert "UTC" in (await ada.asks("/timezone")).text


async def send(recado, phone, text, **fields):
    origin = await contacts.reach(recado.store, recado.settings, await recado.person(phone))
    outbox.reply(batch := recado.store.batch(), origin, text, **fields)
    await batch.commit()


REPORT = messages.File(name="report.txt", text="x")


async def test_a_slow_upload_holds_up_no_words_and_survives_a_restart(
    recado, telegram, ada, monkeypatch
):
    monkeypatch.setattr(lane, "_FILE_KEEPS_ITS_PLACE_SECONDS", 0.1)
    monkeypatch.setattr("recado_bot.gateway.FLUSH_SECONDS", 0.1)
    uploaded = asyncio.Event()

    async def slowly(request):
        if request.method == "sendDocument":
            await uploaded.wait()

    telegram.before = slowly
    await ada.asks("/start")
    await send(recado, ada, "Here it is.", file=REPORT)
    await ada.asks("hello", "You said: hello")
    await recado.restart()
    uploaded.set()
    await recado.settles()
    assert [m.file.name if m.file else m.text for m in ada.messages[1:]] == [
        "Here it is.",
        "You said: hello",
        "report.txt",
    ]


@pytest.mark.slow
async def test_19_mb_arrive_over_a_line_of_5_mbit(recado, telegram, ada):
    telegram.bits_per_second, size = 5e6, 19 * 2**20
    (recado.settings.files_dir / "outgoing").mkdir(parents=True, exist_ok=True)
    (recado.settings.files_dir / "outgoing/film").write_bytes(bytes(size))
    await ada.asks("/start")
    await send(recado, ada, "", file=messages.File(name="film.mkv", path="outgoing/film"))
    await ada.asks("hello", "You said: hello")
    assert len((await until(lambda: ada.messages[-1].file, timeout=120)).content) == size
    assert sum(request.method == "sendDocument" for request in telegram.calls) == 1


@pytest.mark.parametrize(
    ("error", "reason", "tries"),
    [
        (ApiError(413, "Request Entity Too Large"), "too large", 1),
        (ApiError(500, "Oops"), "Oops", 4),
    ],
)
async def test_an_upload_that_fails_ends_with_its_reason(
    recado, telegram, ada, error, reason, tries
):
    async def refuse(request):
        if request.method == "sendDocument":
            raise error

    telegram.before = refuse
    await ada.asks("/start")
    await send(recado, ada, "", file=REPORT)
    assert reason in (await ada.sees("could not send report.txt")).text
    assert sum(request.method == "sendDocument" for request in telegram.calls) == tries


async def test_a_message_that_keeps_failing_is_given_up_and_reported(
    recado, telegram, ada, bea, monkeypatch
):
    monkeypatch.setattr(attempts, "TEXT_TRIES", 2)

    async def choke(request):
        if "poison" in request.params.get("text", ""):
            raise ApiError(500, "Internal Server Error")

    telegram.before = choke
    await ada.asks("/start")
    await bea.asks("poison", "did not reach you")
    await ada.sees("could not deliver a message to User1002: Internal Server Error")
    await bea.asks("hello", "You said: hello")


async def test_an_outage_uses_up_no_tries(recado, telegram, ada, monkeypatch):
    monkeypatch.setattr(attempts, "TEXT_TRIES", 2)

    async def down(_):
        raise ApiError(502, "Bad Gateway")

    await ada.asks("/start")
    await recado.settles()
    telegram.before = down
    await recado.restart()
    await send(recado, ada, "Your reminder")
    await until(lambda: telegram.errors().get("sendMessage 502", 0) > 2)
    telegram.before = None
    await ada.sees("Your reminder")


async def test_an_answer_for_a_deleted_topic_goes_to_the_group(recado, telegram, model, ada):
    ada = ada.in_group()
    await ada.asks("/enable", "I am now on")
    telegram.deleted_topics.add(7)
    assert (await ada.mentions("hello", "You said", thread=7)).thread is None


async def test_blocking_the_bot_is_known_before_anything_is_sent(recado, telegram, bea):
    await bea.asks("/start")
    await recado.settles()
    origin = await contacts.reach(recado.store, recado.settings, await recado.person(bea))
    telegram.block(bea.user)
    await until(lambda: contacts.is_unreachable(recado.store, origin))


async def test_menus_fit_the_role(recado, telegram, ada, bea):
    await bea.asks("/start")
    await ada.asks(f"/people {bea.account} owner")
    assert "people" in await until(lambda: telegram.menus.get((bea.user, "")))
    await ada.asks(f"/people {bea.account} member")
    await until(lambda: (bea.user, "") not in telegram.menus)
    assert "enable" not in telegram.menus[ada.user, ""]
    assert "enable" in await until(lambda: telegram.menus.get(("all_chat_administrators", "")))
    for scope in ("default", "all_group_chats"):
        assert {"help", "people", "enable"} & {*telegram.menus[scope, ""]} == {"help"}


async def test_an_update_that_the_library_cannot_parse_blocks_nothing(recado, telegram, ada):
    await ada.asks("", "can't read that kind", poll={"id": "1"})
    assert taken(chat=None, text="no chat") is None
    await ada.asks("hello", "You said: hello")


async def test_a_yes_that_may_mean_something_else_decides_nothing(recado, model, ada):
    model.will(call("write_file", path="a.txt", content="x"))
    ada.says("write it")
    card = await ada.sees_card()
    await ada.asks("ok", "You said: ok", date=card.date - 60)
    forwarded = {"type": "hidden_user", "sender_user_name": "Eve", "date": 1}
    await ada.asks("yes", "Forwarded", forward_origin=forwarded)
    assert card.buttons
    model.will(say("Left alone."))
    await ada.asks("no", "Left alone.")
    assert "Denied" in card.text

    model.will(call("write_file", path="b.txt", content="x"))
    ada.says("write another")
    card = await ada.sees_card()
    await ada.asks("shall we chat?", "You said")  # its answer is a question too
    await ada.asks("yes", "You said: yes")
    assert card.buttons


async def test_a_file_that_is_refused_is_reported_to_the_owner_too(recado, ada, bea):
    await ada.asks("/start")
    await bea.asks("/start")
    await send(recado, bea, "", file=messages.File(name="scan.pdf", path="outgoing/gone"))
    await bea.sees("could not send scan.pdf")
    assert "scan" not in (await ada.sees("could not deliver a message to User1002")).text
    await recado.settles()
    assert len(bea.texts) == 2


async def test_the_model_knows_when_a_late_message_was_sent(recado, model, ada):
    await ada.asks("tomorrow at nine", "You said", date=1772495400)
    assert "They sent this earlier, on Monday 2026-03-02 23:50" in model.last.text()
    await ada.asks("thanks", "You said")
    assert "[Mon 2026-03-02 23:50 UTC] tomorrow at nine" in model.last.text()


async def test_in_a_group_a_yes_needs_a_mention_once_another_has_spoken(recado, model, ada, bea):
    ada, bea = ada.in_group(), bea.in_group()
    await ada.asks("/enable", "I am now on")
    for name in "ab":
        model.will(call("write_file", path=name, content="x"), say(f"Over with {name}."))
    first = await ada.mentions("write a file", "Create a")
    await ada.asks("yes", "Over with a.")
    second = await ada.mentions("and another", "Create b")
    assert "Approved" in first.text
    bea.says("pizza tonight?")
    ada.says("yes")
    await ada.mentions("no", "Over with b.")
    assert "Denied" in second.text
