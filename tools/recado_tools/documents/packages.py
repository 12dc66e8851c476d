"""The ZIP files that Office and OpenDocument files are. This runs in a parser's process."""

import base64
import io
import posixpath
import zipfile
from typing import Any

from recado_core.errors import Unreadable

_LARGEST_UNPACKED = 250 * 2**20


class Package:
    def __init__(self, data: bytes) -> None:
        """Raises `Unreadable` if it is too large, before any of it is unpacked."""
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        self.size = sum(member.file_size for member in self.archive.infolist())
        self.names = self.archive.namelist()
        if self.size > _LARGEST_UNPACKED:
            raise Unreadable.of("cause_unpacked", value=_LARGEST_UNPACKED // 2**20)

    def xml(self, name: str) -> Any:
        """Parse a part. One that is missing is an empty element."""
        import lxml.etree

        parser = lxml.etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        content = self.archive.read(name) if name in self.names else b"<missing/>"
        return lxml.etree.fromstring(content, parser)

    def targets(self, name: str) -> dict[str, str]:
        """Give the parts and the addresses that an Office part refers to, by their ids."""
        folder, file = posixpath.split(name)
        targets = {}
        for relation in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = relation.get("Target", "")
            if relation.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            targets[relation.get("Id")] = target
        return targets


def member(data: bytes, *, name: str) -> str | None:
    """Give a picture or another file that a document holds, in base64."""
    package = Package(data)
    paths = [path for path in package.names if posixpath.basename(path) == name]
    return base64.b64encode(package.archive.read(paths[0])).decode() if paths else None


def tag(element: Any) -> str:
    """Give an element's name without its namespace, which differs between a format's editions."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Any, name: str, otherwise: str = "") -> str:
    """Give an attribute in any namespace. `element` may be None."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), otherwise)
