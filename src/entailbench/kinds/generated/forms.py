"""The grammar's forms. Each entry adds one axiom, or a few, to a step of a proof, and asks for their premises.

To add a form, write an entry here. If it has a new sort of axiom, name that in `structures.py`.
"""

from collections.abc import Callable
from typing import Protocol

from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated.names import Names
from entailbench.logic.owl.terms import Term, make


class Step(Protocol):
    """A step of a proof, while it is drawn. Individuals are variables, which are numbers."""

    names: Names

    def rule(self, axiom: Term, work: int = 1) -> None:
        """Adds an axiom, which the proof applies `work` times."""

    def variable(self) -> int: ...

    def link(self, subject: int, target: int) -> Term:
        """Returns a property that holds between the two. It may be stated, or derived by further forms."""

    def member(self, one: int) -> Term:
        """Returns a class that the individual is in. It may be stated, or derived by further forms."""

    def state(self, subject: int, *targets: int) -> Term:
        """Returns a new property that is stated between the subject and each target."""

    def restate(self, predicate: Term, subject: int, target: int | None = None) -> None:
        """States one more fact of a class or property."""

    def tell_apart(self, first: int, second: int) -> None: ...


# Each of these makes x a member of `result`, because y is one of `start`. `gate` adds a side condition to a condition.
Gate = Callable[[Term, int], Term]


def some_left(step: Step, start: Term, result: Term, x: int, y: int, gate: Gate) -> None:
    step.rule(owl.subclass(gate(owl.some(step.link(x, y), start), x), result))


def only(step: Step, start: Term, result: Term, x: int, y: int, gate: Gate) -> None:
    step.rule(owl.subclass(gate(start, y), owl.only(step.link(y, x), result)))


MOVING = {"some_left": some_left, "only": only}


# Each of these returns a property that follows between x and y.
def subproperty(step: Step, x: int, y: int) -> Term:
    wide = step.names.link()
    step.rule(owl.subproperty(step.link(x, y), wide))
    return wide


def inverse(step: Step, x: int, y: int) -> Term:
    result = step.names.link()
    step.rule(owl.inverses(step.link(y, x), result))
    return result


def chain(step: Step, x: int, y: int) -> Term:
    middle, result = step.variable(), step.names.link()
    step.rule(owl.chain(step.link(x, middle), step.link(middle, y), result))
    return result


def symmetry(step: Step, x: int, y: int) -> Term:
    link = step.state(y, x)
    step.rule(make("SymmetricObjectProperty", link))
    return link


def transitivity(step: Step, x: int, y: int) -> Term:
    middle = step.variable()
    link = step.state(x, middle)
    step.restate(link, middle, y)
    step.rule(make("TransitiveObjectProperty", link))
    return link


# The first keep a link one-to-one wherever it is stated. The others need individuals of their own at the far end.
ONE_TO_ONE = {"subproperty": subproperty, "inverse": inverse, "chain": chain}
SPREADING = {"symmetry": symmetry, "transitivity": transitivity}


# Each of these returns a condition under which x is in a class. They branch off the proof's longest chain.
def _by_link(step: Step, x: int) -> Term:
    other = step.variable()
    return owl.some(step.state(x, other), step.member(other))


def _by_count(step: Step, x: int) -> Term:
    first, second, filler = step.variable(), step.variable(), step.names.named_class()
    step.restate(filler, first)
    step.restate(filler, second)
    step.tell_apart(first, second)
    return owl.at_least(2, step.state(x, first, second), filler)


BRANCHES: dict[str, Callable[[Step, int, Term], Term]] = {
    "subclass": lambda step, x, result: owl.subclass(step.member(x), result),
    "some_left": lambda step, x, result: owl.subclass(_by_link(step, x), result),
    "domain": lambda step, x, result: owl.domain(step.state(x, step.variable()), result),
    "range": lambda step, x, result: owl.range_of(step.state(step.variable(), x), result),
    "at_least": lambda step, x, result: owl.subclass(_by_count(step, x), result),
}


# Each of these shows that x and y are the same individual. It takes one application, and a second to use that.
def functional(step: Step, x: int, y: int) -> None:
    step.rule(make("FunctionalObjectProperty", step.state(step.variable(), x, y)), 2)


def _shared_value(step: Step, x: int, y: int) -> Term:
    value = step.variable()
    link = step.state(x, value)
    step.restate(link, y, value)
    return link


def inverse_functional(step: Step, x: int, y: int) -> None:
    step.rule(make("InverseFunctionalObjectProperty", _shared_value(step, x, y)), 2)


def key(step: Step, x: int, y: int) -> None:
    owner = step.names.named_class()
    step.restate(owner, x)
    step.restate(owner, y)
    step.rule(make("HasKey", owner, _shared_value(step, x, y)), 2)


def at_most(step: Step, x: int, y: int) -> None:
    owner, third, limited = step.variable(), step.variable(), step.names.named_class()
    step.restate(limited, owner)
    step.tell_apart(x, third)
    step.tell_apart(y, third)
    step.rule(owl.subclass(limited, owl.at_most(2, step.state(owner, x, y, third))), 2)


MERGING = {"functional": functional, "inverse_functional": inverse_functional, "key": key, "at_most": at_most}


# Each of these returns the axioms by which whatever has the `link` to an unnamed `filler` is in `result`.
Through = Callable[[Names, Term, Term, Term], list[Term]]


def _wider_filler(names: Names, link: Term, filler: Term, result: Term) -> list[Term]:
    wider = names.named_class()
    return [owl.subclass(filler, wider), owl.subclass(owl.some(link, wider), result)]


def _wider_link(names: Names, link: Term, filler: Term, result: Term) -> list[Term]:
    wider = names.link()
    return [owl.subproperty(link, wider), owl.subclass(owl.some(wider, filler), result)]


def _by_range(names: Names, link: Term, filler: Term, result: Term) -> list[Term]:
    other = names.named_class()
    return [owl.range_of(link, other), owl.subclass(owl.some(link, other), result)]


def _back_from_it(names: Names, link: Term, filler: Term, result: Term) -> list[Term]:
    back = names.link()
    return [owl.inverses(link, back), owl.subclass(filler, owl.only(back, result))]


def _two_deep(names: Names, link: Term, filler: Term, result: Term) -> list[Term]:
    onward, both, deeper = names.link(), names.link(), names.named_class()
    to_result = owl.subclass(owl.some(both, deeper), result)
    return [owl.subclass(filler, owl.some(onward, deeper)), owl.chain(link, onward, both), to_result]


# By the form that it adds: how many axioms the entry returns, and the entry.
UNNAMED: dict[str, tuple[int, Through]] = {
    "domain": (1, lambda names, link, filler, result: [owl.domain(link, result)]),
    "some_left": (1, lambda names, link, filler, result: [owl.subclass(owl.some(link, filler), result)]),
    "subclass": (2, _wider_filler),
    "subproperty": (2, _wider_link),
    "range": (2, _by_range),
    "inverse": (2, _back_from_it),
    "chain": (3, _two_deep),
}
PLAIN = ("subclass", "intersection", *ONE_TO_ONE, *SPREADING)  # A problem has some of these, beside a moving form.
