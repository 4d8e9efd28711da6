"""Holds what was read from ontology files, and takes out what a question's context cannot use."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from entailbench.logic.owl.ontology import Ontology, entities_of
from entailbench.logic.owl.owlapi import ANONYMOUS
from entailbench.logic.owl.terms import (
    ALL_DIFFERENT,
    ASSERTION_KINDS,
    INDIVIDUAL,
    RULE,
    Term,
    functional,
    signature,
)

SWRL, DIFFERENT = "swrl", "different_individuals"


@dataclass(frozen=True)
class Reading:
    """`left_out` lists what was dropped, by reason, and `imports` each import's file.

    `deprecated` has the IRIs of retired terms, `own_iris` those of the ontologies, and `schema` those of all classes
    and properties.
    """

    axioms: set[Term]
    labels: dict[Term, str | None]
    left_out: dict[str, list[str]]
    imports: list[str]
    deprecated: set[str] = field(default_factory=set)
    own_iris: set[str] = field(default_factory=set)
    schema: set[str] = field(default_factory=set)

    def without(self, reason: str, axioms: Collection[Term]) -> "Reading":
        """Returns a copy in which the axioms are dropped, and listed in `left_out` under the reason."""
        left_out = self.left_out | ({reason: sorted(functional(axiom)[:500] for axiom in axioms)} if axioms else {})
        return replace(self, axioms=self.axioms.difference(axioms), left_out=left_out)

    def _without_entities(self, reason: str, entities: Collection[Term]) -> "Reading":
        if not (gone := set(entities)):
            return self
        kept = replace(self, labels={entity: label for entity, label in self.labels.items() if entity not in gone})
        return kept.without(reason, [axiom for axiom in self.axioms if not gone.isdisjoint(entities_of(axiom))])

    def ontology(self) -> Ontology:
        used = signature(self.axioms)
        labels = {e: label for e, label in sorted(self.labels.items()) if e in used or e.kind == INDIVIDUAL}
        return Ontology(sorted(self.axioms), labels)

    def _classes_taken_for_individuals(self) -> set[Term]:
        """Returns the individuals that exist only because owl:sameAs joins a class or a property to something."""
        same = [axiom for axiom in self.axioms if axiom.kind == "SameIndividual"]
        if not (same := [axiom for axiom in same if any(arg.value in self.schema for arg in axiom.args)]):
            return set()
        real = signature(a for a in self.axioms if a.kind in ASSERTION_KINDS and a.kind != "SameIndividual")
        return {arg for axiom in same if real.isdisjoint(axiom.args) for arg in axiom.args}

    def for_contexts(self, keep: Collection[str] = ()) -> "Reading":
        """Returns a copy without what no question may be about. `keep` may name SWRL and DIFFERENT, which then stay."""
        reading, different = self, {axiom for axiom in self.axioms if axiom.kind == "DifferentIndividuals"}
        if SWRL not in keep:
            reading = reading.without("axioms with a SWRL rule", [a for a in self.axioms if a.kind == RULE])
        if DIFFERENT in keep:
            reading = replace(reading, axioms=reading.axioms - different)
        else:
            reading = reading.without("axioms with DifferentIndividuals", different)
        unwanted = {
            "axioms with an anonymous individual": [e for e in self.labels if e.value.startswith(ANONYMOUS)],
            "axioms with a deprecated term": [e for e in self.labels if e.value in self.deprecated],
            "facts about the ontology itself": [
                e for e in self.labels if e.kind == INDIVIDUAL and e.value.rstrip("/#") in self.own_iris
            ],
            "owl:sameAs between classes or properties": self._classes_taken_for_individuals(),
        }
        for reason, entities in unwanted.items():
            reading = reading._without_entities(reason, entities)
        groups = (tuple(filter(reading.labels.__contains__, axiom.args)) for axiom in different if DIFFERENT in keep)
        return replace(reading, axioms=reading.axioms | {Term(ALL_DIFFERENT, group) for group in groups if group[1:]})
