"""Writes docs/settings.md from the settings' own docstrings."""

from pathlib import Path

from recado_core.settings import sections

PAGE = Path(__file__).parents[2] / "docs/settings.md"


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
            meaning = " ".join(field.description.split())
            lines.append(
                f"| `RECADO_{name.upper()}` | {'' if unset else f'`{default}`'} | {meaning} |"
            )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference())
