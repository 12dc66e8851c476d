"""Keeping a file that was sent, showing a snoozed reminder again, and giving up on waiting."""

import asyncio
import contextlib
import time
from pathlib import PurePath

from recado_core.handlers import NoArguments
from recado_core.identity import contacts, people
from recado_core.mailbox import outbox
from recado_core.mailbox.downloads import RECEIVED as FOLDER
from recado_core.storage.collection import Items
from recado_core.storage.store import Conflict
from recado_core.text.catalogue import text
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark, Provenance
from recado_features.household import AGAIN
from recado_features.household.door import Door, DoorClosed
from recado_features.household.letters import KEEP_FILE, RECEIVED, WAITING, Arrived
from recado_tools.tool import ToolError
from recado_tools.workspace import saving, textfiles
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.runtime.services import Services
from recado_workers.turns import tasks

WAITS_SECONDS = 6 * 86_400  # the copy of a file lasts seven days


@handles(KEEP_FILE)
async def keep_file(ctx: JobContext, arrived: Arrived) -> None:
    """Among the files that they were sent, so that they can ask about it."""
    given, source = PurePath(arrived.file.name), ctx.settings.files_dir / str(arrived.file.path)
    # The same name after a crash, and never that of a file of their own.
    name = f"{given.stem.lstrip('.')[:60]}-{textfiles.checksum(source.name.encode())[:6]}{given.suffix}"
    try:
        content = await asyncio.to_thread(textfiles.read_bytes, source.resolve())
        await saving.save(ctx.resources, ctx.batch, ctx.origin, FOLDER, name, lambda _: content)
    except (OSError, ToolError) as error:
        return ctx.say("message_file_not_kept", name=given.name, reason=error)
    untrusted = Provenance(marks=frozenset([Mark.UNTRUSTED]))
    saved = f"It is saved as {FOLDER.name}/{name}"
    tasks.add_to_history(ctx.batch, ctx.origin, "[A file came with it.]", saved, untrusted)


@handles(AGAIN)
async def show_again(ctx: JobContext, _: NoArguments) -> None:
    if letter := await ctx.data(RECEIVED).get(ctx.job.text):
        try:
            door = await Door.between(ctx.batch, ctx.settings, letter.sender, ctx.origin.account)
        except DoorClosed:  # its sender has left, but the reminder was promised
            return ctx.say("reminder", text=letter.text)
        door.show(letter, ctx.origin)


@hooks.every(3600, at_start=False)
async def give_up_waiting(services: Services) -> None:
    for person in await people.everyone(services.store):
        batch = services.store.batch()
        waiting = Items(WAITING, batch, person.audience, person.accounts[0])
        for letter in await waiting.all():
            if letter.at < time.time() - WAITS_SECONDS:
                waiting.remove(letter)
                if to := await contacts.reach(services.store, services.settings, person):
                    words = shorten(WAITING.wording(letter), 200)
                    outbox.reply(batch, to, text("message_expired", to.language, text=words))
        if batch.writes:
            with contextlib.suppress(Conflict):  # another worker did it, or they have just agreed
                await batch.commit()
