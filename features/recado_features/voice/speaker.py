"""From words to a voice message, by a local voice or a hosted one."""

import base64
from pathlib import Path

from recado_core import extras
from recado_core.mailbox.messages import Origin, Sound
from recado_core.process.litellm_setup import listed, litellm
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.spending.ledger import Spending
from recado_core.text.catalogue import Phrase, entries, languages
from recado_features.voice.settings import VoiceSettings
from recado_tools.speech.running import Turns, run
from recado_workers.llm.priced import within_budget

_UNLISTED_USD_A_LETTER = 0.00003  # tts-1-hd's price
_SECONDS = 900  # with its download


def is_there(settings: Settings) -> bool:
    """Say whether answers can be spoken. A hosted voice needs the extra too, to encode its sound."""
    return settings.section(VoiceSettings).speaker != "none" and extras.VOICE.is_installed


def voice_for(settings: Settings, language: str) -> str | None:
    own = settings.section(VoiceSettings)
    if own.speaker != "local":
        return own.speaker_voice
    added = (one for one in own.local_voices if Path(one).name.partition("_")[0] == language)
    usual = entries(language).get("voice_name") if language in languages() else None
    return next(added, usual)


def must_fetch(settings: Settings, voice: str) -> bool:
    if settings.section(VoiceSettings).speaker != "local" or Path(voice).expanduser().is_file():
        return False
    return not any(_cache(settings).glob(f"*/*/*/*/{Path(voice).name}.onnx"))


def _cache(settings: Settings) -> Path:
    return settings.cache_dir / "voices"


async def speak(
    resources: Resources, origin: Origin, words: str, voice: str
) -> tuple[bytes, Sound]:
    """Opus in Ogg. Raises `Unreadable`."""
    if resources.settings.section(VoiceSettings).speaker == "local":
        task, given = ["say", voice, str(_cache(resources.settings))], words.encode()
    else:
        task, given = ["pack"], await _hosted(resources, origin, words, voice)
    async with resources.get(Turns).turn():
        made = await run("speaking", task, given, _SECONDS, Phrase("cause_speaker"))
    return base64.b64decode(made["ogg"]), Sound(seconds=made["seconds"], waveform=made["waveform"])


async def _hosted(resources: Resources, origin: Origin, words: str, voice: str) -> bytes:
    own = resources.settings.section(VoiceSettings)
    price = listed(own.speaker).get("input_cost_per_character") or _UNLISTED_USD_A_LETTER
    worst = Spending(origin.audience, "voice", own.speaker, len(words) * price)
    async with within_budget(resources, origin, worst, Phrase("cause_speaker")):
        response = await litellm.aspeech(
            model=own.speaker,
            input=words,
            voice=voice,
            api_base=own.speaker_api_base,
            api_key=own.speaker_api_key and own.speaker_api_key.get_secret_value(),
            timeout=resources.settings.model_timeout_seconds,
        )
    return bytes(response.content)
