"""The one exception that users are meant to read."""


class UserError(Exception):
    """A fault that the user can mend. The message names the place, the cause and the fix."""
