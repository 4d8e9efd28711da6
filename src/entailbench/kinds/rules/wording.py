"""Puts rules, facts and questions into English, by the templates in resources/prompts/rules.yaml."""

import random
import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from entailbench.english import verbs
from entailbench.english.facts import SUBJECT, Phrasebook
from entailbench.english.nouns import indefinite
from entailbench.english.phrases import listed
from entailbench.kinds.rules.question import Question
from entailbench.kinds.rules.vocabulary import Vocabulary
from entailbench.logic.sat.formulas import (
    AND,
    ANY,
    IF,
    NOT,
    Formula,
    all_of,
    cases_of,
    is_literal,
    literal,
    literal_parts,
)
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.logic.stepwise.logics import THE_CASE, atom_of_literal
from entailbench.wording.templates import Templates

_MARKED = "\x01([^\x02]*)\x02"  # A verb phrase, until it is known what its subject is.


class Line(NamedTuple):
    """A sentence of a context, with the formulas that it states."""

    text: str
    formulas: Sequence[Formula]


def capitalised(text: str) -> str:
    """Capitalises the first word if it is all lower case, so that a name such as pH or iPhone stays as it is."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]+\b", text) else text


def _agreeing(text: str) -> str:
    """Puts the marked verb phrases that follow "they" into the plural, and removes the marks."""
    if "\x01" not in text:
        return text

    def in_plural(run: re.Match[str]) -> str:
        return re.sub(_MARKED, lambda phrase: verbs.after_they(phrase[1]), run[0])

    return re.sub(_MARKED, r"\1", re.sub(rf"\b[Tt]hey(?:(?:,| and| or)? {_MARKED})+", in_plural, text))


class Wording:
    def __init__(self, base: RuleBase, vocabulary: Vocabulary, templates: Templates) -> None:
        self._base, self._words, self._templates = base, vocabulary, templates
        self.statement = cache(self._statement)

    def name(self, case: str) -> str:
        if case == ANY:
            return indefinite(self._words.noun)
        return f"{self._words.entities[self._base.cases[case].entity]} {self._words.regimes[case]}".strip()

    def _phrase(self, fact: Formula, variant: int = 0) -> str:
        _, predicate, holds = literal_parts(fact)
        wordings = self._words.wordings[predicate]
        return wordings[variant % len(wordings)] if holds else verbs.denied(wordings[variant % len(wordings)])

    def phrasebook(self, case: str) -> Phrasebook:
        """Returns the ways to write each fact about the case. A reply may call the case "it", or leave it out."""
        words, forms = self._words, {}
        for predicate, wordings in words.wordings.items():
            for holds in (True, False):
                own = [phrase if holds else verbs.denied(phrase) for phrase in wordings]
                own += list(map(verbs.after_they, own)) if words.pronoun == "they" else []
                denials = [] if holds else [f"it is not true that {SUBJECT} {phrase}" for phrase in wordings]
                fact = atom_of_literal(literal(case, predicate, holds))
                forms[fact[0]] = [*(f"{SUBJECT} {phrase}" for phrase in own), *denials]
        names = [] if case == ANY else [self.name(case), words.entities[self._base.cases[case].entity]]
        others = [f"the {words.noun}", f"this {words.noun}", words.noun, words.pronoun, "it", ""]
        return Phrasebook(forms, {THE_CASE: [*names, *(name.removeprefix("the ") for name in names), *others]})

    def _marked(self, phrase: str) -> str:
        return f"\x01{phrase}\x02" if self._words.pronoun == "they" else phrase

    def _joined_phrases(self, formula: Formula) -> str:
        """Words a literal or a conjunction as one verb phrase, such as "is neither red nor round"."""
        phrases = [self._phrase(part) for part in (formula[1:] if formula[0] == AND else [formula])]
        denials = sum(phrase.startswith("is not ") for phrase in phrases)
        if len(phrases) == 1 or not all(phrase.startswith("is ") for phrase in phrases) or 0 < denials < len(phrases):
            return listed(list(map(self._marked, phrases)))
        if denials:
            return self._marked("is neither " + listed([phrase.removeprefix("is not ") for phrase in phrases], "nor"))
        return self._marked("is " + listed([phrase.removeprefix("is ") for phrase in phrases]))

    def facts(self, facts: Sequence[Formula]) -> str:
        """Words literals about one case as a single sentence."""
        return capitalised(_agreeing(f"{self.name(cases_of(*facts)[0])} {self._joined_phrases((AND, *facts))}."))

    def _statement(self, formula: Formula) -> str:
        """Words a fact, a clue or a rule. A rule is worded in general terms, whatever case it is applied to."""
        if is_literal(formula):
            return self.facts([formula])
        inner = formula[1] if formula[0] == NOT else formula
        values = {"p": self._joined_phrases(inner[1]), "q": self._joined_phrases(inner[2]), "it": self._words.pronoun}
        if formula[0] == IF:
            return capitalised(_agreeing(self._templates.fill("rule", a=self.name(ANY), **values)))
        key = "clue_differ" if formula[0] == NOT else "clue_agree"
        return capitalised(_agreeing(self._templates.fill(key, a=self.name(cases_of(formula)[0]), **values)))

    def rules(self, rules: Sequence[Formula], rng: random.Random | None) -> list[Line]:
        """Words the rules, shuffled if `rng` is given. Rules with the same premises and sign share a sentence."""
        merged: dict[tuple[Formula, bool], list[Formula]] = {}
        for rule in rules:
            merged.setdefault((rule[1], literal_parts(rule[2])[2]), []).append(rule)
        lines = [
            Line(self.statement((IF, own[0][1], all_of([rule[2] for rule in own]))), own) for own in merged.values()
        ]
        return rng.sample(lines, len(lines)) if rng else lines

    def fact_lines(self, facts: Sequence[Formula]) -> list[Line]:
        """Words facts and clues. Adjacent literals about one case share a sentence."""
        runs = [list(run) for _, run in groupby(facts, lambda fact: cases_of(fact) if is_literal(fact) else fact)]
        return [Line(self.facts(run) if run[1:] else self.statement(run[0]), run) for run in runs]

    def background(self, entity: str) -> str:
        """Returns the entity's description, equations and parameters for a closed-book prompt, or "" if it has none."""
        entry = self._base.document.entities[entity]
        fixed = listed([f"{name} = {value}" for name, value in entry.parameters.items()])
        equations = ", with ".join(filter(None, ["; ".join(entry.equations), fixed]))
        texts = [text for text in (entry.description, equations) if text]
        texts = [text if text.endswith((".", "!", "?")) else f"{text}." for text in texts]
        return f"{capitalised(self._words.entities[entity])}: {' '.join(texts)}" if texts else ""

    def question(self, question: Question, choice: int, variant: int) -> str:
        """Words the question. `choice` picks the template, and `variant` picks among each predicate's wordings."""
        values = {"it": self._words.pronoun, "noun": self._words.noun}
        values["it_object"] = {"he": "him", "she": "her", "they": "them"}.get(values["it"], "it")
        unfit: set[str] = set()
        for slot, filler in question.slots.items():
            if isinstance(filler, str):
                values[slot] = self.name(filler)
                if filler != ANY:
                    values[f"{slot}_entity"] = self._words.entities[self._base.cases[filler].entity]
                    values[f"{slot}_when"] = self._words.regimes[filler]
                continue
            case, predicate, holds = literal_parts(filler)
            values[slot] = self._marked(self._phrase(filler, variant))
            positive = self._phrase(("is", case, predicate), variant)
            forms = {"ask": verbs.asked(positive, self.name(case)), "ask_it": verbs.asked(positive, values["it"])}
            forms = {f"{slot}_{name}": text for name, text in (forms | {"inf": verbs.infinitive(positive)}).items()}
            values |= forms
            unfit.update(() if holds else forms)  # A yes to "Is it not ...?" could mean either.
        values |= {name.capitalize(): capitalised(text) for name, text in values.items()}
        needed = [slot for slot, filler in question.slots.items() if not isinstance(filler, str)]
        key = f"questions.{question.shape}"
        unfit |= {name.capitalize() for name in unfit}
        return _agreeing(self._templates.choose(key, choice, values, needed, unfit))
