"""The one exception that users are meant to read."""

import difflib
from collections.abc import Collection


class UserError(Exception):
    """A fault that the user can mend. The message names the place, the cause and the fix."""


def require_format(path: object, found: int, known: int) -> None:
    if found > known:
        raise UserError(
            f"{path} was written by a newer entailbench, in format {found}; this one reads up to {known}. Upgrade it."
        )


def suggestion(word: str, known: Collection[str]) -> str:
    """The end of a message about a name that is not known."""
    spelled = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), spelled, 1)
    return f"; did you mean {spelled[close[0]]}?" if close else f"; choose from {', '.join(known) or '(none)'}"
