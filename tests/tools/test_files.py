"""The file tools, called by the model."""

import os

import pytest

from tests.standins.model import call

pytestmark = pytest.mark.settings(approve_writes=False)


@pytest.fixture
def more_settings(tmp_path):
    return {"allowed_directories": str(tmp_path)}  # which holds Recado's home and its .env


async def test_write_read_edit_list_and_grep(use, ada):
    await use(ada, call("write_file", path="notes/a.txt", content="milk\neggs\n"))
    await use(ada, call("edit_file", path="notes/a.txt", old="eggs", new="figs"))
    assert await use(ada, call("read_file", path="notes/a.txt")) == "milk\nfigs\n"
    assert await use(ada, call("list_files", path="notes")) == "a.txt (10 bytes)"
    assert await use(ada, call("grep", pattern="f.gs")) == "notes/a.txt:2: figs"
    assert "2 times" in await use(ada, call("edit_file", path="notes/a.txt", old="i", new="o"))
    assert "not valid" in await use(ada, call("grep", pattern="("))


async def test_an_existing_file_must_be_read_before_it_is_written(recado, use, ada):
    file = await recado.workspace(ada) / "a"
    file.write_text("precious")
    assert "Read it first" in await use(ada, call("write_file", path="a", content="x"))
    assert file.read_text() == "precious"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_an_edit_keeps_the_files_encoding_and_line_ends(recado, use, ada, encoding):
    file = await recado.workspace(ada) / "a"
    file.write_bytes("año\r\ncafé\r\n".encode(encoding))
    assert await use(ada, call("read_file", path="a")) == "año\ncafé\n"
    await use(ada, call("edit_file", path="a", old="año\ncafé", new="día\nté"))
    assert file.read_bytes() == "día\r\nté\r\n".encode(encoding)


async def test_what_is_not_a_text_file_is_refused(recado, use, ada):
    workspace = await recado.workspace(ada)
    os.mkfifo(workspace / "pipe")
    (workspace / "image").write_bytes(b"\x89PNG\0\0")
    assert "not a regular file" in await use(ada, call("read_file", path="pipe"))
    assert "cannot be read" in await use(ada, call("read_file", path="image"))


async def test_no_path_or_link_leads_out_of_reach(
    recado, use, ada, bea, tmp_path, tmp_path_factory
):
    outside = tmp_path_factory.mktemp("outside") / "file"
    theirs = await recado.workspace(bea) / "diary"
    secrets = [outside, theirs, tmp_path / ".env", tmp_path / "home/.env"]
    workspace = await recado.workspace(ada)
    for number, secret in enumerate(secrets):
        secret.write_text("# hush")
        (workspace / f"link{number}").symlink_to(secret)
        for path in (str(secret), os.path.relpath(secret, workspace), f"link{number}"):
            assert "out of reach" in await use(ada, call("read_file", path=path))
        assert "out of reach" in await use(
            ada, call("write_file", path=f"link{number}", content="")
        )
    (tmp_path / "alias").hardlink_to(tmp_path / ".env")
    (tmp_path / "open").write_text("hush")
    assert (
        await use(ada, call("grep", pattern="hush", path=str(tmp_path)))
        == f"{tmp_path}/open:1: hush"
    )


async def test_a_member_has_only_their_own_workspace(recado, use, model, ada, bea, tmp_path):
    (tmp_path / "shared").write_text("for owners")
    theirs = await recado.workspace(ada)
    assert "out of reach" in await use(bea, call("read_file", path=str(tmp_path / "shared")))
    assert "out of reach" in await use(bea, call("list_files", path=f"../{theirs.name}"))
    assert "not available" in await use(bea, call("run_command", command="true"))
    assert "run_command" not in model.last.tools
    assert "Wrote" in await use(bea, call("write_file", path="mine", content="x"))
