"""Words groups of questions as items, in each setting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from entailbench.core import seeds
from entailbench.core.item import ENTAILED, MIRRORED, UNDETERMINED, Item
from entailbench.core.part import Name
from entailbench.english.made_up import WORD_COUNT, numbered_word
from entailbench.kinds.rules.answers import Answers
from entailbench.kinds.rules.certify import Certificate, certify
from entailbench.kinds.rules.config import ABSTRACT, CLOSED
from entailbench.kinds.rules.mirrors import Mirror, mirrors_of
from entailbench.kinds.rules.proof_items import with_rules_proof
from entailbench.kinds.rules.question import Form, Question
from entailbench.kinds.rules.sample import DIALOGUE, Group
from entailbench.kinds.rules.stated_facts import open_facts
from entailbench.kinds.rules.vocabulary import abstract_vocabulary, own_vocabulary
from entailbench.kinds.rules.wording import Line, Wording
from entailbench.kinds.yes_no import verdict_fields, verdict_prompts
from entailbench.logic.sat.formulas import ANY, Formula, about, atoms_of, cases_of, literal, shown
from entailbench.results.tables import Row
from entailbench.wording.templates import Templates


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
    def __init__(
        self,
        answers: Answers,
        templates: Templates,
        suite: str,
        seed: int,
        asks_proof: bool = False,
        split: str | None = None,
    ) -> None:
        """Writes the items of one `split`, which has abstract names and an order of abstract rules of its own."""
        self._asks_proof, self._split, self._names_seed = (
            asks_proof,
            split,
            seeds.digest(seed, split) if split else seed,
        )
        self._answers, self._base, self._templates = answers, answers.base, templates
        self._certify = lru_cache(16)(partial(certify, answers))  # The settings of a question share a certificate.
        self._suite, self._seed = suite, seed
        self._vocabularies = own_vocabulary(self._base), abstract_vocabulary(self._base, self._names_seed)
        own, abstract = (Wording(self._base, vocabulary, templates) for vocabulary in self._vocabularies)
        self._wordings = {CLOSED: own, "open_book": own, ABSTRACT: abstract}
        self._rules = {
            setting: self._rule_lines(setting, self._wordings[setting], self._base.rules)
            for setting in ("open_book", ABSTRACT)
        }

    def _rule_lines(self, setting: str, wording: Wording, rules: Sequence[Formula]) -> list[Line]:
        return wording.rules(rules, seeds.generator("rule order", self._names_seed) if setting == ABSTRACT else None)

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
                certificate = self._certify(question.form, tuple(facts))
                is_open = certificate.evidence == UNDETERMINED and not question.form.is_inference
                if is_open or (certificate.evidence == ENTAILED) != answer:
                    raise AssertionError(f"The {setting} context does not bear out the answer to {question.form}")
                # Where rules are stated, a predicate keeps one wording, so that the model need not know synonyms.
                choice, variant = styles[turn][0], styles[turn][1] if setting == CLOSED else 0
                context = self._context(setting, contexts[own], stated[own])
                text = self._wordings[setting].question(question, choice, variant)
                item = RulesItem(
                    split=self._split,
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
                    **self._evidence_fields(self._wordings[setting], question.form, certificate),
                )
                if self._asks_proof and setting != CLOSED and not is_dialogue:
                    lines = [*self._rules[setting], *self._wordings[setting].fact_lines(stated[own])]
                    item = with_rules_proof(item, question.form, lines, self._wordings[setting])
                yield item

    def mirrored_items(self, group: Group, settings: Sequence[str]) -> list[RulesItem]:
        """Returns the mirrors of the pair's first question that has any, in settings that show the rules."""
        base, rng = self._base, seeds.generator("mirrors", self._seed, group.key)
        stated = open_facts(base, [[question.form] for question, _ in group.questions], rng)
        taken = {*base.predicates, *(own[0] for one in self._vocabularies for own in one.wordings.values())}
        words = (numbered_word(number) for number in rng.sample(range(WORD_COUNT), 9))
        aliases = [word for word in words if taken.isdisjoint([word, f"is {word}"])][:2]
        for (question, _), facts in zip(group.questions, stated, strict=True):
            proof = self._certify(question.form, tuple(facts)).proof
            if mirrors := mirrors_of(question.form, base.rules, facts, proof, aliases, rng):
                group_id, choice = f"{self._suite}/all/{group.key}-mirrors", rng.getrandbits(30)
                return [
                    self._mirror_item(group, question, mirror, f"{group_id}/{number}", setting, aliases, choice)
                    for setting in settings
                    for number, mirror in enumerate(mirrors)
                ]
        return []

    def _mirror_item(
        self,
        group: Group,
        question: Question,
        mirror: Mirror,
        question_id: str,
        setting: str,
        aliases: Sequence[str],
        choice: int,
    ) -> RulesItem:
        vocabulary = self._vocabularies[setting == ABSTRACT]
        wordings = {**vocabulary.wordings, **{alias: [f"is {alias}"] for alias in aliases}}
        wording = Wording(self._base, replace(vocabulary, wordings=wordings), self._templates)
        certificate = self._certify(question.form, tuple(mirror.facts), tuple(mirror.rules))
        if (certificate.evidence == ENTAILED) != mirror.answer:
            raise AssertionError(f"A mirror does not bear out its answer to {question.form}")
        context = self._open_context(wording, rules := self._rule_lines(setting, wording, mirror.rules), mirror.facts)
        text, fields = wording.question(question, choice, 0), _question_fields(question)
        fields.update(tags="", slices=[MIRRORED])  # A tag such as "trap" fits the question under the real rules only.
        item = RulesItem(
            split=self._split,
            item_id=f"{question_id}/{setting}",
            question_id=question_id,
            group_id=question_id.rpartition("/")[0],
            family=group.family,
            setting=setting,
            context=context,
            question=text,
            **verdict_fields(mirror.answer, question.form.claim in mirror.facts),
            **verdict_prompts(self._templates, context, text, 0),
            **fields,
            **self._evidence_fields(wording, question.form, certificate, mirror.rules),
        )
        lines = [*rules, *wording.fact_lines(mirror.facts)]
        return with_rules_proof(item, question.form, lines, wording) if self._asks_proof else item

    def _table_facts(self, form: Form) -> list[Formula]:
        cases = [self._base.cases[case] for case in form.cases]
        return [literal(case.id, predicate, holds) for case in cases for predicate, holds in case.table.items()]

    def _context(self, setting: str, forms: Sequence[Form], facts: Sequence[Formula]) -> str:
        """Words what precedes a question: the entities' backgrounds if closed-book, or else the rules and `facts`."""
        fill, wording, document = self._templates.fill, self._wordings[setting], self._base.document
        if setting != CLOSED:
            return self._open_context(wording, self._rules[setting], facts)
        start = fill("closed_book", domain=document.domain) if document.domain else fill("closed_book_without_domain")
        entities = dict.fromkeys(self._base.cases[case].entity for form in forms for case in form.cases)
        backgrounds = filter(None, map(wording.background, entities))
        labels = fill("labels.closed_book")
        return "\n\n".join(filter(None, [labels, f"{start} {document.conventions}".strip(), "\n".join(backgrounds)]))

    def _open_context(self, wording: Wording, rules: Sequence[Line], facts: Sequence[Formula]) -> str:
        fill, lines = self._templates.fill, wording.fact_lines(facts)
        parts = [fill("labels.open_book")]
        parts += [fill("open_book", rules=_bullets(rules)), *([fill("facts", facts=_bullets(lines))] if lines else [])]
        return "\n\n".join(parts)

    def _evidence_fields(
        self, wording: Wording, form: Form, certificate: Certificate, own_rules: Sequence[Formula] = ()
    ) -> Row:
        rules = set(own_rules or self._base.rules)
        explanation = list(dict.fromkeys(map(wording.statement, certificate.proof)))
        if certificate.countermodel and not own_rules and (example := self._answers.counterexample(form)):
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


def _bullets(lines: Sequence[Line]) -> str:
    return "\n".join(f"- {line.text}" for line in lines)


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
