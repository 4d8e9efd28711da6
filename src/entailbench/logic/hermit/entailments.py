"""Finds the few entailed facts among many, in few tests."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from entailbench.logic.hermit.reasoner import HermiT, denials
from entailbench.logic.owl.terms import Fact, Term

CONTEXTS_REMEMBERED = 4  # Learning asks about one context again after each lemma.


class Inconsistent(Exception):
    """The context is inconsistent, and so entails everything."""


class EntailmentFinder:
    """Rules out many facts in one test, by denying them all and finding that consistent.

    A case split also makes that test fail: "a man or a woman" entails neither, but both cannot be denied. Relations
    that have clashed like this get different colours, and each colour is tested by itself. Colours affect only speed.
    """

    def __init__(self, hermit: HermiT) -> None:
        self._hermit = hermit
        self._colours: dict[str, int] = {}
        self._outcomes = lru_cache(CONTEXTS_REMEMBERED)(lambda context: list[tuple[set[Fact], bool]]())

    def entailed(self, context: Sequence[Term], facts: Iterable[Fact]) -> Iterator[Fact]:
        """Yields the facts that the context entails. Raises Inconsistent if the context is inconsistent."""
        by_relation: dict[str, list[Fact]] = defaultdict(list)
        for fact in facts:
            by_relation[fact.relation].append(fact)
        groups: dict[int, list[str]] = defaultdict(list)
        for relation in by_relation:
            groups[self._colours.get(relation, 0)].append(relation)
        outcomes = self._outcomes(tuple(context))

        def can_deny(relations: Sequence[str]) -> bool:
            return self._can_deny(context, [fact for one in relations for fact in by_relation[one]], outcomes)

        if not groups and not can_deny([]):
            raise Inconsistent
        while groups:
            group = groups.pop(colour := min(groups))
            while group and not can_deny(group):
                if not can_deny([]):
                    raise Inconsistent
                at = bisect_left(range(1, len(group)), True, key=lambda size: not can_deny(group[:size]))
                culprit = group.pop(at)
                if at and can_deny([culprit]):
                    self._colours[culprit] = colour + 1
                    groups[colour + 1].append(culprit)
                else:
                    yield from self._hermit.entailed_among(context, by_relation[culprit])

    def _can_deny(self, context: Sequence[Term], facts: list[Fact], outcomes: list[tuple[set[Fact], bool]]) -> bool:
        """Asks HermiT only if the context's earlier `outcomes` leave it open. Fewer facts are easier to deny."""
        asked = set(facts)
        for earlier, was_deniable in outcomes:
            if asked <= earlier if was_deniable else earlier <= asked:
                return was_deniable
        is_deniable = self._hermit.consistent([*context, *denials(facts)])
        outcomes.append((asked, is_deniable))
        return is_deniable
