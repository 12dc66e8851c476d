"""Logging to standard error, with secrets removed."""

import logging

from recado_core.oversight.redaction import Redactor
from recado_core.settings import Settings


class _RedactingFormatter(logging.Formatter):
    def __init__(self, role: str, redact: Redactor) -> None:
        super().__init__(f"%(asctime)s {role} %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self._redact(super().format(record))


def start_logging(settings: Settings, role: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter(role, Redactor(settings)))
    # Libraries log only warnings: below that they print URLs and whole prompts.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("core", "memory", "tools", "workers", "features", "bot", "console", "cli"):
        logging.getLogger(f"recado_{package}").setLevel(settings.log_level.upper())
