"""Measures what the splits still have in common."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from entailbench.audit.finding import Finding, warning_if
from entailbench.core.item import TRAIN, Item

# Each gives what an item could share with one of another split, or None. The first three must not be shared.
_KEPT_APART: dict[str, Callable[[Item], Hashable]] = {
    "group": lambda item: item.group_id,
    "subject": lambda item: item.subject,
    "fact": lambda item: item.subject and (item.subject, item.predicate, item.object),
}
_LEFT: dict[str, Callable[[Item], Hashable]] = {
    "root or concept": lambda item: item.concept_id,
    "object": lambda item: item.object,
    "predicate": lambda item: item.predicate,
    "fact in reverse": lambda item: (
        item.subject and item.object and (*sorted([item.subject, item.object]), item.predicate)
    ),
}
_GENERATED: dict[str, Callable[[Item], Hashable]] = {"structure": lambda item: item.structure}


def split_overlap(items: Sequence[Item]) -> Iterator[Finding]:
    """Yields a finding if the suite has splits. It warns if two share a group, a subject or a fact."""
    if not (held_out := [item for item in items if item.split not in (None, TRAIN)]):
        return
    counts, left_shared = {}, _GENERATED if held_out[0].structure else _LEFT
    for name, key_of in (_KEPT_APART | left_shared).items():
        splits = defaultdict(set)
        for item in items:
            splits[key_of(item)].add(item.split)
        counts[name] = sum(bool(key := key_of(item)) and len(splits[key]) > 1 for item in held_out)
    if counts.get("structure") == 0:  # Split by structure, problems share a made-up name only by chance.
        counts = {name: counts[name] for name in ("group", "structure")}
    leaks, n = max(counts.get(name, 0) for name in _KEPT_APART), len(held_out)
    text = "No two splits share a group, a subject or a fact."
    if leaks:
        text = f"{leaks:,} of {n:,} dev and test items share a group, a subject or a fact with another split."
    left = ", ".join(f"{name} {counts[name] / n:.0%}" for name in left_shared)
    detail = [f"{name}: {count:,} of {n:,}" for name, count in counts.items()]
    yield Finding(
        "split_overlap", warning_if(leaks), leaks, n, f"{text} What dev and test items do share: {left}.", detail
    )
