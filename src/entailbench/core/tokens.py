"""Counts tokens without a tokenizer, as an estimate or as bounds that hold for any tokenizer."""

import re

CHAT_TEMPLATE = 128  # Room for what a server wraps around a prompt.
SMALLEST_WINDOW = 128
_GUESS = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\d{1,2}|[!-/:-@\[-`{-~]{1,2}|\n|[^\x00-\x7f]")
_PIECES = re.compile(r"[^\w\s]?[^\W\d]+|\d{1,3}|[^\w\s]+")


def estimate(prompt: str) -> int:
    return len(_GUESS.findall(prompt))


def upper_bound(prompt: str) -> int:
    """Returns an upper bound on the prompt's tokens, since a token is at least one byte."""
    return len(prompt.encode()) + CHAT_TEMPLATE


def was_cut(prompt: str, counted: int) -> bool:
    """Returns whether the server's token count is so low that the server may have truncated the prompt.

    Tokenizers split at least at words and punctuation. A count well under the number of words therefore shows a cut.
    One that is under the number of words and punctuation marks, and is close to a multiple of 512, suggests one.
    """
    if counted < SMALLEST_WINDOW or counted >= len(prompt) / 3:  # The second test is a fast path.
        return False
    if (counted + 4) % 512 <= 8 and counted < 0.95 * len(_PIECES.findall(prompt)):
        return True
    return is_too_few(prompt, counted)


def is_too_few(prompt: str, counted: int) -> bool:
    """Returns whether the count is well under the number of words, which no tokenizer's is."""
    return counted < 0.85 * len(prompt.split())
