"""/files and its buttons. None of it calls a model."""

import asyncio
import math
from datetime import datetime
from pathlib import Path
from typing import Literal

from recado_core.errors import Problem
from recado_core.identity import file_owners
from recado_core.identity.ids import MessageId, new_id
from recado_core.mailbox import outbox
from recado_core.mailbox.taps import Tap
from recado_core.oversight import undo
from recado_core.text.catalogue import dated, label, plain, text
from recado_core.text.markdown import Markdown, literal, visible
from recado_features.files import FILES, UNSHARE, SharedFile, belongings, sharing
from recado_features.files.belongings import BadName, Belonging
from recado_tools import outgoing
from recado_tools.tool import ToolError
from recado_tools.workspace import foreign_files, textfiles
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.tools.reading import LARGEST_SENT
from recado_workers.runtime.jobs import JobContext, handles

_ON_A_PAGE = 4  # Discord shows five rows of buttons


@handles(FILES)
async def files(ctx: JobContext) -> None:
    """Answer `/files`, `/files WORDS`, or `/files CODE NEW NAME`."""
    theirs, (code, _, name) = (
        await belongings.within_reach(ctx),
        ctx.job.text.strip().partition(" "),
    )
    if name and (
        file := next((one for one in theirs if one.code == code and not one.household), None)
    ):
        return await _rename(ctx, file, name)
    _show(ctx, theirs, ctx.job.text.strip(), 0)


FileAction = Literal["get", "rename", "delete", "erase", "share", "unshare"]


class FileTap(Tap, kind="file"):
    action: FileAction
    code: str


class FilesPageTap(Tap, kind="files"):
    page: int
    words: str = ""


@handles(FilesPageTap)
async def turn_the_page(ctx: JobContext, tap: FilesPageTap) -> None:
    _show(ctx, await belongings.within_reach(ctx), tap.words, tap.page, ctx.origin.message_id)


@handles(FileTap)
async def press(ctx: JobContext, tap: FileTap) -> None:
    if (
        file := next(
            (one for one in await belongings.within_reach(ctx) if one.code == tap.code), None
        )
    ) is None:
        return ctx.say("files_gone")
    if tap.action == "get":
        await _send(ctx, file)
    elif file.household:
        await _unshare(ctx, SharedFile(household=file.household, path=file.path))
    elif tap.action == "share":
        await _share(ctx, file)
    elif tap.action == "rename":
        ctx.say("files_rename_how", name=file.name, code=Markdown(file.code))
    else:
        await _delete(ctx, file, is_sure=tap.action == "erase")


def _show(
    ctx: JobContext,
    theirs: list[Belonging],
    wanted: str,
    page: int,
    rewrites: MessageId | None = None,
) -> None:
    language, zone = ctx.origin.language, ctx.asker.person.zone(ctx.settings)
    wanted = wanted.encode()[:40].decode(errors="ignore")  # it must fit a button
    if not (found := [one for one in theirs if plain(wanted) in plain(one.name)]):
        return ctx.say("files_none_match" if theirs else "files_none")
    is_guest = ctx.asker.confined_to is not None
    most = ctx.settings.guest_quota_mb if is_guest else ctx.settings.files_quota_mb
    used = _size(sum(one.size for one in theirs if not one.household))
    lines: list[str] = [text("files_title", language, count=len(theirs), used=used, megabytes=most)]
    pages, rows = math.ceil(len(found) / _ON_A_PAGE), []
    page %= pages
    for number, file in list(enumerate(found, 1))[page * _ON_A_PAGE :][:_ON_A_PAGE]:
        day = dated("pattern_far_day", language, datetime.fromtimestamp(file.changed_at, zone))
        name = f"🏠 {visible(file.name)}" if file.household else visible(file.name)
        lines.append(literal(f"{number}. {name} · {_size(file.size)} · {day}"))
        actions: list[FileAction] = (
            ["get", "unshare"] if file.household else ["get", "rename", "delete"]
        )
        if ctx.asker.home and not file.household:
            actions.append("share")
        rows.append(
            [
                FileTap(action=action, code=file.code).button(
                    label(f"files_button_{action}", language, number=number)
                )
                for action in actions
            ]
        )
    if pages > 1:
        more = label("files_button_more", language, page=page + 1, pages=pages)
        rows.append([FilesPageTap(page=(page + 1) % pages, words=wanted).button(more)])
    ctx.reply("\n".join(lines), buttons=rows, rewrites=rewrites)


