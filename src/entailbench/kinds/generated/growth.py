"""Grows a proof backwards from its goal. The atoms that are left unproved become the facts of a world."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from entailbench.kinds.generated.puzzle import Names
from entailbench.kinds.generated.tbox import Move, TBox
from entailbench.logic.bounded.horn import NONE
from entailbench.logic.certificates.forms import DIFFERENT, Atom
from entailbench.logic.owl.terms import Term

SKILL_MOVES = 4  # About how many moves of the skill a long proof has. Each equality multiplies all that is derived.
_SUBJECT, _OBJECT = -10, -11  # Variables that no rule has.


class Tree:
    """A proof of about `work` steps, or fewer if the rules allow no more. `facts` maps each leaf to its depth."""

    def __init__(self, tbox: TBox, predicate: str, skill: str, work: int, names: Names, rng: random.Random) -> None:
        self._tbox, self._skill, self._names, self._rng = tbox, skill, names, rng
        is_link = any(move.head[2] != NONE for move in tbox.moves[predicate])
        self.goal: Atom = (predicate, names.individual().value, names.individual().value if is_link else "")
        self.facts, self.axioms, self.work = {self.goal: 0}, dict[Term, None](), 0
        self.has_skill, self._skill_share = skill in ("chain", "closure"), min(0.4, SKILL_MOVES / work)
        self._seen, self._classes = {self.goal}, defaultdict[str, set[str]](set)
        self._unique: dict[tuple[str, bool, str], str] = {}
        self._admit([self.goal], merges=False)
        leaves = [self.goal]
        while leaves and self.work < work:
            atom = leaves.pop(rng.randrange(max(0, len(leaves) - 3), len(leaves)))
            must_go_on = sum(leaf[0] in tbox.recursive for leaf in leaves[-9:]) < 2
            leaves += next(filter(None, (self._apply(move, atom) for move in self._moves(atom, must_go_on))), [])

    def _moves(self, atom: Atom, must_go_on: bool) -> list[Move]:
        """Returns the moves that could give the atom, in the order in which to try them."""
        moves = [move for move in self._tbox.moves.get(atom[0], ()) if move.skill in ("chain", self._skill)]
        if self._skill == "counting":
            moves += self._renamings(atom)
        self._rng.shuffle(moves)
        wants_skill = not self.has_skill or self._rng.random() < self._skill_share

        def rank(move: Move) -> tuple[bool, bool]:
            goes_on = any(pattern[0] in self._tbox.recursive for pattern in move.body)
            return (move.skill != "chain") != wants_skill, must_go_on and not goes_on

        return sorted(moves, key=lambda move: rank(move)[:: -1 if self.has_skill else 1])

    def _renamings(self, atom: Atom) -> Iterator[Move]:
        """Yields moves that prove the atom of another name, and then that the two names are the same."""
        for rule in self._tbox.merges:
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
            values[end] = self._names.individual().value
        premises = list(dict.fromkeys((name, values[a], values[b]) for name, a, b in move.body))
        if not self._seen.isdisjoint(premises) or not self._admit(premises, move.skill == "counting"):
            return []
        self._seen.update(premises)
        self.facts |= dict.fromkeys(premises, self.facts.pop(atom) + 1)
        self.axioms |= dict.fromkeys(move.axioms)
        self.work, self.has_skill = self.work + move.work, self.has_skill or move.skill == self._skill
        return premises[-1:] if move.skill == "counting" else self._rng.sample(premises, len(premises))

    def _admit(self, atoms: Sequence[Atom], merges: bool) -> bool:
        """Records what the atoms imply, unless that gives someone disjoint classes, or two of a unique link."""
        classes, unique = defaultdict[str, set[str]](set), dict[tuple[str, bool, str], str]()
        for predicate, subject, target in (atom for atom in atoms if atom[0] != DIFFERENT):
            ends = {"a": subject, "b": target}
            for name, a, b in self._tbox.implied(predicate, bool(target)):
                if not b:
                    classes[ends[a]].add(name)
                for key, value in [((name, True, ends[a]), b), ((name, False, ends.get(b, "")), a)]:
                    is_limited = key[:2] in self._tbox.unique and not merges
                    if is_limited and unique.setdefault(key, self._unique.get(key, ends[value])) != ends[value]:
                        return False
        for one, new in classes.items():
            if any((a, b) in self._tbox.disjoint for a in new for b in new | self._classes[one]):
                return False
        for one, new in classes.items():
            self._classes[one] |= new
        self._unique |= unique
        return True
