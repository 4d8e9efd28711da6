"""Decides whether the whole source gives a fact that a question's context does not."""

from collections.abc import Sequence
from functools import cached_property

from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.datalog.matrices import WholeClosure
from entailbench.logic.datalog.rules import Rule, compile_rules, is_fully_compiled
from entailbench.logic.hermit.entailments import EntailmentFinder, Inconsistent
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import LITERAL, SUBCLASS, Fact, Term, class_of, make, walk

MOST_INDIVIDUALS, MOST_AXIOMS = 250, 2000  # For HermiT, which can take hours on a larger source.
_DATA_ASSERTION, _SOME_VALUE = "DataPropertyAssertion", Term(LITERAL)


def _with_values_merged(ontology: Ontology, lemmas: Sequence[Rule]) -> Ontology:
    """Replaces the data values that only assertions mention by one value. The rules cannot tell them apart."""
    others = [axiom for axiom in ontology.axioms if axiom.kind not in (_DATA_ASSERTION, "ObjectPropertyAssertion")]
    others += [atom[0] for lemma in lemmas for atom in (*lemma.body, lemma.head)]
    named = {part for term in others for part in walk(term) if part.kind == LITERAL}
    axioms = [
        make(one.kind, *one.args[:2], _SOME_VALUE) if one.kind == _DATA_ASSERTION and one.args[2] not in named else one
        for one in ontology.axioms
    ]
    return Ontology(axioms, ontology.labels)


class WholeSource:
    def __init__(self, plan: PartPlan) -> None:
        self._plan, self._ontology = plan, plan.ontology
        self._is_small = (
            len(self._ontology.individuals) <= MOST_INDIVIDUALS and len(self._ontology.axioms) <= MOST_AXIOMS
        )

    @cached_property
    def _engine(self) -> Engine:
        return self._plan.engine()

    @cached_property
    def _closure(self) -> WholeClosure:
        ontology = _with_values_merged(self._ontology, self._plan.lemmas)
        return WholeClosure(ontology, [*compile_rules(ontology.axioms), *self._plan.lemmas])

    @cached_property
    def _rules_are_complete(self) -> bool:
        return all(map(is_fully_compiled, self._ontology.axioms))

    def by_rules(self, fact: Fact) -> bool | None:
        """Says True if the rules derive the fact, and False if they do not and can miss none. Otherwise says None."""
        if fact.predicate == SUBCLASS:
            holds, is_complete = fact in self._engine.saturate_class(fact.subject).facts, not class_of(fact.object).args
        else:
            holds, is_complete = self._closure.holds(fact), self._closure.is_complete
        return holds or (False if is_complete and self._rules_are_complete else None)

    def verdicts(self, facts: Sequence[Fact], hermit: HermiT) -> dict[Fact, bool | None]:
        """Asks the rules about each fact, and then HermiT about the rest, if the source is small and consistent."""
        found = {fact: self.by_rules(fact) for fact in facts}
        if self._is_small and (rest := [fact for fact in facts if not found[fact]]):
            try:
                entailed = set(EntailmentFinder(hermit).entailed(self._ontology.axioms, rest))
                found |= {fact: fact in entailed for fact in rest}
            except (Undecided, Inconsistent) as error:
                if isinstance(error, Undecided) and self._plan.suite.skip_true_in_source:
                    error.require_repeatable()
                self._is_small = False
        return found
