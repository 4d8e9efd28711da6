"""A problem in a form that a program can read, and what a reasoner makes of it within a limit."""

import json
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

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
        return FormalProblem(tuple(map(from_tree, axioms)), _as_atoms(claims), needs_search)


def claims_in(text: str) -> list[Atom | None]:
    """Reads only the claims of a problem's JSON."""
    return _as_atoms(json.loads(text)[1])


def _as_atoms(claims: Sequence[Any]) -> list[Atom | None]:
    return [claim and tuple(claim) for claim in claims]


def proved_within(problem: FormalProblem, most_work: int, solver: str = "minisat22") -> list[int] | None:
    """Returns the positions of the claims that are proved with `most_work` rule applications or conflicts in all.

    A search finds all of them or none. It returns None if it was stopped.
    """
    claims = {claim: at for at, claim in enumerate(problem.claims) if claim}
    axioms, atoms = tuple(problem.axioms), tuple(sorted(claims))
    found = (
        _by_search(axioms, atoms, most_work, solver) if problem.needs_search else _by_rules(axioms, atoms, most_work)
    )
    return None if found is None else sorted(claims[claim] for claim in found)


@lru_cache(maxsize=4)  # A question's settings are adjacent.
def _by_search(axioms: tuple[Term, ...], claims: tuple[Atom, ...], most_work: int, solver: str) -> list[Atom] | None:
    verdicts = [outcome.follows for outcome in Grounding(axioms).settle(claims, most_work, solver)]
    return None if set(verdicts) == {None} else list(compress(claims, verdicts))


@lru_cache(maxsize=4)
def _by_rules(axioms: tuple[Term, ...], claims: tuple[Atom, ...], most_work: int) -> list[Atom]:
    chase, found = Chase(axioms, most_work), list[Atom]()
    for claim in (atom for atom in chase.proofs if atom in claims):  # The smallest proofs come first.
        if chase.mask_of([*found, claim]).bit_count() <= most_work:
            found.append(claim)
    return found
