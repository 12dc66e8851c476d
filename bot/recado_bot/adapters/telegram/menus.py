"""Telegram's command menus. Each shows what the people who see it may use."""

import asyncio
import logging
from collections.abc import Mapping

import telegram
from telegram.error import TelegramError

from recado_bot.adapters.notebook import Notebook
from recado_bot.commands import commands_for
from recado_core.people import Role
from recado_core.text import catalogue

log = logging.getLogger(__name__)

_OWNERS = "menus"  # an owner's chat -> the menu that it was given
# Telegram knows nothing of our roles, so a group's administrators stand in for the owners.
_SHARED = (
    (telegram.BotCommandScopeDefault(), Role.MEMBER, False),
    (telegram.BotCommandScopeAllGroupChats(), Role.MEMBER, True),
    (telegram.BotCommandScopeAllChatAdministrators(), Role.OWNER, True),
)


async def publish(bot: telegram.Bot) -> None:
    for scope, role, in_group in _SHARED:
        for language in catalogue.languages():
            menu = _menu(role, language, in_group=in_group)
            code = None if language == catalogue.FALLBACK else language
            while True:
                try:
                    await bot.set_my_commands(menu, scope, code)
                    break
                except TelegramError as error:
                    log.debug("Could not publish a command menu: %s", error)
                    await asyncio.sleep(30)


async def show_to_owners(bot: telegram.Bot, owners: Mapping[str, str], notebook: Notebook) -> None:
    shown = await notebook.read(_OWNERS)
    for chat in {*owners, *shown}:
        scope = telegram.BotCommandScopeChat(chat)
        menu = _menu(Role.OWNER, owners[chat], in_group=False) if chat in owners else None
        if shown.get(chat) == (wanted := repr(menu) if menu else None):
            continue
        try:
            await (bot.set_my_commands(menu, scope) if menu else bot.delete_my_commands(scope))
        except TelegramError as error:  # it is tried again within a minute
            log.debug("Could not change an owner's menu: %s", error)
        else:
            await notebook.write(_OWNERS, {chat: wanted})


def _menu(role: Role, language: str, *, in_group: bool) -> list[tuple[str, str]]:
    names = commands_for(role, in_group=in_group)
    return [(name, catalogue.label(f"command_{name}", language)) for name in names]
