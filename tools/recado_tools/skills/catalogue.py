"""Skills: folders with a SKILL.md, in the Agent Skills format. They are read anew for each turn."""

import functools
import logging
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from recado_core.installed import folders
from recado_core.settings import Settings
from recado_core.storage.declared import wordless
from recado_core.text.markdown import shorten
from recado_tools.tool import ToolError
from recado_tools.workspace import textfiles

log = logging.getLogger(__name__)


_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?(.*)", re.DOTALL | re.MULTILINE)
_LARGEST = 2**20


@dataclass(frozen=True)
class Skill:
    name: str  # its folder's
    folder: Path
    description: str = ""
    body: str = ""
    problem: str | None = None  # why it is skipped


def every_skill(settings: Settings) -> list[Skill]:
    """Broken ones too. An operator's skill takes the place of a bundled one of the same name."""
    found = {}
    for root in (
        *(folder / "skills" for folder in folders()),
        settings.home / "skills",
        *settings.skills_directories,
    ):
        for file in sorted(root.glob("*/[Ss][Kk][Ii][Ll][Ll].md")):
            status = file.stat() if file.exists() else file.lstat()
            found[file.parent.name] = _read(file, status.st_mtime_ns, status.st_size)
    return list(found.values())


@functools.lru_cache(maxsize=1024)
def _read(file: Path, _modified: int, _size: int) -> Skill:
    try:
        description, body = _parse(file)
    except (ToolError, OSError) as error:
        log.warning("Skipping the skill %s: %s", file.parent.name, error)
        return Skill(file.parent.name, file.parent, problem=str(error))
    return Skill(file.parent.name, file.parent.resolve(), shorten(description, 1024), body)


def _parse(file: Path) -> tuple[str, str]:
    decoded = textfiles.decode(textfiles.read_bytes(file.resolve(), _LARGEST))
    if decoded is None:
        raise ToolError("SKILL.md is not text")
    description, body = None, decoded.text
    if parts := _FRONT_MATTER.fullmatch(body):
        description, body = _front_matter(parts[1]).get("description"), parts[2]
    elif body.lstrip().startswith("---"):
        raise ToolError("its front matter has no closing ---")
    if not (body := body.strip()):
        raise ToolError("it has no instructions")
    return str(description or body.partition("\n")[0].lstrip("# ")), body


def _front_matter(source: str) -> dict[str, object]:
    # People write `description: Use when: …`, which is not YAML until it is quoted.
    lenient = re.sub(r"(?m)^(description):[ \t]+([^\"'|>\s].*: .*)$", r"\1: >-\n  \2", source)
    try:
        fields = yaml.load(lenient, yaml.BaseLoader) or {}  # every value stays a string
    except yaml.YAMLError as error:
        raise ToolError(f"its front matter is not valid YAML: {shorten(str(error), 150)}") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("description", ""), str):
        raise ToolError("its front matter must be lines of `name: value`")
    return fields


DATA = wordless("the operator's skills", folders=("skills",), lasts="until they are removed")
