"""What a person is told when a voice or a speech model cannot be fetched."""

from recado_tools.parsing.errors import Unreadable


def failure(error: Exception, otherwise: str) -> Unreadable:
    from huggingface_hub.errors import LocalEntryNotFoundError

    if isinstance(error, LocalEntryNotFoundError):  # the library's name for "no connection"
        return Unreadable("I cannot reach Hugging Face, where I download what I need for speech")
    return Unreadable(otherwise)
