"""Builds the problems that need search.

Each individual must be in one of a few classes, and a link forbids some pairs of them. A forbidden pair is a flaw,
which spreads to the root. The question is whether the root must be flawed. Nearly every model of the axioms has a flaw,
so one model says little: a yes needs every assignment ruled out, and a no needs one without a flaw.

The links are as many as still allow such an assignment. The switch adds one more, which either rules out all of them or
leaves some.
"""

import math
import random
from collections.abc import Sequence
from itertools import combinations

from pysat.solvers import Minisat22

from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated.puzzle import Names, Puzzle, Question
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.certificates.forms import NOT
from entailbench.logic.owl.terms import THING, TYPE, Term, make

SHAPES = ("colouring", "lists", "seating")
Edge = tuple[int, int, int]  # The sort of link, and two nodes, of which the first has the lower number.
CANDIDATES = 12  # Extra links tried on one network, before another is drawn.


def conflicts_allowed(level: int) -> range:
    return range(2 ** (level - 1), 2 ** (level + 1) + 1)


def _first_size(shape: str, level: int) -> tuple[int, float]:
    """Returns the number of classes, and of nodes with which MiniSat needs about 2^level conflicts."""
    colours = 3 if level <= 4 else 4 if level <= 10 else 5
    start, slope = {
        "colouring": {3: (2, 7), 4: (-4, 6), 5: (-4, 4)},
        "lists": {3: (2, 7), 4: (-4, 6), 5: (-4, 4)},
        "seating": {3: (2, 2), 4: (-4, 4), 5: (-4, 3)},
    }[shape][colours]
    return colours, max(colours + 2, start + slope * level)


class _Network:
    """Nodes with as many random links as leave an assignment of colours in which no link joins a forbidden pair."""

    def __init__(self, shape: str, colours: int, size: int, rng: random.Random) -> None:
        self.shape, self.colours, self.size, self._rng = shape, colours, size, rng
        self.shifts = [0, 1] if shape == "seating" else [0]  # A link of each sort forbids c with c + shift.
        self.allowed = [list(range(colours)) for _ in range(size)]
        self.edges: list[Edge] = [(0, rng.randrange(node), node) for node in range(1, size)]  # All reach the root.
        if shape == "lists":
            for node in rng.sample(range(size), max(2, size // 4)):
                self.allowed[node].pop(rng.randrange(colours))
        else:  # Some colours are fixed, or a refutation would repeat itself for each renaming of them.
            fixed = range(colours - 1 if shape == "colouring" else 1)
            self.allowed[: len(fixed)] = [[node] for node in fixed]
            self.edges = list(dict.fromkeys([*self.edges, *((0, a, b) for a, b in combinations(fixed, 2))]))
        self._fill()

    def _clauses(self, edge: Edge) -> list[list[int]]:
        (sort, a, b), n = edge, self.colours
        return [[-(1 + a * n + c), -(1 + b * n + (c + self.shifts[sort]) % n)] for c in range(n)]

    def _fill(self) -> None:
        """Adds links until one leaves no assignment. `spoilers` are pairs that the last assignment colours alike."""
        n, rng, joined = self.colours, self._rng, {edge[1:] for edge in self.edges}
        choices = [[1 + node * n + colour for colour in own] for node, own in enumerate(self.allowed)]
        pairs = [pair for pair in combinations(range(self.size), 2) if pair not in joined]
        rng.shuffle(pairs)
        self.spoilers: list[tuple[int, int]] = []
        with Minisat22(bootstrap_with=choices + [one for edge in self.edges for one in self._clauses(edge)]) as solver:
            true = set(solver.get_model()) if solver.solve() else set()
            while pairs and true:
                clauses = self._clauses(edge := (rng.randrange(len(self.shifts)), *pairs.pop()))
                solver.append_formula(clauses)
                if any(-a in true and -b in true for a, b in clauses):
                    if not solver.solve():
                        pairs.append(edge[1:])
                        colour = [next(v for v in own if v in true) % n for own in choices]
                        self.spoilers = [(a, b) for a, b in reversed(pairs) if colour[a] == colour[b]]
                        return
                    true = set(solver.get_model())
                self.edges.append(edge)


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


def _puzzle(
    shape: str, world: _World, names: Names, extras: Sequence[Term], pairs: Sequence[tuple[int, int]]
) -> Puzzle:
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
    return Puzzle(shape, names.given, shared, facts, rules, Question(root.value, TYPE, question_class.value), True)


def _outcomes_of(trial: Puzzle, most_conflicts: int) -> dict[int, float]:
    """Returns the outcomes that the trial's one extra link could give, each with the conflicts that it takes."""
    (predicate, subject, _), last = trial.question.atom(), len(trial.facts) - 1

    def search(outcome: int, sign: str) -> tuple[bool, float]:
        result = Grounding(trial.axioms((0, outcome))).decide((sign + predicate, subject, ""), most_conflicts)
        if result.follows is None:
            return True, math.inf
        return result.follows, 0 if result.follows and result.conflicts == 1 else result.conflicts  # 1 needs no guess.

    follows, conflicts = search(0, "")
    if last == 1:
        return {0 if follows else 1: conflicts}
    if follows:
        return {0: conflicts, 1: search(1, NOT)[1]}
    return {last: max(search(last, sign)[1] for sign in ("", NOT))}


def cases_puzzle(level: int, outcomes: int, rng: random.Random) -> Puzzle:
    """Draws networks until each outcome takes an allowed number of conflicts. Their size follows what is measured."""
    shape, allowed, names = rng.choice(SHAPES), conflicts_allowed(level), Names(rng)
    (colours, size), extras = _first_size(shape, level), [names.link() for _ in range(outcomes)]
    if outcomes == 3:
        extras += [*(names.named_class() for _ in range(3)), *(names.individual() for _ in range(3))]
    while True:
        network = _Network(shape, colours, round(size), rng)
        if len(network.spoilers) < outcomes:
            size *= 1.02
            continue
        world, found = _World(network, own := Names(rng, names.given)), dict[int, tuple[int, int]]()
        for pair in network.spoilers[:CANDIDATES]:
            measured = _outcomes_of(_puzzle(shape, world, own, extras, [pair] * outcomes), allowed[-1])
            if wanted := [at for at, conflicts in measured.items() if conflicts in allowed and at not in found]:
                found[wanted[0]] = pair
            elif not found:  # The first link is the one that left no assignment.
                size = max(colours + 2, size * (1.04 if measured[0] < allowed[0] else 0.96))
                break
            if len(found) == outcomes:
                return _puzzle(shape, world, own, extras, [found[at] for at in range(outcomes)])
