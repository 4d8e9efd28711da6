"""Weaves five copies of a proof's facts into one world, of which only one copy reaches the goal.

A copy is a lane. Each node of the proof has a place, which is a tuple with one individual for each lane.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence

from entailbench.kinds.generated.growth import Tree
from entailbench.kinds.generated.names import Names
from entailbench.logic.certificates.forms import DIFFERENT, Atom

LANES = 5
Place = tuple[str, ...]
NOWHERE: Place = ("",) * LANES  # The object of a membership.


def shifted(place: Place, shift: int) -> Place:
    return place[shift:] + place[:shift]


def in_lanes(predicate: str, subjects: Place, objects: Place, shift: int = 0) -> list[Atom]:
    """Returns an atom for each lane. With a `shift`, each one's object is that many lanes on."""
    return [(predicate, subjects[lane], objects[(lane + shift) % LANES]) for lane in range(LANES)]


def routes_from_goal(tree: Tree) -> dict[str, Atom | None]:
    """Maps each node, nearest first, to the fact that leads from it towards the node that is asked about."""
    links = defaultdict(list)
    for atom in (atom for atom in tree.facts if atom[2] and atom[0] != DIFFERENT):
        links[atom[1]].append(atom)
        links[atom[2]].append(atom)
    routes: dict[str, Atom | None] = {tree.goal[2] or tree.goal[1]: None}
    for node in (queue := list(routes)):  # The list grows.
        for atom in links[node]:
            other = other_end(atom, node)
            if other not in routes:
                routes[other] = atom
                queue.append(other)
    return routes


def other_end(atom: Atom, node: str) -> str:
    return atom[2] if atom[1] == node else atom[1]


class Weave:
    """One proof in all lanes. `facts` holds its facts but the `deepest`, which only one lane is to have.

    If the goal is a link, there is no such fact: its subject is in one lane. `nodes` is the path from the candidates
    to that subject or fact, and `spine` has the links between them.

    A `folded` link leads back to the individuals where the proof already is, in a random order. So the proof's own
    links are each other's decoys, and may be used many times. The one that is `leading_on` goes to new individuals.
    """

    def __init__(
        self,
        tree: Tree,
        deepest: Atom | None,
        names: Names,
        rng: random.Random,
        folded: Collection[str] = (),
        leading_on: str = "",
    ) -> None:
        self.tree, self.deepest, self._names, self._rng = tree, deepest, names, rng
        self._followed: dict[tuple[str, bool], dict[str, str]] = defaultdict(dict)
        self._leading_on, self._here = leading_on, NOWHERE
        routes = routes_from_goal(tree)
        self.places = defaultdict[str, Place](self.new_place, {"": NOWHERE})
        for node, atom in routes.items():
            if atom and atom[0] in folded:
                self.places[node] = self._follow(atom[0], self.places[other_end(atom, node)], atom[2] == node)
        ends = [end for end in deepest[1:] if end] if deepest else [tree.goal[1]]
        self.nodes, self.spine = [next((node for node in routes if node in ends), ends[0])], list[Atom]()
        while link := routes.get(self.nodes[0]):
            self.spine.insert(0, link)
            self.nodes.insert(0, other_end(link, self.nodes[0]))
        self.candidates = self.places[tree.goal[2] or tree.goal[1]]
        self.facts = list(dict.fromkeys(fact for atom in tree.facts if atom != deepest for fact in self.copies(atom)))

    def new_place(self) -> Place:
        return tuple(self._names.individual() for _ in range(LANES))

    def copies(self, atom: Atom, shift: int = 0) -> list[Atom]:
        return in_lanes(atom[0], self.places[atom[1]], self.places[atom[2]], shift)

    def _follow(self, link: str, start: Place, is_forward: bool) -> Place:
        known = self._followed[link, is_forward]
        if start[0] not in known:
            if link == self._leading_on:
                self._here = self.new_place()
            elif self._here == NOWHERE:
                self._here = start
            end = self._rng.sample(self._here, LANES)
            known.update(zip(start, end, strict=True))
            self._followed[link, not is_forward].update(zip(end, start, strict=True))
        return tuple(known[one] for one in start)

    def deepest_facts(self, lane: int, rivals: Sequence[str]) -> list[Atom]:
        """Gives the deepest fact to this lane, and one with a rival predicate to each of the others."""
        if not self.deepest:
            return []
        predicates = [self.deepest[0], *rivals]
        return [(predicates[(at - lane) % LANES], *fact[1:]) for at, fact in enumerate(self.copies(self.deepest))]
