"""Reads the YAML files of a rule base into one document. docs/rules.md describes each key."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from entailbench.core.errors import UserError
from entailbench.english.verbs import check_verb_phrase
from entailbench.sources.files import SourceFile
from entailbench.validation.faults import checked
from entailbench.validation.sections import Section, as_list
from entailbench.validation.yaml_files import parse_as_text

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
    premises: Names = Field([], alias="if")
    then: Names = []
    exclusive: Names = []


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
    rules: list[RuleEntry] = []
    tables: dict[Name, Table] = {}
    entities: dict[Name, Entity] = {}
    misconceptions: dict[Name, Misconception] = {}


def read_documents(files: Sequence[SourceFile]) -> tuple[Document, dict[tuple[str, object], str]]:
    """Merges the files into one document. Also returns the file that each (key, entry) came from."""
    merged: dict[str, Any] = {}
    origins: dict[tuple[str, object], str] = {}

    def claim(key: str, entry: object, name: str) -> None:
        if origins.setdefault((key, entry), name) != name:
            place = f"{key}.{entry}" if entry else key
            raise UserError(f"{name}: {place} is also in {origins[key, entry]}. Keep one of them.")

    for name, content in files:
        tree = {key: value for key, value in parse_as_text(name, content).items() if value != ""}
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
