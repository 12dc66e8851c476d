"""Commands that are never run."""

import re

# Not a defence, since a command can be disguised: the sandbox is. It spares a careless tap.
_START = r"(?:^|[;&|(`\n]|\b(?:sudo|exec|then|do)\s)\s{0,20}(?:/[\w/]{0,20}/)?"
_EVERYTHING = r"""\s["']?(?:/|~/?|\$\{?HOME\}?["']?/?)\*?["']?(?:\s|$|[;&|])"""
_RUINOUS = {
    reason: re.compile(pattern)
    for reason, pattern in {
        "deletes everything": rf"{_START}rm(?=[^;&|\n]{{0,200}}\s(?:-[a-zA-Z]*[rR]|--recursive))"
        rf"[^;&|\n]{{0,200}}{_EVERYTHING}",
        "changes every file's rights": rf"{_START}ch(?:mod|own)\s+-R\b[^;&|\n]{{0,200}}{_EVERYTHING}",
        "overwrites a disk": rf"{_START}(?:mkfs|wipefs)\b|(?:\bof=|>\s?)/dev/(?:sd|hd|vd|nvme|mmcblk|disk)",
        "is a fork bomb": r"\(\)\s?\{\s?([\w:]{1,20})\s?\|\s?\1\s?&",
        "stops the machine": rf"{_START}(?:shutdown|reboot|poweroff|halt)(?:\s|$|;)|\bkill\s+-9\s+-1\b",
    }.items()
}


def ruinous(command: str) -> str | None:
    return next((reason for reason, pattern in _RUINOUS.items() if pattern.search(command)), None)
