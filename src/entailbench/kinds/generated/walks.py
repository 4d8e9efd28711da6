"""Builds the problems that need deduction and no search, as walks through a random machine.

The classes form a cycle, and each has a route, which is a random permutation of the nodes. A membership moves along its
class's route and takes the next class. So k classes and n nodes give walks of about k * n moves, and a context grows
only as the square root of its work. The walks never meet, and nothing but following them tells them apart.

The first move is the switch. The facts say which gate is open, the rules say which route leaves it, and the two
together pick the walk.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated import moves
from entailbench.kinds.generated.moves import DECOY_SHARE, Node, Relay
from entailbench.kinds.generated.puzzle import Names, Puzzle, Query
from entailbench.logic.owl.terms import TYPE, Term
from entailbench.problems.mirrors import Mirrors

SHAPES: dict[str, dict[str, type[Relay]]] = {
    "chain": {"relay": Relay, "signposts": moves.Signposts, "composed": moves.Composed, "gates": moves.Gates},
    "closure": {"trail": Relay, "fan": Relay, "gated trail": moves.Gates, "signposted fan": moves.Signposts},
    "counting": {"aliases": moves.Aliases, "limits": moves.Limits, "quorum": moves.Quorum},
    "unnamed": {"witness": moves.Witness, "joint witness": moves.JointWitness, "descent": moves.Descent},
}
ROUTES = 2  # One more leads from the last class back to the first.
CLASSES_PER_LAP = 4  # A rule takes fewer tokens than a lap's nodes and links, so there are more classes than laps.


@dataclass(frozen=True)
class _Size:
    """Each outcome starts `width` walks. A walk goes `laps` times through the `classes`."""

    classes: int
    laps: int = 1
    width: int = 1


def _walk_size(way: type[Relay], work: int, outcomes: int) -> _Size:
    """Returns the size whose one walk takes closest to `work`."""

    def size_of(laps: int) -> tuple[float, _Size]:
        links = (ROUTES + 1) * outcomes * laps
        moves = work / (way.work_per_move + way.work_per_link)
        moves = max(moves, (work - way.work_per_link * links) / way.work_per_move)  # Links are used again.
        return moves / laps, _Size(max(1, round(moves / laps)), laps)

    return next(size for classes, size in map(size_of, count(1)) if classes <= CLASSES_PER_LAP * (size.laps + 1))


def _set_size(way: type[Relay], work: int, is_fan: bool) -> _Size:
    """Returns a size whose answer set has two or more members, and takes about `work` in all."""
    members = max(2, round(math.sqrt(work / way.work_per_move / 2)))
    classes = max(1, round(work / way.work_per_move / members))
    return _Size(classes, width=members) if is_fan else _Size(classes, laps=members)


class _Machine:
    def __init__(self, way: Relay, size: _Size, walks: int) -> None:
        self._way, self._rng = way, way.rng
        self.classes = [way.names.named_class() for _ in range(size.classes)]
        has_spare = size.laps == 1 and size.classes > 1  # With only two nodes, every route would be the same.
        self._nodes = [way.node() for _ in range(walks * size.laps + (1 if has_spare else 0))]
        places = list(range(len(self._nodes)))
        routes = {way.route(): self._rng.sample(places, len(places)) for _ in range(min(ROUTES, size.classes - 1))}
        chosen = [*routes, *self._rng.choices([*routes], k=size.classes - 1 - len(routes))] if routes else []
        self._rng.shuffle(chosen)
        for route, targets in routes.items():
            self._connect(route, dict(enumerate(targets)))
        ends = places  # Where a lap that starts at each node ends.
        for route, held, gained in zip(chosen, self.classes, self.classes[1:], strict=False):
            self._add_rule(route, held, gained)
            ends = [routes[route][place] for place in ends]
        if size.laps > 1:
            self._add_rule(back := way.route(), self.classes[-1], self.classes[0])
            self._connect(back, {ends[place]: place + walks for place in places[:-walks]})
        self.starts = self._nodes[:walks]
        self.ends = [self._nodes[ends[walks * (size.laps - 1) + walk]] for walk in range(walks)]

    def _connect(self, route: Term, targets: dict[int, int]) -> None:
        """Adds a route's links. No node gets two of its decoys, since those could add up to a real link."""
        misled = self._rng.sample(self._nodes, len(targets))
        for (start, end), elsewhere in zip(targets.items(), misled, strict=True):
            has_decoy = self._rng.random() < DECOY_SHARE and elsewhere is not self._nodes[end]
            self._way.connect(route, self._nodes[start], self._nodes[end], elsewhere if has_decoy else None)

    def _add_rule(self, route: Term, held: Term, gained: Term) -> None:
        entrance = self._way.entrance(gained, self._rng.choice(self.classes))
        self._way.axioms.append(owl.subclass(self._way.arrival(route, held), entrance))


def _switch(way: Relay, machine: _Machine, starts: Sequence[Sequence[Node]]) -> list[list[list[Term]]]:
    """Adds the first move, into the `starts` of one outcome. Returns the versions of the facts and of the rules."""
    versions, names = range(len(starts)), way.names
    gates, routes = [way.node() for _ in versions], [way.route() for _ in versions]
    for f in versions:
        for r in versions:
            for start in starts[(f + r) % len(starts)]:
                way.connect(routes[r], gates[f], start, None)
    opened, closed, dead_end, asked = names.named_class(), names.named_class(), names.named_class(), machine.classes[-1]
    live, dead = way.entrance(machine.classes[0], asked), way.entrance(dead_end, asked)
    facts = [[owl.member(opened if at == f else closed, one) for at in versions for one in gates[at]] for f in versions]
    arrivals = [way.arrival(route, opened) for route in routes]
    return [facts, [[owl.subclass(arrivals[at], live if at == r else dead) for at in versions] for r in versions]]


def walk_puzzle(skill: str, level: int, outcomes: int, rng: random.Random) -> Puzzle:
    """Builds a group with two or three outcomes. For `closure`, the question is for all the members of a class."""
    names, work = Names(rng), 2**level
    fitting = [name for name, way in SHAPES[skill].items() if way.work_per_move + way.work_per_link <= 2 * work]
    way = SHAPES[skill][shape := rng.choice(fitting)](names, rng)
    if skill == "closure":
        size = _set_size(type(way), work, "fan" in shape)
        machine = _Machine(way, size, 3 * size.width)  # A third of the walks never start, so "all" is a poor guess.
    else:
        machine = _Machine(way, size := _walk_size(type(way), work, outcomes), outcomes)
    facts, rules = _switch(way, machine, [machine.starts[at::3][: size.width] for at in range(outcomes)])
    asked, ends = machine.classes[-1], [node[0] for node in machine.ends]
    if outcomes == 3:
        rival, bystander = names.link(), names.individual()
        way.axioms.append(owl.subclass(owl.some(rival, asked), owl.outside(asked)))
        way.axioms += [owl.linked(rival, ends[0], ends[1]), owl.linked(rival, bystander, ends[2])]
    question = Query(None if skill == "closure" else ends[0].value, TYPE, asked.value)
    return Puzzle(shape, names.given, Mirrors(list(dict.fromkeys(way.axioms)), facts, rules), question)
