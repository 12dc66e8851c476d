"""What is particular to Discord."""

import discord
import pytest

from recado_bot.adapters.configured import check_apps
from recado_bot.rendering.markdown import render
from recado_bot.rendering.markup import as_discord
from recado_core.identity import groups
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Chat, File, Outgoing
from recado_core.oversight import health
from recado_core.settings import Settings
from tests.standins.discord import ATTACH, BOT, FILE_LIMIT, HISTORY, SEND
from tests.standins.model import say
from tests.support.apps.fixtures import app_fixture, apps_fixture, more_settings, on  # noqa: F401
from tests.support.apps.seat import MEMBER, OWNER, STRANGER
from tests.support.waiting import until

pytestmark = on("discord")


async def test_slash_commands_and_their_private_acknowledgement(app, recado):
    ada = await app.private(OWNER)
    await until(lambda: app.server.commands)
    typed = await app.server.slash(OWNER, ada.channel, "timezone", "Madrid")
    await ada.sees("Europe/Madrid")
    assert (await until(lambda: typed.response))["data"]["flags"] & 1 << 6


async def test_nothing_pings_or_unfurls(app, recado, model):
    [ada] = await app.group(OWNER)
    model.will(say("@everyone <@1002> https://example.org/a_b " + "w " * 30, word_delay=0.05))
    answer = await ada.mentions("go", "https://example.org/a_b")
    await recado.settles()
    assert not answer.pings
    assert answer.flags & 1 << 2


@pytest.mark.parametrize("word_delay", [0, 0.15], ids=["answer", "preview"])
async def test_a_send_whose_reply_was_lost_is_not_repeated(app, recado, model, word_delay):
    ada = await app.private(OWNER)
    app.server.lost_replies = 1
    model.will(say("w " * 10 + "end", word_delay=word_delay))
    await ada.asks("hello", "end")
    await recado.settles()
    assert ada.texts == ["w " * 10 + "end"]
    assert app.server.lost_replies == 0


async def test_catch_up_reaches_new_dms_new_threads_and_long_gaps(app, recado, model):
    [ada] = await app.group(OWNER)
    await recado.settles()
    await recado.stop()
    for number in range(120):
        await ada.says(f"chatter {number}")
    await ada.says("in the channel", mention=True)
    thread = await ada.in_new_thread()
    await thread.says("in a thread", mention=True)
    app.server.channels[thread.channel].archived = True
    bea = await app.private(MEMBER)
    await bea.says("a first DM")
    await recado.start()
    for seat, text in ((ada, "chatter 119"), (thread, "in a thread"), (bea, "a first DM")):
        await seat.sees(text)
    await recado.settles()

    await app.server.invalidate_sessions()
    await bea.asks("between two sessions", "between two sessions")
    assert len(model.requests) == 4


async def test_it_works_without_the_content_intent_and_says_what_is_missing(
    app, recado, model, caplog
):
    app.server.content_intent = False
    await recado.restart()
    await until(lambda: app.server.connected and app.server.commands)
    assert "Message Content intent is off" in caplog.text
    [ada] = await app.new_group(OWNER)
    await app.server.slash(OWNER, ada.channel, "enable")
    await ada.sees("I am now on")
    await ada.says("unseen chatter")
    answer = await ada.mentions("hello", "You said")
    await ada.asks("a reply with no mention", "only the messages that @mention me", reply_to=answer)
    await app.server.say(77, ada.channel, f"<@{BOT}> beep", is_bot=True)
    await (await app.private(OWNER)).asks("direct", "You said: direct")
    assert len(model.requests) == 2


async def test_an_owner_who_never_wrote_is_asked_about_a_stranger(app, recado):
    eve = await app.private(STRANGER)
    await eve.asks("hello", "private assistant")
    ada = await app.private(OWNER)
    await ada.presses(await ada.sees_card(eve.account), "Admit")
    await eve.sees("let in")


