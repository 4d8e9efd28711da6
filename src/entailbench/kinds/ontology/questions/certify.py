"""Certifies each candidate's answers on its own context, as the model sees it. One that fails is dropped.

The logic is monotonic, which saves work. If a part of a context entails a fact, the whole context does, so a true fact
is tested on its proof alone. If the union of several contexts does not entail a fact, none of them does, so the other
facts are tested on the union of a root's contexts where possible, without the TBox axioms that cannot bear on them.
Of four mirrors, one is certified for each answer. The other two are these with the mask's two made-up names exchanged.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.kinds.ontology.questions.contexts import Contexts, entities_asked
from entailbench.kinds.ontology.questions.near_misses import assertions_near, refutation
from entailbench.kinds.ontology.questions.question import (
    DECOY,
    DISJOINTNESS,
    EXISTENTIAL,
    THRESHOLD,
    Candidate,
    Question,
    Rejected,
)
from entailbench.kinds.ontology.reasoning.entailments import indented_axioms
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.hermit.entailments import Inconsistent
from entailbench.logic.hermit.proofs import ProofChecker
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl import tags
from entailbench.logic.owl.modules import Modules
from entailbench.logic.owl.ontology import mentioned, stated
from entailbench.logic.owl.terms import ASSERTION_KINDS, CLASS, TYPE, Fact, Term, iris
from entailbench.logic.subsets import minimise
from entailbench.logic.theories.owl import OwlTheory
from entailbench.logic.theory import Claim, NotConfirmed
from entailbench.problems.certify import certify

TOO_HARD = "HermiT needs more steps than `reasoner_seconds` allows"
_Step = Callable[[Candidate], Candidate]


def try_step(step: _Step, candidate: Candidate) -> Candidate:
    """Applies the step to a candidate that has no `fault` yet. A rejection, or HermiT's giving up, is its `fault`."""
    try:
        return candidate if candidate.fault else step(candidate)
    except (Rejected, NotConfirmed) as reason:
        return replace(candidate, fault=str(reason), axioms=None)
    except Undecided as error:
        error.require_repeatable()
        return replace(candidate, fault=TOO_HARD, axioms=None)


def _claims(question: Question) -> list[Claim]:
    """Returns what the question's proofs prove, one for one."""
    claims = [Claim(fact, question.evidence == ENTAILED) for fact in question.facts]
    return [] if question.evidence == UNDETERMINED else claims


def _wrong_answers(question: Question, context: Callable[[], Sequence[Term]]) -> list[Claim]:
    """Returns the facts that must not follow. A refuted one is left out: a consistent context cannot give it."""
    if question.object is not None:
        return [Claim(question.facts[0])] if question.evidence == UNDETERMINED else []
    return [Claim(fact) for fact in question.options(mentioned(context())) if fact.object not in question.members]


def _members_of_classes(candidates: Sequence[Candidate]) -> list[Term]:
    """An empty class is a subclass of every class. Giving each asked class a member exposes it as an inconsistency."""
    classes = {one.root for one in candidates if one.is_about_class}
    classes.update(iri for one in candidates if one.family == DISJOINTNESS for iri in iris(entities_asked(one), CLASS))
    return [Fact(f"urn:entailbench:one-of:{iri}", TYPE, iri).axiom() for iri in sorted(classes)]


