"""Builds the problems that need search.

Each individual must be in one of a few classes, and a link forbids some pairs of them. A forbidden pair is a flaw,
which spreads to the root. The question is whether the root must be flawed. Nearly every model of the axioms has a flaw,
so one model says little: a yes needs every assignment ruled out, and a no needs one without a flaw.

The links are as many as still allow such an assignment. The switch adds one more, which either rules out all of them or
leaves some.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, count
from statistics import median

from pysat.solvers import Minisat22

from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated.puzzle import Names, Puzzle, Query
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.owl.terms import THING, TYPE, Term, make
from entailbench.problems.mirrors import Mirrors

SHAPES = ("colouring", "lists", "seating")
Pair = tuple[int, int]
Edge = tuple[int, int, int]  # The sort of link, and two nodes, of which the first has the lower number.
# The nodes needed at level L are about start + slope * L, by shape and number of colours. These were measured.
_SIZES = {
    "colouring": {3: (8, 5.5), 4: (-6, 6.6), 5: (5, 4.2)},
    "lists": {4: (2, 5.8), 5: (5, 4.2)},
    "seating": {3: (1, 6.5), 4: (-14, 6.0), 5: (-7, 4.0)},
}
NEEDS = 5  # Classes that an individual without a flaw must be in.
NODES_COMPARED = 6
CANDIDATES, CHOICES = 40, 3  # The extra links that are sorted on one network, and the sets of them that are tried.


def conflicts_allowed(level: int) -> range:
    return range(2 ** (level - 1), 2 ** (level + 1) + 1)


def _first_size(shape: str, level: int) -> tuple[int, float]:
    """Returns the number of classes, and of nodes with which MiniSat needs about 2^level conflicts."""
    # More colours reach the same work with fewer nodes. With three, lists settle too much by themselves.
    colours = 5 if level > 10 else 4 if level > 4 or shape == "lists" else 3
    start, slope = _SIZES[shape][colours]
    return colours, start + slope * level


class _Network:
    """Nodes with as many random links as leave an assignment of colours in which no link joins a forbidden pair."""

    def __init__(self, shape: str, colours: int, size: int, rng: random.Random) -> None:
        self.shape, self.colours, self.size, self._rng = shape, colours, size, rng
        self.shifts = [0, 1] if shape == "seating" else [0]  # A link of sort s forbids colour c with colour c + s.
        self.allowed = [list(range(colours)) for _ in range(size)]
        # Each node has a link from an earlier one, so that every flaw reaches the root.
        self.edges: list[Edge] = [(0, rng.randrange(max(0, node - 2), node), node) for node in range(1, size)]
        # Some colours are fixed, or a refutation would only repeat itself for each renaming of them.
        fixed = range({"colouring": colours - 1, "lists": colours - 2, "seating": 1}[shape])
        self.allowed[: len(fixed)] = [[node] for node in fixed]
        self.edges = list(dict.fromkeys([*self.edges, *((0, a, b) for a, b in combinations(fixed, 2))]))
        for node in rng.sample(range(len(fixed), size), size // 4) if shape == "lists" else ():
            self.allowed[node].pop(rng.randrange(colours))
        self._fill()

    def _clauses(self, edge: Edge) -> list[list[int]]:
        (sort, a, b), n = edge, self.colours
        return [[-(1 + a * n + c), -(1 + b * n + (c + sort) % n)] for c in range(n)]

    def _new_pairs(self) -> Iterator[Pair]:
        """Yields pairs to link, favouring nodes with few links. That makes the search harder, and no node stand out."""
        joined, degrees, draw = {edge[1:] for edge in self.edges}, [0] * self.size, self._rng.random
        for node in (node for pair in joined for node in pair):
            degrees[node] += 1
        while 2 * len(joined) < self.size * (self.size - 1):
            a, b = sorted(sorted([int(draw() * self.size) for _ in range(NODES_COMPARED)], key=degrees.__getitem__)[:2])
            if a != b and (a, b) not in joined:
                joined.add((a, b))
                degrees[a], degrees[b] = degrees[a] + 1, degrees[b] + 1
                yield a, b

    def _fill(self) -> None:
        """Adds links until the next would leave no assignment. Then it sorts some links that spoil the last one found.

        An extra link in `critical` leaves no assignment, and one in `loose` leaves another.
        """
        n, self.critical, self.loose = self.colours, list[Pair](), list[Pair]()
        choices = [[1 + node * n + colour for colour in own] for node, own in enumerate(self.allowed)]
        with Minisat22(bootstrap_with=choices + [one for edge in self.edges for one in self._clauses(edge)]) as solver:
            switches = count(1 + self.size * n)

            def allows(edge: Edge) -> bool:
                switch = next(switches)
                solver.append_formula([[-switch, *one] for one in self._clauses(edge)])
                return bool(solver.solve([switch]))

            if not solver.solve():
                return
            true = set(solver.get_model())
            for pair in self._new_pairs():
                clauses = self._clauses(edge := (self._rng.choice(self.shifts), *pair))
                if any(-a in true and -b in true for a, b in clauses):
                    if not allows(edge):
                        break
                    true = set(solver.get_model())
                solver.append_formula(clauses)
                self.edges.append(edge)
            colour = [next(variable for variable in own if variable in true) % n for own in choices]
            alike = [(a, b) for a, b in combinations(range(self.size), 2) if colour[a] == colour[b]]
            for pair in self._rng.sample(alike, min(len(alike), CANDIDATES)):
                (self.loose if allows((0, *pair)) else self.critical).append(pair)

    def look_alikes(self) -> list[tuple[list[Pair], list[Pair]]]:
        """Returns lists of critical and of loose pairs that have as many common neighbours, and as many links."""
        near: list[set[int]] = [set() for _ in range(self.size)]
        for _, a, b in self.edges:
            near[a].add(b)
            near[b].add(a)
        by_looks: dict[Pair, tuple[list[Pair], list[Pair]]] = defaultdict(lambda: ([], []))
        for side, pairs in enumerate([self.critical, self.loose]):
            for a, b in pairs:
                by_looks[len(near[a] & near[b]), len(near[a]) + len(near[b])][side].append((a, b))
        return sorted(filter(all, by_looks.values()), key=lambda sides: -len(sides[1]))


class _World:
    """A network as axioms."""

    def __init__(self, network: _Network, names: Names) -> None:
        self.nodes = [names.individual() for _ in range(network.size)]
        self.links, self.flawed = [names.link() for _ in network.shifts], names.named_class()
        colours = [names.named_class() for _ in range(network.colours)]
        self.axioms = [owl.linked(self.links[sort], self.nodes[a], self.nodes[b]) for sort, a, b in network.edges]
        self.axioms += [owl.subclass(THING, owl.either(*colours)), make("DisjointClasses", *sorted(colours))]
        for link, shift in zip(self.links, network.shifts, strict=True):
            self.axioms.append(owl.subclass(owl.some(link, self.flawed), self.flawed))
            for at, colour in enumerate(colours):
                forbidden = colours[(at + shift) % len(colours)]
                self.axioms.append(owl.subclass(owl.both(colour, owl.some(link, forbidden)), self.flawed))
        sorts: dict[tuple[int, ...], Term] = {(at,): colour for at, colour in enumerate(colours)}
        for node, allowed in zip(self.nodes, map(tuple, network.allowed), strict=True):
            if len(allowed) < len(colours):
                if allowed not in sorts:
                    (excluded,) = (colour for at, colour in enumerate(colours) if at not in allowed)
                    sorts[allowed] = names.named_class()
                    self.axioms.append(make("DisjointClasses", *sorted([sorts[allowed], excluded])))
                self.axioms.append(owl.member(sorts[allowed], node))
        # This rule proves nothing. Without it, a solver that prefers small models finds one with no flaw if it can.
        needs = owl.both(*(names.named_class() for _ in range(NEEDS)))
        self.axioms.append(owl.subclass(THING, owl.either(self.flawed, needs)))


def _puzzle(shape: str, world: _World, names: Names, extras: Sequence[Term], pairs: Sequence[Pair]) -> Puzzle:
    """Builds the group in which outcome number n adds a link between the nth pair. `extras` are unused entities."""
    versions, root, link, question_class = range(len(pairs)), world.nodes[0], world.links[0], world.flawed
    switches, shared = extras[: len(pairs)], list(world.axioms)
    added = [[(world.nodes[a], world.nodes[b])] for a, b in pairs]
    if len(pairs) == 3:
        question_class, good, bad, *leaves = extras[3:]
        sort_of_open = good if leaves[0] < leaves[1] else bad  # The names are random, so this is a coin.
        shared += [owl.member(sort, leaf) for sort, leaf in zip([good, bad, sort_of_open], leaves, strict=True)]
        for sort, result in [(good, question_class), (bad, owl.outside(question_class))]:
            shared.append(owl.subclass(owl.both(world.flawed, owl.some(link, sort)), result))
        added = [[*own, (root, leaf)] for own, leaf in zip(added, leaves, strict=True)]
    facts = [
        [owl.linked(switches[(at - f) % len(pairs)], *pair) for at in versions for pair in added[at]] for f in versions
    ]
    rules = [
        [owl.subproperty(*((one, link) if at == r else (link, one))) for at, one in enumerate(switches)]
        for r in versions
    ]
    return Puzzle(
        shape, names.given, Mirrors(shared, facts, rules), Query(root.value, TYPE, question_class.value), True
    )


def _conflicts(trial: Puzzle, outcome: int, most: int) -> float:
    """Returns the conflicts that the outcome takes. A refutation that needs no guess counts as none."""
    claims, grounding = trial.atoms, Grounding(trial.mirrors.statements((0, outcome)))
    results = [grounding.decide(claim, most) for claim in claims[outcome : outcome + 1] or claims]
    if any(result.follows is None for result in results):
        return math.inf
    return max(0 if result.follows and result.conflicts == 1 else result.conflicts for result in results)


def cases_puzzle(level: int, outcomes: int, rng: random.Random) -> Puzzle:
    """Draws networks until each outcome takes an allowed number of conflicts. Their size follows what is measured."""
    shape, allowed, names = rng.choice(SHAPES), conflicts_allowed(level), Names(rng)
    (colours, size), extras = _first_size(shape, level), [names.link() for _ in range(outcomes)]
    if outcomes == 3:
        extras += [*(names.named_class() for _ in range(3)), *(names.individual() for _ in range(3))]
    while True:
        network = _Network(shape, colours, round(size), rng)
        if not (choices := [sides for sides in network.look_alikes() if len(sides[0]) >= outcomes - 1]):
            size *= 1.01
            continue
        world, measured = _World(network, own := Names(rng, names.given)), list[float]()
        for critical, loose in choices[:CHOICES]:
            chosen: list[Pair] = []
            for outcome, pairs in enumerate([*[critical] * (outcomes - 1), loose]):
                for pair in [pair for pair in pairs if pair not in chosen][: None if outcome else 2]:
                    trial = _puzzle(shape, world, own, extras, [pair] * outcomes)
                    measured.append(_conflicts(trial, outcome, allowed[-1]))
                    if measured[-1] in allowed:
                        chosen.append(pair)
                        break
                else:
                    break
            else:
                return _puzzle(shape, world, own, extras, chosen)
        size = max(colours + 3, size * (1.04 if median(measured) < 2**level else 0.96))
