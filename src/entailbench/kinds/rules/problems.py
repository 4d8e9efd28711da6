"""Turns groups of questions into problems, each in each setting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import NamedTuple

from entailbench.core import seeds
from entailbench.core.item import ENTAILED, MIRRORED, REFUTED, UNDETERMINED, Item
from entailbench.core.part import Name
from entailbench.english.made_up import WORD_COUNT, numbered_word
from entailbench.kinds.rules.config import ABSTRACT, CLOSED
from entailbench.kinds.rules.golds import Golds
from entailbench.kinds.rules.mirrors import mirrors_of
from entailbench.kinds.rules.question import Form, Question
from entailbench.kinds.rules.sample import DIALOGUE, QuestionGroup
from entailbench.kinds.rules.stated_facts import open_facts
from entailbench.kinds.rules.theories import countermodel, derivable_of, listing_of, theory_for
from entailbench.kinds.rules.vocabulary import abstract_vocabulary, own_vocabulary
from entailbench.kinds.rules.wording import Line, Wording
from entailbench.kinds.stages.problems import Worded
from entailbench.logic.sat.formulas import ANY, Formula, about, atoms_of, cases_of, is_literal, literal, shown
from entailbench.logic.theory import NotConfirmed
from entailbench.problems.certify import solve
from entailbench.problems.problem import Goal, Problem
from entailbench.results.tables import Row
from entailbench.wording.setting import Frame, Setting
from entailbench.wording.templates import templates_named


@dataclass(frozen=True, kw_only=True)
class RulesItem(Item):
    """Adds the question's logic, for people (`logical_form`) and as JSON (`form`), and how it was drawn."""

    logical_form: str
    form: str = field(repr=False)
    countermodel: list[str] = field(hash=False)
    shape: str
    bias: str | None
    skills: list[str] = field(hash=False)


class _Asked(NamedTuple):
    """A question in one context, with the answer that it was drawn to have. Only a mirror has `own_rules`."""

    question_id: str
    family: str
    question: Question
    answer: bool | None
    facts: tuple[Formula, ...]
    own_rules: tuple[Formula, ...] = ()
    turn: int = 0


