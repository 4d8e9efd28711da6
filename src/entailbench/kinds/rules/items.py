"""Words groups of questions as items, in each setting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from entailbench.core import seeds
from entailbench.core.item import ENTAILED, UNDETERMINED, Item
from entailbench.core.part import Name
from entailbench.kinds.rules.answers import Answers
from entailbench.kinds.rules.certify import Certificate, certify
from entailbench.kinds.rules.question import Form, Question
from entailbench.kinds.rules.sample import DIALOGUE, Group
from entailbench.kinds.rules.stated_facts import open_facts
from entailbench.kinds.rules.vocabulary import abstract_vocabulary, own_vocabulary
from entailbench.kinds.rules.wording import Wording
from entailbench.kinds.templates import Templates
from entailbench.kinds.yes_no import verdict_fields, verdict_prompts
from entailbench.logic.sat.formulas import ANY, Formula, about, atoms_of, cases_of, is_literal, literal, shown
from entailbench.results.tables import Row

CLOSED, ABSTRACT = "closed_book", "abstract"


@dataclass(frozen=True, kw_only=True)
class RulesItem(Item):
    """Adds the question's logic, for people (`logical_form`) and as JSON (`form`), and how it was drawn."""

    logical_form: str
    form: str = field(repr=False)
    countermodel: list[str] = field(hash=False)
    shape: str
    bias: str | None
    skills: list[str] = field(hash=False)


class ItemWriter:
    def __init__(self, answers: Answers, templates: Templates, suite: str, seed: int) -> None:
        self._answers, self._base, self._templates = answers, answers.base, templates
        self._suite, self._seed = suite, seed
        self._vocabularies = own_vocabulary(self._base), abstract_vocabulary(self._base, seed)
        own, abstract = (Wording(self._base, vocabulary, templates) for vocabulary in self._vocabularies)
        self._wordings = {CLOSED: own, "open_book": own, ABSTRACT: abstract}
        self._rules = {"open_book": own.rules(None), ABSTRACT: abstract.rules(seeds.generator("rule order", seed))}

    def names(self, settings: Sequence[str]) -> Iterator[Name]:
        for setting in settings:
            vocabulary = self._vocabularies[setting == ABSTRACT]
            for entity, name in vocabulary.entities.items():
                yield Name(setting, entity, "entity", name)
            for predicate, wordings in vocabulary.wordings.items():
                yield from (Name(setting, predicate, "predicate", wording) for wording in wordings)

    def items(self, group: Group, settings: Sequence[str]) -> Iterator[RulesItem]:
        """Yields an item for each question and setting, after proving its answer from that setting's facts."""
        is_dialogue, rng = group.family == DIALOGUE, seeds.generator("wording", self._seed, group.key)
        forms = [question.form for question, _ in group.questions]
        contexts = [forms] if is_dialogue else [[form] for form in forms]
        stated = open_facts(self._base, contexts, rng)
        # A style is (template, synonym). Both questions of a pair use the first, so that they are worded alike.
        styles = [(rng.getrandbits(30), rng.getrandbits(30)) for _ in forms]
        group_id = f"{self._suite}/all/{group.key}"
        for setting in settings:
            for number, (question, answer) in enumerate(group.questions):
                turn, own = (number, 0) if is_dialogue else (0, number)
                facts = self._table_facts(question.form) if setting == CLOSED else stated[own]
                certificate = certify(self._answers, question.form, facts)
                is_open = certificate.evidence == UNDETERMINED and not question.form.is_inference
                if is_open or (certificate.evidence == ENTAILED) != answer:
                    raise AssertionError(f"The {setting} context does not bear out the answer to {question.form}")
                # Where rules are stated, a predicate keeps one wording, so that the model need not know synonyms.
                choice, variant = styles[turn][0], styles[turn][1] if setting == CLOSED else 0
                context = self._context(setting, contexts[own], stated[own])
                text = self._wordings[setting].question(question, choice, variant)
                yield RulesItem(
                    item_id=f"{group_id}/{number}/{setting}",
                    question_id=f"{group_id}/{number}",
                    group_id=group_id,
                    dialogue_id=f"{group_id}/{setting}" if is_dialogue else None,
                    turn=turn,
                    family=group.family,
                    setting=setting,
                    context=context,
                    question=text,
                    **verdict_fields(answer, setting != CLOSED and question.form.claim in facts),
                    **verdict_prompts(self._templates, context, text, turn),
                    **_question_fields(question),
                    **self._evidence_fields(setting, question.form, certificate),
                )

    def _table_facts(self, form: Form) -> list[Formula]:
        cases = [self._base.cases[case] for case in form.cases]
        return [literal(case.id, predicate, holds) for case in cases for predicate, holds in case.table.items()]

    def _context(self, setting: str, forms: Sequence[Form], facts: Sequence[Formula]) -> str:
        """Words what precedes a question: the entities' backgrounds if closed-book, or else the rules and `facts`."""
        fill, wording, document = self._templates.fill, self._wordings[setting], self._base.document
        if setting == CLOSED:
            domain = document.domain
            start = fill("closed_book", domain=domain) if domain else fill("closed_book_without_domain")
            entities = dict.fromkeys(self._base.cases[case].entity for form in forms for case in form.cases)
            backgrounds = filter(None, map(wording.background, entities))
            parts = [f"{start} {document.conventions}".strip(), "\n".join(backgrounds)]
        else:
            runs = [list(run) for _, run in groupby(facts, lambda fact: cases_of(fact) if is_literal(fact) else fact)]
            lines = [wording.facts(run) if run[1:] else wording.statement(run[0]) for run in runs]
            parts = [fill("open_book", rules=_bullets(self._rules[setting]))]
            parts += [fill("facts", facts=_bullets(lines))] if lines else []
        return "\n\n".join(filter(None, parts))

    def _evidence_fields(self, setting: str, form: Form, certificate: Certificate) -> Row:
        wording, rules = self._wordings[setting], set(self._base.rules)
        explanation = list(dict.fromkeys(map(wording.statement, certificate.proof)))
        if certificate.countermodel and (example := self._answers.counterexample(form)):
            names = [atom[2] for atom in atoms_of(form.law)]
            facts = [example.fact(name) for name in names if name in example.known or name in example.cues]
            explanation.append(f"A counterexample: {wording.facts(facts)}")
        steps = (about(ANY, step) if about(ANY, step) in rules else step for step in certificate.proof)
        return {
            "evidence": certificate.evidence,
            "proof": list(dict.fromkeys(map(shown, steps))),
            "countermodel": list(map(shown, certificate.countermodel)),
            "explanation": explanation,
            "depth": certificate.depth,
        }


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _question_fields(question: Question) -> Row:
    form = question.form
    subject, *others = dict.fromkeys([*cases_of(form.claim), *form.cases])
    labels = {"bias": [question.bias] if question.bias else [], "skill": question.skills, "tag": question.tags}
    labels["trap"] = [str(question.bias)] if "trap" in question.tags else []
    return {
        "subject": subject or None,
        "predicate": " & ".join(dict.fromkeys(atom[2] for atom in atoms_of(form.claim))),
        "object": others[0] if others else None,
        "logical_form": str(form),
        "form": form.to_json(),
        "shape": question.shape,
        "bias": question.bias,
        "skills": list(question.skills),
        "tags": " ".join(question.tags),
        "slices": [f"{kind}={name}" for kind, names in labels.items() for name in names],
    }
