"""Decides whether some axioms entail a fact, by the cheapest reasoner that is sure, and finds minimal proofs."""

import atexit
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from entailbench.logic.bounded.chase import Chase, Unbounded
from entailbench.logic.bounded.horn import NotHorn, halves, rules_of, stated_atoms
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.certificates.forms import Atom, Invalid
from entailbench.logic.certificates.models import check_model
from entailbench.logic.owl.terms import SUBCLASS, THING, TYPE, Fact, Term, class_of, individual
from entailbench.logic.subsets import without_spares

if TYPE_CHECKING:
    from entailbench.logic.hermit.reasoner import HermiT

MOST_FIRINGS, HERMIT_SECONDS = 3_000_000, 60
_ANY_MEMBER = "urn:entailbench:member"


@cache
def _hermit() -> "HermiT":
    from entailbench.logic.hermit.reasoner import HermiT  # Java starts only if the other reasoners are unsure.

    atexit.register((reasoner := HermiT(HERMIT_SECONDS)).__exit__)
    return reasoner


def _is_horn(axiom: Term) -> bool:
    try:
        return bool(stated_atoms(axiom) or rules_of(axiom))
    except NotHorn:
        return False


def goal_of(fact: Fact) -> Atom:
    if fact.predicate in (TYPE, SUBCLASS):
        return fact.object, fact.subject if fact.predicate == TYPE else _ANY_MEMBER, ""
    return fact.predicate, fact.subject, fact.object


def _by_rules(axioms: Sequence[Term], fact: Fact) -> bool | None:
    """Says True if the Horn axioms derive the fact, and False if what they derive is a model of all the axioms."""
    parts = [half for axiom in axioms for half in halves(axiom)]
    parts += [Fact(_ANY_MEMBER, TYPE, fact.subject).axiom()] if fact.predicate == SUBCLASS else []
    horn = list(filter(_is_horn, parts))
    with suppress(Unbounded, Invalid):
        if goal_of(fact) in (chase := Chase(horn, most_firings=MOST_FIRINGS)).proofs:
            return True
        if len(horn) == len(parts) and fact.object != THING.value:
            model = chase.model()
            unmentioned = {end for end in goal_of(fact)[1:] if end and end not in model.aliases}
            check_model(horn, model._replace(domain={*model.domain, *unmentioned}))
            return False
    return None


def entails(axioms: Sequence[Term], fact: Fact, needs_search: bool = False) -> bool:
    """`needs_search` says that the axioms are from a generated `cases` problem. Raises Undecided if HermiT gives up."""
    if needs_search:
        is_named = any(individual(fact.subject) in axiom.args for axiom in axioms)
        return is_named and bool(Grounding(axioms).decide(goal_of(fact)).follows)
    verdict = None if class_of(fact.object).args else _by_rules(axioms, fact)
    return _hermit().entails(axioms, fact) if verdict is None else verdict


def minimal_proof(axioms: Sequence[Term], fact: Fact, needs_search: bool = False) -> list[Term]:
    """Returns a part of the axioms, which must entail the fact, that has none to spare."""
    needed: Collection[Term] = ()
    if not needs_search and fact.predicate != SUBCLASS and all(map(_is_horn, axioms)):
        with suppress(Unbounded, KeyError):  # A KeyError means that the proof takes more than these rules.
            axioms = Chase(axioms, most_firings=MOST_FIRINGS).proof_of([goal_of(fact)]).axioms
            needed = Chase(axioms, keeps_all=True).needed_axioms(goal_of(fact))
    return without_spares(axioms, lambda some: entails(some, fact, needs_search), needed)
