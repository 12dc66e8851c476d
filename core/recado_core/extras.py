"""The large parts that are installed only when someone wants them."""

import importlib.util
from dataclasses import dataclass

from recado_core.identity.access import asker_of
from recado_core.mailbox.messages import Origin
from recado_core.process import program
from recado_core.settings import Settings
from recado_core.storage.store import Store
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown, code_block


@dataclass(frozen=True)
class Extra:
    name: str  # in pyproject.toml, and of its file in requirements/
    module: str  # one that it brings
    title: str
    gives: str
    mib: int  # on disk

    @property
    def is_installed(self) -> bool:
        return importlib.util.find_spec(self.module) is not None

    @property
    def command(self) -> str:
        """Give the one command that adds it."""
        if program.is_in_an_image():
            return "docker compose build --build-arg EXTRAS='voice ocr' && docker compose up -d"
        return program.command("install", self.name)

    async def how_to_add(self, store: Store, settings: Settings, origin: Origin) -> Markdown:
        """Give an owner the command. Anyone else is sent to an owner."""
        asker = await asker_of(store, settings, origin)
        if not (asker and asker.is_owner):
            return text("extra_ask_an_owner", origin.language)
        command = code_block(self.command)
        return text("extra_command", origin.language, mib=self.mib, command=command)


VOICE = Extra("voice", "faster_whisper", "Voice", "hears voice notes and speaks its answers", 270)
OCR = Extra("ocr", "rapidocr", "OCR", "reads photos and scans for a model that cannot see", 220)
EXTRAS = {extra.name: extra for extra in (VOICE, OCR)}
