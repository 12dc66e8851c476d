"""Buttons that earlier releases put on phones still read as they were meant."""

import pytest

from recado_core.oversight.undo import UndoTap
from recado_features.digest.taps import BriefTap
from recado_features.files.commands import FilesPageTap
from recado_features.lists.data import ListTap
from recado_features.memory.note_cards import MemoryTap
from recado_features.schedules.taps import ScheduleTap


@pytest.mark.parametrize(
    ("data", "tap"),
    [
        ("undo:", UndoTap()),
        ("undo:a1b2", UndoTap(fingerprint="a1b2")),
        ("brief:", BriefTap()),
        ("brief:off:mail", BriefTap(action="off", section="mail")),
        ("schedule:delete:s1", ScheduleTap(action="delete", schedule="s1")),
        ("schedule:page::0", ScheduleTap(action="page", page=0)),
        ("list:open:l1", ListTap(action="open", checklist="l1")),
        ("list:clear:l1::2", ListTap(action="clear", checklist="l1", page=2)),
        ("memory:keep:m1:listed", MemoryTap(action="keep", memory="m1", place="listed")),
        ("files:1:a:b", FilesPageTap(page=1, words="a:b")),
    ],
)
def test_data_is_read_and_written(data, tap):
    kind, _, fields = data.partition(":")
    assert (
        (tap.kind, tap.parse(fields))
        == (kind, tap)
        == (kind, tap.parse(tap.data.partition(":")[2]))
    )


async def test_one_that_cannot_be_read_is_outdated(recado, telegram, ada):
    telegram.press(ada.user, await ada.asks("/start", "Recado"), "schedule:explode:s1:x")
    await ada.sees("no longer works")