async def test_limits_on_files_and_buttons(app, recado):
    ada, batch = await app.private(OWNER), recado.store.batch()
    chat = Chat(platform="discord", id=str(ada.channel))
    (recado.settings.files_dir / "outgoing").mkdir(parents=True, exist_ok=True)
    (recado.settings.files_dir / "outgoing/big").write_bytes(bytes(FILE_LIMIT + 1))
    outbox.send(batch, Outgoing(chat=chat, file=File(name="big", path="outgoing/big")))
    rows = [[Button(label=f"{number} {'x' * 90}", data="same")] for number in range(12)]
    outbox.send(batch, Outgoing(chat=chat, text="Pick", buttons=rows))
    await batch.commit()
    await ada.sees("limit of 10 MB")
    assert len((await ada.sees_card("Pick")).buttons) == 12


async def test_the_check_names_each_fault(app, values):
    async def problems(**changes):
        return (await check_apps(Settings(**values | changes)))["discord"]

    assert await problems() == []
    [refused] = await problems(discord_token="wrong")
    assert refused.fatal
    assert "refused the token" in refused.what
    app.server.content_intent = False
    app.server.permissions &= ~(1 << 16)
    intent, permission = await problems()
    assert "Privileged Gateway Intents" in intent.fix
    assert "read_message_history" in permission.what
    assert f"client_id={BOT}" in permission.fix


async def test_it_does_not_spend_the_last_session_starts(app, recado):
    await recado.stop()
    app.server.starts_left = 3
    await recado.start()

    async def waiting():
        problems = (await health.check(recado.store, recado.settings)).problems
        return "wait" in problems.get("discord", "")

    await until(waiting)
    assert app.server.starts_left == 3


@pytest.mark.parametrize(
    ("markdown", "written"),
    [
        ("a_b_c <@1> ||x|| 2*3*4", r"a\_b\_c \<@1\> \|\|x\|\| 2\*3\*4"),
        ("**`x_y`** https://a.org/b_c", "**`x_y`** https://a.org/b_c"),
        ("> [a](https://a.org/(b))\n> c", "> [a](<https://a.org/%28b%29>)\n> c"),
        ("[my_repo #12](https://a.org/b_c)", "[my_repo #12](<https://a.org/b_c>)"),
        (r"[\[PDF\] a\*b](https://a.org)", r"\[PDF\] a\*b (<https://a.org>)"),
        ("````sh\n```\n````", "```sh\n`\u200b`\u200b`\u200b\n```"),
    ],
)
def test_text_stays_text_in_its_markup(apps, markdown, written):
    assert as_discord(render(markdown)) == written


async def test_a_private_thread_is_its_own_audience(app, recado, model):
    ada, eve = await app.group(OWNER, STRANGER)
    thread = await ada.in_new_thread(private=True)
    await thread.mentions("the surprise is a quokka", "You said")
    await eve.asks("/memory quokka", "nothing about that")
    await eve.mentions("what is the surprise?", "You said")
    assert "quokka" not in model.last.text()
    await thread.asks("/memory quokka", "the surprise is a quokka")


async def test_every_kind_of_message_is_read_or_named_or_discords_own(app, recado, model):
    ada = await app.private(OWNER)
    for kind in {one.value for one in discord.MessageType} - {0, 19, 20, 23}:
        await app.server.say(OWNER, ada.channel, "announced", extra={"type": kind})
    answers = [{"answer_id": n, "poll_media": {"text": t}} for n, t in enumerate(("Rice", "Soup"))]
    poll = {"question": {"text": "Dinner?"}, "answers": answers, "layout_type": 1}
    poll |= {"allow_multiselect": False, "expiry": "2099-01-01T00:00:00+00:00"}
    kinds = {
        "[Poll: Dinner?]\n- Rice\n- Soup": {"poll": poll},
        "[Sticker Wave]": {"sticker_items": [{"id": "3", "name": "Wave", "format_type": 1}]},
    }
    for details, extra in kinds.items():
        await app.server.say(OWNER, ada.channel, "", extra=extra)
        await until(lambda: model.requests and details in model.last.said)  # noqa: B023
    # The spec allows a poll with no end, on which discord.py fails.
    for extra in ({"activity": {"type": 3}}, {"poll": poll | {"expiry": None}}):
        await app.server.say(OWNER, ada.channel, "", extra=extra)
    await until(lambda: sum("can't read that kind" in one for one in ada.texts) == 2)
    assert "announced" not in model.last.text()


