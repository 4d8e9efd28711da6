"""Finds each mirror's answer, and has the checker verify its certificate."""

from collections.abc import Sequence
from dataclasses import dataclass

from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.kinds.generated.puzzle import Puzzle
from entailbench.logic.bounded.chase import Chase
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.certificates.check import Certificate, check
from entailbench.logic.certificates.forms import NOT, Atom, Invalid, Model, Proof
from entailbench.logic.owl.terms import INDIVIDUAL, Fact, Term, iris


@dataclass(frozen=True)
class Solution:
    """`members` answers a set question. A triple that is left open has no proof, and no `work` but for a search."""

    evidence: str
    members: Sequence[str]
    proof: Sequence[Term]
    work: int | None
    countermodel: Model | None = None


def claims_of(puzzle: Puzzle) -> list[Atom]:
    """Returns what could be proved: each individual's membership, or the triple and, if ternary, its denial."""
    if puzzle.question.subject is None:
        return [puzzle.question.atom(one) for one in iris(puzzle.entities, INDIVIDUAL)]
    predicate, subject, target = puzzle.question.atom()
    return [(sign + predicate, subject, target) for sign in ("", NOT)[: len(puzzle.facts) - 1]]


def _by_rules(puzzle: Puzzle, axioms: Sequence[Term], claims: Sequence[Atom]) -> tuple[list[Atom], Certificate, int]:
    chase = Chase(axioms)
    proved, models = [claim for claim in claims if claim in chase.proofs], [chase.model()]
    if len(puzzle.facts) == 3 and not proved:
        subject, predicate, target = puzzle.question
        models.append(Chase([*axioms, Fact(str(subject), predicate, target).axiom()]).model())
    return proved, Certificate(chase.proof_of(proved), models), chase.mask_of(proved).bit_count()


def _by_search(puzzle: Puzzle, axioms: Sequence[Term], claims: Sequence[Atom]) -> tuple[list[Atom], Certificate, int]:
    grounding = Grounding(axioms)
    results = {claim: grounding.decide(claim) for claim in claims}
    proved = [claim for claim in claims if results[claim].follows]
    models = [result.model for result in results.values() if result.model]
    if not models and (model := grounding.decide((NOT + claims[0][0], claims[0][1], "")).model):
        models.append(model)
    work = max(results[claim].conflicts for claim in proved or claims)
    return proved, Certificate(Proof(axioms if proved else [], None), models), work


def solve(puzzle: Puzzle, mirror: tuple[int, int]) -> Solution:
    """Raises Invalid if the certificate fails, or the answer is not the one that the puzzle was built to have."""
    axioms, claims = puzzle.axioms(mirror), claims_of(puzzle)
    proved, certificate, work = (_by_search if puzzle.needs_search else _by_rules)(puzzle, axioms, claims)
    check(axioms, certificate, proved, set(claims).difference(proved))
    if puzzle.question.subject is None:
        if not (members := [one for _, one, _ in proved]):
            raise Invalid("The answer set is empty")
        return Solution(ENTAILED, members, certificate.proof.axioms, work)
    if proved != claims[(outcome := puzzle.outcome(mirror)) : outcome + 1]:
        raise Invalid(f"Mirror {mirror} of a {puzzle.shape} problem does not have its outcome")
    evidence = (ENTAILED, REFUTED)[outcome] if proved else UNDETERMINED
    return Solution(
        evidence,
        [],
        certificate.proof.axioms,
        work if proved or puzzle.needs_search else None,
        None if proved else certificate.models[0],
    )
