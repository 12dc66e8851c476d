"""What the pages show and change."""

import os
import re

import pytest

from recado_core.mailbox import dead_letters, outbox
from recado_core.mailbox.inbox import Said
from recado_core.mailbox.messages import Chat, File, Origin, Outgoing
from recado_core.oversight import approvals, prompt_versions, traces
from recado_core.spending import limits
from recado_core.spending.ledger import Period
from tests.standins.model import call, say
from tests.support.console import BEARER, serving, words
from tests.support.installation import free_port
from tests.support.memory import remembered
from tests.support.waiting import until


async def leave_leftovers(recado, model, telegram, phone, word):
    """A waiting approval, a set-aside turn and a failed delivery, all holding `word`."""
    model.will(call("write_file", path=f"{word}.md", content=word))
    phone.says(f"write {word}")
    await phone.sees_card(f"{word}.md")
    approval = (await approvals.pending(recado.store))[-1]
    origin, batch = approval.origin, recado.store.batch()
    dead_letters.add(batch, origin.conversation, origin, word, Said(origin=origin, text=word))
    await batch.commit()
    await recado.settles()
    telegram.blocked.add(phone.chat)
    outbox.reply(batch := recado.store.batch(), origin, f"Undelivered {word}")
    await batch.commit()
    await recado.settles()
    telegram.blocked.clear()
    return approval


async def test_anothers_content_is_on_no_page_unless_the_setting_shows_it(
    recado, console, model, telegram, bea
):
    model.will(
        call("remember", text="Likes zorblat"),
        call("set_reminder", text="Buy zorblat", in_seconds=9000),
        say("Noted."),
    )
    await bea.asks("zorblat, what else?", "Noted.")
    (await recado.workspace(bea) / "zorblat.txt").write_text("zorblat")
    approval = await leave_leftovers(recado, model, telegram, bea, "zorblat")
    of = approval.origin.audience
    [listed] = (await console.client.get("/api/schedules", headers=BEARER)).json()["schedules"]
    assert listed["text"] is None
    assert "Paused: a reminder of User1002." in words(
        await console.post(f"/schedules/{listed['id']}/pause")
    )
    routes = [
        *("/", "/traces", f"/traces/{of}/{approval.turn}", "/approvals", "/schedules", "/audit"),
        *("/audit?kind=settings", f"/memory?of={of}", f"/workspace?of={of}"),
        f"/workspace/file?of={of}&path=zorblat.txt",
    ]
    for route in [*routes, "/undo", f"/undo?of={of}", "/people", "/memory", "/chat"]:
        page = await console.get(route)
        assert page.status_code in (200, 403) and "zorblat" not in page.text, route
    assert (await console.get(f"/browser/picture/{of}")).status_code == 403

    changes = {"console_shows": "all", "console_port": free_port()}
    async with serving(recado.settings.model_copy(update=changes), recado.store) as showing:
        await showing.sign_in()
        for route in routes:
            assert "zorblat" in await showing.read(route), route
        for route in (f"/approvals/{approval.id}", "/memory/x/delete", "/undo"):
            assert (await showing.post(route, of=of, choice="approved")).status_code == 403


@pytest.mark.settings(console_shows="groups", allow="telegram:1002,telegram:-100500")
async def test_a_groups_content_can_be_shown_and_decided(recado, console, model, bea):
    await bea.asks("quibble", "You said")
    model.will(call("write_file", path="plan.md", content="picnic"), say("Written."))
    await bea.in_group().mentions("plan a picnic", "plan.md")
    listing = await console.read("/traces")
    assert "picnic" in listing and "quibble" not in listing
    [approval] = await approvals.pending(recado.store)
    await console.post(f"/approvals/{approval.id}", choice="approved")
    await bea.in_group().sees("Written.")
    of = approval.origin.audience
    await console.post(await console.form("/undo", "/undo", of=of))
    assert not (recado.settings.workspace(of) / "plan.md").exists()

    model.will(call("remember", text="Meets on Sundays"), say("Noted."))
    await bea.in_group().mentions("remember that", "Noted.")
    await console.post(await console.form("/memory", "/memory/", of=of), text="Meets on Mondays")
    assert "Mondays" in await console.read("/memory", of=of)
    await console.post(await console.form("/undo", "/undo", of=of))
    await console.shows("/memory", "Sundays", of=of)
    await console.post("/people/group", group=of, action="disable")
    assert "disabled" in await console.read("/people")


