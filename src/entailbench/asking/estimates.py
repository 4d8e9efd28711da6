"""Estimates the tokens and dollars of requests that are still to be asked, from the model's replies so far."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any, NamedTuple

from entailbench.asking import costs
from entailbench.asking.provider import Prompt
from entailbench.asking.stored import StoredProvider
from entailbench.core import tokens
from entailbench.core.reply import Reply, Request

GUESSED_REPLY_TOKENS = {"zero_shot": 30, "cot": 400}
FEWEST_GROUPS, STANDARD_ERRORS = 5, 4  # The mean of a few skewed lengths is far from normal.
PROMPTS_COMPARED, PROMPT_MARGIN = 200, 1.1


class Dollars(NamedTuple):
    """None is unknown. The cost should lie from `low` to `high`, and cannot pass `most`."""

    likely: float | None
    low: float | None
    high: float | None
    most: float | None


@dataclass
class _Share:
    """The requests of one part in one mode. `unknown` counts the future replies that its prompts will hold."""

    requests: int = 0
    tokens: int = 0
    unknown: int = 0
    ceiling: float = 0.0
    lengths: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # Of stored replies, by group.


class Estimate:
    def __init__(self, model: StoredProvider[Any]) -> None:
        self._model, self.dearest = model, 0.0
        self._shares: dict[tuple[str, str], _Share] = defaultdict(_Share)
        self._compared = 0  # So many stored prompts have their tokens in the sums below.
        self._estimated = self._counted = 1  # By us, and by the server. With no stored prompt, their ratio is 1.
        self._cached = 0

    def _share(self, prompt: Prompt) -> _Share:
        return self._shares[prompt.mode, "/".join(prompt.item.item_id.split("/")[:2])]

    def add_stored(self, prompt: Prompt, request: Request, reply: Reply) -> None:
        if reply.completion_tokens:
            self._share(prompt).lengths[prompt.item.group_id].append(reply.completion_tokens)
        if reply.prompt_tokens and self._compared < PROMPTS_COMPARED:
            self._compared += 1
            self._estimated += tokens.estimate(request.text)
            self._counted += reply.prompt_tokens
            self._cached += reply.cached_tokens or 0

    def add_missing(self, prompt: Prompt, text: str, unknown: int) -> None:
        share, ceiling = self._share(prompt), costs.ceiling(self._model, text, unknown)
        share.requests, share.tokens = share.requests + 1, share.tokens + tokens.estimate(text)
        share.unknown, share.ceiling = share.unknown + unknown, share.ceiling + ceiling
        self.dearest = max(self.dearest, ceiling)

    def _group_means(self, mode: str) -> list[float]:
        return [fmean(own) for (its, _), one in self._shares.items() if its == mode for own in one.lengths.values()]

    def _tokens(self, mode: str, share: _Share, factor: float = 1) -> tuple[float, float]:
        """Returns the share's prompt tokens and reply tokens, if replies are `factor` times as long as so far."""
        means = list(map(fmean, share.lengths.values())) or self._group_means(mode) or [GUESSED_REPLY_TOKENS[mode]]
        length = min(factor * fmean(means), self._model.output_cap or math.inf)
        return share.tokens * self._counted / self._estimated + share.unknown * length, share.requests * length

    def tokens(self) -> list[int]:
        """Returns the likely prompt tokens and reply tokens."""
        each = (self._tokens(mode, share) for (mode, _), share in self._shares.items())
        return [round(sum(side)) for side in zip((0, 0), *each, strict=True)]

    def dollars(self) -> Dollars:
        model, due = self._model, [(mode, share) for (mode, _), share in self._shares.items() if share.requests]
        if not due or not model.price:
            return Dollars(*[None if due and model.may_charge else 0.0] * 4)
        price, rows = model.price, []
        for mode, share in due:
            most, means = share.ceiling if model.output_cap or not price.output else math.inf, self._group_means(mode)
            read, written = self._tokens(mode, share)
            likely = costs.token_cost(price, read, written, read * self._cached / self._counted)
            low, high = costs.token_cost(price, read / PROMPT_MARGIN, 0, read), most
            if share.lengths and len(means) >= FEWEST_GROUPS:
                factor = math.exp(STANDARD_ERRORS * stdev(means) / fmean(means) / math.sqrt(len(means)))
                low += costs.token_cost(price, 0, self._tokens(mode, share, 1 / factor)[1])
                read, written = self._tokens(mode, share, factor)
                high = min(most, costs.token_cost(price, read * PROMPT_MARGIN, written))
            rows.append((likely, low, high, most))
        return Dollars(*(total if total < math.inf else None for total in map(sum, zip(*rows, strict=True))))
