"""Finds an axiom that an answer cannot do without, and a decoy that could stand in its place.

The mirrors of a candidate hide which of the two holds: see `Mask`. Assertions that prove the answer in another way are
taken out of all of them. The rules propose all this, and HermiT certifies it later.
"""

import random
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import replace

import networkx as nx

from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.kinds.ontology.questions.catalogue import Catalogue
from entailbench.kinds.ontology.questions.question import Candidate, Question
from entailbench.logic.datalog.engine import Closure, Engine, TooLarge
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.rules import SAME, atom_of
from entailbench.logic.owl.ontology import Ontology, Subgraph, mentioned, stated
from entailbench.logic.owl.terms import ASSERTION_KINDS, CLASS, INDIVIDUAL, TYPE, Fact, Term, fact_of, iris, make

AXIOMS_TRIED, DECOYS_TRIED, ROUNDS_OF_CUTS, PROOFS_AT_ONCE = 3, 12, 12, 4
FAR = 4  # Individuals that are this many links apart, or more, count as equally far.
CLASS_PROOFS = 50
MOST_OVERLAP = 0.2  # Between the two answers of an open question. A guess then scores at most 0.6, as a mean of both.


def class_mirrors(
    ontology: Ontology,
    candidate: Candidate,
    proofs: Iterable[Sequence[int]],
    related: Collection[str],
    above: Mapping[str, Set[str]],
    rng: random.Random,
) -> Candidate | None:
    """Mirrors a true question about classes on its `masked` subsumption, or returns None.

    `proofs` are all the known ones, `related` are the classes that they might use, and `above` has each's superclasses.
    """
    assert candidate.masked is not None
    removed: set[int] = set()
    for proof in proofs:
        if candidate.masked not in proof and removed.isdisjoint(proof):
            if not (spare := [i for i in proof if i not in candidate.questions[0].proofs[0]]):
                return None
            removed.add(spare[0])
    narrow, wide = ontology.axioms[candidate.masked].args
    # The decoy is a class that is much like the masked one, and that does not already lie below `wide`.
    classes = iris(ontology.tbox_signature, CLASS)
    others = [one for one in classes if one not in related and wide.value not in above.get(one, ())]
    rng.shuffle(others)
    others.sort(key=lambda one: -len(above.get(one, set()) & above.get(narrow.value, set())))
    for other in others[:DECOYS_TRIED]:
        if (decoy := make("SubClassOf", Term(CLASS, (), other), wide)) not in ontology.axioms:
            return candidate.as_mirrors(candidate.masked, decoy, sorted(removed))
    return None


