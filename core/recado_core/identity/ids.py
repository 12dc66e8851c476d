"""Identifiers. Each has its own type, so that one cannot be passed for another."""

import hashlib
import secrets
from typing import NewType

AccountId = NewType("AccountId", str)  # telegram:1001
PersonId = NewType("PersonId", str)
AudienceId = NewType("AudienceId", str)  # a person's id, a group's or a household's
ConversationId = NewType("ConversationId", str)
TurnId = NewType("TurnId", str)
MessageId = NewType("MessageId", str)  # the platform's own

SYSTEM = AudienceId("system")  # pays for what no one asked for


def new_id(prefix: str = "") -> str:
    """An opaque id that is safe in a key, a folder's name and a button."""
    return prefix + secrets.token_hex(8)


def chat_conversation(audience: AudienceId, thread: str | None = None) -> ConversationId:
    if thread is None:
        return ConversationId(audience)
    return ConversationId(f"{audience}-t{hashlib.sha256(thread.encode()).hexdigest()[:12]}")


def background_conversation(audience: AudienceId, name: str) -> ConversationId:
    """Name a conversation for long work, so that the chat stays free.

    `name` is letters, digits and dashes.
    """
    return ConversationId(f"{audience}-b{name}")


def is_background(conversation: ConversationId) -> bool:
    return conversation.partition("-")[2].startswith("b")


def is_group(audience: AudienceId) -> bool:
    return audience.startswith("g")


def is_household(audience: str) -> bool:
    return audience.startswith("h") and ":" not in audience


def audience_of(conversation: ConversationId) -> AudienceId:
    return AudienceId(conversation.partition("-")[0])
