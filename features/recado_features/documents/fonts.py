"""The fonts that come with Recado. The machine's own fill in for other scripts."""

import importlib.util
from pathlib import Path

FAMILIES = ("DejaVu Sans", "Noto Sans CJK JP")


def folders() -> list[Path]:
    def of(package: str) -> Path:
        found = importlib.util.find_spec(package)
        assert found and found.origin
        return Path(found.origin).parent

    return [of("matplotlib") / "mpl-data" / "fonts" / "ttf", of("noto_cjk_sans_jp_regular")]
