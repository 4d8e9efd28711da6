"""Loads a policy, and puts its outcomes and results in the order in which they are decided."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache

import networkx

from entailbench.core.errors import UserError, suggestion
from entailbench.logic.policy.decisions import Decisions, Limit
from entailbench.logic.policy.declarations import Declarations
from entailbench.logic.policy.inputs import Input, scale
from entailbench.logic.policy.results import Row, Tables
from entailbench.logic.sat.conditions import ALWAYS, ANY_OF, FAILS, HOLDS, Condition, joined
from entailbench.logic.sat.expressions import CATEGORY, DATE, FLAG, Expr, day_of
from entailbench.logic.sat.rule_files import Document, Origins, check_vocabulary
from entailbench.logic.sat.written_rules import WrittenRule, written_rules

Giver = WrittenRule | Row
MOST_RULES, LARGEST_CYCLE = 2000, 30


class Policy(Decisions):
    """An implication that gives no outcome is a limit on inputs, or else one of the `bans`."""

    def __init__(self, document: Document, origins: Origins, tables: Tables | None = None) -> None:
        self.document, self.origins, self.tables = document, origins, (tables := tables or Tables())
        self.file = next(iter(origins.values()), None) or tables.results[0].place
        has_results = document.results or tables.results
        needed = ("predicates", "rules", "outcomes") if document.outcomes or not has_results else ()
        check_vocabulary(document, origins, self.file, needed)
        if len(document.rules) > MOST_RULES:
            raise UserError(f"{self.file} has over {MOST_RULES:,} rules. Make a suite of each part of the policy.")
        self.outcomes = list(dict.fromkeys(document.outcomes))
        for name in (name for name in self.outcomes if name not in document.predicates):
            raise UserError(
                f"{self.file}: `outcomes` has {name}, which is no predicate{suggestion(name, document.predicates)}"
            )
        declared = Declarations(document, origins, tables)
        self.types, self.values, self.results = declared.types, declared.values, declared.results
        self.rules = written_rules(document, origins, declared.parser)
        self._require_unique_ids()
        self.givers = {name: [] for name in self.outcomes}
        self.limits = list(self._stated_limits(declared))
        self.bans: list[Limit] = []
        for rule in self.rules:
            for body, head in rule.implications():
                if head.op == HOLDS and head.name in self.givers and not rule.exclusive:
                    self.givers[head.name].append(rule)
                else:
                    is_ban = head.name in self.givers or (rule.exclusive and body.name in self.givers)
                    (self.bans if is_ban else self.limits).append((rule, body, head))
        flags = {name: Input(FLAG) for name in declared.flags if name not in self.givers}
        self.inputs = dict(self._valued_inputs()) | flags
        self.needs = self._dependencies()
        self.strata = self._strata()
        self.inputs_of = cache(self._inputs_of)

    def givers_of(self, name: str) -> Sequence[Giver]:
        return self.results[name].every_row if name in self.results else self.givers[name]

    def tests(self) -> Iterator[tuple[Giver, Condition]]:
        """Yields each test of each rule, row and limit."""
        owners: list[Giver] = [*self.rules, *(row for result in self.results.values() for row in result.rows)]
        bodies = [(one, one.body) for one in owners]
        bodies += [(rule, head) for rule, body, head in self.limits if body is ALWAYS]
        return ((owner, test) for owner, body in bodies for _, test in body.leaves())

    def formulas(self) -> Iterator[tuple[Giver, Expr]]:
        """Yields each result's values, and the sides of each comparison that is not of one name with a bound."""
        yield from ((row, row.value) for result in self.results.values() for row in result.every_row)
        yield from ((owner, side) for owner, test in self.tests() if test.bound is None for side in test.sides)

    def _require_unique_ids(self) -> None:
        places = {rule.id: rule.place for rule in self.rules}
        for row in (row for result in self.results.values() for row in result.every_row):
            if places.setdefault(row.id, row.place) != row.place:
                raise UserError(f"{row.place} has the same id as {places[row.id]}. Rename one.")

    def _stated_limits(self, declared: Declarations) -> Iterator[Limit]:
        for number, entry in enumerate(self.document.limits):
            place = f"{self.origins['limits', number]}: limit {number + 1}"
            limit = declared.parser.parse(entry, place)
            yield WrittenRule(f"limit {number + 1}", place, then=(limit,)), ALWAYS, limit
        for name, limits in self.tables.limits.items():
            if name not in (*self.results, *self.document.numbers, *self.document.categories):
                limit = joined(ANY_OF, limits)
                yield WrittenRule(f"the values of {name}", self.file, then=(limit,)), ALWAYS, limit

    def _valued_inputs(self) -> Iterator[tuple[str, Input]]:
        tests = defaultdict[str, list[Condition]](list)
        computed = {name for _, formula in self.formulas() for name in formula.names}
        for _, test in self.tests():
            tests[test.name] += [] if test.bound is None else [test]
        for name, kind in ((name, kind) for name, kind in self.types.items() if name not in self.results):
            if kind == CATEGORY:
                yield name, Input(kind, range(len(self.values[name])), values=self.values[name])
                continue
            entry = self.document.numbers.get(name) or self.document.dates.get(name)
            ends = (
                list(map(day_of if kind == DATE else Decimal, entry.range)) if entry else self.tables.columns[name].ends
            )
            yield name, scale(kind, ends, tests[name], name in computed)

    def _dependencies(self) -> "networkx.DiGraph[str]":
        """Returns a graph with an edge from each outcome or result to those that use it, and the rule that does."""
        graph: networkx.DiGraph[str] = networkx.DiGraph()
        graph.add_nodes_from([*self.outcomes, *self.results])
        for outcome, rules in self.givers.items():
            for rule, test in ((one, test) for one in rules for _, test in one.body.leaves()):
                for name in filter(graph.has_node, test.names):
                    if test.op == FAILS or not graph.has_edge(name, outcome):
                        graph.add_edge(name, outcome, rule=rule, is_denied=test.op == FAILS)
        for result in self.results.values():
            graph.add_edges_from(((name, result.name) for name in result.names if name in graph), is_denied=False)
        return graph

    def _strata(self) -> list[list[str]]:
        groups = networkx.condensation(self.needs)
        order = networkx.lexicographical_topological_sort(groups, key=lambda node: min(groups.nodes[node]["members"]))
        strata = [sorted(groups.nodes[node]["members"]) for node in order]
        for stratum in filter(self.is_recursive, strata):
            for name in filter(self.results.__contains__, stratum):
                circle = " and ".join(stratum)
                raise UserError(f"{self.results[name].place} depends on itself, by {circle}. Break the circle.")
            if len(stratum) > LARGEST_CYCLE:
                raise UserError(
                    f"{self.file}: over {LARGEST_CYCLE} outcomes, such as {stratum[0]}, depend on each other in a "
                    "circle. Break it."
                )
        return strata

    def is_recursive(self, stratum: Sequence[str]) -> bool:
        return len(stratum) > 1 or self.needs.has_edge(stratum[0], stratum[0])

    def _inputs_of(self, name: str) -> list[str]:
        """Returns the inputs that an outcome or result rests on, in the policy's order. An input rests on itself."""
        if name in self.inputs:
            return [name]
        used: set[str] = set()
        for one in (name, *networkx.ancestors(self.needs, name)):
            used.update(
                *([self.results[one].names] if one in self.results else (r.body.names for r in self.givers[one]))
            )
        return [one for one in self.inputs if one in used]
