"""Says why a case gets its answer: by which rules and facts an outcome is given, or what stops each rule for it."""

from entailbench.logic.policy.evaluation import meets
from entailbench.logic.policy.policy import Case, Policy
from entailbench.logic.sat.conditions import ALL, Condition
from entailbench.logic.sat.written_rules import WrittenRule


class Reasons:
    """`rules` and `facts` settle the outcome of a decided case. `depth` is the longest chain of rules among them."""

    def __init__(self, policy: Policy, values: Case, shown: Case, outcome: str) -> None:
        self._policy, self._values, self._shown = policy, values, shown
        self.rules: dict[WrittenRule, None] = {}
        self.facts: dict[str, None] = {}
        self._depths: dict[str, int] = {}
        self.depth = self._explain(outcome)

    def _explain(self, outcome: str) -> int:
        if outcome not in self._depths:
            self._depths[outcome], rules = 0, self._policy.givers[outcome]
            if self._values[outcome]:  # In a circle, every rule that applies is given, as one may rest on the outcome.
                rules = [rule for rule in rules if meets(self._values, rule.body)]
                is_circular = any(outcome in own and self._policy.is_recursive(own) for own in self._policy.strata)
                rules = rules if is_circular else [min(rules, key=lambda rule: self._missing(rule.body))]
            self.rules |= dict.fromkeys(rules)
            names = [test.name for rule in rules for test in self._deciding(rule.body)]
            self.facts |= dict.fromkeys(name for name in names if name not in self._policy.givers)
            self._depths[outcome] = 1 + max((self._explain(n) for n in names if n in self._policy.givers), default=0)
        return self._depths[outcome]

    def _missing(self, condition: Condition) -> int:
        names = (test.name for test in self._deciding(condition))
        return sum(name not in self._shown and name not in self._policy.givers for name in names)

    def _deciding(self, condition: Condition) -> list[Condition]:
        """Returns tests that settle the condition's value, with as few missing facts among them as it can."""
        if condition.name:
            return [condition]
        holds = meets(self._values, condition)
        if holds == (condition.op == ALL):
            return [test for part in condition.parts for test in self._deciding(part)]
        options = [self._deciding(part) for part in condition.parts if meets(self._values, part) == holds]
        return min(
            options, key=lambda own: sum(t.name not in self._shown and t.name not in self._policy.givers for t in own)
        )


def deciding_rules(policy: Policy, first: Case, second: Case, outcome: str) -> list[WrittenRule]:
    """Returns the rules that apply to just one of two decided cases, and so make the outcome differ."""
    found: dict[WrittenRule, None] = {}
    for name in (waiting := [outcome]):  # The list grows.
        for rule in (rule for rule in policy.givers[name] if meets(first, rule.body) != meets(second, rule.body)):
            found[rule] = None
            used = dict.fromkeys(test.name for _, test in rule.body.leaves() if test.name in policy.givers)
            waiting += [other for other in used if first[other] != second[other] and other not in waiting]
    return list(found)
