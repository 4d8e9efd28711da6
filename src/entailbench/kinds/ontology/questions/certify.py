"""HermiT's check of every answer, on the question's own context. What it does not confirm is dropped.

Logic is monotonic. What a part of a context entails, the context does; and what several contexts together leave open,
each of them does. So a true fact is tested on its proof, and the rest on all of a root's contexts at once if possible.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from entailbench.core.item import REFUTED, UNDETERMINED
from entailbench.kinds.ontology.questions.contexts import Contexts
from entailbench.kinds.ontology.questions.near_misses import near, refutation
from entailbench.kinds.ontology.questions.question import Problem, Question, Rejected
from entailbench.kinds.ontology.reasoning.entailments import listing
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.hermit.proofs import ProofChecker
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.hermit.sieve import Inconsistent, Sieve
from entailbench.logic.owl import tags
from entailbench.logic.owl.ontology import mentioned, stated
from entailbench.logic.owl.terms import ASSERTION_KINDS, TYPE, Fact, Term, iris

TIMED_OUT = "HermiT ran out of time or memory"
_DISAGREE = "HermiT and the rules disagree on a refutation"


def attempt(step: Callable[[Problem], Problem], problem: Problem) -> Problem:
    """A problem that fails gets its fault, and is passed over from then on."""
    try:
        return problem if problem.fault else step(problem)
    except (Rejected, Undecided) as reason:
        return replace(problem, fault=str(reason) or TIMED_OUT, axioms=None)


class Certifier:
    def __init__(self, contexts: Contexts, engine: Engine, hermit: HermiT, ternary: bool, min_depth: int = 0) -> None:
        self._contexts, self._ontology, self._engine, self._hermit = contexts, contexts.ontology, engine, hermit
        self._ternary, self._min_depth = ternary, min_depth
        self._checker, self._sieve = ProofChecker(contexts.ontology, hermit), Sieve(hermit)

    def certify(self, problems: Sequence[Problem]) -> list[Problem]:
        problems = [attempt(self._with_proofs, problem) for problem in problems]
        problems = self._together(problems, self._entail_nothing_more, self._entails_nothing_more)
        return self._together(problems, self._refute_nothing_more, self._with_evidence)

    def _together(
        self, problems: list[Problem], hold: Callable[[list[Problem]], bool], alone: Callable[[Problem], Problem]
    ) -> list[Problem]:
        sound = [problem for problem in problems if not problem.fault]
        if len(sound) > 1:
            with suppress(Undecided, Inconsistent):
                if hold(sound):
                    return problems
                half = len(problems) // 2
                return self._together(problems[:half], hold, alone) + self._together(problems[half:], hold, alone)
        return [attempt(alone, problem) for problem in problems]

    def _joint(self, problems: Sequence[Problem]) -> list[Term]:
        ids = sorted({i for problem in problems for i in self._contexts.ids(problem)})
        return self._ontology.terms(ids) + [axiom for problem in problems for axiom in problem.noise]

    def _with_proofs(self, problem: Problem) -> Problem:
        (true, *misses), ids = problem.questions, set(self._contexts.ids(problem))

        def checked(fact: Fact, proof: list[int], holds: bool) -> list[int]:
            if not ids.issuperset(proof) or (minimal := self._checker.proof_of(fact, proof, holds)) is None:
                raise Rejected("HermiT does not confirm the proof")
            return minimal

        def refuted(miss: Question) -> Question:
            (fact,) = miss.facts
            if miss.evidence == REFUTED:
                return replace(miss, proofs=[checked(fact, miss.proofs[0], False)])
            hint = (
                None
                if self._ternary
                else refutation(self._ontology, self._engine, near(self._ontology, ids, fact), fact)
            )
            proof = self._checker.proof_of(fact, hint, False) if hint and ids.issuperset(hint) else None
            return miss if proof is None else replace(miss, evidence=REFUTED, proofs=[proof])

        proofs = [checked(fact, proof, True) for fact, proof in zip(true.facts, true.proofs, strict=True)]
        asserted = stated(self._contexts.terms(problem))
        depth, proof = max(
            (tags.depth(len(p), fact in asserted), p) for fact, p in zip(true.facts, proofs, strict=True)
        )
        if depth < self._min_depth:
            raise Rejected("HermiT finds a proof of less than `min_depth`")
        if problem.noise and depth != problem.depth:
            raise Rejected("the noise changes the depth")
        letters = tags.tag_string([tags.tag(axiom) for axiom in self._ontology.terms(proof)])
        return replace(
            problem, questions=[replace(true, proofs=proofs), *map(refuted, misses)], depth=depth, tags=letters
        )

    def _outside(self, problem: Problem) -> list[Fact]:
        """The facts that must not follow. In a consistent context, a refuted one cannot."""
        true, *misses = problem.questions
        if true.object is not None:
            return [miss.facts[0] for miss in misses if miss.evidence != REFUTED]
        others = set(iris(mentioned(self._contexts.terms(problem)), true.answer_kind)) - {
            *true.members,
            *[true.subject] * problem.is_of_class,
        }
        return [Fact(true.subject, true.predicate, other) for other in sorted(others)]

    def _entail_nothing_more(self, problems: Sequence[Problem]) -> bool:
        facts = [fact for problem in problems for fact in self._outside(problem)]
        # A class that can have no member is under every other, and is not fit to ask about.
        members = [Fact(f"urn:entailbench:one-of:{u.root}", TYPE, u.root).axiom() for u in problems if u.is_of_class]
        return not next(self._sieve.entailed(self._joint(problems) + members, facts), None)

    def _entails_nothing_more(self, problem: Problem) -> Problem:
        try:
            if self._entail_nothing_more([problem]):
                return problem
        except Inconsistent:
            if problem.is_of_class or problem.noise:
                raise Rejected(
                    "the class can have no member" if problem.is_of_class else "the noise is inconsistent"
                ) from None
            conflict = self._hermit.conflict(self._ontology.terms(self._contexts.ids(problem)))
            raise Rejected(f"the context is inconsistent{listing(conflict)}") from None
        raise Rejected("HermiT proves a fact that the rules missed")

    def _refute_nothing_more(self, problems: Sequence[Problem]) -> bool:
        facts = [q.facts[0].axiom() for problem in problems for q in problem.questions if q.evidence == UNDETERMINED]
        return not facts or self._hermit.consistent(self._joint(problems) + facts)

    def _with_evidence(self, problem: Problem) -> Problem:
        return replace(
            problem,
            questions=[self._settled(problem, q) if q.evidence == UNDETERMINED else q for q in problem.questions],
        )

    def _settled(self, problem: Problem, miss: Question) -> Question:
        (fact,), ids = miss.facts, self._contexts.ids(problem)
        if not self._hermit.refutes(self._contexts.terms(problem), fact):
            return miss
        if self._ternary or problem.noise:
            raise Rejected(_DISAGREE)
        tbox = [i for i in ids if self._ontology.axioms[i].kind not in ASSERTION_KINDS]
        proof = self._checker.proof_of(fact, near(self._ontology, set(ids), fact) + tbox, False)
        return replace(miss, evidence=REFUTED, proofs=[proof or self._checker.proof_of(fact, ids, False) or []])
