"""Says whether some facts of a case force its answer, whatever the others are."""

import threading
from collections.abc import Collection, Sequence
from functools import cache

from entailbench.logic.policy.cases import granted, wish_for
from entailbench.logic.policy.decisions import Decisions
from entailbench.logic.policy.evaluation import decided, telling_codes
from entailbench.logic.policy.inputs import Case, Value
from entailbench.logic.policy.solver import Solver, Term, World

MOST_HIDDEN_VALUES = 32  # An input can be withheld only if so few of its values do all that it can.


class Judge:
    """One policy's solver. Hold the `lock` while you ask it."""

    def __init__(self, policy: Decisions) -> None:
        self.policy, self.lock, self.world = policy, threading.Lock(), World(policy, Solver())
        self.world.require_limits()
        self.is_idle = cache(self._is_idle)

    def _is_idle(self, hidden: str, asked: str) -> Term:
        """Returns when the answer is the same for each value of the hidden input that the other facts allow."""
        world, solver, terms = self.world, self.world.solver, []
        for code in telling_codes(self.policy.inputs[hidden]):
            copy = World(self.policy, solver, {**world.inputs, hidden: world.new_input(hidden)})
            solver.require(copy.has_code(hidden, code))
            is_same = solver.all_of([copy.values[asked].is_defined, solver.denial(copy.differs_from(world, asked))])
            terms.append(solver.any_of([solver.denial(copy.is_allowed), is_same]))
        return solver.named(solver.all_of([world.values[asked].is_defined, *terms]))


class Question:
    """Asks one outcome or result of a whole case. The `hidden` input, if any, cannot be looked up.

    `answer` is the case's own. If it is not `is_decidable`, the right answer is that the hidden input is needed.
    """

    def __init__(self, judge: Judge, case: Case, asked: str, hidden: str | None = None) -> None:
        self._world, self._solver, self.case, self._asked, self.hidden = (
            judge.world,
            judge.world.solver,
            case,
            asked,
            hidden,
        )
        self.answer = decided(judge.policy, case)[asked]
        self._doubt = self._solver.denial(self._world.has_answer(asked, self.answer))  # What must be ruled out.
        self.is_decidable = True
        if hidden and not self.is_forced(case):
            self.is_decidable, self._doubt = False, judge.is_idle(hidden, asked)

    def _demands(self, looked_up: Collection[str]) -> list[Term]:
        known = {name: self.case[name] for name in looked_up if name != self.hidden}
        return [*self._world.has_all(known), self._doubt]

    def is_forced(self, looked_up: Collection[str]) -> bool:
        """Says whether these look-ups force the right answer.

        That a case cannot be decided is forced once the hidden fact was asked for, and no further fact could settle it.
        """
        return (self.is_decidable or self.hidden in looked_up) and not self._solver.allows(self._demands(looked_up))

    def rival(self, looked_up: Collection[str]) -> tuple[Case, Value] | None:
        """Returns a case that fits the look-ups and has another right answer, and that answer, if there is one.

        It is as like the real case as it can be.
        """
        demands, policy = self._demands(looked_up), self._world.policy
        if not self._solver.allows(demands):
            return None
        wishes = [wish_for(self._world, name, [own.code(self.case[name])]) for name, own in policy.inputs.items()]
        codes = granted(self._solver, demands, wishes)
        case = {name: own.value(code) for (name, own), code in zip(policy.inputs.items(), codes, strict=True)}
        return case, decided(policy, case)[self._asked]

    def spare_count(self, looked_up: Sequence[str | None]) -> int:
        """Counts the look-ups after those that force the answer. None stands for a faulty call."""
        names = (list(filter(None, looked_up[:count])) for count in range(len(looked_up) + 1))
        count = next((at for at, own in enumerate(names) if self.is_forced(own)), len(looked_up))
        return sum(name is not None for name in looked_up[count:])
