"""Writes docs/settings.md from the settings' own docstrings."""

import ast
import inspect
from itertools import pairwise
from pathlib import Path

from recado_core.settings import sections

PAGE = Path(__file__).parents[2] / "docs/settings.md"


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
    lines += [
        "Put any of these in `.env`, such as `RECADO_TIMEZONE=Europe/Madrid`, and restart Recado.",
        "[Configuration](configuration.md) says where else they are read from.",
    ]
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
