"""A hosted transcriber, within the budget like any other model."""

from recado_core.errors import Unreadable
from recado_core.mailbox.messages import Origin
from recado_core.process.litellm_setup import listed, litellm
from recado_core.process.resources import Resources
from recado_core.spending.ledger import Spending
from recado_core.text.catalogue import Phrase
from recado_tools.documents.kinds import sound_format
from recado_workers.llm.priced import within_budget

_UNLISTED_USD_A_SECOND = 0.0001  # whisper-1's price
_BYTES_A_SECOND = 2000  # of a thrifty voice codec, so a guess at the length errs on the long side


def _opus_seconds(recording: bytes) -> float | None:
    """The apps record Opus in Ogg, whose last page says how many samples came before it."""
    if b"OpusHead" not in recording[:64]:
        return None
    page = recording.rfind(b"OggS\0")
    return int.from_bytes(recording[page + 6 : page + 14], "little") / 48_000


async def transcribe(resources: Resources, origin: Origin, recording: bytes) -> str:
    """Transcribe a recording with a hosted model.

    Raises `Unreadable`; or `Later`, when the budget will have room once other calls end.
    """
    settings, name = resources.settings, resources.settings.transcriber
    if ((known := _opus_seconds(recording)) or 0) > settings.max_voice_minutes * 60:
        raise Unreadable.of("cause_long", value=f"{settings.max_voice_minutes:g}")
    price = listed(name).get("input_cost_per_second") or _UNLISTED_USD_A_SECOND
    seconds = known or len(recording) / _BYTES_A_SECOND
    worst = Spending(origin.audience, "voice", name, seconds * price)
    key = settings.transcriber_api_key
    async with within_budget(resources, origin, worst, Phrase("cause_transcriber")) as tab:
        response = await litellm.atranscription(
            model=name,
            file=(f"voice.{sound_format(recording) or 'mp3'}", recording),
            api_base=settings.transcriber_api_base,
            api_key=key and key.get_secret_value(),
            timeout=settings.model_timeout_seconds,
        )
        billed = getattr(getattr(response, "usage", None), "seconds", None)
        tab.usd = float(billed or getattr(response, "duration", None) or seconds) * price
    return str(response.text or "").strip()
