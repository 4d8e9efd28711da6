"""Finds the few entailed facts among many, in few tests."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from entailbench.logic.hermit.reasoner import HermiT, denials
from entailbench.logic.owl.terms import Fact, Term


class Inconsistent(Exception):
    """The context itself is, and so entails everything."""


class Sieve:
    """Facts are cleared by denying them all at once. That fails on a case split too: someone is a man or a woman.

    So relations that have got in each other's way are given different colours, and each colour is denied by itself.
    What is found never depends on the colours.
    """

    def __init__(self, hermit: HermiT) -> None:
        self._hermit = hermit
        self._colours: dict[str, int] = {}

    def entailed(self, context: Sequence[Term], facts: Iterable[Fact]) -> Iterator[Fact]:
        """When it has run to its end, the context is known to be consistent."""
        by_relation: dict[str, list[Fact]] = defaultdict(list)
        for fact in facts:
            by_relation[fact.relation].append(fact)
        groups: dict[int, list[str]] = defaultdict(list)
        for relation in by_relation:
            groups[self._colours.get(relation, 0)].append(relation)
        is_consistent = False

        def are_clear(relations: Sequence[str]) -> bool:
            nonlocal is_consistent
            denied = denials(fact for relation in relations for fact in by_relation[relation])
            is_clear = self._hermit.consistent([*context, *denied])
            if not (is_consistent := is_consistent or is_clear or self._hermit.consistent(context)):
                raise Inconsistent
            return is_clear

        if not groups:
            are_clear([])
        while groups:
            group = groups.pop(colour := min(groups))
            while group and not are_clear(group):
                at = bisect_left(range(1, len(group)), True, key=lambda size: not are_clear(group[:size]))
                culprit = group.pop(at)
                if at and are_clear([culprit]):
                    self._colours[culprit] = colour + 1
                    groups[colour + 1].append(culprit)
                else:
                    yield from self._hermit.entailed_among(context, by_relation[culprit])
