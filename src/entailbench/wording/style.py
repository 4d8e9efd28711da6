"""The choices that a suite makes about the English of its natural setting."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from entailbench.logic.owl.terms import Term, split_iri


@dataclass(frozen=True)
class Style:
    """`language` is that of the labels. `names` has the user's own words, by IRI or by its last part."""

    language: str = "en"
    names: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_english(self) -> bool:
        return self.language.lower().split("-")[0] == "en"

    def _given(self, entity: Term) -> str:
        return (self.names.get(entity.value) or self.names.get(split_iri(entity.value)[1], "")) if self.names else ""

    def own_name(self, entity: Term) -> str | None:
        return None if self.template(entity) else self._given(entity) or None

    def template(self, entity: Term) -> str | None:
        """Returns the user's clause for a property, with {subject} and {object} in it."""
        return text if "{subject}" in (text := self._given(entity)) else None

    def knows_grammar(self, entity: Term) -> bool:
        """Says whether the entity's name is English: its label is, or the user gave it."""
        return self.is_english or bool(self.own_name(entity))


DEFAULT_STYLE = Style()
