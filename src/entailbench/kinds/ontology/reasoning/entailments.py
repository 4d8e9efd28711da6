"""Derives the entailments of one root, as rows of `entailments.parquet`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

import pyarrow as pa

from entailbench.kinds.ontology.reasoning.roots import Root
from entailbench.logic.datalog.engine import Closure, Engine, TooLarge
from entailbench.logic.datalog.justify import Justification, justify
from entailbench.logic.datalog.rules import is_compiled_whole, member
from entailbench.logic.hermit.proofs import ProofChecker
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl import tags
from entailbench.logic.owl.ontology import Ontology, Subgraph, stated
from entailbench.logic.owl.terms import SUBCLASS, THING, TYPE, Fact, Term, functional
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
INCONSISTENT, EMPTY = "subgraphs dropped as inconsistent", "classes dropped as they can have no member"
_ANYONE, _ANOTHER = "urn:entailbench:anyone", "urn:entailbench:another"


def listing(axioms: Sequence[Term]) -> str:
    return "".join(f"\n  {functional(axiom)}" for axiom in axioms)


class Deriver:
    """A root that gives no entailments is put in `dropped`, under the reason."""

    def __init__(self, ontology: Ontology, engine: Engine, hermit: HermiT, hops: int, most: int) -> None:
        self._ontology, self._engine, self._hermit, self._hops, self._most = ontology, engine, hermit, hops, most
        self._checker = ProofChecker(ontology, hermit, is_trusting=True)
        self._partial = {i for i, axiom in enumerate(ontology.axioms) if not is_compiled_whole(axiom)}
        self._letters = lru_cache(None)(lambda i: tags.tag(ontology.axioms[i]))
        self._tag_string = lru_cache(None)(tags.tag_string)
        self._checked = lru_cache(200_000)(self._check)
        self._of_all = set(engine.saturate(engine.empty, [member(THING, _ANYONE), member(THING, _ANOTHER)]).facts)
        self._subclasses = stated(ontology.terms(ontology.tbox))
        self._all_relations = {fact.relation for fact in self._of_all if _ANYONE in fact}
        self.dropped: dict[str, list[str]] = defaultdict(list)
        self.unchecked = 0

    def subgraph(self, root: Root) -> Subgraph:
        return self._engine.empty if root.is_class else self._ontology.subgraph(root.iri, self._hops)

    def justified(self, root: Root) -> dict[Fact, list[Justification]] | None:
        try:
            closure = (
                self._engine.about_class(root.iri) if root.is_class else self._engine.saturate(self.subgraph(root))
            )
        except TooLarge:
            self.dropped["subgraphs dropped as too much follows from them"].append(root.iri)
            return None
        if closure.clashes:
            self._note_conflict(root, closure)
            return None
        found = justify(closure, self._most, closure.facts.values())
        return {fact: found[position] for fact, position in closure.facts.items()}

    def _note_conflict(self, root: Root, closure: Closure) -> None:
        (found,) = justify(closure, 1, closure.clashes[:1]).values()
        axioms, extra = self._ontology.terms(found[0]), [Fact(_ANYONE, TYPE, root.iri).axiom()] * root.is_class
        with suppress(Undecided):
            axioms = self._hermit.conflict(axioms, extra)
        self.dropped[EMPTY if root.is_class else INCONSISTENT].append(f"{root.iri}, by{listing(axioms)}")

    def rows(self, root: Root, justified: Mapping[Fact, list[Justification]]) -> Iterator[Entailment]:
        asserted = self._subclasses if root.is_class else stated(self._ontology.terms(self.subgraph(root).assertions))
        for fact in sorted(justified):
            checked = dict(self._checked(fact, ids) for ids in justified[fact])
            found, is_stated = sorted(checked, key=len), fact in asserted
            strings = [checked[ids] for ids in found]
            depth, complexity = tags.depth(len(found[0]), is_stated), max(map(len, strings))
            yield (root.iri, *fact, is_stated, depth, complexity, found, strings, self._is_universal(fact))

    def _check(self, fact: Fact, ids: Justification) -> tuple[Justification, str]:
        """Where the rules may be incomplete, only HermiT can tell whether an axiom is spare."""
        if len(ids) > 1 and not self._partial.isdisjoint(ids):
            try:
                ids = tuple(self._checker.proof_of(fact, ids) or ids)
            except Undecided:
                self.unchecked += 1
        return ids, self._tag_string(tuple(map(self._letters, ids)))

    def _is_universal(self, fact: Fact) -> bool:
        """Whether it would hold of anything in place of its subject, or of its object."""
        if fact.relation not in self._all_relations:
            return False
        subject, link, target = fact
        if link in (TYPE, SUBCLASS):
            return (_ANYONE, TYPE, target) in self._of_all
        ends = [(_ANYONE, _ANYONE if subject == target else _ANOTHER), (_ANYONE, target), (subject, _ANYONE)]
        return any((a, link, b) in self._of_all for a, b in ends)
