"""From the outbox to the phone."""

import asyncio

import pytest

from recado_core.mailbox import outbox
from recado_core.oversight import health
from tests.standins.model import call, say
from tests.standins.telegram import ApiError
from tests.support.phone import Phone
from tests.support.waiting import needs, until


async def test_messages_sent_while_it_was_stopped_are_handled_once_in_order(recado, ada):
    await recado.stop()
    for text in ("Alpha", "Bravo", "Charlie"):
        ada.says(text)
    await recado.start()
    await ada.sees("Charlie")
    await recado.settles()
    assert " ".join(ada.texts).replace("You said:", "").split() == ["Alpha", "Bravo", "Charlie"]


async def test_an_update_delivered_again_after_a_restart_is_ignored(recado, model, telegram, ada):
    await ada.asks("once", "once")
    await recado.stop()
    telegram.deliver_again(telegram.last_update)
    await recado.start()
    await ada.asks("next", "next")
    assert ada.texts == ["You said: once", "You said: next"]
    assert len(model.requests) == 2


async def test_a_conflict_shows_in_health_and_passes_by_itself(recado, telegram, ada):
    async def conflict(call):
        if call.method == "getUpdates":
            raise ApiError(409, "Conflict: terminated by other getUpdates request")

    async def problem():
        return (await health.check(recado.store, recado.settings)).problems.get("telegram", "")

    async def names_the_cause():
        return "another program is polling" in await problem()

    telegram.before = conflict
    await recado.restart()
    ada.says("backlog")
    await until(names_the_cause)
    telegram.before = None
    await ada.sees("backlog")
    assert await problem() == ""


async def test_a_long_reply_is_split_with_its_styles_and_nothing_lost(recado, model, ada):
    code = "\n".join(f"print({n})  # 🎈" for n in range(300))
    prose = "**bold 👩‍👩‍👧** and [a link](https://example.org/a_b) " * 110
    model.will(say(f"{prose}\n\n```python\n{code}\n```\n\nThe end."))
    await ada.asks("go", "The end.")
    await recado.settles()

    def styled(kind):
        return [piece for message in ada.messages for piece in message.styled(kind)]

    assert len(styled("pre")) > 1
    assert "\n".join(styled("pre")) == code
    assert " ".join(styled("bold")).split() == ["bold", "👩‍👩‍👧"] * 110
    assert " ".join(styled("text_link")).split() == ["a", "link"] * 110


async def test_literals_stay_intact_and_links_are_not_previewed(recado, model, telegram, ada):
    model.will(say("Map<K,V>, a_b_c, 1 < 2 and **one**"))
    answer = await ada.asks("go", "one")
    assert answer.text == "Map<K,V>, a_b_c, 1 < 2 and one"
    assert answer.styled("bold") == ["one"]
    [sent] = [c for c in telegram.calls if c.method == "sendMessage"]
    assert sent.params["link_preview_options"] == {"is_disabled": True}


async def test_a_429_while_streaming_is_obeyed_and_leaves_one_answer(recado, model, telegram, ada):
    def edits():
        return [c for c in telegram.calls if c.method == "editMessageText"]

    async def refuse_the_third(call):
        if call.method == "editMessageText" and len(edits()) == 3:
            raise ApiError(429, "Too Many Requests: retry after 3", retry_after=3)

    telegram.before = refuse_the_third
    whole = " ".join(f"w{n}" for n in range(70))
    model.will(say(whole, word_delay=0.1))
    await ada.asks("go", whole)
    await recado.settles()

    assert ada.texts == [whole]
    refused = edits()[2].at
    later = [c for c in telegram.calls if c.at > refused and "Message" in c.method]
    assert later[0].at - refused >= 3


@needs("bwrap")
@pytest.mark.settings(approve_commands=False)
async def test_long_work_shows_one_progress_message(recado, model, ada):
    workspace = await recado.workspace(ada)
    wait = "until [ -e {} ]; do sleep 0.1; done"
    model.will(*(call("run_command", command=wait.format(n)) for n in "ab"), say("Done."))
    progress = await ada.asks("go", "Working")
    (workspace / "a").touch()
    assert await ada.sees("-e b") is progress
    (workspace / "b").touch()
    await ada.sees("Done.")
    assert ada.texts[1:] == ["Done."]


async def test_a_stuck_chat_delays_no_other_and_keeps_its_order(recado, telegram, ada, bea):
    async def fail_for_ada(call):
        if call.params.get("chat_id") == str(ada.chat):
            raise ApiError(502, "Bad Gateway")

    telegram.before = fail_for_ada
    ada.says("/start")
    ada.says("/help")
    await bea.asks("hello", "You said")
    assert not ada.texts
    telegram.before = None
    await ada.sees("/new")
    assert ["I am Recado" in text for text in ada.texts] == [True, False]


async def test_a_blocked_chat_is_recorded_and_not_retried(recado, telegram, ada):
    telegram.blocked.add(ada.chat)
    ada.says("/start")
    [failure] = await until(lambda: outbox.failures(recado.store))
    assert "blocked" in failure.reason
    assert telegram.errors()["sendMessage 403"] == 1


async def test_refused_styles_are_sent_again_plain(recado, model, telegram, ada):
    async def refuse_entities(call):
        if call.params.get("entities"):
            raise ApiError(400, "Bad Request: can't parse entities")

    telegram.before = refuse_entities
    model.will(say("[site](https://example.org/x)"))
    assert (await ada.asks("go")).text == "site\nhttps://example.org/x"


@pytest.mark.settings(allow="*")
async def test_a_crowd_is_answered_once_each(recado, telegram):
    crowd = [Phone(telegram, 2000 + n) for n in range(70)]
    await asyncio.gather(*(phone.asks("/start", "Recado") for phone in crowd))
    assert all(len(phone.texts) == 1 for phone in crowd)
