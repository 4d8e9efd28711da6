"""Has a reasoner check every answer on the question's own context. A problem that it does not confirm is dropped.

The logic is monotonic, which saves work. If a part of a context entails a fact, the whole context does, so a true fact
is tested on its proof alone. If the union of several contexts does not entail a fact, none of them does, so the other
facts are tested on the union of a root's contexts where possible.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from entailbench.core.item import REFUTED, UNDETERMINED
from entailbench.kinds.ontology.questions.contexts import Contexts, entities_asked
from entailbench.kinds.ontology.questions.near_misses import assertions_near, refutation
from entailbench.kinds.ontology.questions.question import DISJOINTNESS, EXISTENTIAL, Problem, Question, Rejected
from entailbench.kinds.ontology.reasoning.entailments import indented_axioms
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.hermit.proofs import ProofChecker
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.hermit.sieve import Inconsistent, Sieve
from entailbench.logic.owl import tags
from entailbench.logic.owl.ontology import mentioned, stated
from entailbench.logic.owl.terms import ASSERTION_KINDS, TYPE, Fact, Term, iris

TOO_HARD = "HermiT needs more steps than `reasoner_seconds` allows"
_Step = Callable[[Problem], Problem]
_JointTest = Callable[[list[Problem]], bool]


def try_step(step: _Step, problem: Problem) -> Problem:
    """Applies the step to a problem that has no `fault` yet. A rejection, or HermiT's giving up, is its `fault`."""
    try:
        return problem if problem.fault else step(problem)
    except Rejected as reason:
        return replace(problem, fault=str(reason), axioms=None)
    except Undecided as error:
        error.require_repeatable()
        return replace(problem, fault=TOO_HARD, axioms=None)


