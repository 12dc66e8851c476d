"""Chatting as the owner. The gateway takes it from here, as it does any app's messages."""

import re
import time
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console import downloads
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.identity import people
from recado_core.identity.ids import MessageId, audience_of, is_background, new_id
from recado_core.mailbox import console_chat, inbox, outbox
from recado_core.mailbox.console_chat import Line
from recado_core.mailbox.messages import Chat, Incoming, Press, Sender
from recado_core.oversight import approvals, health, prompt_versions
from recado_core.oversight.approvals import ApprovalTap
from recado_core.storage.store import Batch, Store

_LINE_ID = re.compile("[0-9a-f]{24}")


def _chat(visit: Visit) -> Chat:
    return console_chat.chat_of(people.owner_account(visit.settings), trial=bool(visit["draft"]))


async def _screen(visit: Visit) -> dict[str, Any]:
    store = visit.store
    owner = await people.by_account(store, people.owner_account(visit.settings))
    unread = await console_chat.waiting(store)
    working = owner is not None and any(
        audience_of(one) == owner.audience and not is_background(one)
        for one in await inbox.with_work(store)
    )
    busy = bool(unread or working or await outbox.length(store, console_chat.PLATFORM))
    parts, missing = await health.live_parts(store), None
    if console_chat.PLATFORM not in parts:
        missing = "gateway"
    elif not any(name.startswith("worker:") for name in parts):
        missing = "worker"
    lines = await console_chat.lines(store, _chat(visit))
    return {
        "lines": lines,
        "details": {line.id: await _left_off(store, line) for line in lines if line.buttons},
        "pictures": {line.id for line in lines if _is_picture(line)},
        "busy": busy,
        "missing": missing,
        "draft": visit["draft"],
    }


async def _left_off(store: Store, line: Line) -> str:
    """What an approval's card has no room for on the apps. Here it goes above the buttons."""
    kind, _, rest = line.buttons[0][0].data.partition(":")
    approval = (
        await approvals.get(store, ApprovalTap.parse(rest).approval)
        if kind == ApprovalTap.kind
        else None
    )
    return approvals.left_off_its_card(approval) if approval else ""


def _is_picture(line: Line) -> bool:
    kept = time.time() - line.at < console_chat.FILE_SECONDS
    return kept and (line.file or "").lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".webp"))


async def show(visit: Visit) -> Response:
    has_draft = await prompt_versions.draft(visit.store) is not None
    return visit.page("chat", has_draft=has_draft, **await _screen(visit))


async def screen(visit: Visit) -> Response:
    return visit.fragment("chat_screen", **await _screen(visit))


async def say(visit: Visit) -> Response:
    text, limit = visit["text"].strip(), visit.settings.max_message_chars
    if not 0 < len(text) <= limit:
        raise HTTPException(400, f"A message has between 1 and {limit:,} characters.")
    # The page's script names each message, so that it can ask again when no answer reaches it.
    named = visit["page"] if visit.is_scripted and _LINE_ID.fullmatch(visit["page"]) else new_id()
    chat, batch, line = _chat(visit), visit.store.batch(), Line(id=MessageId(named), text=text)
    if await console_chat.line(visit.store, chat, line.id):
        return Response(None, 204)
    await console_chat.add(batch, chat, line)
    sender = await _sender(visit)
    said = Incoming(event_id=line.id, chat=chat, sender=sender, message_id=line.id, text=text)
    return await _submit(visit, batch, said)


async def press(visit: Visit) -> Response:
    chat, data = _chat(visit), visit["data"]
    line = await console_chat.line(visit.store, chat, visit["line"])
    if line is None or not any(button.data == data for row in line.buttons for button in row):
        raise HTTPException(409, "That button is no longer there.")
    sender = await _sender(visit)
    pressed = Press(event_id=new_id(), chat=chat, sender=sender, message_id=line.id, data=data)
    return await _submit(visit, visit.store.batch(), pressed)


async def _sender(visit: Visit) -> Sender:
    viewer = await Viewer.of(visit)
    language = visit.request.headers.get("accept-language", "")[:2]
    return Sender(account=viewer.account, name=viewer.person.name, language=language)


async def _submit(visit: Visit, batch: Batch, event: Incoming | Press) -> Response:
    if await console_chat.waiting(visit.store) >= console_chat.MOST_WAITING:
        raise HTTPException(503, "Too many messages are waiting for a gateway. Start one first.")
    console_chat.submit(batch, event)
    await batch.commit()
    return (
        Response(None, 204) if visit.is_scripted else visit.redirect("/chat", draft=visit["draft"])
    )


async def download(visit: Visit) -> Response:
    line = await console_chat.line(visit.store, _chat(visit), visit["line"])
    if line is None or (content := await console_chat.file_of(visit.store, line)) is None:
        raise HTTPException(404, "That file is gone. The chat keeps a file for a day.")
    return Response(content, headers=downloads.headers_for(line.file or "file", content[:16]))
