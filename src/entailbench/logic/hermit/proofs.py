"""Checks proofs with HermiT, and cuts them down until no axiom is spare."""

from collections.abc import Sequence

from entailbench.logic.hermit.reasoner import HermiT, denials
from entailbench.logic.hermit.small_models import SmallModels
from entailbench.logic.owl import terms
from entailbench.logic.owl.modules import may_entail
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, LITERAL, PROPERTY, SUBCLASS, TYPE, Fact, Term
from entailbench.logic.subsets import minimise, without_spares

SHORT_PROOF = 24  # Up to this length, leaving out each axiom in turn takes fewer tests than bisecting.


def _is_one_chain(axioms: Sequence[Term], fact: Fact) -> bool:
    """Says whether the axioms are one path of plain facts from the subject to the object, so that all are needed."""
    facts = [terms.fact_of(axiom) for axiom in axioms]
    steps = {one.subject: one.object for one in facts if one and one.predicate in (TYPE, SUBCLASS)}
    at, count = fact.subject, 0
    while at != fact.object and at in steps:
        at, count = steps.pop(at), count + 1
    return at == fact.object and count == len(axioms)


class ProofChecker:
    """Checks and minimises proofs. Proofs that differ only in the names of their individuals are checked once."""

    def __init__(self, ontology: Ontology, hermit: HermiT, is_trusting: bool = False) -> None:
        """If `is_trusting`, the checker takes each proof to be sound, and only removes spare axioms."""
        self._ontology, self._hermit, self._is_trusting = ontology, hermit, is_trusting
        self._small_models = SmallModels()
        self._shapes: dict[tuple[object, ...], list[int] | None] = {}
        self._skeletons: dict[object, int] = {}
        self._parts: dict[int, tuple[int, tuple[object, ...], tuple[str, ...], bool]] = {}

    def proof_of(self, fact: Fact, proof: Sequence[int], holds: bool = True) -> list[int] | None:
        """Returns a minimal part of the proof that entails the fact (refutes it, if not `holds`), or else None."""
        parts = [self._parts.get(i) or self._split(i) for i in proof]
        # Names and strings are replaced by numbers, except names in class expressions and strings that axioms compare.
        names: dict[object, object] = {name: name for part in parts for name in part[2]}
        texts_matter = any(part[3] for part in parts) or bool(terms.class_of(fact.object).args)
        ends = {SUBCLASS: (), TYPE: fact[:1]}.get(fact.predicate, fact[::2])
        shape: list[object] = [holds, fact if fact.predicate == SUBCLASS else (fact.predicate, fact.relation)]
        for skeleton, members, _, _ in [(-1, ends, (), False), *parts]:
            shape.append(skeleton)
            shape += [m if texts_matter and type(m) is Term else names.setdefault(m, len(names)) for m in members]
        if (key := tuple(shape)) not in self._shapes:
            self._shapes[key] = self._needed_positions(self._ontology.terms(proof), fact, holds)
        positions = self._shapes[key]
        return None if positions is None else sorted([proof[position] for position in positions])

    def _split(self, i: int) -> tuple[int, tuple[object, ...], tuple[str, ...], bool]:
        """Splits axiom `i` into a skeleton, and the individuals and strings that are its direct arguments.

        Returns the skeleton's number, those arguments, the individuals nested in the skeleton, and whether the skeleton
        constrains data values.
        """
        axiom = self._ontology.axioms[i]
        fillers = [a for a in axiom.args if a.kind == INDIVIDUAL or (a.kind == LITERAL and a.args == (terms.STRING,))]
        skeleton = tuple(arg.kind if arg in fillers else arg for arg in axiom.args)
        inner = [part for arg in skeleton if isinstance(arg, Term) for part in terms.walk(arg)]
        self._parts[i] = (
            self._skeletons.setdefault((axiom.kind, skeleton), len(self._skeletons)),
            tuple(arg.value if arg.kind == INDIVIDUAL else arg for arg in fillers),
            tuple(terms.iris(inner, INDIVIDUAL)),
            any(part.kind in (LITERAL, terms.DATATYPE) and part != terms.ANY_VALUE for part in inner),
        )
        return self._parts[i]

    def _needed_positions(self, axioms: list[Term], fact: Fact, holds: bool) -> list[int] | None:
        extra = denials([fact]) if holds else [fact.axiom()]
        counterexample = extra
        if holds and fact.predicate not in (TYPE, SUBCLASS):  # This has fewer names than HermiT's form of the denial.
            counterexample = [fact.axiom()._replace(kind="NegativeObjectPropertyAssertion")]
        seeds = [Term(CLASS, (), fact.subject)] if fact.predicate == SUBCLASS else []
        goal = terms.class_of(fact.object) if fact.predicate in (TYPE, SUBCLASS) else Term(PROPERTY, (), fact.relation)

        def suffices(positions: list[int]) -> bool:
            some = [axioms[position] for position in positions]
            if len(some) < len(axioms) and self._small_models.exists([*some, *counterexample]):
                return False
            if holds and not goal.args and len(some) <= SHORT_PROOF and not may_entail(some, seeds, goal):
                return False
            return not self._hermit.consistent([*some, *extra])

        kept = list(range(len(axioms)))
        if not (self._is_trusting or suffices(kept)):
            return None
        if len(kept) > SHORT_PROOF:
            if holds and _is_one_chain(axioms, fact):
                return kept
            return minimise(kept, suffices)
        return without_spares(kept, suffices)
