"""The one distinction that callers need among errors."""


class MoodwireError(Exception):
    """A fault that the user can mend. The message gives cause, place and remedy, and needs no traceback."""
