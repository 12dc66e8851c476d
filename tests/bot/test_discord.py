"""What is particular to Discord."""

import pytest

from recado_bot.adapters.configured import check_apps
from recado_bot.rendering.markdown import render
from recado_bot.rendering.markup import as_discord
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, Chat, File, Outgoing
from recado_core.oversight import health
from recado_core.settings import Settings
from tests.standins.discord import BOT, FILE_LIMIT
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
