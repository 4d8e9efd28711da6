"""What a request can cost at most, and what a reply did cost, in US dollars."""

from typing import Protocol

from entailbench.asking.config import Price
from entailbench.core import tokens
from entailbench.core.reply import Reply

MILLION = 1e6


class Priced(Protocol):
    @property
    def price(self) -> Price | None: ...

    @property
    def output_cap(self) -> int | None: ...


def token_cost(price: Price, prompt_tokens: float, completion_tokens: float, cached_tokens: float = 0) -> float:
    cached = min(cached_tokens, prompt_tokens) if price.cached_input is not None else 0
    reading = (prompt_tokens - cached) * price.input + cached * (price.cached_input or 0)
    return (reading + completion_tokens * price.output) / MILLION


def reply_cost(price: Price | None, reply: Reply) -> float | None:
    """Returns what the reply cost in dollars, or None if the price or the token counts are unknown."""
    if price is None or reply.prompt_tokens is None or reply.completion_tokens is None:
        return None
    return token_cost(price, reply.prompt_tokens, reply.completion_tokens, reply.cached_tokens or 0)


def ceiling(model: Priced, prompt: str, unknown_replies: int = 0) -> float:
    """Returns the most that a request can cost. It will also hold `unknown_replies` replies that are yet to come."""
    cap = model.output_cap or 0
    return token_cost(model.price, tokens.upper_bound(prompt) + unknown_replies * cap, cap) if model.price else 0.0