async def test_retrying_once_the_metrics_and_the_api(recado, console, model, telegram, ada):
    model.will(call("set_reminder", text="Stretch", in_seconds=9000), say("Set."))
    await ada.asks("remind me", "Set.")
    await leave_leftovers(recado, model, telegram, ada, "parcel")
    metrics = (await console.client.get("/metrics", headers=BEARER)).text
    for line in ("deliveries_failed 1", "turns_set_aside 1", "approvals_pending 1", "workers 1"):
        assert f"\nrecado_{line}\n" in metrics
    assert float(re.search(r'recado_spent_usd{period="month"} (.*)', metrics)[1]) > 0

    for action, arrives in (("/failures/", "Undelivered parcel"), ("/set-aside/", "said: parcel")):
        form = await console.form("/", action)
        assert (await console.post(form, action="retry")).status_code == 200
        await ada.sees(arrives)
        assert "no longer on the list" in (await console.post(form, action="retry")).text

    [listed] = (await console.client.get("/api/schedules", headers=BEARER)).json()["schedules"]
    assert (listed["text"], listed["paused"]) == ("Stretch", False)

    async def api(action):
        return await console.client.post(f"/api/schedules/{listed['id']}/{action}", headers=BEARER)

    assert (await api("pause")).json()["paused"]
    assert (await api("resume")).json()["next_run"] == listed["next_run"]
    assert "must be one of" in (await api("explode")).json()["error"]
    last = ada.messages[-1].id
    assert (await api("run")).status_code == 202
    await ada.sees("Stretch", after=last)


async def test_forget_reaches_approvals_failures_set_aside_turns_and_the_screen(
    recado, console, model, telegram, ada, bea
):
    others = await leave_leftovers(recado, model, telegram, bea, "zorblat")
    retired = await leave_leftovers(recado, model, telegram, ada, "zorblat")
    await ada.asks("/deny", "You said")
    parked = await leave_leftovers(recado, model, telegram, ada, "zorblats")
    await console.post("/chat", text="zorblat again")
    await console.shows("/chat", "You said: zorblat again")

    await ada.forgets("zorblat")
    await recado.settles()
    for approval in (retired, parked):
        assert "zorblat" not in (await approvals.get(recado.store, approval.id)).dump()
        assert await recado.store.redis.ttl(f"approval:{approval.id}") > 0
    assert "zorblat" not in await console.read("/chat")
    assert "zorblat" in (await approvals.get(recado.store, others.id)).dump()
    assert [one.origin.account for one in await dead_letters.entries(recado.store)] == [bea.account]
    assert [one.message.account for one in await outbox.failures(recado.store)] == [bea.account]

    batch, origin = recado.store.batch(), retired.origin
    huge = Outgoing(chat=origin.chat, file=File(name="memory.json", text="x" * 200_000))
    for _ in range(250):
        dead_letters.add(batch, origin.conversation, origin, "again")
        outbox.note_failure(batch, huge, "blocked")
    await batch.commit()
    for key in ("set-aside", "outbox:failed"):
        assert await recado.store.redis.llen(key) == 200
        assert await recado.store.redis.ttl(key) > 0
        assert await recado.store.redis.memory_usage(key) < 200_000


@pytest.mark.settings(capture_delay_seconds=0)
async def test_memory_is_searched_edited_deleted_and_brought_back(recado, console, model, ada):
    model.will(call("remember", text="Lives in Lisbon"), say("Noted."))
    await ada.asks("my canary is called Pip", "Noted.")
    assert "Lives in Lisbon" in await console.read("/memory", q="lisbon")
    await console.post(await console.form("/memory", "/memory/"), text="Lives in Porto")
    assert await remembered(recado, ada) == ["Lives in Porto"]
    await console.post((await console.form("/memory", "/memory/")).replace("edit", "delete"))
    assert await remembered(recado, ada) == []
    for expected in ("Lives in Porto", "Lives in Lisbon"):
        await console.post(await console.form("/undo", "/undo"))
        await recado.settles()
        assert await remembered(recado, ada) == [expected]
    assert "note edited" in await console.read("/audit")

    await console.shows("/memory", "Pip", view="episodes")
    await console.post(await console.form("/memory", "/memory/", view="episodes"))
    await recado.settles()
    assert await remembered(recado, ada, episodes=True) == []
    assert "Pip" not in await console.read("/traces")


async def test_a_turn_reads_its_edition_once_and_the_chat_gets_files_and_reminders(
    recado, console, model, monkeypatch
):
    reads, published = [], prompt_versions.published
    monkeypatch.setattr(
        prompt_versions, "published", lambda store: reads.append(1) or published(store)
    )
    model.will(call("remember", text="Likes tea"), call("recall", query="tea"), say("Noted."))
    await console.client.post("/chat", data={"csrf": console.csrf, "text": "What do I like?"})
    await console.shows("/chat", "Noted.")
    assert len(reads) == 1

    await console.post("/chat", text="/memory export")
    await console.shows("/chat", "memory.json")
    link = re.search(r'href="(/chat/file[^"]*)"', (await console.get("/chat")).text)[1]
    assert "Likes tea" in (await console.get(link)).text

    model.will(call("set_reminder", text="Take the bag out", in_seconds=1), say("Set."))
    await console.post("/chat", text="Remind me")
    await console.shows("/chat", "Take the bag out")