class ProblemMaker:
    def __init__(self, answers: Golds, suite: str, seed: int, split: str | None) -> None:
        """Makes the problems of one `split`, which has abstract names and an order of abstract rules of its own."""
        self._answers, self._base, self._suite, self._seed, self._split = answers, answers.base, suite, seed, split
        self._names_seed, self._templates = seeds.digest(seed, split) if split else seed, templates_named("rules")
        self._frame = Frame(self._templates, is_label_only=True, says_yes=True)
        self._solved = lru_cache(16)(self._solve)  # The settings of a question share its answer.
        self._vocabularies = own_vocabulary(self._base), abstract_vocabulary(self._base, self._names_seed)
        own, abstract = (Wording(self._base, vocabulary, self._templates) for vocabulary in self._vocabularies)
        self._wordings = {CLOSED: own, "open_book": own, ABSTRACT: abstract}
        self._rules = {name: self._rule_lines(name, self._wordings[name], self._base.rules) for name in self._wordings}

    def _rule_lines(self, setting: str, wording: Wording, rules: Sequence[Formula]) -> list[Line]:
        return wording.rules(rules, seeds.generator("rule order", self._names_seed) if setting == ABSTRACT else None)

    def names(self, settings: Sequence[str]) -> Iterator[Name]:
        for setting in settings:
            vocabulary = self._vocabularies[setting == ABSTRACT]
            for entity, name in vocabulary.entities.items():
                yield Name(setting, entity, "entity", name)
            for predicate, wordings in vocabulary.wordings.items():
                yield from (Name(setting, predicate, "predicate", wording) for wording in wordings)

    def unmirrored(self, group: QuestionGroup, settings: Sequence[str]) -> Iterator[Worded]:
        """Yields each question in each setting, after proving its answer from that setting's facts."""
        is_dialogue, rng = group.family == DIALOGUE, seeds.generator("wording", self._seed, group.key)
        forms = [question.form for question, _ in group.questions]
        contexts = [forms] if is_dialogue else [[form] for form in forms]
        stated = open_facts(self._base, contexts, rng)
        # A style is (template, synonym). Both questions of a pair use the first, so that they are worded alike.
        styles = [(rng.getrandbits(30), rng.getrandbits(30)) for _ in forms]
        for setting in settings:
            wording = self._wordings[setting]
            for number, (question, answer) in enumerate(group.questions):
                turn, own = (number, 0) if is_dialogue else (0, number)
                facts = self._table_facts(question.form) if setting == CLOSED else stated[own]
                question_id = f"{self._suite}/all/{group.key}/{number}"
                asked = _Asked(question_id, group.family, question, answer, tuple(facts), turn=turn)
                # Where rules are stated, a predicate keeps one wording, so that the model need not know synonyms.
                text = wording.question(question, styles[turn][0], styles[turn][1] if setting == CLOSED else 0)
                yield self._certified_and_worded(asked, setting, wording, text, contexts[own])

    def mirrored(self, group: QuestionGroup, settings: Sequence[str]) -> Iterator[Worded]:
        """Yields the mirrors of the pair's first question that has any, in settings that show the rules."""
        base, rng = self._base, seeds.generator("mirrors", self._seed, group.key)
        stated = open_facts(base, [[question.form] for question, _ in group.questions], rng)
        taken = {*base.predicates, *(own[0] for one in self._vocabularies for own in one.wordings.values())}
        words = (numbered_word(number) for number in rng.sample(range(WORD_COUNT), 9))
        aliases = [word for word in words if taken.isdisjoint([word, f"is {word}"])][:2]
        for (question, _), facts in zip(group.questions, stated, strict=True):
            proof = solve(theory_for(question.form, base.rules, facts), Goal([question.form.claim])).proof
            mirrors = mirrors_of(question.form, base.rules, facts, proof, aliases, rng)
            if mirrors:
                break
        choice = rng.getrandbits(30)
        for setting in settings:
            vocabulary = self._vocabularies[setting == ABSTRACT]
            phrases = {**vocabulary.wordings, **{alias: [f"is {alias}"] for alias in aliases}}
            wording = Wording(base, replace(vocabulary, wordings=phrases), self._templates)
            for number, mirror in enumerate(mirrors):
                question_id = f"{self._suite}/all/{group.key}-mirrors/{number}"
                asked = _Asked(question_id, group.family, question, mirror.answer, mirror.facts, mirror.rules)
                yield self._certified_and_worded(asked, setting, wording, wording.question(question, choice, 0))

    def _table_facts(self, form: Form) -> list[Formula]:
        cases = [self._base.cases[case] for case in form.cases]
        return [literal(case.id, predicate, holds) for case in cases for predicate, holds in case.table.items()]

    def _solve(self, asked: _Asked) -> Problem:
        form, rules = asked.question.form, asked.own_rules or self._base.rules
        theory, goal = theory_for(form, rules, asked.facts), Goal([form.claim])
        answer = solve(theory, goal)
        is_left_open = answer.evidence == UNDETERMINED and not (form.is_inference or asked.own_rules)
        if is_left_open or (answer.evidence == ENTAILED) != asked.answer:
            raise NotConfirmed(f"The context does not bear out the answer to {form}")
        is_settled = answer.evidence == ENTAILED or (answer.evidence == REFUTED and not form.is_inference)
        example = self._answers.counterexample(form) if form.is_inference and not asked.own_rules else None
        steps = (about(ANY, step) if about(ANY, step) in rules else step for step in answer.proof)
        columns = _question_columns(asked.question) | {
            "split": self._split,
            "turn": asked.turn,
            "proof": list(dict.fromkeys(map(shown, steps))),
            "countermodel": [] if is_settled else list(map(shown, countermodel(theory, form.claim, example))),
            "depth": sum(not is_literal(step) for step in answer.proof) if answer.proof else None,
        }
        if asked.own_rules:  # A tag such as "trap" fits the question under the real rules only.
            columns.update(tags="", slices=[MIRRORED])
        group_id, stated = asked.question_id.rpartition("/")[0], [form.claim] if form.claim in asked.facts else []
        return Problem(theory, goal, answer, asked.question_id, group_id, asked.family, stated, columns, RulesItem)

    def _certified_and_worded(
        self, asked: _Asked, name: str, wording: Wording, text: str, forms: Sequence[Form] = ()
    ) -> Worded:
        """`text` is the question in words. `forms` are those that share its context, as a dialogue's turns do."""
        problem, form, is_dialogue = self._solved(asked), asked.question.form, asked.family == DIALOGUE
        explanation = list(dict.fromkeys(map(wording.statement, _in_step_order(problem.answer.proof))))
        example = (
            self._answers.counterexample(form) if problem.columns["countermodel"] and not asked.own_rules else None
        )
        if example:
            names = [atom[2] for atom in atoms_of(form.law)]
            facts = [example.fact(name) for name in names if name in example.known or name in example.cues]
            explanation.append(f"A counterexample: {wording.facts(facts)}")
        columns = {"explanation": explanation, "dialogue_id": f"{problem.group_id}/{name}" if is_dialogue else None}
        if name == CLOSED:
            context = self._closed_context(wording, forms)
            return replace(problem, stated=()), Setting(name, self._frame, context, text, columns=columns)
        rules = self._rule_lines(name, wording, asked.own_rules) if asked.own_rules else self._rules[name]
        fill, fact_lines = self._templates.fill, wording.fact_lines(asked.facts)
        parts = [fill("labels.open_book"), fill("open_book", rules=_bullets(rules))]
        parts += [fill("facts", facts=_bullets(fact_lines))] if fact_lines else []
        setting = Setting(name, self._frame, "\n\n".join(parts), text, columns=columns)
        if is_dialogue:
            return problem, setting
        shown = form, problem.answer, [*rules, *fact_lines], wording
        return problem, replace(setting, listing=partial(listing_of, *shown), derivable=partial(derivable_of, *shown))

    def _closed_context(self, wording: Wording, forms: Sequence[Form]) -> str:
        fill, document = self._templates.fill, self._base.document
        start = fill("closed_book", domain=document.domain) if document.domain else fill("closed_book_without_domain")
        entities = dict.fromkeys(self._base.cases[case].entity for form in forms for case in form.cases)
        backgrounds = "\n".join(filter(None, map(wording.background, entities)))
        parts = [fill("labels.closed_book"), f"{start} {document.conventions}".strip(), backgrounds]
        return "\n\n".join(filter(None, parts))


def _bullets(lines: Sequence[Line]) -> str:
    return "\n".join(f"- {line.text}" for line in lines)


def _question_columns(question: Question) -> Row:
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


def _in_step_order(proof: Sequence[Formula]) -> list[Formula]:
    """Takes next the statement that brings in the fewest new atoms, so that a rule follows what it rests on."""
    rest, known, ordered = {one: set(atoms_of(one)) for one in proof}, set[Formula](), []
    while rest:
        ordered.append(min(rest, key=lambda one: len(rest[one] - known) + known.isdisjoint(rest[one]) / 2))
        known |= rest.pop(ordered[-1])
    return ordered
