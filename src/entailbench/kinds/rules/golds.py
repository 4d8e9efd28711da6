"""Decides which questions a rule base settles, and what their answers are."""

from collections import Counter, defaultdict
from functools import cache, lru_cache

from entailbench.kinds.rules.question import Form
from entailbench.logic.sat.formulas import (
    ANY,
    IF,
    Formula,
    about,
    atoms_of,
    cases_of,
    is_literal,
    literal,
    literal_parts,
    value_of,
)
from entailbench.logic.sat.rulebase import Case, RuleBase
from entailbench.logic.sat.solver import SatSolver

LAWS_REMEMBERED = 100_000


class Golds:
    def __init__(self, base: RuleBase) -> None:
        self.base = base
        self._values = base.values | {literal(case.id, cue): True for case in base.cases.values() for cue in case.cues}
        self._rules_about: dict[Formula, list[SatSolver]] = defaultdict(list)
        for rule in base.rules:
            alone = SatSolver([rule])
            for atom in atoms_of(rule):
                self._rules_about[atom].append(alone)
        self._literals = {literal(ANY, name, holds) for name in base.predicates for holds in (True, False)}
        self._no_rules, self.implied_by = SatSolver(), cache(lambda fact: base.implied([fact]))
        self.holds_always = lru_cache(LAWS_REMEMBERED)(self._holds_always)
        self.takes_one_rule = lru_cache(LAWS_REMEMBERED)(self._takes_one_rule)
        self._exception_to = cache(self._first_exception)

    def gold(self, form: Form) -> bool | None:
        """Returns the right answer, or None if the rule base does not settle it safely.

        A rule base seldom lists every law of its field. So that a model which knows more is never marked wrong, an
        inference is asked as invalid only if a real case is a counterexample.
        """
        if not form.is_inference:
            is_known = all(atom in self._values for atom in atoms_of(form.claim))
            return value_of(form.claim, self._values) if is_known else None
        if any(case != ANY and name in self.base.cases[case].disputed for _, case, name in atoms_of(form.claim)):
            return None
        if self.holds_always(form.law):
            return True
        return False if self.counterexample(form) else None

    def counterexample(self, form: Form) -> Case | None:
        """Returns a case that breaks the inference's law, if any. If the inference names a case, no other counts."""
        (case,) = cases_of(form.claim)
        if case == ANY:
            return self._exception_to(form.law)
        return self.base.cases[case] if value_of(about(case, form.law), self._values) is False else None

    def _holds_always(self, law: Formula) -> bool:
        if law[0] == IF and is_literal(law[1]) and is_literal(law[2]) and law[1] in self._literals:
            _, name, holds = literal_parts(law[2])
            return self.implied_by(law[1]).get(name) == holds
        return self.base.solver.entails([], law)

    def _takes_one_rule(self, law: Formula) -> bool:
        """A law that needs no rule counts too. No rule forces a predicate, so a helpful one has two of the law's."""
        sharing = Counter(alone for atom in atoms_of(law) for alone in self._rules_about[atom])
        if len(atoms_of(law)) == 2 and is_literal(law[1]) and is_literal(law[2]) and 2 not in sharing.values():
            return False
        return any(alone.entails([], law) for alone in (self._no_rules, *sharing))

    def _first_exception(self, law: Formula) -> Case | None:
        cases = self.base.cases.values()
        return next((case for case in cases if value_of(about(case.id, law), self._values) is False), None)
