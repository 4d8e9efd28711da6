"""Words certified problems as items, with their prompts."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from entailbench.core import seeds
from entailbench.core.item import BOOLEAN, ENTAILED, MIRRORED, PROOF, REFUTED, SET, TERNARY, Item
from entailbench.core.splits import Splits
from entailbench.kinds.bands import band
from entailbench.kinds.ontology.questions.contexts import Contexts, as_shown
from entailbench.kinds.ontology.questions.question import MIRRORS, Problem, Question, family_of
from entailbench.kinds.proof_items import with_owl_proof
from entailbench.logic.owl.ontology import mentioned, stated
from entailbench.logic.owl.terms import ASSERTION_KINDS, CLASS, OWL, SUBCLASS, Fact, Term, class_of, functional
from entailbench.results.tables import Row
from entailbench.wording.settings import Setting, in_reading_order, prompts_for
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


def _with_plain_triple(item: OntologyItem, asked: Term) -> OntologyItem:
    """Spreads a class expression over the `predicate` and `object` columns: "part of" and "mycelium", say."""
    if asked.kind == CLASS:
        return item
    if asked.kind == "ObjectComplementOf":
        return replace(item, predicate=OWL + "disjointWith", object=asked.args[0].value)
    link, filler = asked.args
    return replace(item, predicate=link.value, object=filler.value or functional(filler))


class ItemWriter:
    def __init__(
        self,
        contexts: Contexts,
        settings: Mapping[str | None, Mapping[str, Setting]],
        templates: Templates,
        answers: str,
        splits: Splits,
    ) -> None:
        """`settings` are by split, as each has abstract names of its own."""
        self._contexts, self._settings, self._templates, self._splits = contexts, settings, templates, splits
        self._ternary, self._asks_proof = answers == TERNARY, answers == PROOF

    def items(self, problems: Sequence[Problem], prefix: str) -> Iterator[OntologyItem]:
        """Yields the items by root and problem, and then by id, so that position says nothing about the answer."""
        has_noise = any(problem.noise for problem in problems)
        for problem in sorted(problems, key=lambda problem: (problem.root, problem.number, bool(problem.noise))):
            yield from self._items_of(problem, prefix, self._slices(problem, has_noise))

    def _slices(self, problem: Problem, has_noise: bool) -> list[str]:
        slices = ["context=whole" if problem.axioms is None else "context=reduced"]
        if has_noise:
            slices.append("noise=added" if problem.noise else "noise=none")
        size = band("size", len(self._contexts.assertion_ids(problem)))
        return [*slices, *(f"tag={letter}" for letter in dict.fromkeys(problem.tags)), size]

    def _questions_of(self, problem: Problem, prefix: str) -> Iterator[_Asked]:
        contexts = self._contexts

        def id_of(question: Question, *more: object) -> str:
            fact = (question.subject, question.predicate, question.object)
            return f"{prefix}/{seeds.digest(problem.root, *fact, self._ternary and question.object, *more)[:16]}"

        if not problem.decoy:
            axioms = tuple(contexts.terms(problem))
            for question in problem.questions:
                proof = contexts.ontology.terms(sorted({i for ids in question.proofs for i in ids}))
                yield _Asked(id_of(question), question, axioms, as_shown(proof, lambda: axioms))
            return
        for mirror in MIRRORS:
            question, axioms = problem.questions[sum(mirror) % 2], tuple(contexts.mirror_terms(problem, mirror))
            proof = sorted({axiom for own in contexts.mirror_proofs(problem, mirror) for axiom in own})
            yield _Asked(id_of(question, mirror), question, axioms, proof)

    def _items_of(self, problem: Problem, prefix: str, slices: list[str]) -> Iterator[OntologyItem]:
        ontology, suffix = self._contexts.ontology, "-noisy" if problem.noise else ""
        asked = sorted(self._questions_of(problem, prefix), key=lambda one: one.question_id)
        proofs = map(ontology.terms, problem.questions[0].proofs)
        joined = max(sum(axiom.kind in ASSERTION_KINDS for axiom in proof) for proof in proofs)
        slices = [*slices, MIRRORED] if problem.decoy else slices
        shown: tuple[Term, ...] = ()
        settings = self._settings[split := self._splits.of(problem.questions[0].subject)]
        group_id = asked[0].question_id if problem.decoy else " ".join(filter(None, [problem.root, split]))
        for question_id, question, axioms, proof in asked:
            if axioms is not shown:  # Near misses share their context, which is then worded once.
                contexts = {name: setting.context(axioms) for name, setting in settings.items()}
                shown, asserted, entities = axioms, stated(axioms), mentioned(axioms)
            for name, setting in settings.items():
                answer, text = self._answer_fields(question, asserted, entities, setting), setting.question(question)
                item = OntologyItem(
                    item_id=f"{question_id}{suffix}/{name}",
                    question_id=question_id + suffix,
                    clean_id=f"{question_id}/{name}" if problem.noise else None,
                    group_id=group_id,
                    split=split,
                    concept_id=problem.root if problem.decoy or split else None,
                    family=problem.family or family_of(question.predicate),
                    setting=name,
                    context=contexts[name],
                    question=text,
                    proof=[functional(axiom) for axiom in proof],
                    explanation=in_reading_order(map(setting.statement, proof)),
                    size=len(axioms),
                    slices=list(slices),
                    facts_joined=joined,
                    true_in_source=question.true_in_source,
                    reduced=problem.axioms is not None,
                    removed=list(map(setting.statement, ontology.terms(problem.removed))),
                    noise=list(map(setting.statement, problem.noise)),
                    **{column: getattr(question, column) for column in ("subject", "predicate", "object", "evidence")},
                    **{column: getattr(problem, column) for column in ("depth", "tags", "complexity", "stratum")},
                    **answer,
                    **self._prompts(name, contexts[name], text, answer["answer_type"]),
                )
                item = with_owl_proof(item, setting, axioms, proof) if self._asks_proof and question.object else item
                yield (
                    _with_plain_triple(item, class_of(question.object)) if problem.family and question.object else item
                )

    def _answer_fields(self, question: Question, asserted: Set[Fact], entities: Set[Term], setting: Setting) -> Row:
        if question.object is not None:
            labels = ["true", "false", "unknown"] if self._ternary else ["true", "false"]
            return {
                "answer_type": TERNARY if self._ternary else BOOLEAN,
                "gold": [{ENTAILED: "true", REFUTED: "false"}.get(question.evidence, labels[-1])],
                "options": labels,
                "spellings": [label.upper() for label in labels],
                "stated": ["true" if question.facts[0] in asserted else labels[-1]],
            }
        members = {e.value: setting.value_and_spelling(e) for e in entities if e.kind == question.answer_kind}
        own_class = question.subject if question.predicate == SUBCLASS else None
        options = sorted(option for iri, option in members.items() if iri != own_class)
        return {
            "answer_type": SET,
            "gold": sorted(members[iri][0] for iri in question.members),
            "options": [value for value, _ in options],
            "spellings": [spelling for _, spelling in options],
            "stated": sorted(members[fact.object][0] for fact in question.facts if fact in asserted),
        }

    def _prompts(self, setting: str, context: str, question: str, answer_type: str) -> Row:
        task = "task.ternary" if self._ternary else "task.boolean"
        keys = {"task": task, "open_task": "task.set", "answer": f"answer.{answer_type}"}
        return prompts_for(self._templates, setting, context, question, **keys)
