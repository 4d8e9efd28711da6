"""Puts a policy's conditions, rules, facts and questions into English, by resources/prompts/rules.yaml.

A name with a verb phrase is worded by it. One without, such as a table's column, is used as a label.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache

from entailbench.english import verbs
from entailbench.english.lexicon import PREPOSITIONS
from entailbench.english.nouns import indefinite, is_plural, singular
from entailbench.english.phrases import listed
from entailbench.kinds.rules.vocabulary import made_up_words
from entailbench.kinds.rules.wording import capitalised
from entailbench.logic.policy.inputs import Case, Value, value_text
from entailbench.logic.policy.policy import Giver, Policy
from entailbench.logic.policy.results import FIRST, Row
from entailbench.logic.sat.conditions import ALL, AMONG, HOLDS, Condition
from entailbench.logic.sat.expressions import CATEGORY, DATE, LIST, NUMBER, Expr, type_of
from entailbench.logic.sat.written_rules import WrittenRule
from entailbench.wording.templates import Templates

COMPARISONS = {
    "<=": "at most",
    "<": "less than",
    ">=": "at least",
    ">": "more than",
    "=": "exactly",
    "!=": "other than",
}
_ON_DATES = {"<=": "on or before", "<": "before", ">=": "on or after", ">": "after", "=": "on", "!=": "not on"}
_MADE_UP = {NUMBER: "has a WORD of {}", DATE: "has the WORD date {}", CATEGORY: "is of the WORD sort {}"}
BLANK = "___"


class PolicyWording:
    """With a `names_seed`, every name and category is a made-up word.

    `phrases` has the verb phrase of each name that has one, and `labels` has what formulas and tables call each name.
    """

    def __init__(self, policy: Policy, templates: Templates, names_seed: int | str | None = None) -> None:
        self.policy, self.fill, document = policy, templates.fill, policy.document
        self.phrases = {name: own[0] for name, own in document.predicates.items()}
        self.phrases |= {name: one.says for own in document.valued.values() for name, one in own.items() if one.says}
        units, self._values = policy.tables.units, dict[str, str]()
        self.labels = {name: name for name in dict.fromkeys([*self.phrases, *policy.inputs, *policy.needs])}
        self.labels |= {name: f"{name} (in {unit})" for name, unit in units.items() if unit not in name}
        self.noun, self._it = document.noun, str(document.pronoun)
        self._is_abstract = names_seed is not None
        if names_seed is not None:
            words, self.noun, self._it = made_up_words(names_seed), "thing", "it"
            self.labels = {name: next(words) for name in self.labels}
            forms = {
                name: _MADE_UP.get(policy.types[name], _MADE_UP[CATEGORY]) if name in policy.types else "is WORD"
                for name in self.phrases
            }
            self.phrases = {name: form.replace("WORD", self.labels[name]) for name, form in forms.items()}
            self._values = {
                value: next(words) for own in policy.values.values() for value in own if value not in ("yes", "no")
            }
        self.fact, self.rule = cache(self._fact), cache(self._rule)

    def value(self, value: Value) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return self._values.get(value, value) if isinstance(value, str) else value_text(value)

    def look_up_name(self, name: str) -> str:
        return self.labels[name] if self._is_abstract else name

    def symbol(self, name: str) -> str:
        return f"[{self.labels[name]}]"

    def formula(self, formula: Expr) -> str:
        return formula.shown(self.symbol) if formula.parts or formula.names else self.value(formula.value)

    def filled(self, name: str, text: str, before: str = "") -> str:
        """Fills a phrase. The words `before` go before a sign such as $, and a unit after 1 is singular."""

        def fill(found: re.Match[str]) -> str:
            words, article = found[3].split(), found[1] or ""
            unit = next((at for at, word in enumerate(words) if is_plural(word) or word in PREPOSITIONS), None)
            if text == "1" and unit is not None:
                words[unit] = singular(words[unit])
            own = f"{before}{found[2]}{text}"
            return " ".join([indefinite(own) if article and own[0].isalpha() and not before else article + own, *words])

        phrase = re.sub(r"(\ban? )?(\S*)\{\}((?: [a-z-]+\b){0,3})", fill, self.phrases[name])
        return phrase.replace(" at at most ", " at no more than ").replace(" at at least ", " at no less than ")

    def _predicate(self, test: Condition) -> str | None:
        """Returns the test as a verb phrase, or None if it is better said of its symbols."""
        if test.name not in self.phrases or (test.sides and not isinstance(test.bound, Decimal)):
            return None
        if test.sides:
            phrase = self.filled(
                test.name, self.value(test.bound), COMPARISONS["=" if test.op == "!=" else test.op] + " "
            )
            return verbs.denied(phrase) if test.op == "!=" else phrase
        phrase = self.filled(test.name, self.alternatives(test)) if test.values else self.phrases[test.name]
        if test.op in (HOLDS, AMONG):
            return phrase
        return listed([verbs.denied(self.filled(test.name, self.value(one))) for one in test.values]) or verbs.denied(
            phrase
        )

    def alternatives(self, test: Condition) -> str:
        return listed(list(map(self.value, test.values)), "or")

    def relation(self, test: Condition) -> str:
        """Returns what a test says of its name or its left side, such as "at least 18"."""
        if test.values:
            neither = "neither " + listed(list(map(self.value, test.values)), "nor") if test.values[1:] else ""
            return self.alternatives(test) if test.op == AMONG else neither or f"not {self.alternatives(test)}"
        if not test.sides:
            return self.value(test.op == HOLDS)
        kind = type_of(test.sides[0], self.policy.types.__getitem__)
        words = {DATE: _ON_DATES, CATEGORY: {"=": "the same as", "!=": "other than"}}.get(kind, COMPARISONS)
        return f"{words[test.op]} {self.formula(test.sides[1])}"

    def _about_it(self, phrase: str) -> str:
        return f"{self._it} {verbs.after_they(phrase) if self._it == 'they' else phrase}"

    def _is_compound(self, test: Condition) -> bool:
        return test.op == HOLDS and verbs.is_compound(self.phrases.get(test.name, ""))

    def clause(self, condition: Condition) -> str:
        """Words a condition. Brackets enclose each part that has parts of its own."""
        if condition.name:
            phrase = self._predicate(condition)
            subject = self.formula(condition.sides[0]) if condition.sides else self.symbol(condition.name)
            return self._about_it(phrase) if phrase else f"{subject} is {self.relation(condition)}"
        parts = [
            f"({self.clause(part)})"
            if part.parts[1:] or (condition.parts[1:] and (self._is_compound(part) or part.values[1:]))
            else self.clause(part)
            for part in condition.parts
        ]
        return listed(parts, "and" if condition.op == ALL else "or")

    def _rule(self, rule: Giver, result: str = "") -> str:
        """A row needs the name of its `result`."""
        return self._row(rule, result) if isinstance(rule, Row) else self._written_rule(rule)

    def giving(self, result: str, text: str) -> str:
        """Says that the result has this value."""
        if result in self.phrases and self.policy.types[result] != LIST:
            return f"{indefinite(self.noun)} {self.filled(result, text)}"
        return f"{self.symbol(result)} {'includes' if self.policy.types[result] == LIST else 'is'} {text}"

    def _row(self, row: Row, result: str) -> str:
        if row.value.parts:
            giving = f"{self.symbol(result)} is {self.formula(row.value)}"
        else:
            giving = self.giving(result, self.formula(row.value))
        if row.condition.parts or row.condition.name:
            return capitalised(f"{giving} if {self.clause(row.condition)}.")
        own = self.policy.results[result]
        is_fallback = row is own.default or (own.hit == FIRST and own.rows[1:])
        return self.fill("results.otherwise", giving=giving) if is_fallback else capitalised(f"{giving}.")

    def _written_rule(self, rule: WrittenRule) -> str:
        one = indefinite(self.noun)
        if rule.exclusive:
            return self.fill("policy.exclusive", a=one, options="; ".join(map(self.clause, rule.exclusive)))
        results = [
            self._predicate(test) or f"has {self.relation(test)} for {self.symbol(test.name)}" for test in rule.then
        ]
        values = {"a": one, "result": listed(results), "condition": self.clause(rule.condition)}
        if rule.exception:
            return capitalised(self.fill("policy.rule_unless", exception=self.clause(rule.exception), **values))
        return capitalised(self.fill("policy.rule", **values))

    def _fact(self, name: str, value: Value) -> str:
        if name not in self.phrases:
            return f"{self.labels[name]}: {self.value(value)}"
        if isinstance(value, bool):
            phrase = self.phrases[name] if value else verbs.denied(self.phrases[name])
        else:
            phrase = self.filled(name, self.value(value))
        return f"The {self.noun} {phrase}."

    def case(self, case: Case) -> str:
        facts = (self.fact(name, value) for name, value in case.items())
        return self.fill("policy.case", facts="\n".join(f"- {fact}" for fact in facts))

    def question(self, name: str, options: Sequence[str] = ()) -> str:
        """Asks for an outcome or a result. A category or a list names its `options`."""
        if name not in self.policy.results:
            return capitalised(verbs.asked(self.phrases[name], f"the {self.noun}")) + "?"
        kind, names = self.policy.types[name], listed(list(map(self.value, options)), "or")
        if name in self.phrases and kind != LIST:
            sentence = f"The {self.noun} {self.filled(name, BLANK)}."
            return self.fill(f"results.completing.{kind}", text=sentence, names=names)
        return self.fill(f"results.naming.{kind}", name=self.symbol(name), names=names)
