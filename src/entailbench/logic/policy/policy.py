"""Loads a policy, and puts its outcomes in the order in which they are decided."""

import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import networkx

from entailbench.core.errors import UserError, suggestion
from entailbench.logic.sat.conditions import FAILS, HOLDS, Condition
from entailbench.logic.sat.rule_files import Document, Origins, check_vocabulary
from entailbench.logic.sat.written_rules import WrittenRule, written_rules

Value = bool | Decimal
Case = Mapping[str, Value]  # The inputs' values, by name. A fact that is missing has no entry.
COMPARE = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "=": operator.eq,
    "!=": operator.ne,
}
MOST_RULES, LARGEST_CYCLE = 2000, 30


@dataclass(frozen=True)
class Scale:
    """A number's values run from `low` to `high` by `step`. The rules tell each of the `cuts` from the next value."""

    low: Decimal
    high: Decimal
    step: Decimal
    cuts: Sequence[Decimal]

    def spans(self) -> list[tuple[Decimal, Decimal]]:
        """Returns the first and last value of each run that the rules treat alike."""
        return list(zip([self.low, *(cut + self.step for cut in self.cuts)], [*self.cuts, self.high], strict=True))


def cuts_of(test: Condition, step: Decimal) -> list[Decimal]:
    """Returns each value after which the comparison changes its truth."""
    below = test.bound - step
    return {"<=": [test.bound], ">": [test.bound], "<": [below], ">=": [below]}.get(test.op, [below, test.bound])


class Policy:
    """`givers` has the rules that give each outcome. Every other implication is a limit on inputs, or else a ban."""

    def __init__(self, document: Document, origins: Origins) -> None:
        self.document, self.origins, self.file = document, origins, next(iter(origins.values()))
        check_vocabulary(document, origins, self.file, ("predicates", "rules", "outcomes"))
        if len(document.rules) > MOST_RULES:
            raise UserError(f"{self.file} has over {MOST_RULES:,} rules. Make a suite of each part of the policy.")
        self.outcomes = list(dict.fromkeys(document.outcomes))
        for name in (name for name in self.outcomes if name not in document.predicates):
            raise UserError(
                f"{self.file}: `outcomes` has {name}, which is no predicate{suggestion(name, document.predicates)}"
            )
        self.rules = written_rules(document, origins)
        self.givers: dict[str, list[WrittenRule]] = {name: [] for name in self.outcomes}
        self.limits: list[tuple[WrittenRule, Condition, Condition]] = []
        self.bans: list[tuple[WrittenRule, Condition, Condition]] = []
        for rule in self.rules:
            for body, head in rule.implications():
                if head.op == HOLDS and head.name in self.givers and not rule.exclusive:
                    self.givers[head.name].append(rule)
                else:
                    is_ban = head.name in self.givers or (rule.exclusive and body.name in self.givers)
                    (self.bans if is_ban else self.limits).append((rule, body, head))
        self.scales = dict(self._scales())
        self.inputs = [*self.scales, *(name for name in document.predicates if name not in self.givers)]
        self.needs = self._dependencies()
        groups = networkx.condensation(self.needs)
        order = networkx.lexicographical_topological_sort(groups, key=lambda node: min(groups.nodes[node]["members"]))
        self.strata = [sorted(groups.nodes[node]["members"]) for node in order]
        if len(largest := max(self.strata, key=len)) > LARGEST_CYCLE:
            raise UserError(
                f"{self.file}: over {LARGEST_CYCLE} outcomes, such as {largest[0]}, depend on each other in a "
                "circle. Break it."
            )

    def _scales(self) -> Iterator[tuple[str, Scale]]:
        tests = defaultdict(list)
        for _, test in (leaf for rule in self.rules for leaf in rule.body.leaves()):
            tests[test.name].append(test)
        for name, entry in self.document.numbers.items():
            low, high = map(Decimal, entry.range)
            places = max(len(f"{one:f}".partition(".")[2]) for one in (low, high, *(t.bound for t in tests[name])))
            step = Decimal(1).scaleb(-places)
            cuts = {cut.quantize(step) for test in tests[name] for cut in cuts_of(test, step) if low <= cut < high}
            yield name, Scale(low.quantize(step), high.quantize(step), step, sorted(cuts))

    def _dependencies(self) -> "networkx.DiGraph[str]":
        """Returns a graph with an edge from each outcome to those that it is a condition of, and the rule for it."""
        graph: networkx.DiGraph[str] = networkx.DiGraph()
        graph.add_nodes_from(self.outcomes)
        for outcome, rules in self.givers.items():
            for rule, test in ((one, test) for one in rules for _, test in one.body.leaves()):
                if test.name in self.givers and (test.op == FAILS or not graph.has_edge(test.name, outcome)):
                    graph.add_edge(test.name, outcome, rule=rule, is_denied=test.op == FAILS)
        return graph

    def is_recursive(self, stratum: Sequence[str]) -> bool:
        return len(stratum) > 1 or self.needs.has_edge(stratum[0], stratum[0])
