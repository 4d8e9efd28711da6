"""Names that mean nothing, for the entities of one problem."""

import random

from entailbench.english.made_up import VERBS, as_verb, made_up_name, made_up_word
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, Term

NAMESPACE = "https://example.org/world#"
TRIES_PER_LENGTH = 5


class Names:
    """Makes new entities. `given` maps each to its name, and starts with those of a source."""

    def __init__(self, rng: random.Random, given: dict[Term, str] | None = None) -> None:
        self._rng, self.given = rng, dict(given or {})
        self._taken = {name.lower() for name in self.given.values()}
        self._verbs = list(VERBS)

    def _add(self, kind: str, name: str) -> Term | None:
        if name.lower() in self._taken:
            return None
        self._taken.add(name.lower())
        entity = Term(kind, (), NAMESPACE + name)
        self.given[entity] = name
        return entity

    def individual(self) -> str:
        """Returns the IRI of a new individual."""
        tries = 0
        while not (entity := self._add(INDIVIDUAL, made_up_name(self._rng, tries // TRIES_PER_LENGTH))):
            tries += 1
        return entity.value

    def named_class(self) -> Term:
        return self._add(CLASS, made_up_word(self._rng)) or self.named_class()

    def link(self) -> Term:
        verbs = self._verbs
        verb = verbs.pop(self._rng.randrange(len(verbs))) if verbs else as_verb(made_up_word(self._rng))
        return self._add(PROPERTY, verb) or self.link()
