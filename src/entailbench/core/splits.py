"""Divides items into train, dev and test, so that no group and no subject is in two of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from entailbench.core import seeds
from entailbench.core.funnel import Funnel
from entailbench.core.item import Item

T = TypeVar("T", bound=Item)


class Splits:
    """Gives each subject a split by a seeded hash. So every part of a suite, and every sample size, agrees on it."""

    def __init__(self, shares: Mapping[Any, float] | None, seed: int) -> None:
        self._shares, self._seed = sorted((shares or {}).items()), seed
        self.names: list[str | None] = [name for name, _ in self._shares] or [None]

    def __bool__(self) -> bool:
        return bool(self._shares)

    def of(self, subject: str) -> str | None:
        point = int(seeds.digest("split", self._seed, subject)[:12], 16) / 16**12 if self else 0
        return next((name for name, share in self._shares if (point := point - share) < 0), self.names[-1])

    def share(self, name: str) -> float:
        return dict(self._shares)[name]

    def in_turn(self, number: int) -> str:
        """Deals out numbered things in proportion to the shares. The first few go to a different split each."""
        turns = [
            ((taken + 0.5) / share if taken else 0, -share, name)
            for name, share in self._shares
            for taken in range(number + 1)
        ]
        return str(sorted(turns)[number][2])

    def by_subject(self, items: Iterable[T], counts: Funnel) -> Iterator[T]:
        """Marks items by their subjects, for a kind that does not. A group with subjects in two splits is dropped."""
        items, found = list(items), defaultdict[str, set[str | None]](set)
        for item in (item for item in items if item.subject):
            found[item.group_id].add(self.of(str(item.subject)))
        mixed = {group for group, own in found.items() if len(own) > 1}
        counts.warn("groups dropped, as their subjects are in different splits", sorted(mixed))
        for item in (item for item in items if item.group_id not in mixed):
            yield replace(item, split=next(iter(found[item.group_id]), None) or self.of(item.group_id))

    def counted(self, items: Iterable[T], counts: Funnel) -> Iterator[T]:
        """Gives each item its split's slice, and then records each split's size."""
        sizes: Counter[str | None] = Counter()
        for item in items:
            sizes[item.split] += 1
            yield replace(item, slices=[*(item.slices or ()), f"split={item.split}"]) if self else item
        for name, _ in self._shares:
            counts.count(f"items in the split {name}", sizes[name])
        counts.warn("splits with no item, for want of subjects", [name for name, _ in self._shares if not sizes[name]])
