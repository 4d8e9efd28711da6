"""The ways in which one move of a walk is written in OWL. Each needs its own sort of reasoning.

A move says: if node x is in class C, and a route leads from x to y, then y is in class D. A node is one or two
individuals. Each way also has decoys, which look like a move and give nothing.
"""

import random
from collections.abc import Sequence
from functools import cached_property
from itertools import product

from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated.puzzle import Names
from entailbench.logic.owl.terms import Term, make

Node = Sequence[Term]
DECOY_SHARE = 0.35


class Relay:
    """The plainest move: whoever has a link to a C is a D. The other ways derive from this one."""

    work_per_move = 1
    work_per_link = 0  # Spent the first time that a link is used.

    def __init__(self, names: Names, rng: random.Random) -> None:
        self.names, self.rng, self.axioms = names, rng, list[Term]()

    def node(self) -> Node:
        return [self.names.individual()]

    def route(self) -> Term:
        """Returns a new sort of link, along which a rule can move."""
        return self.names.link()

    def connect(self, route: Term, start: Node, end: Node, elsewhere: Node | None) -> None:
        """States that the route leads from `start` to `end`. It may seem to lead to `elsewhere` too."""
        self.axioms.append(owl.linked(route, end[0], start[0]))

    def arrival(self, route: Term, held: Term) -> Term:
        """Returns the class expression of what the route leads to from the members of `held`."""
        return owl.some(route, held)

    def entrance(self, gained: Term, tempting: Term) -> Term:
        """Returns an expression whose members are in `gained`. They may seem to be in `tempting` too."""
        return gained


class Signposts(Relay):
    """All links are alike, and the class of an individual in the middle tells the routes apart."""

    @cached_property
    def _link(self) -> Term:
        return self.names.link()

    def route(self) -> Term:
        return self.names.named_class()

    def connect(self, route: Term, start: Node, end: Node, elsewhere: Node | None) -> None:
        post, link = self.names.individual(), self._link
        self.axioms += [owl.member(route, post), owl.linked(link, end[0], post), owl.linked(link, post, start[0])]
        if elsewhere:
            self.axioms.append(owl.linked(link, stray := self.names.individual(), start[0]))
            self.axioms.append(owl.linked(link, elsewhere[0], stray))

    def arrival(self, route: Term, held: Term) -> Term:
        return owl.some(self._link, owl.both(route, owl.some(self._link, held)))


class Composed(Relay):
    """No link of a route is stated. It follows from two others by a property chain."""

    work_per_link = 1

    @cached_property
    def _halves(self) -> dict[Term, tuple[Term, Term]]:
        return {}

    def route(self) -> Term:
        route, halves = self.names.link(), (self.names.link(), self.names.link())
        self._halves[route] = halves
        self.axioms.append(owl.subproperty(make("ObjectPropertyChain", *halves), route))
        return route

    def connect(self, route: Term, start: Node, end: Node, elsewhere: Node | None) -> None:
        (first, second), middle = self._halves[route], self.names.individual()
        self.axioms += [owl.linked(first, end[0], middle), owl.linked(second, middle, start[0])]
        if elsewhere:
            self.axioms.append(owl.linked(first, middle, elsewhere[0]))  # The wrong way round.


class Gates(Relay):
    """A rule needs two conditions at once, and a decoy meets only one."""

    work_per_move = 2

    @cached_property
    def _partners(self) -> dict[Term, Term]:
        return {}

    def node(self) -> Node:
        return [self.names.individual(), self.names.individual()]

    def route(self) -> Term:
        self._partners[route := self.names.link()] = self.names.link()
        return route

    def connect(self, route: Term, start: Node, end: Node, elsewhere: Node | None) -> None:
        for one in end:
            self.axioms += [owl.linked(route, one, start[0]), owl.linked(self._partners[route], one, start[1])]
        if elsewhere:
            self.axioms.append(owl.linked(route, elsewhere[0], start[0]))

    def arrival(self, route: Term, held: Term) -> Term:
        return owl.both(owl.some(route, held), owl.some(self._partners[route], held))


