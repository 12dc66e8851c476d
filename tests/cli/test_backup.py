import gzip
import io
import os
import tarfile

import pytest

from recado_bot.adapters.matrix import session
from recado_cli.backups import archive, keys
from recado_core.errors import SetupError
from recado_core.settings import Settings
from recado_core.storage import formats, sealing
from tests.standins.model import call, say
from tests.support.memory import indexed


@pytest.mark.slow
async def test_a_backup_made_while_it_runs_comes_back_on_an_empty_machine(
    recado, installation, model, ada, tmp_path
):
    workspace, file = await recado.workspace(ada), tmp_path / "backup.tar.gz"
    (workspace / "empty").mkdir(0o500)
    (workspace / "python").symlink_to("/usr/bin/python3")
    (workspace / os.fsdecode(b"caf\xe9.sh")).touch(0o750)
    (tmp_path / ".env").write_text("A_PROVIDERS_KEY='a secret'\nRECADO_CACHE_DIR=/old\n")
    session.keep(session.folder_of(recado.settings) / "cross-signing-a.json", {"master": "00"})
    sealed = sealing.seal(recado.settings, "a password")
    model.will(call("remember", text="The boat is called Quokka"))
    await ada.asks("remember my boat", "Noted")
    await indexed(recado)
    model.will(*(call("write_file", path=name, content="x") for name in "ab"))
    ada.says("write two files")
    await ada.approves()
    card = await ada.sees_card()

    assert (await installation.command("backup", file)).status == 0
    key, plain = (
        (recado.settings.home / "keys/sealing").read_bytes(),
        gzip.decompress(file.read_bytes()),
    )
    assert b"a secret" not in plain and key not in plain
    assert (await installation.command("backup", file, "--secrets")).status == 0
    assert file.stat().st_mode & 0o777 == 0o600
    assert "Stop it first" in (await installation.command("restore", file, "--force")).err
    await recado.stop()
    assert "--force" in (await installation.command("restore", file)).err

    (tmp_path / ".env").unlink()
    (tmp_path / "home").rename(tmp_path / "lost")
    installation.values["home"] = home = tmp_path / "new"
    assert (ran := await installation.command("restore", file)).status == 0, ran
    assert (home / ".env").read_text() == "A_PROVIDERS_KEY='a secret'\n"
    await recado.start(home=home)
    workspace = await recado.workspace(ada)
    assert sealing.unseal(recado.settings, sealed) == "a password"
    [identity] = session.folder_of(recado.settings).iterdir()
    assert (identity.read_text(), identity.stat().st_mode & 0o777) == ('{"master": "00"}', 0o600)
    assert (workspace / "python").readlink().name == "python3"
    assert (workspace / "empty").stat().st_mode & 0o777 == 0o500
    assert (workspace / os.fsdecode(b"caf\xe9.sh")).stat().st_mode & 0o100
    model.will(say("Both written."))
    ada.presses(card, "Approve")
    await ada.sees("Both written.")
    await ada.asks("/memory", "Quokka")
    ada.says("/undo")
    ada.presses(await ada.sees_card("emove"), "Undo")
    await recado.settles()
    await ada.asks("hello", "You said")
    assert not (workspace / "a").exists() and "remember my boat" in model.last.text("user")

    await recado.stop()
    ran = await installation.command("restore", file, "--force")
    [replaced] = home.glob("replaced-*")
    assert ran.status == 0 and str(replaced) in ran.out and archive.is_one(replaced)
    assert (workspace / "a").exists() and not (workspace / "b").exists()


@pytest.mark.slow
async def test_a_backup_destroys_nothing(installation, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (loop := tmp_path / "loop").symlink_to("loop")
    with archive.writing(earlier := tmp_path / "earlier"):
        pass
    before = earlier.read_bytes()
    for file, reason in {
        pipe: "an ordinary file",
        loop: "an ordinary file",
        "a" * 300: "too long",
        earlier: "Check RECADO_HOME",
    }.items():
        ran = await installation.command("backup", file)
        assert ran.status == 1 and reason in ran.err and "Traceback" not in ran.err
    assert pipe.is_fifo() and earlier.read_bytes() == before


async def test_every_kind_of_key_comes_back(store, tmp_path):
    with keys.connect(Settings(home=tmp_path / "home")) as client:
        client.set("bytes", b"\xff\x00", ex=1000)
        client.hset("hash", mapping={str(n): n for n in range(1500)})
        client.rpush("list", *range(1500))
        client.sadd("set", "é")
        client.zadd("zset", {str(n): n / 3 for n in range(1500)} | {"last": float("inf")})
        client.xadd("stream", {"a": 1}, "7-0")
        client.set("lease:x", 1)
        before = sorted(keys.dump(client, secrets=True))
        client.flushdb()
        client.set(formats.KEY, keys.load(client, before))
        assert client.dbsize() == 7 and 0 < client.ttl("bytes") <= 1000
        assert client.hlen("hash") == 1500 and client.hget("hash", "7") == "7"
        same = [line for line in before if b'"hash"' not in line]  # whose order may differ
        assert set(same) < set(keys.dump(client, secrets=True))


def repacked(whole, change):
    out = io.BytesIO()
    with tarfile.open(fileobj=io.BytesIO(whole)) as old, tarfile.open(None, "w:gz", out) as new:
        for member in old:
            content = old.extractfile(member).read() if member.isreg() else b""
            if (content := change(member, content)) is not None:
                member.size = len(content)
                new.addfile(member, io.BytesIO(content))
    return out.getvalue()


def renamed(to):
    def change(member, content):
        member.name = to if member.name == "files/a" else member.name
        return content

    return lambda whole: repacked(whole, change)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda whole: b"", "not a Recado backup"),
        (lambda whole: b"hello", "not a Recado backup"),
        (lambda whole: whole[: len(whole) // 2], "damaged"),
        (lambda whole: whole[:-4], "damaged"),
        (lambda whole: whole[:50_000] + bytes(8) + whole[50_008:], "damaged"),
        (lambda w: repacked(w, lambda m, c: c[1:] if m.name == "files/a" else c), "digests"),
        (lambda w: repacked(w, lambda m, c: None if m.name == "files/a" else c), "digests"),
        (lambda w: repacked(w, lambda m, c: c.replace(b'"format": ', b'"format": 9')), "newer"),
        (renamed("../outside"), "somewhere else"),
        (renamed("files/link/outside"), "somewhere else"),
    ],
)
def test_a_spoilt_archive_is_refused(tmp_path, spoil, reason):
    with archive.writing(file := tmp_path / "backup") as writer:
        writer.link("files/link", str(tmp_path))
        with writer.file("files/a") as content:
            content.write(os.urandom(100_000))
    file.write_bytes(spoil(file.read_bytes()))
    (tmp_path / "to").mkdir()
    with pytest.raises(SetupError, match=reason):
        archive.unpack(file, tmp_path / "to")
    assert not (tmp_path / "outside").exists()


async def test_a_backup_does_not_load_litellm(installation):
    """The daily one runs beside everything else, and litellm would triple its memory."""
    installation.variables["PYTHONPROFILEIMPORTTIME"] = "1"
    ran = await installation.command("backup")
    assert ran.status == 0 and "recado_cli.inventory" in ran.err and " litellm" not in ran.err
