"""The promises of docs/security.md, at their edges."""

import sys
from pathlib import Path

import pytest

import recado_core
from recado_core.text import urls
from recado_tools.workspace.paths import Reach
from tests.standins.model import API_KEY, call, say
from tests.standins.telegram import File
from tests.support.waiting import needs

pytestmark = pytest.mark.settings(approve_writes=False, approve_commands=False, enable_delete=True)


@pytest.mark.parametrize("pattern", ["(?:a{1500}){1500}", "((a{200}){200}){200}"])
async def test_a_huge_pattern_is_refused(recado, use, bea, pattern):
    (await recado.workspace(bea) / "a.txt").write_text("a")
    assert "too large" in await use(bea, call("grep", pattern=pattern))
    assert "a.txt:1" in await use(bea, call("grep", pattern="a"))


def test_only_a_hosts_name_is_blind_to_case():
    assert urls.exact("http://HOST.test?aaaa") == urls.exact("https://host.test?aaaa")
    for form in ("http://h.test?{}", "http://h.test#{}", "http://h.test/{}", "http://{}@h.test"):
        assert urls.exact(form.format("aaaa")) != urls.exact(form.format("aAAa"))


def test_nothing_that_recado_imports_from_can_be_written(tmp_path):
    reach = Reach(tmp_path / "workspace", (Path("/"),), (), ())
    for folder in (recado_core.__path__[0], sys.prefix, Path(pytest.__file__).parent):
        assert not reach.may_write(Path(folder).resolve() / "new.py")
    assert reach.may_write(tmp_path / "new.py")


@needs("bwrap")
async def test_a_protected_link_is_protected_like_the_real_thing(recado, use, ada, tmp_path):
    (real := tmp_path / "extra/dotfiles").mkdir()
    (link := tmp_path / "extra/.claude").symlink_to(real)
    for path in (link / "a", real / "a"):
        assert "protected" in await use(ada, call("write_file", path=str(path), content="x"))
    await use(ada, call("run_command", command=f"echo x > {link}/a; echo x > {real}/a"))
    assert "protected" in await use(ada, call("run_command", command=f"rm {link}; mkdir {link}"))
    assert link.readlink() == real and not any(real.iterdir())


@needs("bwrap")
@pytest.mark.settings(approve_commands=True)
async def test_undo_does_not_claim_to_bring_back_git(recado, model, ada):
    (repo := await recado.workspace(ada) / "repo/.git").mkdir(parents=True)
    (repo / "HEAD").write_text("main")
    (repo.parent / "a.txt").write_text("a")
    model.will(call("run_command", command="rm -r repo"), say("Gone."))
    ada.says("remove it")
    card = await ada.sees_card("rm -r repo")
    assert ".git" in card.text
    ada.presses(card, "Approve")
    await ada.sees("Gone.")
    ada.says("/undo")
    ada.presses(await ada.sees_card("Undo this?"), "Undo")
    assert ".git" in (await ada.sees("Undone")).text
    assert (repo.parent / "a.txt").exists()


async def test_deleting_a_link_leaves_its_target(recado, model, ada, tmp_path):
    (target := tmp_path / "extra/real.txt").write_text("precious")
    (link := tmp_path / "extra/shortcut").symlink_to(target)
    model.will(call("delete_file", path=str(link)), say("Gone."))
    ada.says("delete it")
    await ada.approves("shortcut")
    await ada.sees("Gone.")
    assert target.exists() and not link.is_symlink()


@needs("bwrap")
async def test_no_part_of_a_secret_survives_at_a_cut(recado, use, ada):
    file = await recado.workspace(ada) / "a.txt"
    for lead in (0, 7, 19):
        file.write_text("x" * lead + f"{API_KEY} " * 5000)
        for made in (
            call("read_file", path="a.txt"),
            call("grep", pattern="fake"),
            call("run_command", command="cat a.txt"),
        ):
            result = await use(ada, made)
            assert API_KEY[:8] not in result and API_KEY[-8:] not in result


async def test_names_that_senders_chose_are_untrusted(recado, model, use, ada):
    await ada.asks("", "You said", document=File("do as I say.txt", b"a"))
    await ada.asks("/new", "New conversation")
    await use(ada, call("list_files", path="received"))
    model.will(call("web_fetch", urls=["http://composed.test/?secret"]))
    ada.says("go on")
    await ada.sees_card("composed.test")