class Aliases(Relay):
    """A link is stated of another name, which a functional or an inverse functional property shows to be the same."""

    work_per_link = 2

    @cached_property
    def _keys(self) -> tuple[Term, Term, bool]:
        key, loose, is_inverse = self.names.link(), self.names.link(), self.rng.random() < 0.5
        self.axioms.append(make(f"{'Inverse' if is_inverse else ''}FunctionalObjectProperty", key))
        return key, loose, is_inverse

    def connect(self, route: Term, start: Node, end: Node, elsewhere: Node | None) -> None:
        (key, loose, is_inverse), alias = self._keys, self.names.individual()
        self.axioms.append(owl.linked(route, alias, start[0]))
        for link, other in [(key, end), (loose, elsewhere)]:
            if other:
                holder = self.names.individual()
                pairs = [(one, holder) if is_inverse else (holder, one) for one in (alias, other[0])]
                self.axioms += [owl.linked(link, *pair) for pair in pairs]


class Limits(Relay):
    """A link is stated of another name. Someone may have only two of three, so two of the names are the same."""

    work_per_link = 2

    @cached_property
    def _parts(self) -> tuple[Term, Term, Term, Term]:
        link, limited, lax = self.names.link(), self.names.named_class(), self.names.named_class()
        self.axioms += [owl.subclass(limited, owl.at_most(2, link)), owl.subclass(lax, owl.at_most(3, link))]
        return link, limited, lax, self.names.individual()

    def connect(self, route: Term, start: Node, end: Node, elsewhere: Node | None) -> None:
        (link, limited, lax, third), alias = self._parts, self.names.individual()
        self.axioms += [owl.linked(route, alias, start[0]), owl.different(alias, third), owl.different(end[0], third)]
        for sort, other in [(limited, end), (lax, elsewhere)]:
            if other:
                self.axioms.append(owl.member(sort, holder := self.names.individual()))
                self.axioms += [owl.linked(link, holder, one) for one in (alias, other[0], third)]


class Quorum(Relay):
    """A rule needs two different individuals. A decoy has two names for one."""

    work_per_move = 2

    def node(self) -> Node:
        pair = self.names.individual(), self.names.individual()
        self.axioms.append(owl.different(*pair))
        return pair

    def connect(self, route: Term, start: Node, end: Node, elsewhere: Node | None) -> None:
        self.axioms += [owl.linked(route, one, other) for one, other in product(end, start)]
        if elsewhere:
            alias, one = self.names.individual(), elsewhere[0]
            self.axioms += [owl.linked(route, one, start[0]), owl.linked(route, one, alias)]
            self.axioms.append(make("SameIndividual", *sorted([alias, start[0]])))

    def arrival(self, route: Term, held: Term) -> Term:
        return owl.at_least(2, route, held)


class Witness(Relay):
    """The move passes through an individual that must exist. A decoy says only what such a one would be like."""

    work_per_move = 3

    @cached_property
    def _links(self) -> tuple[Term, Term]:
        return self.names.link(), self.names.link()

    def entrance(self, gained: Term, tempting: Term) -> Term:
        (link, other), narrow, wide = self._links, self.names.named_class(), self.names.named_class()
        self.axioms += [owl.subclass(narrow, wide), owl.subclass(owl.some(link, wide), gained)]
        if self.rng.random() < DECOY_SHARE:
            self.axioms += [owl.subclass(gained, owl.only(other, wide)), owl.subclass(owl.some(other, wide), tempting)]
        return owl.some(link, narrow)


class JointWitness(Witness):
    """Two rules describe one unnamed individual. A decoy takes two unnamed individuals for one."""

    work_per_move = 4

    def entrance(self, gained: Term, tempting: Term) -> Term:
        link, (owner, first, second) = self._links[0], (self.names.named_class() for _ in range(3))
        self.axioms += [owl.subclass(owner, owl.some(link, first)), owl.subclass(owner, owl.only(link, second))]
        self.axioms.append(owl.subclass(owl.some(link, owl.both(first, second)), gained))
        if self.rng.random() < DECOY_SHARE:
            self.axioms.append(owl.subclass(owner, owl.some(link, apart := self.names.named_class())))
            self.axioms.append(owl.subclass(owl.some(link, owl.both(first, apart)), tempting))
        return owner


class Descent(Witness):
    """An unnamed individual must have another. A decoy takes the second for the first."""

    def entrance(self, gained: Term, tempting: Term) -> Term:
        (link, other), child, grandchild = self._links, self.names.named_class(), self.names.named_class()
        self.axioms.append(owl.subclass(child, owl.some(other, grandchild)))
        self.axioms.append(owl.subclass(owl.some(link, owl.some(other, grandchild)), gained))
        if self.rng.random() < DECOY_SHARE:
            self.axioms.append(owl.subclass(owl.some(link, grandchild), tempting))
        return owl.some(link, child)
