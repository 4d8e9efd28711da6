"""Grows a proof backwards from its goal, by drawn rules or by a source's. What is left unproved becomes the facts."""

import random
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple, Protocol

from entailbench.logic.bounded.horn import NONE, Pattern, Rule
from entailbench.logic.certificates.forms import Atom
from entailbench.logic.owl.terms import Term

SKILL_MOVES = 4  # About how many moves of the skill a long proof has. Each equality multiplies all that is derived.
_SUBJECT, _OBJECT = -10, -11  # Variables that no rule has.


class Move(NamedTuple):
    """The `head` follows from the `body` by the `axioms`, in `work` steps of this `skill`."""

    head: Pattern
    body: Sequence[Pattern]
    axioms: Sequence[Term]
    skill: str = "chain"
    work: int = 1


class Rules(Protocol):
    """What a proof is grown from. `moves` are by the predicate that they give, and `merges` conclude an equality."""

    @property
    def moves(self) -> Mapping[str, Sequence[Move]]: ...

    @property
    def merges(self) -> Sequence[Rule]: ...

    @property
    def recursive(self) -> Collection[str]:
        """The predicates whose proofs can be grown without end."""


class Tree:
    """A proof of about `work` steps, or fewer if the rules allow no more. Its individuals are numbered nodes.

    `admit` is given each move's premises, and whether the move is to merge individuals. It may refuse them.
    """

    def __init__(
        self,
        rules: Rules,
        predicate: str,
        skill: str,
        work: int,
        rng: random.Random,
        admit: Callable[[Sequence[Atom], bool], bool] = lambda atoms, merges: True,
    ) -> None:
        self._rules, self._skill, self._rng, self._admit = rules, skill, rng, admit
        self._nodes = map(str, count())
        is_link = any(move.head[2] != NONE for move in rules.moves[predicate])
        self.goal: Atom = (predicate, next(self._nodes), next(self._nodes) if is_link else "")
        self.facts, self.axioms, self.work = {self.goal: None}, dict[Term, None](), 0
        self.has_skill, self._skill_share = skill in ("chain", "closure"), min(0.4, SKILL_MOVES / work)
        self._seen = {self.goal}
        admit([self.goal], False)
        leaves = [self.goal]
        while leaves and self.work < work:
            atom = leaves.pop(rng.randrange(max(0, len(leaves) - 3), len(leaves)))
            must_go_on = sum(leaf[0] in rules.recursive for leaf in leaves[-9:]) < 2
            leaves += next(filter(None, (self._apply(move, atom) for move in self._moves(atom, must_go_on))), [])

    def _moves(self, atom: Atom, must_go_on: bool) -> list[Move]:
        """Returns the moves that could give the atom, in the order in which to try them."""
        moves = [move for move in self._rules.moves.get(atom[0], ()) if move.skill in ("chain", self._skill)]
        if self._skill == "counting":
            moves += self._renamings(atom)
        self._rng.shuffle(moves)
        wants_skill = not self.has_skill or self._rng.random() < self._skill_share

        def rank(move: Move) -> tuple[bool, bool]:
            goes_on = any(pattern[0] in self._rules.recursive for pattern in move.body)
            return (move.skill != "chain") != wants_skill, must_go_on and not goes_on

        return sorted(moves, key=lambda move: rank(move)[:: -1 if self.has_skill else 1])

    def _renamings(self, atom: Atom) -> Iterator[Move]:
        """Yields moves that prove the atom of another name, and then that the two names are the same."""
        for rule in self._rules.merges:
            _, alias, own = rule.head[0]
            if atom[2] and self._rng.random() < 0.5:
                head, renamed = (atom[0], _SUBJECT, own), (atom[0], _SUBJECT, alias)
            else:
                head, renamed = ((atom[0], one, _OBJECT if atom[2] else NONE) for one in (own, alias))
            yield Move(head, [*rule.body, renamed], [rule.axiom], "counting", 2)

    def _apply(self, move: Move, atom: Atom) -> list[Atom]:
        """Replaces the leaf by the move's premises, and returns those that may be proved in turn. Else returns []."""
        values = {move.head[1]: atom[1], move.head[2]: atom[2]}
        if (values[move.head[1]], values.setdefault(NONE, "")) != (atom[1], ""):
            return []
        for end in (end for pattern in move.body for end in pattern[1:] if end not in values):
            values[end] = next(self._nodes)
        premises = list(dict.fromkeys((name, values[a], values[b]) for name, a, b in move.body))
        if not self._seen.isdisjoint(premises) or not self._admit(premises, move.skill == "counting"):
            return []
        self._seen.update(premises)
        del self.facts[atom]
        self.facts.update(dict.fromkeys(premises))
        self.axioms.update(dict.fromkeys(move.axioms))
        self.work += move.work
        self.has_skill = self.has_skill or move.skill == self._skill
        provable = premises[-1:] if move.skill == "counting" else self._rng.sample(premises, len(premises))
        return [premise for premise in provable if premise[0] in self._rules.moves] or provable[:1]
