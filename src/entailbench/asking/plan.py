"""Says what a run would ask and cost, leaving out the replies that are already stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from pathlib import Path
from typing import Any

from tabulate import tabulate

from entailbench.asking.driver import HELD_BACK
from entailbench.asking.estimates import Dollars, Estimate
from entailbench.asking.ledger import NANO, Ledger, Totals
from entailbench.asking.provider import Provider
from entailbench.asking.store import Store
from entailbench.asking.stored import StoredProvider
from entailbench.core.item import Item
from entailbench.english.phrases import counted
from entailbench.metrics.limits import FEWEST_GROUPS

_HEADERS = ["model", "requests", "stored", "too long", "on the way", "to ask"]
_HEADERS += ["prompt\ntokens", "reply\ntokens", "likely\ncost", "from", "to", "cost at\nmost"]


class Plan:
    """Counts each of a model's distinct requests as stored, too long, on the way or to be asked."""

    def __init__(
        self,
        model: StoredProvider[Any],
        store: Store,
        shards: Iterable[Sequence[Item]],
        asked_by_others: Set[str] = frozenset(),
        counts_tokens: bool = True,
    ) -> None:
        """Without `counts_tokens` it is much quicker, and the `estimate` stays empty."""
        self.model, self.estimate, self.too_long, self.on_the_way = model, Estimate(model), 0, 0
        self.keys, self.to_ask = set[str](), set[str]()
        self.after_doubted = 0  # Counts the turns that follow a stored reply which is asked again.
        for driver in (model.driver(items, store) for items in shards):
            submitted = model.submitted(store, set(driver.missing)) | asked_by_others
            due = {key: (one.prompt, text, n) for one in driver.unfinished for key, text, n in one.foreseen()}
            doubted = (one for one in driver.unfinished if one.request and one.request.key in store.doubted)
            self.after_doubted += sum(1 for one in doubted for _ in one.foreseen())
            for key, (request, prompt) in ((key, made) for key, made in driver.made.items() if key not in self.keys):
                if key in driver.missing:
                    due[key] = prompt, request.text, 0
                elif driver.replies[key] is HELD_BACK:
                    self.too_long += 1
                elif counts_tokens:
                    self.estimate.add_stored(prompt, request, driver.replies[key])
            self.on_the_way += len((due.keys() & submitted) - self.keys)
            for key in due.keys() - submitted - self.keys:
                self.to_ask.add(key)
                if counts_tokens:
                    self.estimate.add_missing(*due[key])
            self.keys.update(driver.made, due)


def plan_run(
    models: Iterable[Provider[Any]],
    suites_of: Callable[[Provider[Any]], Iterable[tuple[str, Sequence[Item]]]],
    store: Path,
    budget_usd: float | None,
) -> str:
    """Returns a table of each model's requests, tokens and cost. `suites_of` gives the items that a model is asked."""
    plans, groups = dict[str, Plan](), defaultdict[tuple[str, str], set[str]](set)

    def shards_of(model: Provider[Any]) -> Iterator[Sequence[Item]]:
        for suite, items in suites_of(model):
            if model.config.in_suite(suite).limit:
                groups[model.name, suite].update(item.group_id for item in items)
            yield items

    for model in (model for model in models if isinstance(model, StoredProvider)):
        others = set[str]().union(*(other.to_ask for other in plans.values()))
        plans[model.name] = Plan(model, Store(store, model.config.identity()), shards_of(model), others)
    notes = [
        f"{name} is asked {counted(len(ids), 'group')} of {suite}, too few for a useful interval."
        for (name, suite), ids in groups.items()
        if len(ids) < FEWEST_GROUPS
    ]
    return "\n".join([_format_plans(plans, budget_usd, Ledger(store, budget_usd).totals()), *notes])


def money(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.{4 if 0 < amount < 1 else 2}f}"


def _format_plans(plans: dict[str, Plan], budget_usd: float | None, totals: Totals) -> str:
    if not plans:
        return "No model in this config makes requests."
    rows, dollars = [], [plan.estimate.dollars() for plan in plans.values()]
    for (name, plan), own in zip(plans.items(), dollars, strict=True):
        stored = len(plan.keys) - plan.too_long - plan.on_the_way - len(plan.to_ask)
        counts = [len(plan.keys), stored, plan.too_long, plan.on_the_way, len(plan.to_ask), *plan.estimate.tokens()]
        rows.append([name, *(f"{count:,}" for count in counts), *map(money, own)])
    sums = Dollars(*(None if None in column else sum(column) for column in zip(*dollars, strict=True)))
    rows.append(["total", *[""] * 7, *map(money, sums)])
    lines = [
        tabulate(rows, _HEADERS, disable_numparse=True, colalign=["left", *["right"] * 11]),
        "",
        "Tokens are estimated from the model's stored replies. Without those, the guess leaves out thinking, and the",
        "range runs up to the output limit. To narrow it, run the model with a small `limit` first.",
        "A request is on the way if it is in an open batch, or if an entry above makes the same one.",
        f"Spent so far: {money(totals.spent / NANO)}, and {money(totals.claimed / NANO)} is held for open requests.",
    ]
    if budget_usd is not None:
        room = max(budget_usd - (totals.spent + totals.claimed) / NANO, 0)
        needed = (sums.likely or 0) + max(plan.estimate.dearest for plan in plans.values())
        verdict = ", so the run is likely to stop early" if needed > room else ""
        lines.append(f"Left of `budget_usd`: {money(room)}{verdict}.")
        lines += filter(None, (plan.model.budget_obstacle() for plan in plans.values() if plan.to_ask))
    return "\n".join(lines)
