"""Turns certified candidates into problems, each in each setting."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from entailbench.core import seeds
from entailbench.core.item import DERIVATION, ENTAILED, MIRRORED, PROOF, TERNARY, Item
from entailbench.core.splits import Splits
from entailbench.kinds.bands import band
from entailbench.kinds.ontology.questions.contexts import Contexts, as_shown
from entailbench.kinds.ontology.questions.question import Candidate, Question, family_of
from entailbench.kinds.ontology.wording.choices import Blank, as_choice
from entailbench.kinds.stages.problems import Worded
from entailbench.logic.owl.ontology import mentioned, stated
from entailbench.logic.owl.terms import ASSERTION_KINDS, CLASS, OWL, Fact, Term, class_of, functional
from entailbench.logic.theories.owl import OwlTheory
from entailbench.problems.masks import masked_axioms
from entailbench.problems.problem import Answer, Goal, Problem
from entailbench.results.tables import Row
from entailbench.wording.owl import OwlWording
from entailbench.wording.owl_listings import owl_derivable, owl_listing
from entailbench.wording.proof_order import in_proof_order
from entailbench.wording.setting import Frame, Setting
from entailbench.wording.templates import Templates


@dataclass(frozen=True, kw_only=True)
class OntologyItem(Item):
    """An item that also records how its context differs from the root's whole subgraph."""

    reduced: bool
    removed: list[str] = field(hash=False)
    noise: list[str] = field(hash=False)


class _Asked(NamedTuple):
    """One question, with the axioms of its context and of its proof."""

    question_id: str
    question: Question
    axioms: tuple[Term, ...]
    proof: list[Term]


def _triple_columns(question: Question, family: str | None) -> Row:
    """Spreads a class expression over the `predicate` and `object` columns: "part of" and "mycelium", say."""
    columns = {"subject": question.subject, "predicate": question.predicate, "object": question.object}
    asked = class_of(question.object) if family and question.object else None
    if not asked or asked.kind == CLASS:
        return columns
    if asked.kind == "ObjectComplementOf":
        return columns | {"predicate": OWL + "disjointWith", "object": asked.args[0].value}
    link, filler = asked.args
    return columns | {"predicate": link.value, "object": filler.value or functional(filler)}


def _frame(templates: Templates, setting: str, is_ternary: bool) -> Frame:
    """Every question has the instructions for both a label and a set, so that all prompts start alike."""
    keys = {
        "task": "task.ternary" if is_ternary else "task.boolean",
        "open_task": "task.set",
        "instructions": "instructions.formal" if setting == "formal" else "instructions.english",
    }
    return Frame(templates, values={name: templates.fill(key) for name, key in keys.items()})


def _asking(problem: Problem, question: Question, wording: OwlWording) -> tuple[str, Callable[[Fact], tuple[str, str]]]:
    """Returns the question's text, and the function that names one of its options."""
    if not problem.goal.is_choice:
        kind = question.answer_kind
        return wording.question(question), lambda fact: wording.value_and_spelling(Term(kind, (), fact.object))
    blank = Blank.of(problem.goal.facts[0])
    text = wording.choice(blank, list(map(blank.filler, problem.goal.facts)))
    return text, lambda fact: wording.value_and_spelling(blank.filler(fact))


