"""What /forget does to files: those that hold the words go, with their versions and copies."""

import hashlib
import time
from functools import partial
from pathlib import Path

from recado_core.errors import Unreadable
from recado_core.identity import file_owners
from recado_core.oversight import undo
from recado_core.process.recent import Recent
from recado_core.process.resources import Resources
from recado_core.storage.declared import Forgetting
from recado_core.storage.records import storable
from recado_tools import outgoing
from recado_tools.documents.kinds import FileKind, kind_of
from recado_tools.documents.recognising import wording_of
from recado_tools.tool import ToolError
from recado_tools.workspace import foreign_files, moving, textfiles
from recado_tools.workspace.snapshots.copies import Copies

_READING_SECONDS = 60  # for one search. What it has read is kept for the next


class _Texts(Recent):
    """What was read from each content, by its checksum: a card, and its tap, search again."""

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._resources = resources

    async def read(self, content: bytes, name: str, *, may_work: bool) -> str | None:
        """Read a file's text, or give None if it cannot be read, or there is no time left to."""
        if (key := textfiles.checksum(content)) not in self and may_work:
            try:
                self[key] = await self._text_of(content, name)
            except Unreadable:
                self[key] = None
        return self.get(key)

    async def _text_of(self, content: bytes, name: str) -> str | None:
        wording = await wording_of(self._resources, content, name)
        return None if wording.lacks_ocr else "\n".join([wording.text, *wording.seen.values()])


class _Search:
    def __init__(self, event: Forgetting) -> None:
        self._event = event
        self._deadline = time.monotonic() + _READING_SECONDS

    async def holds_it(self, file: Path, name: str) -> bool | None:
        """Say whether a file holds the words, or give None if it cannot be read."""
        try:
            content = b"" if file.is_symlink() else textfiles.read_bytes(file.resolve())
        except (ToolError, OSError):
            return None
        in_time = time.monotonic() < self._deadline
        text = await self._event.with_resources(
            lambda own: own.get(_Texts).read(content, name, may_work=in_time)
        )
        return None if text is None else self._event.matches(text)


async def forget(event: Forgetting) -> None:
    workspace, search = event.settings.workspace(event.audience), _Search(event)
    bringers, gone = await file_owners.bringers(event.store, event.audience), {}
    for path in sorted(moving.listing(workspace)):
        if not event.may_erase(bringers.get(path)):
            continue
        file = workspace / path
        # What a picture or a recording holds may be known only from its message.
        named = (
            event.everything
            or event.names(file.name)
            or file in event.holding_files
            or (path in event.sent_files and _is_media(file))
        )
        if named or (found := await search.holds_it(file, file.name)):
            gone[path] = _checksum(file)
            file_owners.drop(event.batch, event.audience, path)
            foreign_files.drop(event.batch, event.audience, path)
            event.show("files", storable(path))
            _remove(event, file)
        elif found is None:
            event.unread.append(storable(file.name))
    await _forget_versions(event, search, gone)
    await _forget_copies(event, search, set(gone.values()))


async def _forget_versions(event: Forgetting, search: _Search, gone: dict[str, str]) -> None:
    """Take what is erased out of the trees that /undo restores, and delete its copies."""
    copies = Copies(event.settings, event.audience)
    trees = [
        f"{change.id}-{side}"
        for change in await undo.changes(event.store, event.audience)
        if event.may_erase(change.origin.account)
        for side in ("before", "after")
    ]
    paths = {copies.located(f"./{path}") for path in gone}
    for tree in trees:
        for path, digest in copies.digests_in(tree).items():
            name = Path(path).name
            if (
                path in paths
                or event.everything
                or event.names(name)
                or await search.holds_it(copies.path_of(digest), name)
            ):
                if path not in paths:
                    event.show("versions", storable(name))
                paths.add(path)
    for tree in trees:
        event.batch.afterwards.append(partial(copies.leave_out, tree, paths))
    event.batch.afterwards.append(copies.drop_spare)


async def _forget_copies(event: Forgetting, search: _Search, erased: set[str]) -> None:
    for copy in outgoing.copies_of(event.settings, event.accounts or [event.audience]):
        # The model's copy of a picture is no longer the same bytes, and is made again if needed.
        goes_with_a_file = erased and (copy.suffix == ".jpg" or _checksum(copy) in erased)
        if goes_with_a_file or (
            not event.is_guest and (event.everything or await search.holds_it(copy, copy.name))
        ):
            _remove(event, copy)


def _is_media(file: Path) -> bool:
    try:
        return kind_of(textfiles.read_bytes(file.resolve()), file.name) in (
            FileKind.PICTURE,
            FileKind.RECORDING,
        )
    except (ToolError, Unreadable):
        return False  # it is then reported as unread


def _checksum(file: Path) -> str:
    if not file.is_file() or file.is_symlink():
        return ""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:32]


def _remove(event: Forgetting, file: Path) -> None:
    event.batch.afterwards.append(partial(file.unlink, missing_ok=True))
