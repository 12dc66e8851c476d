"""The Telegram adapter. It polls by itself, so that the offset moves only after the commit."""

import asyncio
import contextlib
import datetime
import logging
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, NoReturn

import httpx
import telegram
from telegram import error as errors
from telegram.request import HTTPXRequest

from recado_bot.adapters import base
from recado_bot.adapters.base import AppLimits, AppProblem, Listener, Part, PlatformError
from recado_bot.adapters.notebook import Notebook
from recado_bot.adapters.telegram import menus
from recado_bot.adapters.telegram.contents import Json
from recado_bot.adapters.telegram.updates import ALLOWED_UPDATES, translate
from recado_bot.rendering.styled import Styled, utf16_length
from recado_core.identity.ids import MessageId
from recado_core.mailbox.messages import Attachment, Chat, Sound
from recado_core.process.background import alongside

log = logging.getLogger(__name__)
os.environ.setdefault("PTB_TIMEDELTA", "true")  # without it, reading `retry_after` warns

_LONGEST_TEXT = 4096
_MOST_ENTITIES = 100
_POLL_SECONDS = 25
_ENTITY_TYPES = {
    "strike": "strikethrough",
    "block": "pre",
    "quote": "blockquote",
    "link": "text_link",
    "mention": "text_mention",
}
_NO_LINK_PREVIEW = telegram.LinkPreviewOptions(is_disabled=True)  # a preview is a fetch
_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
_LARGEST_PHOTO = 10 * 2**20
_THREAD_GONE = ("thread not found", "topic_closed", "topic_deleted")
_CHAT_CLOSED = ("chat not found", "rights to send text", "no rights to send", "write_forbidden")

_PRIVACY_MODE = AppProblem(
    "Privacy mode is on, so in groups the bot sees commands and replies to it, but not the "
    "discussion, and maybe not @mentions.",
    "Send /setprivacy to @BotFather and choose Disable. Then remove the bot from each group and "
    "add it again.",
    fatal=False,
)
_NO_GROUPS = AppProblem(
    "The bot cannot be added to groups.",
    "Send /setjoingroups to @BotFather and choose Enable.",
    fatal=False,
)
_WEBHOOK = AppProblem(
    "This bot has a webhook, so it cannot poll.", "Remove it with the Bot API's deleteWebhook."
)


class _Bot(telegram.Bot):
    async def poll(self, offset: int | None, seconds: int) -> list[Json]:
        """Fetch updates as `get_updates` does, but parse nothing."""
        asked = {"offset": offset, "timeout": seconds, "allowed_updates": ALLOWED_UPDATES}
        updates: list[Json] = await self._post("getUpdates", asked, read_timeout=seconds + 10)
        return updates


class TelegramAdapter:
    platform = "telegram"
    limits = AppLimits(sends_per_second=30, group_sends_per_minute=20)

    def __init__(self, token: str, api_url: str) -> None:
        tls = {"verify": httpx.create_ssl_context()}  # slow to make, so the two clients share it
        self._requests = (
            HTTPXRequest(
                connection_pool_size=32, read_timeout=20, pool_timeout=20, httpx_kwargs=tls
            ),
            HTTPXRequest(httpx_kwargs=tls),
        )
        self._bot = _Bot(
            token,
            base_url=f"{api_url}/bot",
            base_file_url=f"{api_url}/file/bot",
            request=self._requests[0],
            get_updates_request=self._requests[1],
        )

    def fits(self, body: Styled) -> bool:
        return utf16_length(body.text) <= _LONGEST_TEXT and len(body.spans) <= _MOST_ENTITIES

    async def listen(self, listener: Listener) -> NoReturn:
        me, offset, wait, failures = None, None, 0, 0
        async with alongside(menus.publish(self._bot)):
            while True:
                try:
                    with _translated_errors():
                        me = me or await self._introduce(listener.notebook)
                        updates = await self._bot.poll(offset, wait)
                except PlatformError as error:
                    await listener.report(f"cannot poll: {error}")
                    # A short poll next, so that health soon knows that it works again.
                    wait, failures = 2, failures + 1
                    await asyncio.sleep(getattr(error, "seconds", min(failures / 2, 5)))
                    continue
                await listener.report(None)
                await self._commit(updates, me, listener)
                # Not a high-water mark: after a quiet week, ids start again from anywhere.
                offset = updates[-1]["update_id"] + 1 if updates else None
                wait, failures = _POLL_SECONDS, 0

    async def _introduce(self, notebook: Notebook) -> telegram.User:
        me = await self._bot.get_me()
        await notebook.write("bot", {"start_link": f"{me.link}?start="})
        if not me.can_read_all_group_messages:
            log.warning("telegram: %s", _PRIVACY_MODE)
        return me

    async def check(self) -> list[AppProblem]:
        try:
            with _translated_errors():
                me = await self._bot.get_me()
                webhook = await self._bot.get_webhook_info()
        except PlatformError as error:
            fix = "Check RECADO_TELEGRAM_TOKEN against @BotFather, and the network."
            return [AppProblem(f"Cannot sign in: {error}.", fix)]
        found = (
            (webhook.url, _WEBHOOK),
            (not me.can_join_groups, _NO_GROUPS),
            (not me.can_read_all_group_messages, _PRIVACY_MODE),
        )
        return [problem for applies, problem in found if applies]

    async def _commit(self, updates: Sequence[Json], me: telegram.User, listener: Listener) -> None:
        events = [(u, event) for u in updates if (event := translate(u, me))]
        notices = await listener.accept([event for _, event in events])
        for (update, _), notice in zip(events, notices, strict=True):
            if query := update.get("callback_query"):
                try:
                    await self._bot.answer_callback_query(
                        query["id"], notice and notice[:200], read_timeout=3
                    )
                except errors.TelegramError as error:  # too late; the press itself is safe
                    log.info("Could not acknowledge a button: %s", error)

    async def show_owner_menus(self, owners: Mapping[str, str], notebook: Notebook) -> None:
        await menus.show_to_owners(self._bot, owners, notebook)

    async def send(self, chat: Chat, part: Part) -> MessageId:
        where: dict[str, Any] = {"chat_id": chat.id, "message_thread_id": _thread(chat)}
        if part.silent:
            where["disable_notification"] = True
        if part.reply_to:
            where["reply_parameters"] = telegram.ReplyParameters(
                int(part.reply_to), allow_sending_without_reply=True
            )
        with _translated_errors():
            if part.file:
                sent = await self._send_file(*part.file, part.voice, where)
            else:
                sent = await self._bot.send_message(**where, **_content(part))
        return MessageId(str(sent.message_id))

    async def _send_file(
        self, name: str, content: bytes, voice: Sound | None, where: dict[str, Any]
    ) -> telegram.Message:
        # The answer is waited for as long, since the system's buffers hide how much is still to go.
        seconds = base.seconds_to_transfer(len(content))
        where = where | {"write_timeout": seconds, "read_timeout": seconds}
        if voice:
            try:
                length = timedelta(seconds=math.ceil(voice.seconds))
                return await self._bot.send_voice(
                    voice=content, filename=name, duration=length, **where
                )
            except errors.BadRequest as error:  # a person can forbid them
                log.info("Sending a voice message as a document: %s", error)
        if name.lower().endswith(_PHOTO_SUFFIXES) and len(content) <= _LARGEST_PHOTO:
            try:
                return await self._bot.send_photo(photo=content, filename=name, **where)
            except errors.BadRequest as error:  # too tall, say, or not really an image
                log.info("Sending an image as a document: %s", error)
        return await self._bot.send_document(document=content, filename=name, **where)

    async def edit(self, chat: Chat, message: MessageId, part: Part) -> None:
        with _translated_errors():
            await self._bot.edit_message_text(
                chat_id=chat.id, message_id=int(message), **_content(part)
            )

    async def delete(self, chat: Chat, message: MessageId) -> None:
        with _translated_errors():
            await self._bot.delete_message(chat.id, int(message))

    async def react(self, chat: Chat, message: MessageId, emoji: str) -> None:
        with _translated_errors():
            await self._bot.set_message_reaction(chat.id, int(message), emoji, read_timeout=3)

    async def show_typing(self, chat: Chat) -> None:
        with _translated_errors():
            await self._bot.send_chat_action(chat.id, "typing", _thread(chat), read_timeout=3)

    async def download(self, attachment: Attachment, to: Path) -> None:
        with _translated_errors():
            file = await self._bot.get_file(attachment.reference)
            await file.download_to_drive(to, read_timeout=60)

    async def is_private(self, chat: Chat) -> bool:
        return chat.private  # no one can join a private chat on Telegram

    async def close(self) -> None:
        for request in self._requests:
            await request.shutdown()


