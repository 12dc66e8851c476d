from pydantic import Field, SecretStr

from recado_core.settings.fields import HttpUrl, Section


class PictureSettings(Section):
    """Making pictures"""

    picture_model: str | None = None
    """A litellm image model, such as `openai/gpt-image-1`. Without one, no pictures are made."""
    picture_api_base: HttpUrl | None = None
    """Its endpoint, where it is not the provider's usual one."""
    picture_api_key: SecretStr | None = None
    """Its key, where it is not in the provider's usual variable."""
    picture_usd: float = Field(0.25, ge=0)
    """What the budget holds for a picture, and counts where litellm knows no price."""
