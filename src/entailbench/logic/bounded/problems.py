"""A problem in a form that a program can read, and what a reasoner makes of it within a limit."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from entailbench.logic.bounded.chase import Chase
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.certificates.forms import Atom
from entailbench.logic.owl.terms import Term, from_tree


class FormalProblem(NamedTuple):
    """`claims` has, for each of the item's options, the atom that would prove it right, or None if none would."""

    axioms: Sequence[Term]
    claims: Sequence[Atom | None]
    needs_search: bool

    @staticmethod
    def as_json(axioms: str, claims: Sequence[object], needs_search: bool) -> str:
        """Writes a problem, given its axioms as JSON. A question's settings share those, so they are written once."""
        return f"[{axioms},{json.dumps(claims)},{json.dumps(needs_search)}]"

    @staticmethod
    def from_json(text: str) -> "FormalProblem":
        axioms, claims, needs_search = json.loads(text)
        return FormalProblem(tuple(map(from_tree, axioms)), [claim and tuple(claim) for claim in claims], needs_search)


def proved_within(problem: FormalProblem, most_work: int) -> list[int]:
    """Returns the positions of the claims that can be proved with `most_work` rule applications or conflicts in all."""
    claims = {claim: at for at, claim in enumerate(problem.claims) if claim}
    find = _by_search if problem.needs_search else _by_rules
    return sorted(claims[claim] for claim in find(tuple(problem.axioms), tuple(sorted(claims)), most_work))


def finds_countermodel(problem: FormalProblem, most_work: int) -> bool:
    """Says whether a search within that many conflicts ends with a model in which the first claim is false."""
    claim = problem.claims[0]
    return bool(problem.needs_search and claim and Grounding(problem.axioms).decide(claim, most_work).model)


@lru_cache(maxsize=4)  # A question's settings are adjacent.
def _by_search(axioms: tuple[Term, ...], claims: tuple[Atom, ...], most_work: int) -> list[Atom]:
    grounding = Grounding(axioms)
    return [claim for claim in claims if grounding.decide(claim, most_work).follows]


@lru_cache(maxsize=4)
def _by_rules(axioms: tuple[Term, ...], claims: tuple[Atom, ...], most_work: int) -> list[Atom]:
    chase, found = Chase(axioms, most_work), list[Atom]()
    for claim in (atom for atom in chase.proofs if atom in claims):  # The smallest proofs come first.
        if chase.mask_of([*found, claim]).bit_count() <= most_work:
            found.append(claim)
    return found
