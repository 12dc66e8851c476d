"""The buttons under a digest and its settings."""

from typing import Literal

from recado_core.mailbox.taps import Tap


class DigestTap(Tap, kind="digest"):
    action: Literal["on", "off", "now"]


class BriefTap(Tap, kind="brief"):
    action: Literal["choose", "on", "off", "all", "news"] = "choose"
    section: str = ""
