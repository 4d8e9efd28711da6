"""Turns derivations into justifications: small sets of the source's axioms from which an atom follows."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from entailbench.suites.ontology.reasoning.engine import Closure

Justification = tuple[int, ...]


def justify(closure: Closure, most: int) -> list[list[Justification]]:
    """For each atom, up to `most` justifications, smallest first.

    Sets are bit masks, and are settled in order of size, as in Dijkstra's algorithm. A set that holds a
    settled one is not minimal.
    """
    axioms = sorted({axiom for _, _, support in closure.derivations for axiom in support})
    bits = {axiom: 1 << i for i, axiom in enumerate(axioms)}
    steps = {
        (head, tuple(sorted(set(premises))), sum(bits[axiom] for axiom in support)): None
        for head, premises, support in closure.derivations
    }
    users: dict[int, list[tuple[int, tuple[int, ...], int]]] = defaultdict(list)
    queue: list[tuple[int, int, int]] = []
    for head, premises, mask in steps:
        if not premises:
            queue.append((mask.bit_count(), mask, head))
        for premise in premises:
            users[premise].append((head, tuple(other for other in premises if other != premise), mask))
    heapq.heapify(queue)
    settled: list[list[int]] = [[] for _ in closure.atoms]
    while queue:
        _, mask, atom = heapq.heappop(queue)
        if len(settled[atom]) >= most or _holds_one(mask, settled[atom]):
            continue
        settled[atom].append(mask)
        for head, others, support in users.get(atom, ()):
            known = settled[head]
            if len(known) >= most:
                continue
            for choice in product(*[settled[other] for other in others]):
                union = mask | support
                for part in choice:
                    union |= part
                if not _holds_one(union, known):
                    heapq.heappush(queue, (union.bit_count(), union, head))
    minimal: list[set[int]] = [set() for _ in settled]
    while any(settled):
        settled = _shrink(settled, minimal, list(steps), users)
    return [
        [tuple(axioms[bit] for bit in _bits(mask)) for mask in sorted(masks, key=lambda m: (m.bit_count(), m))]
        for masks in minimal
    ]


def _holds_one(mask: int, others: list[int]) -> bool:
    for other in others:  # noqa: SIM110  (this is the inner loop, and a generator doubles its cost)
        if other & mask == other:
            return True
    return False


def _bits(mask: int) -> Iterator[int]:
    while mask:
        low = mask & -mask
        yield low.bit_length() - 1
        mask ^= low


def _shrink(
    settled: list[list[int]],
    minimal: list[set[int]],
    steps: list[tuple[int, tuple[int, ...], int]],
    users: dict[int, list[tuple[int, tuple[int, ...], int]]],
) -> list[list[int]]:
    """Move the sets that need all their axioms to `minimal`, and return the others less one spare axiom.

    Keeping only a few sets per premise can hide a smaller one. All the leave-one-out trials run at once: trial
    t is bit t of an integer, and an atom's integer says in which trials it is derived.
    """
    trials: dict[int, int] = {}
    for mask in {mask: None for masks in settled for mask in masks}:
        for bit in _bits(mask):
            trials.setdefault(mask ^ (1 << bit), len(trials))
    columns: dict[int, bytearray] = defaultdict(lambda: bytearray(len(trials) // 8 + 1))
    for mask, trial in trials.items():
        for bit in _bits(mask):
            columns[bit][trial >> 3] |= 1 << (trial & 7)
    present = {bit: int.from_bytes(column, "little") for bit, column in columns.items()}
    allowed: dict[int, int] = {}
    for _, _, support in steps:
        if support not in allowed:
            allowed[support] = (1 << len(trials)) - 1
            for bit in _bits(support):
                allowed[support] &= present.get(bit, 0)
    derived = [0] * len(settled)
    for head, premises, support in steps:
        if not premises:
            derived[head] |= allowed[support]
    changed = {atom for atom, where in enumerate(derived) if where}
    while changed:
        current, changed = sorted(changed), set()
        for atom in current:
            for head, others, support in users.get(atom, ()):
                where = derived[atom] & allowed[support]
                for other in others:
                    where &= derived[other]
                if where and (where := where | derived[head]) != derived[head]:
                    derived[head] = where
                    changed.add(head)
    shrunk: list[list[int]] = [[] for _ in settled]
    for atom, masks in enumerate(settled):
        for mask in masks:
            smaller = (mask ^ (1 << bit) for bit in _bits(mask))
            enough = next((rest for rest in smaller if derived[atom] >> trials[rest] & 1), None)
            if enough is None:
                minimal[atom].add(mask)
            else:
                shrunk[atom].append(enough)
    return shrunk
