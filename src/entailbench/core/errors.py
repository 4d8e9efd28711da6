"""The one exception that users are meant to read."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A fault that the user can mend. The message names the place, the cause and the fix."""


def require_format(path: object, found: int, known: int) -> None:
    """Raises UserError if the file's format version, `found`, is newer than the `known` one."""
    if found > known:
        raise UserError(
            f"{path} was written by a newer entailbench, in format {found}; this one reads up to {known}. Upgrade it."
        )


@contextmanager
def writing(path: object) -> Iterator[None]:
    """Names the file in an error from writing it. The system's own message, as for a full disk, does not."""
    try:
        yield
    except OSError as error:
        fix = "Make room there, or let it be written, and run again."
        raise UserError(f"{path} could not be written: {error.strerror or error}. {fix}") from None


def suggestion(word: str, known: Collection[str]) -> str:
    """Returns the end of a message about an unknown name: "; did you mean X?" or "; choose from X, Y"."""
    spelled = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), spelled, 1)
    return f"; did you mean {spelled[close[0]]}?" if close else f"; choose from {', '.join(known) or '(none)'}"


class BudgetSpent(UserError):
    """`budget_usd` has no room for the next request."""


class LeftOut(Exception):
    """A task cannot ask this problem. The message ends the sentence "questions left out, as ..."."""


class NoItems(UserError):
    """The source was read, but gives no question."""
