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


def cost(price: Price, prompt_tokens: float, completion_tokens: float, cached_tokens: float = 0) -> float:
    cached = min(cached_tokens, prompt_tokens) if price.cached_input is not None else 0
    reading = (prompt_tokens - cached) * price.input + cached * (price.cached_input or 0)
    return (reading + completion_tokens * price.output) / MILLION


def cost_of(price: Price | None, reply: Reply) -> float | None:
    """None if the price or the token counts are unknown."""
    if price is None or reply.prompt_tokens is None or reply.completion_tokens is None:
        return None
    return cost(price, reply.prompt_tokens, reply.completion_tokens, reply.cached_tokens or 0)


def ceiling(model: Priced, prompt: str, unknown_replies: int = 0) -> float:
    """`unknown_replies` are earlier ones in a dialogue that the request will also hold."""
    cap = model.output_cap or 0
    return cost(model.price, tokens.most(prompt) + unknown_replies * cap, cap) if model.price else 0.0
