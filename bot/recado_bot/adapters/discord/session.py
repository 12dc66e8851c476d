"""Signing in to Discord, what the bot may do there, and its errors in our terms."""

import contextlib
from collections.abc import Iterator

import aiohttp
import discord
import yarl

from recado_bot.adapters import base
from recado_bot.adapters.base import AppProblem, PlatformError
from recado_core.settings import Settings

discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # no voice channels here

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    attach_files=True,
    read_message_history=True,
    add_reactions=True,
)
NO_CONTENT_INTENT = AppProblem(
    "The Message Content intent is off, so in servers the bot reads only messages that @mention "
    "it: it misses the discussion, and the text of what people reply to.",
    "Switch it on under Bot, Privileged Gateway Intents in the developer portal, and restart.",
    fatal=False,
)
_CHAT_CLOSED = (50007, 50278)  # the person takes no DM from the bot, or shares no server with it
_THREAD_GONE = (10003, 160005)  # unknown channel; the thread is locked
_NO_ACCESS, _NO_PERMISSION = 50001, 50013
NO_HISTORY = 160002
TO_ATTACH = "Attach Files"
_MESSAGE_GONE = (10008, 50083)  # unknown message; its thread is archived
_TOO_BIG = 40005


def invite_link(application_id: int) -> str:
    return discord.utils.oauth_url(application_id, permissions=PERMISSIONS)


def new_client(settings: Settings, *, read_content: bool = False) -> discord.Client:
    discord.http.Route.BASE = settings.discord_api_url
    return discord.Client(
        intents=discord.Intents(guilds=True, messages=True, message_content=read_content),
        allowed_mentions=discord.AllowedMentions.none(),
        max_messages=None,
        max_ratelimit_timeout=30,
        guild_ready_timeout=0.5,
    )


async def sign_in(client: discord.Client, settings: Settings) -> discord.AppInfo:
    assert settings.discord_token
    with translated_errors():
        await client.login(settings.discord_token.get_secret_value())
    assert client.application
    return client.application


async def find_gateway(client: discord.Client) -> None:
    with translated_errors():
        _, url, starts = await client.http.get_bot_gateway()
    if starts["remaining"] < 10:  # Discord resets the token of a bot that runs out
        raise base.SlowDown(starts["reset_after"] / 1000)
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(url)


def may_read_content(application: discord.AppInfo) -> bool:
    flags = application.flags
    return flags.gateway_message_content or flags.gateway_message_content_limited


async def check(settings: Settings) -> list[AppProblem]:
    async with new_client(settings) as client:
        try:
            application = await sign_in(client, settings)
            with translated_errors():
                servers = await client.http.get_guilds(200)
        except PlatformError as error:
            fix = "Check the network, or reset the token on the developer portal's Bot page."
            return [AppProblem(f"Cannot sign in: {error}.", fix)]
    invite = f"Invite it with {invite_link(application.id)}"
    problems = [] if may_read_content(application) else [NO_CONTENT_INTENT]
    if application.interactions_endpoint_url:
        what = "Buttons and slash commands go to an Interactions Endpoint URL, and not to Recado."
        problems.append(AppProblem(what, "Clear that field in the developer portal."))
    if not servers:
        problems.append(
            AppProblem("The bot is in no server, so no one can find it.", invite, False)
        )
    for server in servers:
        held = discord.Permissions(int(server.get("permissions", 0)))
        held.add_reactions = True  # nothing depends on one
        missing = [name for name, needed in PERMISSIONS if needed and not getattr(held, name)]
        if missing and not held.administrator:
            what = f"In {server['name']} the bot lacks these permissions: {', '.join(missing)}."
            problems.append(AppProblem(what, invite, fatal=False))
    return problems


def to_post(*, in_thread: bool) -> str:
    return "Send Messages in Threads" if in_thread else "Send Messages"


def lacking(interaction: discord.Interaction) -> str | None:
    """The permission without which the bot cannot answer where a command was given."""
    held, in_thread = interaction.app_permissions, isinstance(interaction.channel, discord.Thread)
    if interaction.guild_id is None or held.administrator or not held.value:
        return None
    if not held.view_channel:
        return "View Channel"
    may_post = held.send_messages_in_threads if in_thread else held.send_messages
    return None if may_post else to_post(in_thread=in_thread)


@contextlib.contextmanager
def translated_errors(needs: str | None = None) -> Iterator[None]:
    """Turn discord.py's errors into ours.

    `needs` is the permission that the call takes, since Discord's refusal does not say.
    """
    try:
        yield
    except discord.RateLimited as error:
        raise base.SlowDown(error.retry_after) from None
    except discord.LoginFailure:
        raise base.NotConnected("Discord refused the token. Check RECADO_DISCORD_TOKEN") from None
    except discord.HTTPException as error:
        if error.status == 429:
            raise base.SlowDown(float(error.response.headers.get("Retry-After", 5))) from None
        if error.status == 401 or error.status >= 500:
            raise PlatformError(str(error)) from None
        if error.code in _MESSAGE_GONE:
            raise base.MessageGone(error.text) from None
        if error.code in _CHAT_CLOSED:
            raise base.ChatClosed(error.text) from None
        if error.code in _THREAD_GONE:
            raise base.ThreadGone(error.text) from None
        if error.code == _NO_ACCESS:
            raise base.ChatClosed.of("cause_cannot_view") from None
        if error.code == _NO_PERMISSION and needs:
            kind = base.Refused if needs == TO_ATTACH else base.ChatClosed
            raise kind(f"the bot lacks the {needs} permission there") from None
        too_big = error.code == _TOO_BIG or error.status == 413
        raise (base.TooBig if too_big else base.Refused)(error.text or str(error)) from None
    except aiohttp.ClientConnectorError as error:
        raise base.NotConnected(str(error)) from None
    except (discord.DiscordException, aiohttp.ClientError, OSError) as error:
        raise PlatformError(str(error) or type(error).__name__) from None
