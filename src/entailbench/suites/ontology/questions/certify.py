"""HermiT's check of every answer, on the question's own context. What it does not confirm is dropped."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from entailbench.progress import Progress
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.owl.terms import TYPE, Fact, Term
from entailbench.suites.ontology.questions.question import REFUTED, UNDETERMINED, Question
from entailbench.suites.ontology.reasoning import tags
from entailbench.suites.ontology.reasoning.hermit import HermiT, Undecided, denials
from entailbench.suites.ontology.reasoning.proofs import ProofChecker


class Rejected(Exception):
    """The message is the reason, as it appears in the funnel."""


class Certifier:
    def __init__(self, ontology: Ontology, hermit: HermiT, hops: int, ternary: bool) -> None:
        self._ontology, self._hermit, self._hops, self._ternary = ontology, hermit, hops, ternary
        self._checker = ProofChecker(ontology, hermit)
        self.dropped: dict[str, list[str]] = defaultdict(list)

    def take(self, units: Iterable[Sequence[Question]], wanted: int) -> list[Question]:
        """Certify units in order until there are enough questions."""
        kept: list[Question] = []
        progress = Progress("Certified", wanted)
        for unit in units:
            if len(kept) + len(unit) > wanted:
                continue
            try:
                kept += self.certify(unit)
                progress.advance(len(unit))
            except (Rejected, Undecided) as reason:
                names = (f"{q.root}: {q.subject} {q.predicate} {q.object or '?'}" for q in unit)
                self.dropped[str(reason) or "HermiT ran out of time or memory"] += names
        return kept

    def certify(self, unit: Sequence[Question]) -> list[Question]:
        """An inconsistent context entails everything, so it fails a near miss's or a non-member's test."""
        true, *misses = unit
        subgraph = self._ontology.subgraph(true.root, self._hops)
        ids = self._ontology.tbox + subgraph.assertions
        context = self._ontology.terms(ids)
        outside = [miss.facts[0] for miss in misses]
        if true.object is None:
            everything = subgraph.classes if true.predicate == TYPE else subgraph.individuals
            outside = [Fact(true.subject, true.predicate, one) for one in everything if one not in true.members]
        # Each fact is unprovable if all can be denied at once. If not, a case split may be the only cause.
        if not self._hermit.consistent([*context, *denials(outside)]):
            if not self._hermit.consistent(context):
                raise Rejected("the context is inconsistent")
            if next(self._hermit.entailed_among(context, outside), None):
                raise Rejected("HermiT proves a fact that the rules missed")
        if not all(self._hermit.entails(context, fact) for fact in true.facts):
            raise Rejected("HermiT does not confirm the fact")
        true = self._with_proofs(true, ids, self._ontology.stated(subgraph))
        return [true, *(self._near_miss(miss, true, ids, context) for miss in misses)]

    def _with_proofs(self, true: Question, ids: Sequence[int], stated: set[Fact]) -> Question:
        proofs = [
            self._minimal(proof, denials([fact]), ids) for fact, proof in zip(true.facts, true.proofs, strict=True)
        ]
        depth, proof = max(
            (tags.depth(len(proof), fact in stated), proof) for fact, proof in zip(true.facts, proofs, strict=True)
        )
        letters = [tags.tag(axiom) for axiom in self._ontology.terms(proof)]
        return replace(true, proofs=proofs, depth=depth, tags=tags.tag_string(letters))

    def _near_miss(self, miss: Question, true: Question, ids: Sequence[int], context: list[Term]) -> Question:
        (fact,) = miss.facts
        evidence = REFUTED if self._hermit.refutes(context, fact) else UNDETERMINED
        if evidence != miss.evidence and (self._ternary or miss.evidence == REFUTED):
            raise Rejected("HermiT and the rules disagree on a refutation")
        proofs = []
        if evidence == REFUTED:
            proofs = [self._minimal(miss.proofs[0] if miss.proofs else ids, [fact.axiom()], ids)]
        return replace(miss, evidence=evidence, proofs=proofs, depth=true.depth, tags=true.tags)

    def _minimal(self, proof: Sequence[int], extra: list[Term], ids: Sequence[int]) -> list[int]:
        minimal = self._checker.minimal(proof, extra) if set(proof) <= set(ids) else None
        if minimal is None:
            raise Rejected("HermiT does not confirm the proof")
        return minimal