class Certifier:
    def __init__(self, contexts: Contexts, engine: Engine, hermit: HermiT, ternary: bool, min_depth: int = 0) -> None:
        self._contexts, self._ontology, self._engine, self._hermit = contexts, contexts.ontology, engine, hermit
        self._ternary, self._min_depth = ternary, min_depth
        self._checker, self._modules = ProofChecker(hermit, self._ontology.axioms), Modules(self._ontology)

    def certify(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Returns the candidates in order, each with confirmed proofs and labels, or else with a `fault`."""
        if candidates[0].decoy:
            return [try_step(self._confirmed_mirrors, candidate) for candidate in candidates]
        checked = [try_step(self._with_minimal_proofs, candidate) for candidate in candidates]
        checked = self._check_jointly(checked, self._check_wrong_answers, self._reject_if_gold_is_incomplete)
        return self._check_jointly(checked, self._check_undetermined_facts, self._relabel_refuted_misses)

    def _theory(self, axioms: Sequence[Term]) -> OwlTheory:
        return OwlTheory(axioms, self._checker)

    def _minimal(self, candidate: Candidate, question: Question) -> Question:
        """Certifies the question's proofs, and takes out their spare axioms."""
        theory, proofs = self._theory(self._ontology.terms(self._contexts.axiom_ids(candidate))), []
        for claim, proof in zip(_claims(question), question.proofs, strict=True):
            certify(theory, [claim], self._ontology.terms(proof))
            proofs.append(self._checker.minimal(claim, proof))
        if candidate.family in (EXISTENTIAL, DISJOINTNESS) and question.evidence == ENTAILED and len(proofs[0]) < 2:
            raise Rejected("one axiom states the fact")
        return replace(question, proofs=proofs)

    def _with_depth(self, candidate: Candidate, depth: int, proof: Sequence[Term]) -> Candidate:
        if depth < self._min_depth:
            raise Rejected("HermiT finds a proof of less than `min_depth`")
        return replace(candidate, depth=depth, tags=tags.tag_string(list(map(tags.tag, proof))))

    def _with_minimal_proofs(self, candidate: Candidate) -> Candidate:
        true, asserted = self._minimal(candidate, candidate.questions[0]), stated(self._contexts.terms(candidate))
        depths = [tags.depth(len(proof), fact in asserted) for fact, proof in zip(true.facts, true.proofs, strict=True)]
        depth, proof = max(zip(depths, true.proofs, strict=True))
        measured = self._with_depth(candidate, depth, self._ontology.terms(proof))
        if candidate.noise and depth != candidate.depth:
            raise Rejected("the noise changes the depth")
        misses = [self._with_refutation(candidate, miss) for miss in candidate.questions[1:]]
        return replace(measured, questions=[true, *misses])

    def _with_refutation(self, candidate: Candidate, miss: Question) -> Question:
        """Certifies a near miss's refutation. In a binary suite, one that the rules now find is taken too."""
        if miss.evidence == REFUTED:
            return self._minimal(candidate, miss)
        if self._ternary:
            return miss
        (fact,), ids = miss.facts, set(self._contexts.axiom_ids(candidate))
        hint = refutation(self._ontology, self._engine, assertions_near(self._ontology, ids, fact), fact)
        proof = self._checker.proof_of(Claim(fact, False), hint) if hint and ids.issuperset(hint) else None
        return miss if proof is None else replace(miss, evidence=REFUTED, proofs=[proof])

    def _check_jointly(
        self, candidates: list[Candidate], check_all: Callable[[list[Candidate]], None], check_one: _Step
    ) -> list[Candidate]:
        """Tests the candidates at once with `check_all`, and halves the list if that fails.

        A single candidate, or each of a list that cannot be decided as a whole, goes through `check_one`.
        """
        sound, middle = [candidate for candidate in candidates if not candidate.fault], len(candidates) // 2
        if len(sound) > 1:
            with suppress(Undecided, Inconsistent):
                if _passes(check_all, sound):
                    return candidates
                halves = candidates[:middle], candidates[middle:]
                return [one for half in halves for one in self._check_jointly(half, check_all, check_one)]
        return [try_step(check_one, candidate) for candidate in candidates]

    def _joint_context(self, candidates: Sequence[Candidate]) -> list[Term]:
        """Returns the contexts' assertions and noise, with the TBox's module for their names and the questions'."""
        ontology, ids = self._ontology, sorted({i for one in candidates for i in self._contexts.axiom_ids(one)})
        noise = [axiom for candidate in candidates for axiom in candidate.noise]
        kept = {i for i in ids if ontology.axioms[i].kind in ASSERTION_KINDS}
        names = mentioned([*ontology.terms(kept), *noise, *_members_of_classes(candidates)])
        kept.update(self._modules.around(names.union(*map(entities_asked, candidates))))
        return ontology.terms(i for i in ids if i in kept) + noise

    def _check_wrong_answers(self, candidates: list[Candidate]) -> None:
        wrong = [
            claim
            for candidate in candidates
            for question in candidate.questions
            for claim in _wrong_answers(question, partial(self._contexts.terms, candidate))
        ]
        certify(self._theory(self._joint_context(candidates) + _members_of_classes(candidates)), unproved=wrong)

    def _reject_if_gold_is_incomplete(self, candidate: Candidate) -> Candidate:
        try:
            self._check_wrong_answers([candidate])
        except Inconsistent:
            if candidate.is_about_class:
                raise Rejected("the class can have no member") from None
            if candidate.noise:
                raise Rejected("the noise is inconsistent") from None
            conflict = self._hermit.conflict(self._ontology.terms(self._contexts.axiom_ids(candidate)))
            raise Rejected(f"the context is inconsistent{indented_axioms(conflict)}") from None
        return candidate

    def _check_undetermined_facts(self, candidates: list[Candidate]) -> None:
        questions = (question for candidate in candidates for question in candidate.questions)
        denials = [Claim(question.facts[0], False) for question in questions if question.evidence == UNDETERMINED]
        if denials:
            certify(self._theory(self._joint_context(candidates)), unproved=denials)

    def _relabel_refuted_misses(self, candidate: Candidate) -> Candidate:
        return replace(candidate, questions=[self._relabel_if_refuted(candidate, one) for one in candidate.questions])

    def _relabel_if_refuted(self, candidate: Candidate, miss: Question) -> Question:
        """Marks an undetermined question as refuted if HermiT refutes it. That rejects a ternary or noisy candidate."""
        if miss.evidence != UNDETERMINED or not self._hermit.refutes(self._contexts.terms(candidate), miss.facts[0]):
            return miss
        if self._ternary or candidate.noise:
            raise Rejected("HermiT and the rules disagree on a refutation")
        denial, ids = Claim(miss.facts[0], False), self._contexts.axiom_ids(candidate)
        tbox = [i for i in ids if self._ontology.axioms[i].kind not in ASSERTION_KINDS]
        proof = self._checker.proof_of(denial, assertions_near(self._ontology, set(ids), denial.fact) + tbox)
        return replace(miss, evidence=REFUTED, proofs=[proof or self._checker.proof_of(denial, ids) or []])

    def _confirmed_mirrors(self, candidate: Candidate) -> Candidate:
        first, second = candidate.questions
        if candidate.family == THRESHOLD and not candidate.is_about_class:
            second = self._refuted_by_decoy(candidate, second)
        candidate = replace(candidate, questions=[self._minimal(candidate, first), second])
        for outcome in (0, 1):
            self._check_mirror(candidate, outcome)
        proof = max(self._contexts.mirror_proofs(candidate, (0, 0)), key=len)
        return self._with_depth(candidate, tags.depth(len(proof), False), proof)

    def _refuted_by_decoy(self, candidate: Candidate, question: Question) -> Question:
        """If an attribute can have only one value, then the decoy's value refutes what the masked one proved."""
        ids = [DECOY, *(i for i in self._contexts.axiom_ids(candidate) if i != candidate.masked)]

        def refutes(some: Sequence[int]) -> bool:
            terms = [candidate.decoy if i == DECOY and candidate.decoy else self._ontology.axioms[i] for i in some]
            return self._hermit.refutes(terms, question.facts[0])

        return replace(question, evidence=REFUTED, proofs=[minimise(ids, refutes)]) if refutes(ids) else question

    def _check_mirror(self, candidate: Candidate, outcome: int) -> None:
        question, context = candidate.questions[outcome], self._contexts.mirror_terms(candidate, (0, outcome))
        if not entities_asked(replace(candidate, questions=[question])) <= mentioned(context):
            raise Rejected("a mirror lacks a name that is asked")
        theory = self._theory(context + _members_of_classes([candidate]))
        for claim, proof in zip(_claims(question), self._contexts.mirror_proofs(candidate, (0, outcome)), strict=True):
            certify(theory, [claim], proof)
        wrong = _wrong_answers(question, lambda: context)
        try:
            certify(theory, unproved=[*wrong, *(claim.denial for claim in wrong if question.object)])
        except Inconsistent:
            raise Rejected("a mirror is inconsistent") from None


def _passes(check: Callable[[list[Candidate]], None], candidates: list[Candidate]) -> bool:
    try:
        check(candidates)
    except NotConfirmed:
        return False
    return True
