"""The error that an operator can fix."""


class SetupError(Exception):
    """Shown as one line, with no traceback. The message names the cause and the fix."""