def _thread(chat: Chat) -> int | None:
    return int(chat.thread) if chat.thread else None


def _content(part: Part) -> dict[str, Any]:
    """Styles go as entities, so there is no markup for Telegram to misread or refuse."""
    text = part.body.text
    entities = [
        telegram.MessageEntity(
            _ENTITY_TYPES.get(span.style, span.style),
            offset=utf16_length(text[: span.start]),
            length=utf16_length(text[span.start : span.end]),
            url=span.value if span.style == "link" else None,
            user=telegram.User(int(span.value), "", False) if span.style == "mention" else None,
            language=span.value or None if span.style == "block" else None,
        )
        for span in part.body.spans
    ]
    rows = [
        [telegram.InlineKeyboardButton(button.label, callback_data=button.data) for button in row]
        for row in part.buttons
    ]
    return {
        "text": text,
        "entities": entities or None,
        "link_preview_options": _NO_LINK_PREVIEW,
        "reply_markup": telegram.InlineKeyboardMarkup(rows) if rows else None,
    }


@contextlib.contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except errors.RetryAfter as error:
        wait = error.retry_after
        seconds = wait.total_seconds() if isinstance(wait, datetime.timedelta) else wait
        raise base.SlowDown(seconds) from None
    except errors.InvalidToken:
        # Not a refusal: the message should still go out once the token is right.
        raise base.NotConnected("Telegram refused the token. Check RECADO_TELEGRAM_TOKEN") from None
    except errors.Conflict as error:
        if "webhook" in error.message:
            cause = "this bot has a webhook. Remove it with the Bot API's deleteWebhook"
        else:
            cause = "another program is polling with this token. Stop it, or use another bot"
        raise PlatformError(f"409 conflict: {cause}") from None
    except errors.ChatMigrated as error:
        raise base.ChatMoved(str(error.new_chat_id)) from None
    except (errors.BadRequest, errors.Forbidden) as error:
        reason = error.message.lower()
        if "not modified" in reason:
            return
        if "to edit not found" in reason or "to delete not found" in reason:
            raise base.MessageGone(error.message) from None
        if any(words in reason for words in _THREAD_GONE):
            raise base.ThreadGone(error.message) from None
        if isinstance(error, errors.Forbidden) or any(words in reason for words in _CHAT_CLOSED):
            raise base.ChatClosed(error.message) from None
        raise (base.TooBig if "too big" in reason else base.Refused)(error.message) from None
    except errors.TelegramError as error:
        if "too large" in error.message.lower():  # a 413, which the library calls a network error
            raise base.TooBig.of("cause_too_large_for_telegram") from None
        if isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout):
            raise base.NotConnected(error.message) from None
        raise PlatformError(error.message) from None
