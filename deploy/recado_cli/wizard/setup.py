"""The settings while they are being changed."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import ValidationError

from recado_cli.wizard import prompts
from recado_core.errors import SetupError
from recado_core.settings import PREFIX, Settings, explain
from recado_core.settings.envfile import read_env_file, update_env_file
from recado_core.settings.storage import default_home

Changes = Mapping[str, str | None]  # by variable name; None removes one


class Setup:
    """Keeps the process's environment in step with the files, since libraries read keys there."""

    def __init__(self) -> None:
        self._inherited = {name: value for name, value in os.environ.items() if value}
        here = Path.cwd() / ".env"
        home = self._inherited.get("RECADO_HOME") or read_env_file(here).get("RECADO_HOME")
        self._files = (here, Path(home or default_home()).expanduser() / ".env")
        self.file = _main_file(*self._files)
        self.problems = ""  # wrong settings, which count as unset
        self._load({})

    def get(self, name: str) -> str | None:
        return os.environ.get(name)

    @property
    def settings(self) -> Settings:
        return Settings()

    @property
    def unfinished(self) -> Path:
        """Exists from the start of the first set-up to its end."""
        return self.settings.home / "setup-unfinished"

    @property
    def is_due(self) -> bool:
        return not self.settings.model or self.unfinished.exists()

    @contextlib.contextmanager
    def trying(self, changes: Changes) -> Iterator[Settings]:
        """The settings as they would be, for checking. Raises `SetupError` if one is wrong."""
        try:
            self._load(changes)
            try:
                settings = Settings()
            except ValidationError as error:
                raise SetupError(explain(error)) from None
            yield settings
        finally:
            self._load({})

    def save(self, changes: Changes) -> None:
        """Write settings at once, so that Ctrl-C loses no finished step.

        A name stays in the file that has it.
        """
        changes = {n: v for n, v in changes.items() if v is None or v != self._inherited.get(n)}
        present = {file: read_env_file(file) for file in self._files}
        for file in dict.fromkeys(self._files):
            own = {
                name: value
                for name, value in changes.items()
                if (name in present[file] and value is None)
                or file == next((f for f in self._files if present[f].get(name)), self.file)
            }
            if any(present[file].get(name) != value for name, value in own.items()):
                update_env_file(file, own)
        for name in changes.keys() & self._inherited.keys():
            prompts.bad(f"{name} is set in your environment, which wins over the file. Unset it.")
        self._load({})

    def close(self) -> None:
        _replace_environment(self._inherited)

    def _load(self, changes: Changes) -> None:
        stored = {n: v for f in reversed(self._files) for n, v in read_env_file(f).items() if v}
        _replace_environment(stored | self._inherited)
        self.problems = ""
        try:
            Settings()
        except ValidationError as error:
            self.problems = explain(error)
            if not all(problem["loc"] for problem in error.errors()):
                raise SetupError(self.problems) from None
            for problem in error.errors():
                os.environ.pop(f"{PREFIX}{str(problem['loc'][0]).upper()}", None)
        _replace_environment({**os.environ, **changes})


def _main_file(here: Path, in_home: Path) -> Path:
    """The file in use; or else the one here in a clone, and the home's anywhere else."""
    for file in (here, in_home):
        if any(name.startswith(PREFIX) for name in read_env_file(file)):
            return file
    in_clone = (here.parent / "deploy" / "recado_cli").is_dir()
    return here if in_clone and not here.is_dir() else in_home


def _replace_environment(values: Changes) -> None:
    os.environ.clear()
    os.environ.update({name: value for name, value in values.items() if value})
