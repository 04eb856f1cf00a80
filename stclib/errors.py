"""The one error that users are meant to see."""


class StclibError(ValueError):
    """Bad input or settings. The message names the cause and, where there is one, the fix."""
