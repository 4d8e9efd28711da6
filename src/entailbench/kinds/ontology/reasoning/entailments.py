"""Derives the entailments of one root, as rows of `entailments.parquet`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

import pyarrow as pa

from entailbench.kinds.ontology.reasoning.roots import Root
from entailbench.logic.datalog.engine import Closure, Engine, Ground, TooLarge
from entailbench.logic.datalog.justify import Justification, justify
from entailbench.logic.datalog.rules import is_fully_compiled, member
from entailbench.logic.hermit.proofs import ProofChecker
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl import tags
from entailbench.logic.owl.ontology import Ontology, Subgraph, stated
from entailbench.logic.owl.terms import SUBCLASS, THING, TYPE, Fact, Term, functional
from entailbench.logic.theory import Claim
from entailbench.results import tables
from entailbench.results.tables import FLAG, INT, TEXT, TEXTS

ENTAILMENTS = tables.schema(
    root=TEXT,
    subject=TEXT,
    predicate=TEXT,
    object=TEXT,
    asserted=FLAG,
    depth=INT,
    complexity=INT,
    justifications=pa.list_(pa.list_(INT)),
    tags=TEXTS,
    universal=FLAG,
)
DISAGREEMENTS = tables.schema(root=TEXT, subject=TEXT, predicate=TEXT, object=TEXT, pellet=TEXT, hermit=TEXT)
Entailment = tuple[str, str, str, str, bool, int, int, list[Justification], list[str], bool]
JustifiedFacts = dict[Fact, list[Justification]]
INCONSISTENT, EMPTY = "subgraphs dropped as inconsistent", "classes dropped as they can have no member"
FACTS_REMEMBERED = 50_000
_ANYONE, _ANOTHER = "urn:entailbench:anyone", "urn:entailbench:another"


def indented_axioms(axioms: Sequence[Term]) -> str:
    return "".join(f"\n  {functional(axiom)}" for axiom in axioms)


class Deriver:
    """Derives entailments with the Datalog rules. A root that has to be left out is listed in `dropped`, by reason."""

    def __init__(self, ontology: Ontology, engine: Engine, hermit: HermiT, hops: int, max_justifications: int) -> None:
        self._ontology, self._engine, self._hermit, self._hops = ontology, engine, hermit, hops
        self._max_justifications = max_justifications
        self._checker = ProofChecker(hermit, ontology.axioms)
        self._partly_compiled = {i for i, axiom in enumerate(ontology.axioms) if not is_fully_compiled(axiom)}
        self._tag_of_axiom = lru_cache(None)(lambda i: tags.tag(ontology.axioms[i]))
        self._tag_string = lru_cache(None)(tags.tag_string)
        self._cached_minimal_proof = lru_cache(200_000)(self._minimal_proof)
        self._minimal: dict[Ground, set[Justification]] = {}  # Neighbouring subgraphs share most of their facts.
        arbitrary_individuals = [member(THING, _ANYONE), member(THING, _ANOTHER)]
        self._universal_facts = set(engine.saturate(engine.empty, arbitrary_individuals).facts)
        self._subclasses = stated(ontology.terms(ontology.tbox))
        self._universal_relations = {fact.relation for fact in self._universal_facts if _ANYONE in fact}
        self.dropped: dict[str, list[str]] = defaultdict(list)
        self.unchecked = 0

    def subgraph(self, root: Root) -> Subgraph:
        return self._engine.empty if root.is_class else self._ontology.subgraph(root.iri, self._hops)

    def justified(self, root: Root) -> JustifiedFacts | None:
        """Returns the facts that follow from the root's subgraph, with justifications, or None if it is dropped."""
        engine = self._engine
        try:
            closure = engine.saturate_class(root.iri) if root.is_class else engine.saturate(self.subgraph(root))
        except TooLarge:
            self.dropped["subgraphs dropped as too much follows from them"].append(root.iri)
            return None
        if closure.clashes:
            self._drop_as_inconsistent(root, closure)
            return None
        if len(self._minimal) > FACTS_REMEMBERED:
            self._minimal.clear()
        found = justify(closure, self._max_justifications, closure.facts.values(), minimal=self._minimal)
        return {fact: found[position] for fact, position in closure.facts.items()}

    def _drop_as_inconsistent(self, root: Root, closure: Closure) -> None:
        (found,) = justify(closure, 1, closure.clashes[:1]).values()
        axioms, extra = self._ontology.terms(found[0]), [Fact(_ANYONE, TYPE, root.iri).axiom()] if root.is_class else []
        with suppress(Undecided):
            axioms = self._hermit.conflict(axioms, extra)
        self.dropped[EMPTY if root.is_class else INCONSISTENT].append(f"{root.iri}, by{indented_axioms(axioms)}")

    def rows(self, root: Root, justified: JustifiedFacts) -> Iterator[Entailment]:
        """Yields a row of ENTAILMENTS for each of the root's facts."""
        asserted = self._subclasses if root.is_class else stated(self._ontology.terms(self.subgraph(root).assertions))
        for fact in sorted(justified):
            checked = dict(self._cached_minimal_proof(fact, ids) for ids in justified[fact])
            found, is_stated = sorted(checked, key=len), fact in asserted
            strings = [checked[ids] for ids in found]
            depth, complexity = tags.depth(len(found[0]), is_stated), max(map(len, strings))
            yield (root.iri, *fact, is_stated, depth, complexity, found, strings, self._is_universal(fact))

    def _minimal_proof(self, fact: Fact, ids: Justification) -> tuple[Justification, str]:
        """Returns the justification and its tags. Where the rules may be incomplete, HermiT removes spare axioms."""
        if len(ids) > 1 and not self._partly_compiled.isdisjoint(ids):
            try:
                ids = tuple(self._checker.minimal(Claim(fact), ids) or ids)
            except Undecided as error:
                error.require_repeatable()
                self.unchecked += 1
        return ids, self._tag_string(tuple(map(self._tag_of_axiom, ids)))

    def _is_universal(self, fact: Fact) -> bool:
        """Whether the fact would hold with any individual in place of its subject, or of its object."""
        if fact.relation not in self._universal_relations:
            return False
        subject, link, target = fact
        if link in (TYPE, SUBCLASS):
            return (_ANYONE, TYPE, target) in self._universal_facts
        ends = [(_ANYONE, _ANYONE if subject == target else _ANOTHER), (_ANYONE, target), (subject, _ANYONE)]
        return any((a, link, b) in self._universal_facts for a, b in ends)
