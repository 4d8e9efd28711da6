"""Reads the YAML files of a rule base into one document. docs/rules.md describes each key."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from entailbench.core.errors import UserError
from entailbench.core.text_files import decode_text
from entailbench.english.verbs import check_verb_phrase
from entailbench.logic.sat.conditions import without_separators
from entailbench.logic.sat.expressions import DAY, FIGURE, day_of
from entailbench.sources.files import SourceFile
from entailbench.validation.faults import checked
from entailbench.validation.sections import Section, as_list
from entailbench.validation.yaml_files import parse_as_text

Origins = Mapping[tuple[str, object], str]  # The file that each entry of each key came from.
TRUTH_VALUES = {"yes": True, "true": True, "no": False, "false": False, "unknown": None, "disputed": None}
Text = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
Name = Annotated[Text, Field(pattern=r"\S")]
Names = Annotated[list[Name], BeforeValidator(as_list)]
NonEmptyNames = Annotated[list[Name], Field(min_length=1), BeforeValidator(as_list)]
Wordings = Annotated[
    list[Annotated[Name, AfterValidator(check_verb_phrase)]], Field(min_length=1), BeforeValidator(as_list)
]


def _as_table(value: object) -> object:
    """Expands the short form `[A, not B]` into `{A: yes, B: no}`. Any other value is returned unchanged."""
    if isinstance(value, str):
        value = [value] if value else []
    if not isinstance(value, list) or not all(isinstance(entry, str) for entry in value):
        return value
    table: dict[str, str] = {}
    for predicate, holds in map(parse_literal, value):
        if table.setdefault(predicate, word := "yes" if holds else "no") != word:
            raise ValueError(f"has both {predicate} and not {predicate}; remove one")
    return table


def parse_literal(text: str) -> tuple[str, bool]:
    """Returns ("A", False) for "not A", and ("A", True) for "A"."""
    first, _, rest = " ".join(text.split()).partition(" ")
    return (rest, False) if first.lower() == "not" and rest else (" ".join(text.split()), True)


Table = Annotated[dict[Name, Text], BeforeValidator(_as_table)]


class RuleEntry(Section):
    id: Text = ""
    premises: Any = Field([], alias="if")  # logic/sat/conditions.py parses this and `unless`.
    unless: Any = []
    then: Names = []
    exclusive: Names = []


def _check_phrase_with_blank(text: str) -> str:
    if text.count("{}") != 1:
        raise ValueError('must have {} once, where the value goes, and be in quotes, as in "weighs {} kilograms"')
    return check_verb_phrase(text)


def _check_range(ends: list[str]) -> list[str]:
    if len(ends) != 2 or not all(map(FIGURE.fullmatch, ends)) or Decimal(ends[0]) >= Decimal(ends[1]):
        raise ValueError("must be the least and the greatest value, as in [0, 90] or [0.00, 999.99]")
    return ends


def _check_days(ends: list[str]) -> list[str]:
    if len(ends) != 2 or not all(map(DAY.fullmatch, ends)) or day_of(ends[0]) >= day_of(ends[1]):
        raise ValueError("must be the first and the last day, as in [2026-01-01, 2026-12-31]")
    return ends


def _check_values(values: list[str]) -> list[str]:
    if len({value.casefold() for value in values}) < max(2, len(values)):
        raise ValueError("must be two or more different values")
    return values


class Worded(Section):
    """Without `says`, a prompt uses the name itself, as it does for a table's column."""

    says: Annotated[Name, AfterValidator(_check_phrase_with_blank)] = ""


class Number(Worded):
    range: Annotated[Names, AfterValidator(_check_range)]


class Day(Worded):
    range: Annotated[Names, AfterValidator(_check_days)]


class Category(Worded):
    values: Annotated[Names, AfterValidator(_check_values)]


class RowEntry(Section):
    id: Text = ""
    premises: Any = Field([], alias="if")
    value: Name = Field(alias="is")


class ResultEntry(Worded):
    """With neither `is` nor `first`, it only words a table's result."""

    values: Names = []
    value: Text = Field("", alias="is")
    first: list[RowEntry] = []


class Regime(Section):
    when: Text = ""
    parameters: dict[Name, Name] = {}
    table: Text = ""
    facts: Table = {}
    cues: Names = []
    check: dict[str, Any] = {}