class Certifier:
    def __init__(self, contexts: Contexts, engine: Engine, hermit: HermiT, ternary: bool, min_depth: int = 0) -> None:
        self._contexts, self._ontology, self._engine, self._hermit = contexts, contexts.ontology, engine, hermit
        self._ternary, self._min_depth = ternary, min_depth
        self._checker, self._sieve = ProofChecker(contexts.ontology, hermit), Sieve(hermit)

    def certify(self, problems: Sequence[Problem]) -> list[Problem]:
        """Returns the problems in order, each with confirmed proofs and labels, or else with a `fault`."""
        problems = [try_step(self._with_minimal_proofs, problem) for problem in problems]
        problems = self._check_jointly(problems, self._no_wrong_answer_follows, self._reject_if_gold_is_incomplete)
        return self._check_jointly(problems, self._undetermined_facts_are_consistent, self._relabel_refuted_misses)

    def _check_jointly(self, problems: list[Problem], all_pass: _JointTest, check_one: _Step) -> list[Problem]:
        """Tests the problems at once with `all_pass`, and halves the list if that fails.

        A single problem, or each of a list that cannot be decided as a whole, goes through `check_one`.
        """
        sound = [problem for problem in problems if not problem.fault]
        if len(sound) > 1:
            with suppress(Undecided, Inconsistent):
                if all_pass(sound):
                    return problems
                halves = problems[: len(problems) // 2], problems[len(problems) // 2 :]
                return [problem for half in halves for problem in self._check_jointly(half, all_pass, check_one)]
        return [try_step(check_one, problem) for problem in problems]

    def _joint_context(self, problems: Sequence[Problem]) -> list[Term]:
        ids = sorted({i for problem in problems for i in self._contexts.axiom_ids(problem)})
        return self._ontology.terms(ids) + [axiom for problem in problems for axiom in problem.noise]

    def _with_minimal_proofs(self, problem: Problem) -> Problem:
        """Confirms and minimises the problem's proofs, and sets its depth and tags. Raises Rejected if one fails."""
        (true, *misses), ids = problem.questions, set(self._contexts.axiom_ids(problem))

        def checked(fact: Fact, proof: list[int], holds: bool) -> list[int]:
            if not ids.issuperset(proof) or (minimal := self._checker.proof_of(fact, proof, holds)) is None:
                raise Rejected("HermiT does not confirm the proof")
            return minimal

        def with_refutation(miss: Question) -> Question:
            (fact,) = miss.facts
            if miss.evidence == REFUTED:
                return replace(miss, proofs=[checked(fact, miss.proofs[0], False)])
            if self._ternary:
                return miss
            hint = refutation(self._ontology, self._engine, assertions_near(self._ontology, ids, fact), fact)
            proof = self._checker.proof_of(fact, hint, False) if hint and ids.issuperset(hint) else None
            return miss if proof is None else replace(miss, evidence=REFUTED, proofs=[proof])

        proofs = [checked(fact, proof, True) for fact, proof in zip(true.facts, true.proofs, strict=True)]
        asserted = stated(self._contexts.terms(problem))
        if problem.family in (EXISTENTIAL, DISJOINTNESS) and len(proofs[0]) < 2:
            raise Rejected("one axiom states the fact")
        depth, proof = max((tags.depth(len(p), f in asserted), p) for f, p in zip(true.facts, proofs, strict=True))
        if depth < self._min_depth:
            raise Rejected("HermiT finds a proof of less than `min_depth`")
        if problem.noise and depth != problem.depth:
            raise Rejected("the noise changes the depth")
        letters = tags.tag_string([tags.tag(axiom) for axiom in self._ontology.terms(proof)])
        questions = [replace(true, proofs=proofs), *map(with_refutation, misses)]
        return replace(problem, questions=questions, depth=depth, tags=letters)

    def _wrong_answers(self, problem: Problem) -> list[Fact]:
        """Returns the facts that must not follow. Refuted ones are left out: a consistent context cannot give them."""
        true, *misses = problem.questions
        if true.object is not None:
            return [miss.facts[0] for miss in misses if miss.evidence != REFUTED]
        others = set(iris(mentioned(self._contexts.terms(problem)), true.answer_kind)) - set(true.members)
        if problem.is_about_class:
            others.discard(true.subject)
        return [Fact(true.subject, true.predicate, other) for other in sorted(others)]

    def _no_wrong_answer_follows(self, problems: Sequence[Problem]) -> bool:
        facts = [fact for problem in problems for fact in self._wrong_answers(problem)]
        # An empty class is a subclass of every class. Giving each root class a member exposes it as an inconsistency.
        classes = {p.root for p in problems if p.is_about_class}
        classes.update(e.value for p in problems if p.family == DISJOINTNESS for e in entities_asked(p))
        members = [Fact(f"urn:entailbench:one-of:{iri}", TYPE, iri).axiom() for iri in sorted(classes)]
        return not next(self._sieve.entailed(self._joint_context(problems) + members, facts), None)

    def _reject_if_gold_is_incomplete(self, problem: Problem) -> Problem:
        """Returns the problem, or raises Rejected if its context is inconsistent or entails a wrong answer."""
        try:
            if self._no_wrong_answer_follows([problem]):
                return problem
        except Inconsistent:
            if problem.is_about_class:
                raise Rejected("the class can have no member") from None
            if problem.noise:
                raise Rejected("the noise is inconsistent") from None
            conflict = self._hermit.conflict(self._ontology.terms(self._contexts.axiom_ids(problem)))
            raise Rejected(f"the context is inconsistent{indented_axioms(conflict)}") from None
        raise Rejected("HermiT proves a fact that the rules missed")

    def _undetermined_facts_are_consistent(self, problems: Sequence[Problem]) -> bool:
        facts = [q.facts[0].axiom() for problem in problems for q in problem.questions if q.evidence == UNDETERMINED]
        return not facts or self._hermit.consistent(self._joint_context(problems) + facts)

    def _relabel_refuted_misses(self, problem: Problem) -> Problem:
        return replace(problem, questions=[self._relabel_if_refuted(problem, one) for one in problem.questions])

    def _relabel_if_refuted(self, problem: Problem, miss: Question) -> Question:
        """Marks an undetermined question as refuted if HermiT refutes it. That rejects a ternary or noisy problem."""
        if miss.evidence != UNDETERMINED or not self._hermit.refutes(self._contexts.terms(problem), miss.facts[0]):
            return miss
        (fact,), ids = miss.facts, self._contexts.axiom_ids(problem)
        if self._ternary or problem.noise:
            raise Rejected("HermiT and the rules disagree on a refutation")
        tbox = [i for i in ids if self._ontology.axioms[i].kind not in ASSERTION_KINDS]
        proof = self._checker.proof_of(fact, assertions_near(self._ontology, set(ids), fact) + tbox, False)
        return replace(miss, evidence=REFUTED, proofs=[proof or self._checker.proof_of(fact, ids, False) or []])