def _size(size: int) -> str:
    return f"{size / 2**20:.1f} MB" if size >= 2**20 else f"{math.ceil(size / 1024)} kB"


async def _send(ctx: JobContext, file: Belonging) -> None:
    real = ctx.settings.workspace(file.household or ctx.origin.audience).resolve() / file.path
    try:
        content = await asyncio.to_thread(textfiles.read_bytes, real, LARGEST_SENT)
    except (ToolError, OSError) as error:
        return ctx.say("files_not_sent", name=file.name, reason=error)
    ctx.reply(
        "", file=await outgoing.keep_file(ctx.settings, ctx.origin, new_id(), file.name, content)
    )


async def _rename(ctx: JobContext, file: Belonging, given: str) -> None:
    try:
        name = await belongings.rename(ctx, ctx.locked.lease, file, given)
    except BadName as error:
        return outbox.reply(ctx.batch, ctx.origin, error.explain(ctx.origin.language))
    renamed = text("files_renamed", ctx.origin.language, old=file.name, new=name)
    ctx.reply(renamed, buttons=[[undo.button(ctx.origin)]])


async def _delete(ctx: JobContext, file: Belonging, *, is_sure: bool) -> None:
    language, can_come_back = ctx.origin.language, await belongings.can_come_back(ctx, file)
    if not (can_come_back or is_sure):
        sure = FileTap(action="erase", code=file.code).button(label("files_button_erase", language))
        return ctx.reply(
            text("files_too_large_to_undo", language, name=file.name), buttons=[[sure]]
        )
    await belongings.delete(ctx, ctx.locked.lease, file)
    buttons = [[undo.button(ctx.origin)]] if can_come_back else []
    ctx.reply(text("file_deleted", language, name=file.name), buttons=buttons)


async def _share(ctx: JobContext, file: Belonging) -> None:
    if ctx.asker.home is None:
        return ctx.say("button_outdated")
    reach = Reach.of_audience(ctx.settings, ctx.origin, ctx.asker)
    real, marked = (
        reach.workspace / file.path,
        await foreign_files.of(ctx.store, ctx.origin.audience),
    )
    is_foreign = reach.is_foreign(real) or foreign_files.is_among(marked, reach, real)
    try:
        await sharing.share(ctx, ctx.asker.home.audience, real, is_foreign=is_foreign)
    except (Problem, OSError) as error:
        return ctx.say("files_not_shared", name=file.name, reason=error)
    shared = text("files_shared", ctx.origin.language, name=file.name)
    ctx.reply(shared, buttons=[[undo.button(ctx.origin)]])


async def _unshare(ctx: JobContext, file: SharedFile) -> None:
    bringer = (await file_owners.bringers(ctx.store, file.household)).get(file.path)
    is_there = ctx.asker.home and bringer in ctx.asker.home.accounts
    if is_there and bringer not in ctx.asker.person.accounts and not ctx.asker.is_owner:
        return ctx.say("files_shared_by_another")
    await sharing.take_out(ctx, file.household, file.path)
    ctx.say("files_unshared", name=Path(file.path).name)


@handles(UNSHARE)
async def undo_sharing(ctx: JobContext, file: SharedFile) -> None:
    if ctx.asker.home and ctx.asker.home.audience == file.household:
        await sharing.take_out(ctx, file.household, file.path)
