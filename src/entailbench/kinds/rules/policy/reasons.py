"""Says why a case gets its answer: by which rules and facts it is given, or what stops each rule for it."""

from collections.abc import Sequence

from entailbench.logic.policy.evaluation import applying, meets
from entailbench.logic.policy.inputs import Case
from entailbench.logic.policy.policy import Giver, Policy
from entailbench.logic.policy.results import Result, Row
from entailbench.logic.sat.conditions import ALL, Condition


def rows_giving(values: Case, result: Result) -> list[Row]:
    return applying(values, result) or ([result.default] if result.default else [])


class Reasons:
    """`rules` and `facts` settle the answer to a decided case. `depth` is the longest chain of rules among them."""

    def __init__(self, policy: Policy, values: Case, shown: Case, asked: str) -> None:
        self._policy, self._values, self._shown = policy, values, shown
        self.rules: dict[Giver, str] = {}  # Each with the outcome or result that it is for.
        self.facts: dict[str, None] = {}
        self._depths: dict[str, int] = {}
        self.depth = self._explain(asked)

    def _explain(self, name: str) -> int:
        policy = self._policy
        if name not in self._depths:
            self._depths[name] = 0
            if result := policy.results.get(name):
                rows = rows_giving(self._values, result)
                names = [*(one for row in rows for one in row.value.names), *result.tested]
                self.rules |= dict.fromkeys(rows, name)
            else:
                rules = self._rules_for(name)
                names = [one for rule in rules for test in self._deciding(rule.body) for one in test.names]
                self.rules |= dict.fromkeys(rules, name)
            self.facts |= dict.fromkeys(one for one in names if one in policy.inputs)
            self._depths[name] = 1 + max((self._explain(one) for one in names if one in policy.needs), default=0)
        return self._depths[name]

    def _rules_for(self, outcome: str) -> Sequence[Giver]:
        """In a circle, every rule that applies is given, as one may rest on the outcome."""
        policy, rules = self._policy, self._policy.givers[outcome]
        if not self._values[outcome]:
            return rules
        rules = [rule for rule in rules if meets(self._values, rule.body)]
        is_circular = any(outcome in own and policy.is_recursive(own) for own in policy.strata)
        return rules if is_circular else [min(rules, key=lambda rule: self._missing(self._deciding(rule.body)))]

    def _missing(self, tests: Sequence[Condition]) -> int:
        return sum(name not in self._shown and name in self._policy.inputs for test in tests for name in test.names)

    def _deciding(self, condition: Condition) -> list[Condition]:
        """Returns tests that settle the condition's value, with as few missing facts among them as it can."""
        if condition.name:
            return [condition]
        holds = meets(self._values, condition)
        if holds == (condition.op == ALL):
            return [test for part in condition.parts for test in self._deciding(part)]
        options = [self._deciding(part) for part in condition.parts if meets(self._values, part) == holds]
        return min(options, key=self._missing)


def deciding_rules(policy: Policy, first: Case, second: Case, asked: str) -> list[Giver]:
    """Returns the rules and rows that make the answers to two decided cases differ."""
    found: dict[Giver, None] = {}
    for name in (waiting := [asked]):  # The list grows.
        if result := policy.results.get(name):
            rows = [rows_giving(values, result) for values in (first, second)]
            own: Sequence[Giver] = [
                row for row in (*rows[0], *rows[1]) if row.value.names or not (row in rows[0] and row in rows[1])
            ]
        else:
            own = [rule for rule in policy.givers[name] if meets(first, rule.body) != meets(second, rule.body)]
        for rule in own:
            found[rule] = None
            used = dict.fromkeys([*rule.body.names, *(rule.value.names if isinstance(rule, Row) else ())])
            waiting += [one for one in used if one in policy.needs and first[one] != second[one] and one not in waiting]
    return list(found)