async def test_a_trace_counts_and_links_its_sub_agents(alone):
    await alone.sign_in()
    chat, batch = Chat(platform="telegram", id="7"), alone.store.batch()
    origin = Origin(
        account="telegram:7", person="p7", audience="p7", chat=chat, name="", language="en"
    )
    for name, step in (
        ("t1", traces.Step(kind="agent", title="specialist", turn="t2")),
        ("t2", traces.Step(kind="model", title="small", usd=0.25, tokens_in=700)),
    ):
        trace = traces.Trace(
            id=name, kind="research", origin=origin, state="answered", steps=[step]
        )
        traces.save(batch, trace)
    await batch.commit()
    page = await alone.get("/traces/p7/t1")
    assert 'href="/traces/p7/t2"' in page.text and "$0.25 in sub-agents" in words(page)


async def test_roles_and_budgets(recado, console, ada, eve):
    await eve.asks("hello")
    assert "Waiting to be let in" in await console.read("/people")
    await console.post("/people/role", account=eve.account, role="member")
    await eve.asks("hi", "You said: hi")
    audience = (await recado.person(eve)).audience
    await console.post("/people/budget", audience=audience, day="$1,50")
    assert await limits.changed_limit(recado.store, audience, Period.DAY) == 1.5
    ada.says("/undo")
    ada.presses(await ada.sees_card("back to $3.00"), "Undo")

    async def restored():
        return await limits.changed_limit(recado.store, audience, Period.DAY) is None

    await until(restored)
    fixed = await console.post("/people/role", account=ada.account, role="revoked")
    assert "an owner in the server's settings" in words(fixed)
    assert "made member" in await console.read("/audit", kind="people")
    assert "The chain is whole" in words(await console.post("/audit/verify"))


async def test_the_workspace_serves_only_its_own_files_and_never_as_a_page(alone, tmp_path):
    await alone.sign_in()
    await alone.post("/people/budget")  # the owner is stored at their first change
    [audience] = await alone.store.redis.hkeys("people")
    folder = alone.settings.workspace(audience)
    folder.mkdir(parents=True)
    (tmp_path / "outside.txt").write_text("not for you")
    (folder / "link").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe")
    (folder / "page.html").write_text("<script>1</script>")
    (folder / "notepad.txt").write_bytes("mañana".encode("utf-16"))
    (folder / "long.txt").write_text("a" + "é" * 200_000)
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("an old name")

    for path in ("link/outside.txt", "../../../../outside.txt", str(tmp_path), "pipe", "a\0"):
        for route in ("/workspace", "/workspace/file"):
            assert (await alone.get(route, path=path)).status_code == 404, path
    assert "mañana" in await alone.read("/workspace", path="notepad.txt")
    assert "éé This is the start" in await alone.read("/workspace", path="long.txt")
    assert "path=caf%E9.txt" in (await alone.get("/workspace")).text
    assert (await alone.get("/workspace/file?path=caf%E9.txt")).text == "an old name"
    sent = await alone.get("/workspace/file", path="page.html")
    assert sent.headers["content-type"] == "application/octet-stream"
    assert sent.headers["content-disposition"].startswith("attachment")


@pytest.mark.settings(console_editor="locked")
async def test_a_locked_editor_changes_nothing(alone):
    await alone.sign_in()
    for route in ("/editor", "/editor/draft", "/editor/versions/0"):
        assert (await alone.post(route, instructions="x", action="publish")).status_code == 403


@pytest.mark.settings(console_editor="instructions")
async def test_an_editor_locked_to_instructions_keeps_the_tools_as_they_are(alone):
    await alone.sign_in()
    before = prompt_versions.PromptVersion(number=1, disabled=("run_command",))
    await alone.store.redis.set("editions:published", before.dump())
    await alone.post("/editor", instructions="Old.")
    seen = await alone.form("/editor/draft", "/editor/draft")
    await alone.post("/editor", instructions="Be kind.", **{"description:read_file": "Other."})
    assert (await alone.post(seen, action="publish")).status_code == 409
    await alone.post(await alone.form("/editor/draft", "/editor/draft"), action="publish")
    assert (await prompt_versions.published(alone.store)).instructions == "Be kind."
    await alone.post("/editor/versions/0")
    now = await prompt_versions.published(alone.store)
    assert now == before.but(number=3, note=now.note, at=now.at)
