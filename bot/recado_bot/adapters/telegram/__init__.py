"""Telegram, on python-telegram-bot."""

from recado_core.process import lean_imports

with lean_imports.without("cryptography"):  # only Telegram Passport needs it
    import telegram  # noqa: F401
