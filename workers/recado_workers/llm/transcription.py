"""A hosted transcriber, within the budget like any other model."""

import logging

from recado_core.identity.access import asker_of
from recado_core.mailbox.messages import Origin
from recado_core.process.litellm_setup import listed, litellm, openai
from recado_core.process.resources import Resources
from recado_core.spending.budget import Budget, OverBudget
from recado_core.spending.ledger import Spending
from recado_core.spending.limits import limits_on
from recado_tools.documents.kinds import sound_format
from recado_tools.parsing.errors import Unreadable

log = logging.getLogger(__name__)

_UNLISTED_USD_A_SECOND = 0.0001  # whisper-1's price
_BYTES_A_SECOND = 2000  # of a thrifty voice codec, so a guess at the length errs on the long side


def _opus_seconds(recording: bytes) -> float | None:
    """The apps record Opus in Ogg, whose last page says how many samples came before it."""
    if b"OpusHead" not in recording[:64]:
        return None
    page = recording.rfind(b"OggS\0")
    return int.from_bytes(recording[page + 6 : page + 14], "little") / 48_000


async def transcribe(resources: Resources, origin: Origin, recording: bytes) -> str:
    """Raises `Unreadable`; or `Later`, when the budget will have room once other calls end."""
    settings, store, name = resources.settings, resources.store, resources.settings.transcriber
    if ((known := _opus_seconds(recording)) or 0) > settings.max_voice_minutes * 60:
        raise Unreadable(f"it is longer than {settings.max_voice_minutes:g} minutes")
    price = listed(name).get("input_cost_per_second") or _UNLISTED_USD_A_SECOND
    seconds = known or len(recording) / _BYTES_A_SECOND
    asker = await asker_of(store, settings, origin)
    limits = await limits_on(store, settings, origin.audience, owner=bool(asker and asker.is_owner))
    worst, key = (
        Spending(origin.audience, "voice", name, seconds * price),
        settings.transcriber_api_key,
    )
    try:
        async with resources.get(Budget).spending(origin, worst, limits) as tab:
            tab.usd = worst.usd  # a call that is cut off is billed too
            try:
                response = await litellm.atranscription(
                    model=name,
                    file=(f"voice.{sound_format(recording)}", recording),
                    api_base=settings.transcriber_api_base,
                    api_key=key and key.get_secret_value(),
                    timeout=settings.model_timeout_seconds,
                )
            except openai.OpenAIError as error:
                log.warning("%s failed: %s", name, error)
                status = getattr(error, "status_code", None)
                tab.usd = tab.usd if status == 408 else 0
                if status in (401, 403):
                    raise Unreadable("the transcriber refused its key") from None
                raise Unreadable(f"the transcriber failed ({status or 'no answer'})") from None
            billed = getattr(getattr(response, "usage", None), "seconds", None)
            tab.usd = float(billed or getattr(response, "duration", None) or seconds) * price
    except OverBudget:
        raise Unreadable("the budget is used up") from None
    return str(response.text or "").strip()
