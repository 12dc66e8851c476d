import os
import random
import subprocess
from pathlib import Path

import pytest

from recado_core.process.resources import Resources
from recado_tools.workspace.declared import prune_snapshots
from tests.standins.model import call, say
from tests.support.installation import Installation
from tests.support.waiting import needs

pytestmark = [needs("bwrap"), pytest.mark.settings(approve_writes=False, approve_commands=False)]

COMMANDS = [
    *("echo {word} >> {a}", "rm -rf {a}", "mv {a} {b}", "mkdir -p {a}/{word}", "chmod {mode} {a}"),
    *(
        "ln -sfn {b} {a}",
        "rm -rf {a}; mkdir {a}",
        "rm -rf {a}; printf '\\0\\377' > {a}",
        "cp -a {a} {b}",
    ),
]


def picture(*roots):
    def state(path):
        if path.is_symlink():
            return path.readlink()
        return path.stat().st_mode, None if path.is_dir() else path.read_bytes()

    walked = (Path(top, n) for root in roots for top, ds, fs in os.walk(root) for n in ds + fs)
    return {path: state(path) for path in walked}


async def undo(phone, label="Undo"):
    phone.says("/undo")
    card = await phone.sees_card("Undo this?")
    shown = card.text
    phone.presses(card, label)
    await phone.sees("Undone", after=card.id - 1)
    return shown


@pytest.mark.parametrize(
    "seed", [1, 2, *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 30))]
)
async def test_any_sequence_of_changes_is_undone_byte_for_byte(recado, model, ada, tmp_path, seed):
    chance, roots = random.Random(seed), (await recado.workspace(ada), tmp_path / "extra")
    for root in roots:
        (root / "d").mkdir(0o750)
        (root / "d/a").write_bytes(b"one\r\ntwo\r\n")
        (root / "b").write_text("one")
        (root / "b").chmod(0o755)
    names = [f"{root}/{name}" for root in roots for name in ("d", "d/a", "b", "new", "new/deep/c")]

    def change():
        a, b, word = *chance.sample(names, 2), f"w{chance.randrange(1000)}"
        mode = chance.choice(["700", "744", "751"])
        command = chance.choice(COMMANDS).format(a=a, b=b, word=word, mode=mode)
        read = call("read_file", path=a)
        return chance.choice(
            [
                [read, call("write_file", path=a, content=word)],
                [read, call("edit_file", path=a, old="one", new=word)],
                *[[call("run_command", command=command)]] * 3,
            ]
        )

    earlier = []
    for request in range(4):
        before = picture(*roots)
        model.will(*(step for _ in range(3) for step in change()), say(f"Did {request}."))
        await ada.asks("go", f"Did {request}.")
        if picture(*roots) != before:
            earlier.append(before)
    assert earlier
    async with Resources(recado.settings) as resources:
        await prune_snapshots(resources)
    while earlier:
        assert "changed since" not in await undo(ada)
        assert picture(*roots) == earlier.pop()
    await ada.asks("/undo", "nothing to undo")


async def test_it_warns_before_overwriting_a_later_edit(recado, use, ada):
    file = await recado.workspace(ada) / "a"
    await use(ada, call("write_file", path="a", content="theirs"))
    ada.says("/undo")
    card = await ada.sees_card("Remove a")
    file.write_text("mine")
    ada.presses(card, "Undo")

    warning = await ada.sees_card("a has been changed since")
    assert file.read_text() == "mine"
    ada.presses(warning, "lose the later edits")
    await ada.sees("Undone")
    assert not file.exists()


@needs("git")
async def test_git_history_is_left_alone(use, ada, tmp_path):
    git = f"git -C {tmp_path}/extra -c user.name=a -c user.email=a@example.org"
    await use(
        ada,
        call(
            "run_command",
            command=f"touch {tmp_path}/extra/a; {git} init; {git} add a; {git} commit -m kept",
        ),
    )
    await undo(ada)
    assert not (tmp_path / "extra/a").exists()
    assert b"kept" in subprocess.check_output([*git.split(), "log"])


@pytest.mark.settings(undo_max_mb=1, approve_commands=True)
async def test_the_card_says_what_is_too_large_to_undo(recado, model, ada, tmp_path):
    (tmp_path / "extra/big").write_bytes(bytes(2**21))
    model.will(call("run_command", command="true"))
    ada.says("go")
    assert await ada.sees_card(f"cannot restore {tmp_path}/extra")


async def test_copies_are_deduplicated_and_pruned(recado, use, ada):
    await use(ada, call("run_command", command="for n in 1 2 3; do echo same > $n; done"))
    shelves = recado.settings.files_dir / "snapshots"
    assert len(list(shelves.glob("*/objects/*"))) == 1
    await undo(ada)
    async with Resources(recado.settings) as resources:
        await prune_snapshots(resources)
    assert not list(shelves.iterdir())


async def test_a_setting_is_undone(recado, ada):
    await ada.asks("/timezone Tokyo", "Asia/Tokyo")
    await undo(ada)
    assert await ada.asks("/timezone", "Your time zone is UTC")


async def test_recado_undo(recado, use, values, ada, tmp_path):
    await use(ada, call("write_file", path="a", content="x"))
    command = Installation(tmp_path, values).command
    shown = await command("undo")
    assert (shown.status, shown.out) == (1, "Remove a\n")
    assert (await command("undo", "--yes")).status == 0
    assert not (await recado.workspace(ada) / "a").exists()
