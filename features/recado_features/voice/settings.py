from pydantic import Field, SecretStr, field_validator

from recado_core.settings.fields import HttpUrl, Section, Words, parse_local_or_hosted


class VoiceSettings(Section):
    """Spoken answers"""

    speaker: str = "local"
    """`local`, which needs `recado install voice`; `none`; or a litellm speech model, such as
    `openai/tts-1`."""
    speaker_api_base: HttpUrl | None = None
    """A hosted speaker's endpoint, where it is not the provider's usual one."""
    speaker_api_key: SecretStr | None = None
    """A hosted speaker's key, where it is not in the provider's usual variable."""
    speaker_voice: str = "alloy"
    """A hosted speaker's voice."""
    local_voices: Words = Field(default_factory=list)
    """Piper voices to add or prefer, by name or as files: `en_GB-cori-high, it_IT-paola-medium`.
    A name begins with its language."""

    @field_validator("speaker")
    @classmethod
    def _check_speaker(cls, name: str) -> str:
        return parse_local_or_hosted(name, "openai/tts-1")
