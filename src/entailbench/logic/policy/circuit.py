"""Puts a policy to a SAT solver. A number becomes one variable for each of its cuts: "the value is at most this"."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from pysat.card import CardEnc
from pysat.solvers import Solver

from entailbench.logic.policy.policy import Case, Policy, Value, cuts_of
from entailbench.logic.sat.conditions import ALL, HOLDS, Condition

TRUE = 1


class Circuit:
    """A solver with gates. Each method returns the literal that is true just when its gate is."""

    def __init__(self) -> None:
        self._solver, self._top = Solver("minisat22", [[TRUE]]), TRUE
        self._gates: dict[tuple[int, ...], int] = {}

    def variable(self) -> int:
        self._top += 1
        self._solver.add_clause([self._top, TRUE])  # A variable that is in no clause would be missing from models.
        return self._top

    def require(self, *literals: int) -> None:
        """Adds the demand that at least one of the literals holds."""
        self._solver.add_clause(list(literals))

    def require_at_most_one(self, literals: Sequence[int]) -> None:
        if len(literals) > 1:
            encoding = CardEnc.atmost(list(literals), 1, top_id=self._top)
            self._top = max(self._top, encoding.nv)
            self._solver.append_formula(encoding.clauses)

    def all_of(self, literals: Iterable[int]) -> int:
        parts = tuple(sorted(set(literals) - {TRUE}))
        if len(parts) < 2 or -TRUE in parts:
            return -TRUE if -TRUE in parts else parts[0] if parts else TRUE
        if parts not in self._gates:
            gate = self._gates[parts] = self.variable()
            self._solver.append_formula([[gate, *(-part for part in parts)], *([-gate, part] for part in parts)])
        return self._gates[parts]

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of(-literal for literal in literals)

    def differ(self, first: int, second: int) -> int:
        return self.any_of([self.all_of([first, -second]), self.all_of([-first, second])])

    def allows(self, assumptions: Sequence[int]) -> bool:
        return bool(self._solver.solve(assumptions))

    def model(self) -> list[int]:
        """After `allows` said yes, returns a literal for each variable, in order."""
        return list(self._solver.get_model())

    def core(self) -> set[int]:
        """After `allows` said no, returns some of the assumptions that cannot all hold."""
        return set(self._solver.get_core() or ())


class World:
    """One case in a circuit: `bits` for its inputs, and a literal for each of its `outcomes`.

    `switches` has a literal for any rule that can be switched off. If not `is_decided`, the outcomes are left free.
    """

    def __init__(
        self, policy: Policy, circuit: Circuit, switches: Mapping[str, int] | None = None, is_decided: bool = True
    ) -> None:
        self.policy, self.circuit, self._switches = policy, circuit, switches or {}
        sizes = {name: len(policy.scales[name].cuts) if name in policy.scales else 1 for name in policy.inputs}
        self.bits = {name: [circuit.variable() for _ in range(size)] for name, size in sizes.items()}
        for lower, higher in (pair for bits in self.bits.values() for pair in pairwise(bits)):
            circuit.require(-lower, higher)
        self.outcomes = {name: -TRUE if is_decided else circuit.variable() for name in policy.outcomes}
        for stratum in policy.strata if is_decided else ():
            for outcome in stratum * len(stratum):  # A circle is unrolled, so that no outcome can rest on itself.
                applying = (
                    [self.meets(rule.body), self._switches.get(rule.id, TRUE)] for rule in policy.givers[outcome]
                )
                self.outcomes[outcome] = circuit.any_of(map(circuit.all_of, applying))

    def require_limits(self) -> None:
        for _, body, head in self.policy.limits:
            self.circuit.require(-self.meets(body), self.meets(head))

    def meets(self, condition: Condition) -> int:
        if not condition.name:
            gate = self.circuit.all_of if condition.op == ALL else self.circuit.any_of
            return gate(map(self.meets, condition.parts))
        if not condition.is_comparison:
            literal = self.outcomes.get(condition.name) or self.bits[condition.name][0]
            return literal if condition.op == HOLDS else -literal
        cuts = cuts_of(condition, self.policy.scales[condition.name].step)
        *below, upper = (self.at_most(condition.name, cut) for cut in cuts)
        within = self.circuit.all_of([upper, *(-literal for literal in below)])
        return within if condition.op in ("<=", "<", "=") else -within

    def at_most(self, name: str, cut: Decimal) -> int:
        scale = self.policy.scales[name]
        if not scale.low <= cut < scale.high:
            return TRUE if cut >= scale.high else -TRUE
        return self.bits[name][bisect_left(scale.cuts, cut)]

    def has(self, name: str, value: Value) -> list[int]:
        """Returns the literals that give the input this value."""
        bits = self.bits[name]
        if isinstance(value, bool):
            return [bits[0] if value else -bits[0]]
        at = bisect_left(self.policy.scales[name].cuts, value)
        return [-bit for bit in bits[max(at - 1, 0) : at]] + bits[at : at + 1]

    def has_all(self, case: Case) -> list[int]:
        return [literal for name, value in case.items() for literal in self.has(name, value)]

    def span_in(self, model: Sequence[int], name: str) -> int:
        """Returns which of a number's spans the model puts it in. For a predicate, 0 is true and 1 is false."""
        return sum(model[bit - 1] < 0 for bit in self.bits[name])

    def case_in(self, model: Sequence[int]) -> dict[str, Value]:
        """Returns the model's inputs, with each number at the start of its span."""
        spans, scales = {name: self.span_in(model, name) for name in self.bits}, self.policy.scales
        return {name: scales[name].spans()[at][0] if name in scales else not at for name, at in spans.items()}