async def test_a_forwarded_file_arrives_even_after_its_url_has_expired(app, recado, model):
    ada = await app.private(OWNER)
    await ada.forwards("", file=("bill.txt", b"42 euros"))
    await ada.sees("received/bill.txt")
    app.server.urls_expire = True
    await ada.asks("and this", "received/late.txt", file=("late.txt", b"7 euros"))
    saved = await recado.workspace(ada) / "received"
    assert {file.read_text() for file in saved.iterdir()} == {"42 euros", "7 euros"}


async def test_a_reply_to_an_embed_brings_its_text(app, recado, model):
    [ada] = await app.group(OWNER)
    embed = {"title": "Build failed", "fields": [{"name": "Step", "value": "lint"}]}
    shown = [{"type": 17, "id": 1, "components": [{"type": 10, "id": 2, "content": "Exit code 2"}]}]
    alert = await app.server.say(
        77, ada.channel, "", is_bot=True, extra={"embeds": [embed], "components": shown}
    )
    await ada.mentions("why?", "You said", reply_to=alert)
    assert "[Quoting User77:]\n> Build failed\n> Step: lint\n> Exit code 2\nwhy?" in model.last.said


async def test_a_links_preview_is_not_an_edit(app, recado, model):
    ada = await app.private(OWNER)
    link = await ada.says("https://example.org")
    await ada.sees("You said")
    await app.server.edit(link, embeds=[{"title": "Example"}])
    await ada.asks("next", "You said: next")
    assert len(model.requests) == 2


async def test_catch_up_waits_for_a_server_that_is_late(app, recado, model):
    [ada] = await app.group(OWNER)
    await recado.settles()
    await recado.stop()
    await ada.says("while it was down", mention=True)
    app.server.guild_delay = 0.8
    await recado.start()
    await ada.sees("while it was down")
    await recado.settles()
    await app.server.invalidate_sessions()
    await ada.mentions("between two sessions", "between two sessions")


async def test_it_answers_and_reads_files_without_the_history(app, recado):
    [ada] = await app.group(OWNER)
    app.server.channels[ada.channel].denied = HISTORY
    answer = await ada.mentions("read it", "received/a.txt", file=("a.txt", b"a"))
    assert answer.reply_to is None


async def test_a_missing_permission_is_named(app, recado):
    direct, [ada] = await app.private(OWNER), await app.new_group(OWNER)
    channel = app.server.channels[ada.channel]
    channel.denied = SEND
    await until(lambda: app.server.commands)
    slash = await app.server.slash(OWNER, ada.channel, "enable")
    assert "Send Messages" in (await until(lambda: slash.response))["data"]["content"]
    await ada.says("/enable")
    await direct.sees("lacks the Send Messages permission")

    channel.denied, batch = ATTACH, recado.store.batch()
    chat = Chat(platform="discord", id=str(ada.channel), private=False)
    outbox.send(batch, Outgoing(chat=chat, text="The plan.", file=File(name="a.txt", text="a")))
    await batch.commit()
    await ada.sees("lacks the Attach Files permission")
    await ada.sees("The plan.")


async def test_slash_commands_are_offered_where_and_to_whom_they_apply(app, recado):
    commands = {one["name"]: one for one in await until(lambda: app.server.commands)}
    assert [commands[name]["contexts"] for name in ("enable", "people", "help")] == [
        [0],
        [1],
        [0, 1],
    ]
    assert commands["enable"]["default_member_permissions"] == "32"
    assert commands["help"]["default_member_permissions"] is None


async def test_a_reminder_outlives_its_thread_and_its_channel(app, recado):
    direct, (ada, bea) = await app.private(MEMBER), await app.group(OWNER, MEMBER)
    await direct.asks("/start")
    gone, locked = await ada.in_new_thread(), await ada.in_new_thread()
    del app.server.channels[gone.channel]
    app.server.channels[locked.channel].locked = True
    [group] = await groups.every_group(recado.store)

    async def remind(text, thread=None):
        chat, batch = group.chat.but(thread=thread and str(thread.channel)), recado.store.batch()
        outbox.send(
            batch, Outgoing(chat=chat, text=text, audience=group.id, notifies=[bea.account])
        )
        await batch.commit()

    for text, thread in (("Bins", gone), ("Plants", locked)):
        await remind(text, thread)
        await bea.sees(text)
    del app.server.channels[ada.channel]
    await remind("Rent")
    await direct.sees("Rent")