class MirrorFinder:
    def __init__(self, ontology: Ontology, engine: Engine, catalogue: Catalogue) -> None:
        self._ontology, self._engine, self._catalogue = ontology, engine, catalogue

    def mirrored(self, candidate: Candidate, subgraph: Subgraph, rng: random.Random) -> Candidate | None:
        """Returns the candidate's first question as a mirrored candidate, or None if none is found."""
        question = candidate.questions[0]
        uses = Counter(i for proof in question.proofs for i in proof if self._can_mask(i, candidate))
        # An axiom about the asked class itself is the last resort, as its decoy cannot name that class.
        last = {
            i for i in uses if self._ontology.axioms[i].args[0].value == candidate.root and candidate.is_about_class
        }
        for masked in sorted(rng.sample(sorted(uses), len(uses)), key=lambda i: (i in last, -uses[i]))[:AXIOMS_TRIED]:
            trial = replace(candidate, questions=[question], masked=masked)
            try:
                found = (
                    self._of_class(trial, rng)
                    if candidate.is_about_class
                    else self._of_individual(trial, subgraph, rng)
                )
            except TooLarge:
                return None
            if found:
                return found
        return None

    def _can_mask(self, i: int, candidate: Candidate) -> bool:
        """A mask's classes would be answers to an open question about classes, so only a link is masked there."""
        axiom, question = self._ontology.axioms[i], candidate.questions[0]
        if axiom.kind == "ObjectPropertyAssertion" or (question.object is None and question.answer_kind == CLASS):
            return axiom.kind == "ObjectPropertyAssertion"
        is_plain = axiom.args[0].kind == CLASS
        return is_plain and axiom.kind == ("SubClassOf" if candidate.is_about_class else "ClassAssertion")

    def _of_class(self, candidate: Candidate, rng: random.Random) -> Candidate | None:
        (question,), closure = candidate.questions, self._engine.saturate_class(candidate.root)
        if question.evidence != ENTAILED or (goal := closure.facts.get(question.facts[0])) is None:
            return None
        related = {fact.object for fact in closure.facts} | {candidate.root}
        proofs = justify(closure, CLASS_PROOFS, [goal])[goal]
        return class_mirrors(self._ontology, candidate, proofs, related, self._catalogue.classes, rng)

    def _saturate(self, ids: Sequence[int], *assumed: Term, counted: bool = False) -> Closure:
        return self._engine.saturate(self._ontology.fragment("", ids), list(map(atom_of, assumed)), counted=counted)

    def _of_individual(self, candidate: Candidate, subgraph: Subgraph, rng: random.Random) -> Candidate | None:
        (question,) = candidate.questions
        rest = [i for i in subgraph.assertions if i != candidate.masked and i not in candidate.removed]
        needed = {i for proof in question.proofs if candidate.masked in proof for i in proof}
        if (kept := self._without_other_proofs(question, rest, needed)) is None:
            return None
        equalities = _equalities(self._saturate(kept))
        for decoy in self._decoys(candidate, kept, needed, rng):
            ids = [i for i in kept if self._ontology.axioms[i] != decoy]
            closure = self._saturate(ids, decoy, counted=True)
            # A decoy that makes two individuals the same is too odd to be a fair alternative.
            if closure.clashes or _equalities(closure) > equalities:
                continue
            if questions := self._both_answers(candidate, ids, decoy, closure):
                removed = sorted(set(subgraph.assertions).difference(ids, [candidate.masked]))
                return replace(candidate, questions=questions, removed=removed, decoy=decoy)
        return None

    def _without_other_proofs(self, question: Question, kept: list[int], needed: set[int]) -> list[int] | None:
        """Takes out assertions until the answer no longer follows. Some members of a set may be left following."""
        for _ in range(ROUNDS_OF_CUTS):
            if question.evidence == REFUTED:
                goals = (closure := self._saturate(kept, question.facts[0].axiom())).clashes
            else:
                facts = (closure := self._saturate(kept)).facts
                goals = [facts[fact] for fact in question.facts if fact in facts]
            cuts: set[int] = set()
            for proof in (one for own in justify(closure, PROOFS_AT_ONCE, goals).values() for one in own):
                spare = [i for i in proof if i not in needed and self._ontology.axioms[i].kind in ASSERTION_KINDS]
                if spare and cuts.isdisjoint(proof):
                    cuts.add(spare[0])
            if not cuts:
                return None if goals and question.object else kept
            kept = [i for i in kept if i not in cuts]
        return None

    def _decoys(self, candidate: Candidate, kept: Sequence[int], needed: set[int], rng: random.Random) -> list[Term]:
        """Returns assertions that could stand in for the masked one, and that mention as many of the asked names.

        The best lie as near to those names as it does. After that, a real assertion is better than a made-up one.
        """
        hidden, (question,) = fact_of(self._ontology.axioms[candidate.masked or 0]), candidate.questions
        assert hidden
        (subject, predicate, target), real = hidden, stated(axioms := self._ontology.terms(kept))
        graph, everyone = (
            nx.Graph(fact[::2] for fact in real if fact.predicate != TYPE),
            iris(mentioned(axioms), INDIVIDUAL),
        )
        asked = [question.subject, *([question.object] if question.object and question.predicate != TYPE else [])]
        graph.add_nodes_from(asked)
        distances, classes = [nx.shortest_path_length(graph, one) for one in asked], self._catalogue.class_lists

        def ends(fact: Fact) -> tuple[str, ...]:
            return fact[:1] if predicate == TYPE else fact[::2]

        def nearness(fact: Fact) -> list[float]:
            return [far for own in distances for far in sorted(min(own.get(end, FAR), FAR) for end in ends(fact))]

        def rank(fact: Fact) -> tuple[float, bool, int]:
            gap = sum(abs(a - b) for a, b in zip(nearness(fact), wanted, strict=True))
            return (
                gap,
                fact not in real,
                sum(classes[a] != classes[b] for a, b in zip(ends(fact), ends(hidden), strict=True)),
            )

        facts = {fact for fact in real if fact.relation == hidden.relation} | {
            Fact(one, predicate, target) for one in everyone
        }
        if predicate != TYPE:
            pairs = [
                (target, subject),
                *(pair for one in everyone for pair in [(subject, one), (one, subject), (target, one)]),
            ]
            facts |= {Fact(a, predicate, b) for a, b in pairs if a != b}
        barred, wanted = {hidden, *question.facts, *stated(self._ontology.terms(needed))}, nearness(hidden)
        fit = sorted(
            one for one in facts - barred if one.subject != one.object and nearness(one).count(0) == wanted.count(0)
        )
        if predicate == TYPE and not graph.edges:  # The individual stands alone, so any other one will do.
            others = rng.sample(self._ontology.individuals, min(len(self._ontology.individuals), DECOYS_TRIED))
            return [Fact(one, TYPE, target).axiom() for one in others if one != subject]
        return [fact.axiom() for fact in sorted(rng.sample(fit, len(fit)), key=rank)[:DECOYS_TRIED]]

    def _both_answers(
        self, candidate: Candidate, ids: list[int], decoy: Term, closure: Closure
    ) -> list[Question] | None:
        """Returns the question with the masked axiom's answer and with the decoy's, if those differ enough."""
        (question,) = candidate.questions
        if question.object:
            (fact,) = question.facts
            if fact in closure.facts or self._saturate(ids, decoy, fact.axiom()).clashes:
                return None
            return [question, replace(question, evidence=UNDETERMINED, proofs=[])]
        closures = self._saturate([*ids, candidate.masked or 0]), closure
        answers = [{f.object: at for f, at in one.facts.items() if f[:2] == question.facts[0][:2]} for one in closures]
        first, second = map(set, answers)
        if len(first) < 2 or not second or len(first & second) > MOST_OVERLAP * len(first | second):
            return None
        questions = []
        for one, answer in zip(closures, answers, strict=True):
            proofs, members = justify(one, 1, list(answer.values())), sorted(answer)
            questions.append(replace(question, members=members, proofs=[[*proofs[answer[m]][0]] for m in members]))
        return questions


def _equalities(closure: Closure) -> int:
    same = closure.predicates.index(SAME)
    return sum(predicate == same and a != b for predicate, a, b in closure.atoms)
