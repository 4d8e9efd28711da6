"""Estimates what a run would ask and cost, leaving out the replies that are already stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tabulate import tabulate

from entailbench.asking import costs
from entailbench.asking.conversations import Conversations
from entailbench.asking.ledger import NANO, Ledger, Totals
from entailbench.asking.provider import Provider
from entailbench.asking.store import Store
from entailbench.asking.stored import StoredProvider
from entailbench.core import seeds, tokens
from entailbench.core.item import Item
from entailbench.english.phrases import counted
from entailbench.metrics.limits import FEWEST_GROUPS

GUESSED_REPLY_TOKENS = {"zero_shot": 30, "cot": 400}
_HEADERS = ["model", "requests", "stored", "too long", "on the way", "to ask"]
_HEADERS += ["prompt\ntokens", "reply\ntokens", "likely\ncost", "cost at\nmost"]


@dataclass
class Plan:
    """Counts one model's distinct requests, and estimates the tokens and dollars of those still to be asked."""

    model: StoredProvider[Any]
    counts_tokens: bool = True  # False is much quicker, and leaves the tokens and dollars unknown.
    keys: set[str] = field(default_factory=set)
    too_long: int = 0
    on_the_way: int = 0
    ceiling: float = 0.0
    to_ask: dict[str, str] = field(default_factory=dict)  # Each missing request's mode, by key.
    reply_lengths: dict[str, list[int]] = field(default_factory=dict)
    dearest: float = 0.0
    _known_tokens: int = 0
    _replies_to_read: list[str] = field(default_factory=list)  # The mode of each future reply that a prompt will hold.

    def add(self, work: Conversations, submitted: set[str]) -> None:
        """Counts each new request as too long, stored, on the way (if its key is in `submitted`) or to be asked."""
        for number, request in work.requests.items():
            if request.key in self.keys:
                continue
            mode = work.prompts[number].mode
            if request.key in work.held_back:
                self.too_long += 1
            elif not (reply := work.replies.get(request.key)):
                self._add_unanswered(request.key, mode, request.text, 0, submitted)
            elif reply.completion_tokens:
                self.reply_lengths.setdefault(mode, []).append(reply.completion_tokens)
            self.keys.add(request.key)
        # A later turn of a dialogue holds replies that are yet to come, so only the rest of its text is known.
        later: dict[int, tuple[str, str, int]] = {}
        for number in work.waiting:
            prompt, before = work.prompts[number], work.previous[number]
            key, text, unknown = later.get(before) or (work.requests[before].key, work.requests[before].text, 0)
            later[number] = key, text, unknown = seeds.digest(key, prompt.text), f"{text}\n{prompt.text}", unknown + 1
            if key not in self.keys:
                self.keys.add(key)
                self._add_unanswered(key, prompt.mode, text, unknown, submitted)

    def _add_unanswered(self, key: str, mode: str, text: str, unknown_replies: int, submitted: set[str]) -> None:
        if key in submitted:
            self.on_the_way += 1
            return
        self.to_ask[key] = mode
        if not self.counts_tokens:
            return
        self._known_tokens += tokens.estimate(text)
        self._replies_to_read += [mode] * unknown_replies
        ceiling = costs.ceiling(self.model, text, unknown_replies)
        self.ceiling, self.dearest = self.ceiling + ceiling, max(self.dearest, ceiling)

    @property
    def prompt_tokens(self) -> int:
        return self._known_tokens + self._expected_reply_tokens(self._replies_to_read)

    @property
    def reply_tokens(self) -> int:
        return self._expected_reply_tokens(self.to_ask.values())

    def _expected_reply_tokens(self, modes: Iterable[str]) -> int:
        means = GUESSED_REPLY_TOKENS | {mode: sum(found) / len(found) for mode, found in self.reply_lengths.items()}
        cap = self.model.output_cap
        return round(sum(min(means[mode], cap or means[mode]) for mode in modes))

    @property
    def dollars(self) -> tuple[float | None, float | None]:
        """Returns the likely cost and the highest possible cost. Each is None if it is unknown."""
        model = self.model
        if not self.to_ask or not (model.price or model.may_charge):
            return 0.0, 0.0
        if not model.price:
            return None, None
        is_bounded = model.output_cap or not model.price.output
        likely = costs.token_cost(model.price, self.prompt_tokens, self.reply_tokens)
        return likely, self.ceiling if is_bounded else None


def plan_run(
    models: Iterable[Provider[Any]],
    suites_of: Callable[[Provider[Any]], Iterable[tuple[str, Sequence[Item]]]],
    store: Path,
    budget_usd: float | None,
) -> str:
    """Returns a table of each model's requests, tokens and cost. `suites_of` gives the items that a model is asked."""
    plans, notes = dict[str, Plan](), []
    for model in (model for model in models if isinstance(model, StoredProvider)):
        plan, replies = plans.setdefault(model.name, Plan(model)), Store(store, model.config.identity())
        groups: dict[str, set[str]] = defaultdict(set)
        for suite, items in suites_of(model):
            groups[suite].update(item.group_id for item in items)
            work = model.conversations(items, replies)
            submitted = model.submitted(replies, {request.key for request in work.missing()})
            plan.add(work, submitted.union(*(other.to_ask for other in plans.values())))
        notes += [
            f"{model.name} is asked {counted(len(ids), 'group')} of {suite}, too few for a useful interval."
            for suite, ids in groups.items()
            if model.config.in_suite(suite).limit and len(ids) < FEWEST_GROUPS
        ]
    return "\n".join([_format_plans(plans, budget_usd, Ledger(store, budget_usd).totals()), *notes])


def money(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.{4 if 0 < amount < 1 else 2}f}"


def _format_plans(plans: dict[str, Plan], budget_usd: float | None, totals: Totals) -> str:
    if not plans:
        return "No model in this config makes requests."
    rows = []
    for name, plan in plans.items():
        stored = len(plan.keys) - plan.too_long - plan.on_the_way - len(plan.to_ask)
        counts = [len(plan.keys), stored, plan.too_long, plan.on_the_way, len(plan.to_ask)]
        counts += [plan.prompt_tokens, plan.reply_tokens]
        rows.append([name, *(f"{count:,}" for count in counts), *map(money, plan.dollars)])
    columns = zip(*(plan.dollars for plan in plans.values()), strict=True)
    sums = [None if None in column else sum(column) for column in columns]
    rows.append(["total", *[""] * 7, *map(money, sums)])
    lines = [
        tabulate(rows, _HEADERS, disable_numparse=True, colalign=["left", *["right"] * 9]),
        "",
        "Prompt tokens are estimated. Reply tokens are the mean of the model's stored replies, or else a guess that",
        "leaves out thinking: run a reasoning model with a small `limit` first.",
        "A request is on the way if it is in an open batch, or if an entry above makes the same one.",
        f"Spent so far: {money(totals.spent / NANO)}, and {money(totals.claimed / NANO)} is held for open requests.",
    ]
    if budget_usd is not None:
        room = max(budget_usd - (totals.spent + totals.claimed) / NANO, 0)
        needed = (sums[0] or 0) + max(plan.dearest for plan in plans.values())
        verdict = ", so the run is likely to stop early" if needed > room else ""
        lines.append(f"Left of `budget_usd`: {money(room)}{verdict}.")
        lines += filter(None, (plan.model.budget_obstacle() for plan in plans.values() if plan.to_ask))
    return "\n".join(lines)
