"""Has HermiT check a mirrored problem's answers, on the contexts as they are shown.

Two mirrors are checked, one for each answer. The other two are these with the mask's two made-up names exchanged.
"""

from collections.abc import Sequence
from dataclasses import replace

from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.kinds.ontology.questions.certify import try_step
from entailbench.kinds.ontology.questions.contexts import Contexts, entities_asked
from entailbench.kinds.ontology.questions.question import DECOY, DISJOINTNESS, EXISTENTIAL, THRESHOLD, Problem, Rejected
from entailbench.logic.hermit.proofs import ProofChecker
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.logic.hermit.sieve import Inconsistent, Sieve
from entailbench.logic.owl import tags
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import CLASS, TYPE, Fact, iris
from entailbench.logic.subsets import minimise


class MirrorCertifier:
    def __init__(self, contexts: Contexts, hermit: HermiT, min_depth: int) -> None:
        self._contexts, self._hermit, self._min_depth = contexts, hermit, min_depth
        self._checker, self._sieve = ProofChecker(contexts.ontology, hermit), Sieve(hermit)

    def certify(self, problems: Sequence[Problem]) -> list[Problem]:
        """Returns the problems in order, each confirmed or else with a `fault`."""
        return [try_step(self._confirmed, problem) for problem in problems]

    def _confirmed(self, problem: Problem) -> Problem:
        """Returns the problem with minimal proofs, its depth and its tags. Raises Rejected if an answer fails."""
        first, second = problem.questions
        pairs = zip(first.facts, first.proofs, strict=True)
        proofs = [self._checker.proof_of(fact, proof, first.evidence == ENTAILED) or [] for fact, proof in pairs]
        if problem.family in (EXISTENTIAL, DISJOINTNESS) and len(proofs[0]) == 1:
            raise Rejected("one axiom states the fact")
        problem = replace(problem, questions=[replace(first, proofs=proofs), second])
        if problem.family == THRESHOLD and not problem.is_about_class:
            problem = self._with_refutation(problem)
        for side in (0, 1):
            self._check_side(problem, side)
        proof = max(self._contexts.mirror_proofs(problem, (0, 0)), key=len)
        if (depth := tags.depth(len(proof), False)) < self._min_depth:
            raise Rejected("HermiT finds a proof of less than `min_depth`")
        return replace(problem, depth=depth, tags=tags.tag_string(list(map(tags.tag, proof))))

    def _with_refutation(self, problem: Problem) -> Problem:
        """If an attribute can have only one value, then the decoy's value refutes what the masked one proved."""
        (first, second), axioms = problem.questions, self._contexts.ontology.axioms
        ids = [DECOY, *(i for i in self._contexts.axiom_ids(problem) if i != problem.masked)]

        def refutes(some: Sequence[int]) -> bool:
            terms = [problem.decoy if i == DECOY and problem.decoy else axioms[i] for i in some]
            return self._hermit.refutes(terms, second.facts[0])

        if not refutes(ids):
            return problem
        return replace(problem, questions=[first, replace(second, evidence=REFUTED, proofs=[minimise(ids, refutes)])])

    def _check_side(self, problem: Problem, side: int) -> None:
        question, context = problem.questions[side], self._contexts.mirror_terms(problem, (0, side))
        if not entities_asked(replace(problem, questions=[question])) <= (names := mentioned(context)):
            raise Rejected("a mirror lacks a name that is asked")
        proves = self._hermit.refutes if question.evidence == REFUTED else self._hermit.entails
        for fact, proof in zip(question.facts, self._contexts.mirror_proofs(problem, (0, side)), strict=False):
            if not set(context).issuperset(proof) or not proves(proof, fact):
                raise Rejected("HermiT does not confirm the proof")
        wrong = question.facts if question.evidence == UNDETERMINED else []
        if question.object is None:
            others = sorted(set(iris(names, question.answer_kind)).difference(question.members))
            wrong = [Fact(question.subject, question.predicate, other) for other in others]
        if problem.is_about_class:  # An empty class is a subclass of every class.
            classes = iris(entities_asked(problem), CLASS) if problem.family == DISJOINTNESS else [problem.root]
            context += [Fact(f"urn:entailbench:one-of:{iri}", TYPE, iri).axiom() for iri in classes]
        try:
            if next(self._sieve.entailed(context, wrong), None):
                raise Rejected("HermiT proves a fact that the rules missed")
        except Inconsistent:
            raise Rejected("a mirror is inconsistent") from None
        if question.evidence == UNDETERMINED and self._hermit.refutes(context, question.facts[0]):
            raise Rejected("the decoy contradicts the fact that is asked")
