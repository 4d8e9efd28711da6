"""What a run would ask and cost, less what is stored."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tabulate import tabulate

from entailbench import seeds
from entailbench.models import costs, tokens
from entailbench.models.config import Embedded, OpenAI
from entailbench.models.ledger import NANO, Totals
from entailbench.models.shard import Shard

GUESSED_REPLY_TOKENS = {"zero_shot": 30, "cot": 400}
_HEADERS = ["model", "requests", "stored", "too long", "on the way", "to ask"]
_HEADERS += ["prompt\ntokens", "reply\ntokens", "likely\ncost", "cost at\nmost"]


@dataclass
class Plan:
    model: OpenAI | Embedded
    requests: int = 0
    too_long: int = 0
    on_the_way: int = 0
    ceiling: float = 0.0
    to_ask: dict[str, str] = field(default_factory=dict)  # Each missing request's mode, by key.
    reply_lengths: dict[str, list[int]] = field(default_factory=dict)
    dearest: float = 0.0
    _known_tokens: int = 0
    _replies_to_read: list[str] = field(default_factory=list)  # Their modes.
    _seen: set[str] = field(default_factory=set)

    def add(self, shard: Shard, submitted: set[str]) -> None:
        for number, request in shard.requests.items():
            ask = shard.asks[number]
            if request.key in self._seen:
                continue
            self._seen.add(request.key)
            self.requests += 1
            if request.key in shard.held_back:
                self.too_long += 1
            elif reply := shard.replies.get(request.key):
                if reply.completion_tokens:
                    self.reply_lengths.setdefault(ask.mode, []).append(reply.completion_tokens)
            elif request.key in submitted:
                self.on_the_way += 1
            else:
                self._count(request.key, ask.mode, request.text)
        # A later turn of a dialogue reads replies that are yet to come, so only the rest of its text is known.
        later: dict[int, tuple[str, str, int]] = {}
        for number in shard.waiting:
            ask, before = shard.asks[number], shard.previous[number]
            key, text, unknown = later.get(before) or (shard.requests[before].key, shard.requests[before].text, 0)
            later[number] = key, text, unknown = seeds.digest(key, ask.prompt), f"{text}\n{ask.prompt}", unknown + 1
            if key not in self._seen:
                self._seen.add(key)
                self.requests += 1
                if key in submitted:
                    self.on_the_way += 1
                else:
                    self._count(key, ask.mode, text, unknown)

    def _count(self, key: str, mode: str, text: str, unknown_replies: int = 0) -> None:
        self.to_ask[key] = mode
        self._known_tokens += tokens.estimate(text)
        self._replies_to_read += [mode] * unknown_replies
        ceiling = costs.ceiling(self.model, text, unknown_replies) if isinstance(self.model, OpenAI) else 0
        self.ceiling, self.dearest = self.ceiling + ceiling, max(self.dearest, ceiling)

    @property
    def prompt_tokens(self) -> int:
        return self._known_tokens + self._tokens_of(self._replies_to_read)

    @property
    def reply_tokens(self) -> int:
        return self._tokens_of(self.to_ask.values())

    def _tokens_of(self, modes: Iterable[str]) -> int:
        means = GUESSED_REPLY_TOKENS | {mode: sum(found) / len(found) for mode, found in self.reply_lengths.items()}
        cap = self.model.output_cap if isinstance(self.model, OpenAI) else None
        return round(sum(min(means[mode], cap or means[mode]) for mode in modes))

    @property
    def dollars(self) -> tuple[float | None, float | None]:
        """The likely cost and the highest, each None if it is unknown."""
        model = self.model
        if not self.to_ask or isinstance(model, Embedded) or not (model.price or model.api_key_env):
            return 0.0, 0.0
        if not model.price:
            return None, None
        is_bounded = model.output_cap or not model.price.output
        return costs.cost(model.price, self.prompt_tokens, self.reply_tokens), self.ceiling if is_bounded else None


def _money(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.{4 if 0 < amount < 1 else 2}f}"


def describe(plans: dict[str, Plan], budget_usd: float | None, totals: Totals) -> str:
    if not plans:
        return "No model in this config makes requests."
    rows = []
    for name, plan in plans.items():
        stored = plan.requests - plan.too_long - plan.on_the_way - len(plan.to_ask)
        counts = [plan.requests, stored, plan.too_long, plan.on_the_way, len(plan.to_ask)]
        counts += [plan.prompt_tokens, plan.reply_tokens]
        rows.append([name, *(f"{count:,}" for count in counts), *map(_money, plan.dollars)])
    sums = [
        None if None in column else sum(column) for column in zip(*(p.dollars for p in plans.values()), strict=True)
    ]
    rows.append(["total", *[""] * 7, *map(_money, sums)])
    lines = [
        tabulate(rows, _HEADERS, disable_numparse=True, colalign=["left", *["right"] * 9]),
        "",
        "Prompt tokens are estimated. Reply tokens are the mean of the model's stored replies, or else a guess that",
        "leaves out thinking: run a reasoning model with a small `limit` first.",
        "A request is on the way if it is in an open batch, or if an entry above makes the same one.",
        f"Spent so far: {_money(totals.spent / NANO)}, and {_money(totals.claimed / NANO)} is held for open requests.",
    ]
    if budget_usd is not None:
        room = max(budget_usd - (totals.spent + totals.claimed) / NANO, 0)
        verdict = (
            ", so the run is likely to stop early"
            if (sums[0] or 0) + max(plan.dearest for plan in plans.values()) > room
            else ""
        )
        lines.append(f"Left of `budget_usd`: {_money(room)}{verdict}.")
        remote = {name: plan.model for name, plan in plans.items() if isinstance(plan.model, OpenAI) and plan.to_ask}
        lines += filter(None, (costs.budget_obstacle(name, model) for name, model in remote.items()))
    return "\n".join(lines)
