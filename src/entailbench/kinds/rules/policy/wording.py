"""Puts a policy, its cases and its questions into English, by the section `policy` of resources/prompts/rules.yaml."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from entailbench.english import verbs
from entailbench.english.lexicon import PREPOSITIONS
from entailbench.english.nouns import indefinite, is_plural, singular
from entailbench.english.phrases import listed
from entailbench.kinds.rules.vocabulary import made_up_words
from entailbench.kinds.rules.wording import capitalised
from entailbench.logic.policy.policy import Case, Policy, Value
from entailbench.logic.sat.conditions import ALL, HOLDS, Condition
from entailbench.logic.sat.written_rules import WrittenRule
from entailbench.wording.templates import Templates

_COMPARISONS = {
    "<=": "at most ",
    "<": "less than ",
    ">=": "at least ",
    ">": "more than ",
    "=": "exactly ",
    "!=": "exactly ",
}


class PolicyWording:
    """With a `names_seed`, every name is a made-up word. `phrases` has the verb phrase of each predicate and number."""

    def __init__(self, policy: Policy, templates: Templates, names_seed: int | str | None = None) -> None:
        self._policy, self._fill, document = policy, templates.fill, policy.document
        self.phrases = {name: own[0] for name, own in document.predicates.items()}
        self.phrases |= {name: entry.says for name, entry in document.numbers.items()}
        self._noun, self._it = document.noun, str(document.pronoun)
        if names_seed is not None:
            words, self._noun, self._it = made_up_words(names_seed), "thing", "it"
            forms = {name: "has a WORD of {}" if name in policy.scales else "is WORD" for name in self.phrases}
            self.phrases = {name: form.replace("WORD", next(words)) for name, form in forms.items()}
        self.fact, self.rule = cache(self._fact), cache(self._rule)

    def _with_figure(self, name: str, figure: Decimal, comparison: str = "") -> str:
        """Fills a number's phrase. The comparison goes before a sign such as $, and a unit after 1 is singular."""

        def filled(found: re.Match[str]) -> str:
            words = found[2].split()
            unit = next((at for at, word in enumerate(words) if is_plural(word) or word in PREPOSITIONS), None)
            if figure == 1 and unit is not None:
                words[unit] = singular(words[unit])
            return " ".join([f"{comparison}{found[1]}{figure:f}", *words])

        phrase = re.sub(r"(\S*)\{\}((?: [a-z-]+\b){0,3})", filled, self.phrases[name])
        return phrase.replace(" at at most ", " at no more than ").replace(" at at least ", " at no less than ")

    def _predicate(self, test: Condition) -> str:
        if test.is_comparison:
            phrase = self._with_figure(test.name, test.bound, _COMPARISONS[test.op])
            return verbs.denied(phrase) if test.op == "!=" else phrase
        return self.phrases[test.name] if test.op == HOLDS else verbs.denied(self.phrases[test.name])

    def _about_it(self, phrase: str) -> str:
        return f"{self._it} {verbs.after_they(phrase) if self._it == 'they' else phrase}"

    def _is_compound(self, test: Condition) -> bool:
        return test.op == HOLDS and verbs.is_compound(self.phrases[test.name])

    def clause(self, condition: Condition) -> str:
        """Words a condition. Brackets enclose each part that has parts of its own."""
        if condition.name:
            return self._about_it(self._predicate(condition))
        parts = [
            f"({self.clause(part)})"
            if part.parts[1:] or (condition.parts[1:] and self._is_compound(part))
            else self.clause(part)
            for part in condition.parts
        ]
        return listed(parts, "and" if condition.op == ALL else "or")

    def _rule(self, rule: WrittenRule) -> str:
        one = indefinite(self._noun)
        if rule.exclusive:
            return self._fill("policy.exclusive", a=one, options="; ".join(map(self.clause, rule.exclusive)))
        values = {
            "a": one,
            "result": listed(list(map(self._predicate, rule.then))),
            "condition": self.clause(rule.condition),
        }
        if rule.exception:
            return capitalised(self._fill("policy.rule_unless", exception=self.clause(rule.exception), **values))
        return capitalised(self._fill("policy.rule", **values))

    def _ranges(self) -> Iterator[str]:
        for name, scale in self._policy.scales.items():
            least, most = (
                self._with_figure(name, scale.low, "at least "),
                self._with_figure(name, scale.high, "at most "),
            )
            unit = "a whole number" if scale.step == 1 else f"a multiple of {scale.step:f}"
            yield self._fill("policy.range", noun=self._noun, least=least, most=most, unit=unit)

    def policy(self, states_ranges: bool) -> str:
        """Words the whole policy. A number's range matters only if a case can lack that number."""
        lines = [*map(self.rule, self._policy.rules), *(self._ranges() if states_ranges else ())]
        outcomes = "; ".join(self.phrases[name] for name in self._policy.outcomes)
        rules = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
        return self._fill("policy.context", rules=rules, a=indefinite(self._noun), outcomes=outcomes)

    def _fact(self, name: str, value: Value) -> str:
        if isinstance(value, bool):
            phrase = self.phrases[name] if value else verbs.denied(self.phrases[name])
        else:
            phrase = self._with_figure(name, value)
        return f"The {self._noun} {phrase}."

    def case(self, case: Case) -> str:
        return self._fill("policy.case", facts="\n".join(f"- {self.fact(*fact)}" for fact in case.items()))

    def question(self, outcome: str) -> str:
        return capitalised(verbs.asked(self.phrases[outcome], f"the {self._noun}")) + "?"
