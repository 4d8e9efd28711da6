"""Estimates a context's length in tokens, axiom by axiom. The estimate is for its longest setting, and errs high."""

from collections import Counter
from copy import copy
from functools import cache

from entailbench.core.tokens import estimate
from entailbench.logic.owl.ontology import Ontology, entities_of
from entailbench.logic.owl.terms import ALL_DIFFERENT, CLASS, INDIVIDUAL, Term
from entailbench.logic.owl.turtle import Turtle
from entailbench.wording.english import English, natural_english
from entailbench.wording.names import abstract_names
from entailbench.wording.style import DEFAULT_STYLE, Style

Tokens = tuple[int, int, int]  # Natural, abstract and formal.
HEADING_TOKENS = 30


class TokenCosts:
    """Estimates the tokens that stating an axiom, or declaring an entity, adds to a context in each setting."""

    def __init__(self, ontology: Ontology, seed: int, style: Style = DEFAULT_STYLE) -> None:
        self._natural = natural_english(ontology, style)
        self._abstract, self._turtle = (
            English(abstract_names(ontology, seed), True),
            Turtle(ontology.labels, ontology.has_rules),
        )
        groups = (axiom.args for axiom in ontology.terms(ontology.tbox) if axiom.kind == ALL_DIFFERENT)
        self._listings = Counter(one for group in groups for one in group)
        prefixes = estimate("\n".join(self._turtle.header()))
        self.empty: Tokens = (HEADING_TOKENS, HEADING_TOKENS, HEADING_TOKENS + prefixes)
        self.of_axiom, self.of_entity = cache(self._of_axiom), cache(self._of_entity)

    def _of_axiom(self, axiom: Term) -> Tokens:
        if axiom.kind == ALL_DIFFERENT:  # Its names are counted with the individuals that the context has.
            return HEADING_TOKENS, HEADING_TOKENS, HEADING_TOKENS
        formal = estimate(self._turtle.statement(axiom)) + 1
        if axiom.kind in ("ClassAssertion", "ObjectPropertyAssertion", "DataPropertyAssertion"):
            formal -= estimate(self._turtle.name(axiom.args[1].value)) + 1  # A subject is written once.
        return estimate(self._natural.sentence(axiom)) + 1, estimate(self._abstract.sentence(axiom)) + 1, formal

    def _of_entity(self, entity: Term) -> Tokens:
        natural, abstract = (estimate(one.names[entity]) + 1 for one in (self._natural, self._abstract))
        formal = estimate(self._turtle.declarations([entity])[0]) + 1
        formal += estimate(self._turtle.name(entity.value)) if entity.kind == INDIVIDUAL else 0
        if count := self._listings[entity]:
            return count * natural, count * abstract, formal + count * estimate(self._turtle.name(entity.value))
        return (natural, abstract, formal) if entity.kind == CLASS else (0, 0, formal)


class ContextLength:
    """Estimates a context's length in tokens as axioms are added to it."""

    def __init__(self, costs: TokenCosts) -> None:
        self._costs, self._tokens = costs, costs.empty
        self._entities: set[Term] = set()

    @property
    def tokens(self) -> int:
        return max(self._tokens)

    def copy(self) -> "ContextLength":
        other = copy(self)
        other._entities = set(self._entities)
        return other

    def add(self, axiom: Term, limit: float = float("inf")) -> bool:
        """Adds the axiom unless that would take the context over the limit. Returns whether it was added."""
        new = [
            entity
            for entity in (() if axiom.kind == ALL_DIFFERENT else entities_of(axiom))
            if entity not in self._entities
        ]
        natural, abstract, formal = self._tokens
        for a, b, c in (self._costs.of_axiom(axiom), *map(self._costs.of_entity, new)):
            natural, abstract, formal = natural + a, abstract + b, formal + c
        if fits := max(natural, abstract, formal) <= limit:
            self._tokens = natural, abstract, formal
            self._entities.update(new)
        return fits
