"""What a release asks of whoever updates to it."""

import re
import tomllib

from recado_cli.updating.clone import Clone
from recado_core.errors import SetupError
from recado_core.text.markdown import visible


def describe(clone: Clone, commit: str) -> str:
    """Name a commit's release, as `0.3.0 (1a2b3c4)`."""
    try:
        version = tomllib.loads(clone.read(commit, "pyproject.toml"))["project"]["version"]
    except (tomllib.TOMLDecodeError, KeyError) as error:
        raise SetupError(f"The new release cannot be installed: pyproject.toml: {error}.") from None
    return visible(f"{version} ({commit[:7]})")


def steps_to(clone: Clone, commit: str) -> str:
    """Give the changelog's entries that the clone does not have yet."""
    before, after = (_entries(clone.read(one, "CHANGELOG.md")) for one in ("HEAD", commit))
    known = {" ".join(entry.split()) for entry in before}
    new = (entry for entry in after if " ".join(entry.split()) not in known)
    return visible("\n".join(new).replace("**", ""))


def _entries(changelog: str) -> list[str]:
    """Split it into headings, paragraphs and the items of lists."""
    return [entry.strip() for entry in re.split(r"\n(?=\n|[-*#])", changelog) if entry.strip()]
