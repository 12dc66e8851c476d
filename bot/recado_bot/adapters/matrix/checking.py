"""What is wrong with Matrix's set-up."""

from recado_bot.adapters.base import AppProblem, PlatformError
from recado_bot.adapters.matrix import cross_signing, session
from recado_core.settings import Settings


async def check(settings: Settings, *, try_password: bool = False) -> list[AppProblem]:
    try:
        async with session.visiting(settings, try_password=try_password) as client:
            foreign = settings.matrix_encryption and await cross_signing.is_foreign(
                client, settings
            )
    except PlatformError as error:
        fix = "Check the RECADO_MATRIX_ settings by signing in with them in a Matrix app."
        return [AppProblem(f"Cannot sign in: {error}.", fix)]
    if settings.matrix_encryption:
        return [cross_signing.FOREIGN] if foreign else []
    what = "Encryption is off, so the bot is deaf and mute in encrypted rooms, as most DMs are."
    return [AppProblem(what, "Unset RECADO_MATRIX_ENCRYPTION.", fatal=False)]
