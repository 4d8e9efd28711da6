"""Builds the problems that need search, as axioms.

Every individual has one of a few classes as its value. A broken constraint makes a flaw, which spreads to all the five
marked individuals. One of them is "picked" if it has the first value or is flawed. So just one is picked in every case,
while nearly every model of the axioms has a flaw and picks all five.

A search can be lucky. At the higher levels there are therefore several puzzles, and the answer is unknown until all
of them are solved: each further one turns the five candidates by the number of the individual that it picks.
"""

import random
from collections.abc import Sequence
from math import log2

from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated.names import Names
from entailbench.kinds.generated.puzzle import Query, World, exchanged
from entailbench.kinds.generated.searches import FAMILIES, Family, Search
from entailbench.kinds.generated.weaving import LANES, Place, in_lanes
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.certificates.forms import Atom
from entailbench.logic.owl.terms import THING, TYPE, Term, make

NEEDS = 9  # Classes that an individual without a flaw must be in.
ORDERS_TRIED = 4
FIRST_SCREENED = 3  # Below this level, belief propagation is more work than the search.
FEWEST_VARIABLES, GROWTH = 12, 1.05


def conflicts_allowed(level: int) -> range:
    """Returns the conflicts that a search of this level may take. One that took many more was only unlucky."""
    return range(2 ** (level - 1), 3 * 2 ** (level - 1) + 2)


def puzzle_count(level: int) -> int:
    """Returns how many puzzles a problem has. A low level has one, as HermiT takes far longer to check two."""
    return min(3, max(1, level - 3))


class _Vocabulary:
    """The rules of one family. A constraint on two variables is a link, and any other is an individual of its own."""

    def __init__(self, family: Family, names: Names) -> None:
        self._family, self._names = family, names
        self._values = [names.named_class() for _ in range(family.values)]
        self._slots = [names.link() for _ in range(1 if family.slots == 2 else family.slots)]
        self.picked, flawed = names.named_class(), names.named_class()
        touches = names.link() if self._slots[1:] else self._slots[0]
        self.rules = [
            owl.subclass(THING, owl.either(*self._values)),
            make("DisjointClasses", *sorted(self._values)),
            *(owl.subclass(owl.both(*(self._condition(*part) for part in one)), flawed) for one in family.forbidden),
            *(owl.subproperty(slot, touches) for slot in self._slots if slot != touches),
            owl.subclass(owl.some(touches, flawed), flawed),
            owl.subclass(flawed, owl.only(touches, flawed)),
            owl.subclass(owl.either(self._values[0], flawed), self.picked),
        ]
        # This proves nothing. Without it, a solver that prefers small models finds one with no flaw if it can.
        self.needs = owl.subclass(THING, owl.either(flawed, owl.both(*(names.named_class() for _ in range(NEEDS)))))

    def _condition(self, slot: int, value: int, has: bool) -> Term:
        named = self._values[value] if has else owl.outside(self._values[value])
        if self._family.slots == 2:
            return owl.some(self._slots[0], named) if slot else named
        return owl.some(self._slots[slot], named)

    def facts(self, search: Search, rng: random.Random) -> tuple[list[Atom], Place]:
        """Returns the puzzle's facts, in an order that says nothing of its solution, and its marked individuals."""
        variables = [self._names.individual() for _ in range(search.size)]
        facts = [(self._values[search.solution[at]].value, variables[at], "") for at in search.clues]
        for constraint in search.constraints.values():
            ends = [variables[at] for at in constraint]
            subject = self._names.individual() if self._slots[1:] else ends.pop(0)
            facts += [(slot.value, subject, end) for slot, end in zip(self._slots, ends, strict=True)]
        return rng.sample(facts, len(facts)), tuple(variables[at] for at in search.marked)


def _world(shape: str, searches: Sequence[Search], rng: random.Random) -> World:
    names = Names(rng)
    vocabulary = _Vocabulary(searches[0].family, names)
    rules, goal = vocabulary.rules, vocabulary.picked
    facts, candidates = vocabulary.facts(searches[0], rng)
    for search in searches[1:]:
        more, marked = vocabulary.facts(search, rng)
        facts += more
        result, turned = names.named_class(), tuple(names.individual() for _ in range(LANES))
        for turn, chooser in enumerate(marked):
            onward, choosing = names.link(), names.link()
            rules.append(owl.subclass(owl.both(owl.some(onward, goal), owl.some(choosing, vocabulary.picked)), result))
            facts += in_lanes(onward.value, turned, candidates, turn)
            facts += in_lanes(choosing.value, turned, (chooser,) * LANES)
        goal, candidates = result, turned
    if not searches[1:]:  # The candidates must be alike, so that mirrors have the same words.
        result, link, outer = names.named_class(), names.link(), tuple(names.individual() for _ in range(LANES))
        rules.append(owl.subclass(owl.some(link, goal), result))
        facts += in_lanes(link.value, outer, candidates)
        goal, candidates = result, outer
    rules.append(vocabulary.needs)
    query = Query(None, TYPE, goal.value)
    return World(shape, names, rules, lambda lane: exchanged(facts, candidates, lane), query, candidates, True)


def _search(family: Family, size: float, level: int, rng: random.Random) -> Search:
    """Draws a puzzle that luck seldom solves, and on which belief propagation does no better than a guess."""
    is_found, too_few = rng.random() < 1 / LANES, 2**level // (3 * puzzle_count(level))
    while True:
        search = Search(family, round(size), rng)
        if not search.is_sound or any(search.conflicts_in_some_order() <= too_few for _ in range(ORDERS_TRIED)):
            size *= 1.02
        elif level < FIRST_SCREENED or (search.likeliest() == search.marked[0]) == is_found:
            return search


def search_world(level: int, rng: random.Random) -> World:
    """Draws puzzles until solving them takes an allowed number of conflicts. Their size follows what is measured."""
    shape, allowed, count = rng.choice(list(FAMILIES)), conflicts_allowed(level), puzzle_count(level)
    family = FAMILIES[shape](level - log2(count))
    size = max(FEWEST_VARIABLES, family.size)
    while True:
        searches = [_search(family, size, level, rng) for _ in range(count)]
        world = _world(shape, searches, rng)
        grounding = Grounding([*world.rules, *owl.assertions(world.facts(0))])
        conflicts = grounding.conflicts_to_solve(allowed[-1])
        if conflicts in allowed:
            return world
        size = max(FEWEST_VARIABLES, size * GROWTH if conflicts < allowed[0] else size / GROWTH)
