"""Files are kept until their people delete them."""

import os
import time

import pytest

from recado_tools.workspace.declared import prune_downloads
from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.support.documents import picture, scan, word
from tests.support.waiting import until

LEASE = File("lease.txt", b"The rent is 900.")


def files_holding(recado, content):
    every = (path for path in recado.settings.files_dir.rglob("*") if path.is_file())
    return [path for path in every if content in path.read_bytes()]


async def undoes(recado, phone, message):
    phone.presses(message, "Undo")
    phone.presses(preview := await phone.sees("Undo this?", after=message.id), "Undo")
    await until(lambda: not preview.buttons)
    await recado.settles()


@pytest.mark.parametrize(("days", "stays"), [(None, True), (90, False)])
async def test_a_sent_file_goes_after_91_days_only_if_that_was_set(recado, ada, days, stays):
    if days:
        await recado.restart(download_days=days)
    await ada.asks("Keep my lease safe", "You said", document=LEASE)
    file = await recado.workspace(ada) / "received/lease.txt"
    os.utime(file, (then := time.time() - 91 * 86_400, then))
    await prune_downloads(recado.services)
    assert file.exists() is stays


async def test_a_member_lists_fetches_renames_and_deletes_with_undo(recado, model, bea, ada):
    await bea.asks("/files", "no files")
    await bea.asks("keep it", "You said", document=LEASE)
    folder = await recado.workspace(bea) / "received"
    await ada.asks("/files", "no files")
    listing = await bea.asks("/files", "1. lease.txt · 1 kB")
    bea.presses(listing, "Get")
    sent = await until(lambda: next((m.file for m in bea.messages if m.file), None))
    assert (sent.name, sent.content) == (LEASE.name, LEASE.content)

    bea.presses(listing, "Rename")
    command = (await bea.sees("NEW NAME")).text.splitlines()[-1].removesuffix("NEW NAME")
    await bea.asks(f"{command}../up", "holds no slash")
    renamed = await bea.asks(f"{command}Flat 2026", "is now Flat 2026.txt")
    await undoes(recado, bea, renamed)
    assert [file.name for file in folder.iterdir()] == ["lease.txt"]

    bea.presses(listing, "Delete")
    deleted = await bea.sees("Deleted lease.txt")
    assert not list(folder.iterdir())
    await undoes(recado, bea, deleted)
    assert (folder / "lease.txt").read_bytes() == LEASE.content and len(model.requests) == 1


async def test_a_member_does_the_same_by_asking(recado, model, bea):
    await bea.asks("keep it", "You said", document=LEASE)
    model.will(call("rename_file", path="received/lease.txt", name="flat"))
    await bea.asks("call it flat", "is now flat.txt")
    model.will(call("delete_file", path="received/flat.txt"))
    bea.says("delete it")
    await bea.approves("Delete received/flat.txt?")
    await undoes(recado, bea, await bea.sees("Deleted received/flat.txt"))
    assert (await recado.workspace(bea) / "received/flat.txt").exists()


@pytest.mark.settings(files_quota_mb=1)
async def test_a_full_quota_refuses_and_keeps_what_is_there(recado, model, ada):
    await ada.asks("one", "You said", document=File("a.txt", b"a " * 500_000))
    await ada.asks("two", "may take 1 MB in all", document=File("b.txt", b"b " * 500_000))
    await recado.settles()
    model.will(call("write_file", path="c.txt", content="c" * 60_000), say("Tried."))
    ada.says("write")
    await ada.approves("c.txt")
    assert "no room" in (await ada.sees("Tried.")).text + model.last.results[-1]
    assert [file.name for file in (await recado.workspace(ada)).rglob("*.txt")] == ["a.txt"]


@pytest.mark.settings(undo_max_mb=0)
async def test_a_deletion_that_could_not_be_undone_asks_first(recado, ada):
    await ada.asks("keep it", "You said", document=LEASE)
    ada.presses(await ada.asks("/files", "lease.txt"), "Delete")
    card, file = await ada.sees("too large"), await recado.workspace(ada) / "received/lease.txt"
    assert file.exists()
    ada.presses(card, "for good")
    await until(lambda: not file.exists())


async def test_forget_reaches_letters_pictures_versions_and_copies(recado, model, use, ada):
    secret = b"The zorblat is in the shed."
    await ada.asks("one", "You said", document=File("note.txt", secret))
    await ada.asks("two", "You said", document=File("letter.docx", word("About the zorblat")))
    await ada.asks("my zorblat", "You said", photo=File("p.jpg", picture()))
    await ada.asks("three", "You said", document=LEASE)
    await use(ada, call("send_file", path="received/note.txt"))
    model.will(call("write_file", path="old.txt", content=secret.decode()))
    model.will(call("write_file", path="old.txt", content="harmless"), say("Written."))
    ada.says("write twice")
    await ada.approves("Create old.txt")
    await ada.approves("Change old.txt")
    await ada.sees("Written.")

    shown = await ada.forgets("zorblat")
    assert all(name in shown for name in ("note.txt", "letter.docx", "photo.jpg", "old.txt"))
    await recado.settles()
    left = {file.name for file in (await recado.workspace(ada)).rglob("*.*")}
    assert left == {"lease.txt", "old.txt"} and files_holding(recado, b"zorblat") == []
    assert files_holding(recado, b"JFIF") == []

    assert "lease.txt" in await ada.forgets("all")
    await recado.settles()
    assert files_holding(recado, LEASE.content) == [] == files_holding(recado, b"harmless")


@pytest.mark.slow
async def test_forget_reads_a_scan(recado, ada):
    await ada.asks("keep it", "You said", document=File("scan.pdf", scan("The ferry leaves")))
    assert "scan.pdf" in await ada.forgets("ferry")
    assert not list((await recado.workspace(ada)).rglob("*.pdf"))


async def test_forget_names_what_it_could_not_search(recado, ada):
    await ada.asks(
        "keep it", "", document=File("old.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" * 99)
    )
    await ada.asks("/forget ferry", "could not search, and have kept (1): old.doc")


async def test_forget_reaches_the_copy_of_a_file_that_was_brought_back(recado, ada):
    await ada.asks("keep it", "You said", document=LEASE)
    ada.presses(await ada.asks("/files", "lease.txt"), "Delete")
    await undoes(recado, ada, await ada.sees("Deleted"))
    await ada.forgets("rent")
    await recado.settles()
    assert files_holding(recado, LEASE.content) == [] == files_holding(recado, b"lease.txt")
