"""What a request can cost at most, and what a reply did cost, in US dollars."""

from typing import Protocol

from entailbench.asking.config import Price
from entailbench.asking.ledger import nanodollars
from entailbench.core import tokens
from entailbench.core.reply import Reply

MILLION = 1e6
CACHE_WRITE_FACTOR = 1.25


class Priced(Protocol):
    @property
    def price(self) -> Price | None: ...

    @property
    def output_cap(self) -> int | None: ...


def _cache_write_price(price: Price) -> float:
    return price.input * CACHE_WRITE_FACTOR if price.cache_write_input is None else price.cache_write_input


def token_cost(
    price: Price, prompt_tokens: float, completion_tokens: float, cached_tokens: float = 0, written_tokens: float = 0
) -> float:
    """The tokens that were read from the cache, and those that were written to it, are among the prompt's tokens."""
    cached = min(cached_tokens, prompt_tokens) if price.cached_input is not None else 0
    written = min(written_tokens, prompt_tokens - cached)
    reading = (prompt_tokens - cached - written) * price.input + cached * (price.cached_input or 0)
    return (reading + written * _cache_write_price(price) + completion_tokens * price.output) / MILLION


def reply_cost(price: Price | None, reply: Reply) -> float | None:
    """Returns what the reply cost in dollars: by the price, or what the server reported if that is more."""
    if price is None or reply.prompt_tokens is None or reply.completion_tokens is None:
        return reply.reported_cost_usd
    cache = reply.cached_tokens or 0, reply.cache_write_tokens or 0
    return max(token_cost(price, reply.prompt_tokens, reply.completion_tokens, *cache), reply.reported_cost_usd or 0)


def charged(price: Price | None, billed: Reply | None, claimed: int) -> int:
    """Returns the nanodollars that a request counts as. If its cost is unknown, that is all that it claimed."""
    cost = reply_cost(price, billed) if billed else 0
    return claimed if cost is None else nanodollars(cost)


def ceiling(model: Priced, prompt: str, unknown_replies: int = 0) -> float:
    """Returns the most that a request can cost. It will also hold `unknown_replies` replies that are yet to come."""
    if not (price := model.price):
        return 0.0
    cap = model.output_cap or 0
    read = tokens.upper_bound(prompt) + unknown_replies * cap
    # The bound is about four times the real count, which leaves room for cache writes at their usual price.
    return max(token_cost(price, read, cap), token_cost(price, read, cap, 0, read) if price.cache_write_input else 0)
