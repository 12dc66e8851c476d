"""Writes docs/settings.md from the settings' own docstrings."""

import ast
import inspect
from itertools import pairwise
from pathlib import Path

from recado_core.settings import sections

PAGE = Path(__file__).parents[2] / "docs/settings.md"
INTRODUCTION = """\
To change a setting, put it in `.env` and restart Recado. For example, this lets in one more person and
lowers the month's budget:

```sh
RECADO_ALLOW=telegram:1002
RECADO_BUDGET_MONTHLY_USD=10
```

Settings come from the environment, then `.env` in the working directory, then `.env` in
`RECADO_HOME`. The first that sets a name wins, and an empty value counts as unset. Lists are
comma-separated. Providers' own variables, such as `OPENROUTER_API_KEY`, work from all three places.
A `.env` may be saved on Windows, and may use quotes and `export`. `${…}` is not expanded.

Two installations with different `RECADO_HOME` and `RECADO_CONSOLE_PORT` run side by side."""


def docstrings(section):
    """Pydantic could collect them, but would do so at every start."""
    [declared] = ast.parse(inspect.getsource(section)).body
    return {
        field.target.id: after.value.value
        for field, after in pairwise(declared.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def reference():
    lines = [
        "# Settings",
        "",
        "<!-- Written by `make docs`, from the settings' docstrings. -->",
        "",
    ]
    lines.append(INTRODUCTION)
    for section in sections():
        lines += [
            "",
            f"## {section.__doc__}",
            "",
            "| Setting | Default | Meaning |",
            "|---|---|---|",
        ]
        for name, field in section.model_fields.items():
            unset = field.default_factory or field.default is None
            default = (
                str(field.default).lower() if isinstance(field.default, bool) else field.default
            )
            meaning = " ".join(docstrings(section)[name].split())
            lines.append(
                f"| `RECADO_{name.upper()}` | {'' if unset else f'`{default}`'} | {meaning} |"
            )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference())
