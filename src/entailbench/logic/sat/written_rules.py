"""The rules of a rule base as their author wrote them, each with its id and its place."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from entailbench.core.errors import UserError
from entailbench.logic.sat.conditions import ALL, ALWAYS, FAILS, HOLDS, Condition, ConditionParser
from entailbench.logic.sat.rule_files import Document, Origins, place_of


@dataclass(frozen=True)
class WrittenRule:
    """Either `then` follows where `condition` holds and `exception` does not, or at most one of `exclusive` holds."""

    id: str
    place: str
    condition: Condition = ALWAYS
    exception: Condition | None = None
    then: tuple[Condition, ...] = ()
    exclusive: tuple[Condition, ...] = ()

    @cached_property
    def body(self) -> Condition:
        """All that must hold for the rule to apply. Its second part, if any, is the denial of the exception."""
        return Condition(ALL, (self.condition, *([self.exception.denied()] if self.exception else [])))

    def implications(self) -> Iterator[tuple[Condition, Condition]]:
        yield from ((self.body, conclusion) for conclusion in self.then)
        yield from ((first, second.denied()) for first, second in combinations(self.exclusive, 2))

    def __str__(self) -> str:
        if self.exclusive:
            return f"at most one of {', '.join(map(str, self.exclusive))}"
        text = f"if {self.condition}, then {' and '.join(map(str, self.then))}"
        return f"{text}, unless {self.exception}" if self.exception else text


def written_rules(document: Document, origins: Origins, parser: ConditionParser | None = None) -> list[WrittenRule]:
    parser, rules = parser or ConditionParser(document.predicates), dict[str, WrittenRule]()
    for number, entry in enumerate(document.rules):
        place = place_of(origins, "rules", number) + (f" ({entry.id})" if entry.id else "")
        then, exclusive = (
            tuple(dict.fromkeys(parser.leaf(text, place) for text in texts)) for texts in (entry.then, entry.exclusive)
        )
        is_conditional = entry.premises and then and not exclusive
        if not is_conditional and (entry.premises or then or entry.unless or len(exclusive) < 2):
            raise UserError(f"{place} needs either `if` and `then`, or `exclusive` with two or more predicates.")
        if tests := [one for one in (*then, *exclusive) if one.op not in (HOLDS, FAILS)]:
            raise UserError(
                f"{place} has `{tests[0]}` outside `if` and `unless`. Only a predicate can stand there. Put an amount "
                "in `results`, and what every case meets in `limits`."
            )
        if isinstance(entry.unless, list) and entry.unless[1:]:
            raise UserError(
                f"{place} has a list in `unless`. Write `{{any: [...]}}` if each entry is an exception, or "
                "`{all: [...]}` if they are one together."
            )
        condition = parser.parse(entry.premises, f"{place}, `if`") if entry.premises else ALWAYS
        exception = parser.parse(entry.unless, f"{place}, `unless`") if entry.unless else None
        rule = WrittenRule(entry.id or f"rule {number + 1}", place, condition, exception, then, exclusive)
        if (other := rules.setdefault(rule.id, rule)) is not rule:
            raise UserError(f"{place} has the same id as {other.place}. Rename one.")
    return list(rules.values())
