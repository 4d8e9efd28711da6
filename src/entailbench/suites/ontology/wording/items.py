"""Certified questions as rows of `items.parquet`, and items as prompts."""

from collections.abc import Iterator, Sequence

from entailbench import seeds
from entailbench.suites.ontology.owl.ontology import Ontology, Subgraph
from entailbench.suites.ontology.owl.terms import CLASS, INDIVIDUAL, TYPE, Term, functional
from entailbench.suites.ontology.questions.question import ENTAILED, REFUTED, Question
from entailbench.suites.ontology.wording.settings import Setting, in_reading_order
from entailbench.tables import Row
from entailbench.templates import Templates


def item_rows(
    ontology: Ontology,
    questions: Sequence[Question],
    settings: dict[str, Setting],
    *,
    suite: str,
    hops: int,
    ternary: bool,
) -> Iterator[Row]:
    """Ordered by root and then by id, so that position says nothing about the answer."""

    def identity(question: Question) -> str:
        key = (
            question.root,
            question.subject,
            question.predicate,
            question.object,
            ternary and question.object,
        )
        return f"{suite}/{hops}hop/{seeds.digest(*key)[:16]}"

    for question in sorted(questions, key=lambda question: (question.root, identity(question))):
        subgraph = ontology.subgraph(question.root, hops)
        proof = ontology.terms(sorted({i for axioms in question.proofs for i in axioms}))
        for name, setting in settings.items():
            yield {
                "item_id": f"{identity(question)}/{name}",
                "question_id": identity(question),
                "group_id": question.root,
                "turn": 0,
                "family": "class_membership" if question.predicate == TYPE else "object_property",
                "setting": name,
                "context": setting.context(subgraph),
                "question": setting.question(question),
                **_answers(ontology, subgraph, question, setting, ternary),
                "subject": question.subject,
                "predicate": question.predicate,
                "object": question.object,
                "evidence": question.evidence,
                "proof": [functional(axiom) for axiom in proof],
                "explanation": in_reading_order([setting.statement(axiom) for axiom in proof]),
                "depth": question.depth,
                "tags": question.tags,
                "complexity": question.complexity,
                "size": len(ontology.tbox) + len(subgraph.assertions),
                "stratum": question.stratum,
            }


def _answers(ontology: Ontology, subgraph: Subgraph, question: Question, setting: Setting, ternary: bool) -> Row:
    stated = ontology.stated(subgraph)
    if question.object is not None:
        unproved = "unknown" if ternary else "false"
        labels = ["true", "false", "unknown"] if ternary else ["true", "false"]
        return {
            "answer_type": "ternary" if ternary else "boolean",
            "gold": [{ENTAILED: "true", REFUTED: "false"}.get(question.evidence, unproved)],
            "options": labels,
            "spellings": [label.upper() for label in labels],
            "stated": ["true" if question.facts[0] in stated else unproved],
        }
    kind, everything = (CLASS, subgraph.classes) if question.predicate == TYPE else (INDIVIDUAL, subgraph.individuals)
    members = {iri: setting.member(Term(kind, (), iri)) for iri in everything}
    options = sorted(members.values())
    return {
        "answer_type": "set",
        "gold": sorted(members[iri][0] for iri in question.members),
        "options": [value for value, _ in options],
        "spellings": [spelling for _, spelling in options],
        "stated": sorted(members[fact.object][0] for fact in question.facts if fact in stated),
    }


def prompt(item: Row, templates: Templates, mode: str, ternary: bool) -> str:
    language = "formal" if item["setting"] == "formal" else "english"
    return templates.fill(
        "prompt",
        instructions=templates.fill(f"instructions.{language}"),
        context=item["context"],
        question=item["question"],
        task=templates.fill("task.ternary" if ternary else "task.boolean"),
        open_task=templates.fill("task.set"),
        manner=templates.fill(f"manner.{mode}"),
        answer=templates.fill(f"answer.{item['answer_type']}"),
    )
