"""Puts rules, facts and questions into English, by the templates in resources/prompts/rules.yaml."""

import random
import re
from collections.abc import Sequence

from entailbench.english import verbs
from entailbench.english.phrases import indefinite, listed
from entailbench.kinds.rules.question import Question
from entailbench.kinds.rules.vocabulary import Vocabulary
from entailbench.kinds.templates import Templates
from entailbench.logic.sat.formulas import AND, ANY, IF, NOT, Formula, all_of, cases_of, is_literal, parts_of
from entailbench.logic.sat.rulebase import RuleBase


def capitalised(text: str) -> str:
    """Only a plain word is changed, and not a name such as pH or iPhone."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]+\b", text) else text


class Wording:
    def __init__(self, base: RuleBase, vocabulary: Vocabulary, templates: Templates) -> None:
        self._base, self._words, self._templates = base, vocabulary, templates

    def name(self, case: str) -> str:
        if case == ANY:
            return indefinite(self._words.noun)
        return f"{self._words.entities[self._base.cases[case].entity]} {self._words.regimes[case]}".strip()

    def _phrase(self, fact: Formula, variant: int = 0) -> str:
        _, predicate, holds = parts_of(fact)
        wordings = self._words.wordings[predicate]
        return wordings[variant % len(wordings)] if holds else verbs.denied(wordings[variant % len(wordings)])

    def _phrases(self, formula: Formula) -> str:
        phrases = [self._phrase(part) for part in (formula[1:] if formula[0] == AND else [formula])]
        denials = sum(phrase.startswith("is not ") for phrase in phrases)
        if len(phrases) == 1 or not all(phrase.startswith("is ") for phrase in phrases) or 0 < denials < len(phrases):
            return listed(phrases)
        if denials:
            return "is neither " + listed([phrase.removeprefix("is not ") for phrase in phrases], "nor")
        return "is " + listed([phrase.removeprefix("is ") for phrase in phrases])

    def facts(self, facts: Sequence[Formula]) -> str:
        """Literals about one case."""
        return capitalised(f"{self.name(cases_of(*facts)[0])} {self._phrases((AND, *facts))}.")

    def statement(self, formula: Formula) -> str:
        """A fact, a clue or a rule. A rule is worded as general, whatever case it is applied to."""
        if is_literal(formula):
            return self.facts([formula])
        inner = formula[1] if formula[0] == NOT else formula
        values = {"p": self._phrases(inner[1]), "q": self._phrases(inner[2]), "it": self._words.pronoun}
        if formula[0] == IF:
            return capitalised(self._templates.fill("rule", a=self.name(ANY), **values))
        key = "clue_differ" if formula[0] == NOT else "clue_agree"
        return capitalised(self._templates.fill(key, a=self.name(cases_of(formula)[0]), **values))

    def rules(self, rng: random.Random | None) -> list[str]:
        """Rules with the same premises and sign share a sentence. `rng` shuffles them."""
        merged: dict[tuple[Formula, bool], list[Formula]] = {}
        for _, premises, conclusion in self._base.rules:
            merged.setdefault((premises, parts_of(conclusion)[2]), []).append(conclusion)
        lines = [self.statement((IF, premises, all_of(conclusions))) for (premises, _), conclusions in merged.items()]
        return rng.sample(lines, len(lines)) if rng else lines

    def background(self, entity: str) -> str:
        """What tells a closed-book model which entity is meant, and what its parameters stand for."""
        entry = self._base.document.entities[entity]
        fixed = listed([f"{name} = {value}" for name, value in entry.parameters.items()])
        equations = "; ".join(entry.equations) + f", with {fixed}" * bool(fixed) if entry.equations else fixed
        texts = [
            text if text.endswith((".", "!", "?")) else f"{text}." for text in (entry.description, equations) if text
        ]
        return f"{capitalised(self._words.entities[entity])}: {' '.join(texts)}" if texts else ""

    def question(self, question: Question, choice: int, variant: int) -> str:
        """`choice` picks the template, and `variant` the predicates' wordings."""
        values = {"it": self._words.pronoun, "noun": self._words.noun}
        values["it_object"] = {"he": "him", "she": "her"}.get(values["it"], "it")
        unfit: set[str] = set()
        for slot, filler in question.slots.items():
            if isinstance(filler, str):
                values[slot] = self.name(filler)
                if filler != ANY:
                    values[f"{slot}_entity"] = self._words.entities[self._base.cases[filler].entity]
                    values[f"{slot}_when"] = self._words.regimes[filler]
                continue
            case, predicate, holds = parts_of(filler)
            values[slot], positive = self._phrase(filler, variant), self._phrase(("is", case, predicate), variant)
            forms = {"ask": verbs.asked(positive, self.name(case)), "ask_it": verbs.asked(positive, values["it"])}
            forms = {f"{slot}_{name}": text for name, text in (forms | {"inf": verbs.infinitive(positive)}).items()}
            values |= forms
            unfit.update(() if holds else forms)  # A yes to "Is it not ...?" could mean either.
        values |= {name.capitalize(): capitalised(text) for name, text in values.items()}
        needed = [slot for slot, filler in question.slots.items() if not isinstance(filler, str)]
        key = f"questions.{question.shape}"
        return self._templates.choose(key, choice, values, needed, unfit | {name.capitalize() for name in unfit})
