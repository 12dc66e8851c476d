"""What a person is told when a voice or a speech model cannot be fetched."""

from recado_core.errors import Unreadable


def failure(error: Exception, otherwise: str) -> Unreadable:
    from huggingface_hub.errors import LocalEntryNotFoundError

    if isinstance(error, LocalEntryNotFoundError):  # the library's name for "no connection"
        return Unreadable.of("cause_download_site")
    return Unreadable(otherwise)
