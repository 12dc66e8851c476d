from pydantic import Field, SecretStr, field_validator

from recado_core.settings.fields import HttpUrl, Section, parse_local_or_hosted


class SpeechSettings(Section):
    """Voice notes"""

    transcriber: str = "local"
    """`local`, which needs `recado install voice`; `none`; or a litellm transcription model, such as
    `openai/whisper-1`."""
    transcriber_api_base: HttpUrl | None = None
    """A hosted transcriber's endpoint, where it is not the provider's usual one."""
    transcriber_api_key: SecretStr | None = None
    """A hosted transcriber's key, where it is not in the provider's usual variable."""
    whisper_model: str = "base"
    """The local model: a size such as `small`, a faster-whisper model's name, or its folder."""
    max_voice_minutes: float = Field(15, gt=0)
    """The longest recording that is transcribed."""

    @field_validator("transcriber")
    @classmethod
    def _check_transcriber(cls, name: str) -> str:
        return parse_local_or_hosted(name, "openai/whisper-1")
