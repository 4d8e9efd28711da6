"""Token counts without a tokenizer: a best guess, and bounds that hold for any of them."""

import re

CHAT_TEMPLATE = 128  # Room for what a server wraps around a prompt.
SMALLEST_WINDOW = 128
_GUESS = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\d{1,2}|[!-/:-@\[-`{-~]{1,2}|\n|[^\x00-\x7f]")
_PIECES = re.compile(r"[^\w\s]?[^\W\d]+|\d{1,3}|[^\w\s]+")


def estimate(prompt: str) -> int:
    return len(_GUESS.findall(prompt))


def most(prompt: str) -> int:
    """A token is at least one byte."""
    return len(prompt.encode()) + CHAT_TEMPLATE


def was_cut(prompt: str, counted: int) -> bool:
    """Whether the server's count of a prompt's tokens is too low to be of the whole prompt.

    Tokenizers split at least at words and punctuation. A count well under the number of words is therefore a cut,
    and so is one under the number of pieces that also looks like the size of a window.
    """
    if counted < SMALLEST_WINDOW or counted >= len(prompt) / 3:  # The second spares most prompts the counting.
        return False
    if (counted + 4) % 512 <= 8 and counted < 0.95 * len(_PIECES.findall(prompt)):
        return True
    return counted < 0.85 * len(prompt.split())