class Entity(Section):
    name: Text = ""
    description: Text = ""
    equations: Names = []
    parameters: dict[Name, Name] = {}
    table: Text = ""
    facts: Table = {}
    cues: Names = []
    check: dict[str, Any] = {}
    regimes: dict[Name, Regime] = {}


class Misconception(Section):
    cues: NonEmptyNames
    suggests: Name


class Document(Section):
    domain: Text = ""
    noun: Name = "thing"
    pronoun: Literal["it", "he", "she", "they"] = "it"
    conventions: Text = ""
    predicates: dict[Name, Wordings] = {}
    cues: dict[Name, Wordings] = {}
    numbers: dict[Name, Number] = {}
    categories: dict[Name, Category] = {}
    dates: dict[Name, Day] = {}
    limits: Annotated[list[Any], BeforeValidator(as_list)] = []
    results: dict[Name, ResultEntry] = {}
    outcomes: Names = []
    rules: list[RuleEntry] = []
    tables: dict[Name, Table] = {}
    entities: dict[Name, Entity] = {}
    misconceptions: dict[Name, Misconception] = {}

    @property
    def valued(self) -> dict[str, Mapping[str, Worded]]:
        """A policy's entries that have a value and not a truth, by their key."""
        return {"categories": self.categories, "numbers": self.numbers, "dates": self.dates, "results": self.results}


def place_of(origins: Origins, key: str, entry: object) -> str:
    """Says in which file, and where in it, an entry is written, for an error message."""
    if key == "rules" and isinstance(entry, int):  # A message numbers the rules of each file from 1.
        file = origins[key, entry]
        return f"{file}: rule {entry - bisect_left(range(entry), True, key=lambda i: origins[key, i] == file) + 1}"
    return f"{origins[key, entry]}: {key}.{entry}"


def check_vocabulary(document: Document, origins: Origins, file: str, needed: Sequence[str]) -> None:
    for key in needed:
        if not getattr(document, key):
            page = "policies" if key == "outcomes" else "rules"
            raise UserError(f"{file}: the rule base has no `{key}`. Add them; docs/{page}.md has an example.")
    owners: dict[str, str] = {}
    keys: dict[str, str] = {}
    valued = {
        key: {name: [one.says] if one.says else [] for name, one in own.items()} for key, own in document.valued.items()
    }
    for key, entries in ({"predicates": document.predicates, "cues": document.cues} | valued).items():
        for name, wordings in entries.items():
            place = place_of(origins, key, name)
            if not parse_literal(name)[1] or keys.setdefault(name, key) != key:
                other = "a predicate's name" if keys.get(name, key) in (key, "predicates") else f"in `{keys[name]}` too"
                raise UserError(f"{place} is {other}, or starts with `not`. Rename it.")
            for wording in wordings:
                if (owner := owners.setdefault(wording.lower(), name)) != name:
                    raise UserError(f"{place} is worded like {owner}. Reword one.")


def read_documents(files: Sequence[SourceFile]) -> tuple[Document, Origins]:
    """Merges the files into one document."""
    merged: dict[str, Any] = {}
    origins: dict[tuple[str, object], str] = {}

    def claim(key: str, entry: object, name: str) -> None:
        if origins.setdefault((key, entry), name) != name:
            place = f"{key}.{entry}" if entry else key
            raise UserError(f"{name}: {place} is also in {origins[key, entry]}. Keep one of them.")

    for name, content in files:
        tree = {
            key: value
            for key, value in parse_as_text(name, without_separators(decode_text(name, content))).items()
            if value != ""
        }
        for number, rule in enumerate(tree["rules"] if isinstance(tree.get("rules"), list) else [], 1):
            own_id = f" ({rule['id']})" if isinstance(rule, dict) and "id" in rule else ""
            checked(RuleEntry, rule, f"{name}: rule {number}{own_id}")
        document = checked(Document, tree, name)
        for key in tree:
            value = getattr(document, key)
            if isinstance(value, list):
                for rule in value:
                    claim(key, len(merged.setdefault(key, [])), name)
                    merged[key].append(rule)
            else:
                for entry in value if isinstance(value, dict) else [None]:
                    claim(key, entry, name)
                merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
    return Document.model_construct(**merged), origins