class ProblemMaker:
    def __init__(
        self,
        contexts: Contexts,
        wordings: Mapping[str | None, Mapping[str, OwlWording]],
        templates: Templates,
        answers: str,
        splits: Splits,
    ) -> None:
        """`wordings` are by split and then by setting, as each split has abstract names of its own."""
        self._contexts, self._wordings, self._splits = contexts, wordings, splits
        self._is_ternary, self._wants_choices = answers == TERNARY, answers in (PROOF, DERIVATION)
        self._frames = {name: _frame(templates, name, self._is_ternary) for name in wordings[splits.names[0]]}

    def worded(self, candidates: Sequence[Candidate], prefix: str) -> Iterator[Worded]:
        """Yields by root and candidate, and then by id, so that position says nothing about the answer."""
        has_noise = any(candidate.noise for candidate in candidates)
        for candidate in sorted(candidates, key=lambda one: (one.root, one.number, bool(one.noise))):
            yield from self._worded(candidate, prefix, self._columns(candidate, has_noise))

    def _columns(self, candidate: Candidate, has_noise: bool) -> Row:
        """Returns the columns that all of the candidate's problems share."""
        slices = ["context=whole" if candidate.axioms is None else "context=reduced"]
        if has_noise:
            slices.append("noise=added" if candidate.noise else "noise=none")
        slices += [f"tag={letter}" for letter in dict.fromkeys(candidate.tags)]
        slices.append(band("size", len(self._contexts.assertion_ids(candidate))))
        split = self._splits.of(candidate.questions[0].subject)
        proofs = map(self._contexts.ontology.terms, candidate.questions[0].proofs)
        return {column: getattr(candidate, column) for column in ("depth", "tags", "complexity", "stratum")} | {
            "split": split,
            "concept_id": candidate.root if candidate.decoy or split else None,
            "slices": [*slices, MIRRORED] if candidate.decoy else slices,
            "facts_joined": max(sum(axiom.kind in ASSERTION_KINDS for axiom in proof) for proof in proofs),
            "reduced": candidate.axioms is not None,
        }

    def _questions_of(self, candidate: Candidate, prefix: str) -> Iterator[_Asked]:
        contexts = self._contexts

        def id_of(question: Question, *more: object) -> str:
            fact = (question.subject, question.predicate, question.object)
            return f"{prefix}/{seeds.digest(candidate.root, *fact, self._is_ternary and question.object, *more)[:16]}"

        if not candidate.decoy:
            axioms = tuple(contexts.terms(candidate))
            for question in candidate.questions:
                proof = contexts.ontology.terms(sorted({i for ids in question.proofs for i in ids}))
                yield _Asked(id_of(question), question, axioms, as_shown(proof, lambda: axioms))
            return
        mirrors = masked_axioms((), [contexts.mask(candidate)])
        for mirror in mirrors.switches:
            question = candidate.questions[mirrors.outcome(mirror)]
            proof = sorted({axiom for own in contexts.mirror_proofs(candidate, mirror) for axiom in own})
            yield _Asked(id_of(question, mirror), question, tuple(contexts.mirror_terms(candidate, mirror)), proof)

    def _worded(self, candidate: Candidate, prefix: str, shared: Row) -> Iterator[Worded]:
        asked = sorted(self._questions_of(candidate, prefix), key=lambda one: one.question_id)
        wordings, removed = self._wordings[shared["split"]], self._contexts.ontology.terms(candidate.removed)
        group_id = (
            asked[0].question_id if candidate.decoy else " ".join(filter(None, [candidate.root, shared["split"]]))
        )
        shown: tuple[Term, ...] = ()
        for question_id, question, axioms, proof in asked:
            if axioms is not shown:  # Near misses share their context, which is then worded once.
                contexts = {name: wording.context(axioms) for name, wording in wordings.items()}
                shown, asserted = axioms, stated(axioms)
            is_open = question.object is None
            columns = shared | _triple_columns(question, candidate.family)
            columns.update(proof=list(map(functional, proof)), size=len(axioms), true_in_source=question.true_in_source)
            problem = Problem(
                OwlTheory(axioms),
                Goal(question.options(mentioned(axioms)) if is_open else question.facts, is_open),
                Answer(question.evidence, question.facts if question.evidence == ENTAILED else (), proof),
                question_id + ("-noisy" if candidate.noise else ""),
                group_id,
                candidate.family or family_of(question.predicate),
                [fact for fact in question.facts if fact in asserted],
                columns,
                OntologyItem,
            )
            steps = in_proof_order(problem.answer)
            problem = as_choice(problem) if self._wants_choices else problem
            for name, wording in wordings.items():
                own_columns = {
                    "clean_id": f"{question_id}/{name}" if candidate.noise else None,
                    "explanation": list(map(wording.statement, steps)),
                    "removed": list(map(wording.statement, removed)),
                    "noise": list(map(wording.statement, candidate.noise)),
                }
                listing, derivable = partial(owl_listing, problem, wording), partial(owl_derivable, problem, wording)
                (text, spell), frame = _asking(problem, question, wording), self._frames[name]
                yield problem, Setting(name, frame, contexts[name], text, listing, spell, own_columns, derivable)
