"""Loads a rule base, checks it for mistakes, and works out what its rules imply for each case."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from entailbench.core.errors import UserError, suggestion
from entailbench.english.phrases import listed
from entailbench.logic.sat import rule_files
from entailbench.logic.sat.conditions import HOLDS, Condition, count_ways, ways
from entailbench.logic.sat.formulas import ANY, Formula, about, implies, literal, literal_parts, shown
from entailbench.logic.sat.solver import SatSolver, smallest_conflict
from entailbench.logic.sat.written_rules import WrittenRule, written_rules
from entailbench.sources.files import SourceFile

MOST_WAYS, MOST_PREDICATES, MOST_RULES = 1000, 1000, 3000


@dataclass(frozen=True)
class Case:
    """An entity in one of its regimes. `table` is what the files state, and `known` adds what follows."""

    id: str
    entity: str
    regime: rule_files.Regime
    when: str
    table: Mapping[str, bool]
    known: Mapping[str, bool]
    cues: Sequence[str]
    disputed: Sequence[str]

    def fact(self, predicate: str) -> Formula:
        """Returns the literal, positive or negative, that is true of this case for the predicate or cue."""
        return literal(self.id, predicate, predicate in self.cues or self.known[predicate])


@dataclass(frozen=True)
class Misconception:
    name: str
    cues: Sequence[Formula]
    suggests: Formula


def as_literal(test: Condition) -> Formula:
    return literal(ANY, test.name, test.op == HOLDS)


def formulas_of(rule: WrittenRule) -> Iterator[Formula]:
    """Yields one formula per conclusion, way to meet the conditions, and exclusive pair, so that a proof is small."""
    if count_ways(rule.body) > MOST_WAYS:
        raise UserError(
            f"{rule.place} can be met in over {MOST_WAYS:,} ways. Give a part of it a predicate of its own."
        )
    for body, head in rule.implications():
        yield from (implies(list(map(as_literal, way)), as_literal(head)) for way in ways(body))


class RuleBase:
    def __init__(
        self, sources: Sequence[SourceFile], parsed: tuple[rule_files.Document, rule_files.Origins] | None = None
    ) -> None:
        self.document, self._origins = parsed or rule_files.read_documents(sources)
        self.predicates = list(self.document.predicates)
        rule_files.check_vocabulary(self.document, self._origins, sources[0].name, ("predicates", "rules", "entities"))
        self.written = written_rules(self.document, self._origins)
        self.rules = list(dict.fromkeys(formula for rule in self.written for formula in formulas_of(rule)))
        if len(self.predicates) > MOST_PREDICATES or len(self.rules) > MOST_RULES:
            raise UserError(
                f"{sources[0].name} has {len(self.predicates):,} predicates, and {len(self.rules):,} rules with one "
                f"conclusion each. The limits are {MOST_PREDICATES:,} and {MOST_RULES:,}. Make a suite of each part."
            )
        atoms = [literal(ANY, name) for name in self.predicates]
        self.solver = SatSolver(self.rules)
        self._own_solver = SatSolver([*self.rules, *(implies([a], a) for a in atoms)])
        self._check_rules()
        self.cases: dict[str, Case] = {}
        for name, entity in self.document.entities.items():
            self._add_cases(name, entity)
        self._check_names()
        self.values = {literal(c.id, name): holds for c in self.cases.values() for name, holds in c.known.items()}
        self.misconceptions = [
            self._parse_misconception(name, entry) for name, entry in self.document.misconceptions.items()
        ]

    def entails(self, premises: Sequence[Formula], conclusion: Formula) -> bool:
        """Returns whether the rules and premises entail the conclusion, taking all to be about the same case."""
        return self.solver.entails((about(ANY, premise) for premise in premises), about(ANY, conclusion))

    def implied(self, facts: Sequence[Formula]) -> dict[str, bool]:
        """Returns the value of each predicate that the rules and these facts about any case settle."""
        atoms = [literal(ANY, name) for name in self.predicates]
        return {atom[2]: holds for atom, holds in self._own_solver.implied_literals(facts, atoms).items()}

    def broken_rules(self, table: Mapping[str, bool]) -> str | None:
        """Returns words for an error message that say which rules the facts break, or None if they break none."""
        facts = [literal(ANY, predicate, holds) for predicate, holds in table.items()]
        if self.solver.is_satisfiable(facts):
            return None
        rules = [self.rules[i] for i in smallest_conflict(self.rules, facts)]
        conflicting = [literal_parts(facts[i]) for i in smallest_conflict(facts, rules)]
        stated = listed([predicate if holds else f"not {predicate}" for _, predicate, holds in conflicting])
        return f"is {stated}, against the {'rules' if len(rules) > 1 else 'rule'} {'; '.join(map(shown, rules))}"

    def entity_name(self, entity: str) -> str:
        return self.document.entities[entity].name or entity

    def _place(self, key: str, entry: object) -> str:
        return rule_files.place_of(self._origins, key, entry)

    def _parse_literal(self, text: str, place: str, known: Sequence[str]) -> Formula:
        predicate, holds = rule_files.parse_literal(text)
        if predicate not in known:
            raise UserError(f"{place} names {predicate}, which is not known{suggestion(predicate, known)}")
        return literal(ANY, predicate, holds)

    def _check_rules(self) -> None:
        """Refuses rules that force a predicate to be always true or always false, which is nearly always a slip."""
        for predicate in self.predicates:
            for holds in (True, False):
                if broken := self.broken_rules({predicate: holds}):
                    file = self._origins["rules", 0]
                    raise UserError(f"{file}: no {self.document.noun} can exist that {broken}. Mend the rules.")

    def _merged_table(
        self, place: str, layers: Sequence[rule_files.Entity | rule_files.Regime]
    ) -> dict[str, bool | None]:
        """Returns a case's stated values. `facts` override a named `table`, and a regime overrides its entity."""
        table = {}
        for layer in layers:
            if layer.table and layer.table not in self.document.tables:
                raise UserError(f"{place} names the table {layer.table}{suggestion(layer.table, self.document.tables)}")
        for values in [self.document.tables.get(layer.table, {}) for layer in layers] + [one.facts for one in layers]:
            for predicate, word in values.items():
                if predicate not in self.predicates:
                    hint = suggestion(predicate, self.predicates)
                    raise UserError(f"{place} names {predicate}, which is no predicate{hint}")
                if word.lower() not in rule_files.TRUTH_VALUES:
                    raise UserError(f"{place} gives {predicate} the value '{word}'; write yes, no or disputed.")
                table[predicate] = rule_files.TRUTH_VALUES[word.lower()]
        return table

    def _add_cases(self, name: str, entity: rule_files.Entity) -> None:
        for key, regime in (entity.regimes or {"": rule_files.Regime()}).items():
            place = self._place("entities", name) + (f", regime {key}," if key else "")
            given = self._merged_table(place, [entity, regime])
            table = {predicate: holds for predicate, holds in given.items() if holds is not None}
            if broken := self.broken_rules(table):
                raise UserError(f"{place} {broken}. Mend the table or the rules.")
            facts = [literal(ANY, predicate, holds) for predicate, holds in table.items()]
            known = {name: holds for name, holds in self.implied(facts).items() if given.get(name, True) is not None}
            for cue in (cues := [*entity.cues, *regime.cues]):
                if cue not in self.document.cues:
                    raise UserError(f"{place} names {cue}, which is no cue{suggestion(cue, self.document.cues)}")
            values = listed([f"{parameter} = {value}" for parameter, value in regime.parameters.items()])
            if key and not (regime.when or values):
                raise UserError(f"{place} needs `when`, such as `when: in winter`, or `parameters`.")
            if (case_id := f"{name}/{key}" if key else name) in self.cases:
                raise UserError(f"{place} has the id {case_id}, which another case has too. Rename one.")
            when, disputed = regime.when or (values and f"at {values}"), [one for one in given if one not in table]
            self.cases[case_id] = Case(case_id, name, regime, when, table, known, cues, disputed)

    def _check_names(self) -> None:
        """Refuses two cases with the same name in words, since one question could then have opposite answers."""
        owners: dict[str, Case] = {}
        for case in self.cases.values():
            name = f"{self.entity_name(case.entity)} {case.when}".strip()
            if (other := owners.setdefault(name.lower(), case)) is not case:
                place = self._place("entities", case.entity)
                raise UserError(f"{place}: {case.id} and {other.id} are both '{name}'. Rename one.")

    def _parse_misconception(self, name: str, entry: rule_files.Misconception) -> Misconception:
        place = self._place("misconceptions", name)
        cues = [self._parse_literal(text, place, [*self.predicates, *self.document.cues]) for text in entry.cues]
        suggests = self._parse_literal(entry.suggests, place, self.predicates)
        for cue in cues:
            if self.entails([cue], suggests):
                rule = shown(implies([cue], suggests))
                raise UserError(f"{place} is not a misconception: {rule} follows from the rules. Remove it.")
        return Misconception(name, cues, suggests)
