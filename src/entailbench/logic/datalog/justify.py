"""Turns derivations into justifications: small sets of the source's axioms from which an atom follows."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from entailbench.logic.datalog.engine import Closure, Derivation

Justification = tuple[int, ...]
TRIALS_AT_ONCE = 12_000


def justify(
    closure: Closure, most: int, wanted: Collection[int], longest: int | None = None
) -> dict[int, list[Justification]]:
    """For each wanted atom, up to `most` justifications from which the rules can spare no axiom, smallest first.

    Unless `most` cuts some atom's list short, these are all that have at most `longest` axioms.
    """
    derivations = closure.derivations
    graph = _Graph(_leading_to(derivations, wanted) if 10 * len(wanted) < len(closure.atoms) else derivations, closure)
    settled = graph.settle(most, len(graph.axioms) if longest is None else longest)
    doubtful = [(atom, mask) for atom in wanted for mask in settled[atom]]
    minimal: dict[int, set[int]] = {atom: set() for atom in wanted}
    while doubtful:
        doubtful = graph.shrink(doubtful, minimal)
    return {atom: sorted(sorted(map(graph.ids, masks)), key=len) for atom, masks in minimal.items()}


def _leading_to(derivations: Sequence[Derivation], atoms: Collection[int]) -> list[Derivation]:
    by_head = defaultdict(list)
    for derivation in derivations:
        by_head[derivation[0]].append(derivation)
    found, seen = [], set(atoms)
    for atom in (waiting := list(atoms)):  # The list grows.
        found += by_head[atom]
        waiting += (new := sorted({premise for one in by_head[atom] for premise in one[1]} - seen))
        seen.update(new)
    return found


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask.bit_length() - 1)
        mask ^= 1 << bit


class _Graph:
    """Derivations by premise. A set of axioms is a bit mask. Nearly all have one premise or two."""

    def __init__(self, derivations: Sequence[Derivation], closure: Closure) -> None:
        supports = {support for _, _, support in derivations}
        self.axioms = sorted({axiom for support in supports for axiom in support})
        bits = {axiom: 1 << i for i, axiom in enumerate(self.axioms)}
        numbers = {support: number for number, support in enumerate(sorted(supports))}
        self._masks = [sum(bits[axiom] for axiom in support) for support in numbers]
        self._size = len(closure.atoms)
        self._starts: list[tuple[int, int]] = []  # A head and the number of its support, here and below.
        self._ones: list[list[tuple[int, int]]] = [[] for _ in closure.atoms]
        self._twos: list[list[tuple[int, int, int]]] = [[] for _ in closure.atoms]  # With the other premise.
        self._more: dict[int, list[tuple[int, int, tuple[int, ...]]]] = defaultdict(list)
        self._members: dict[int, list[int]] = {}
        for head, premises, support in derivations:
            if len(premises) == 1:
                self._ones[premises[0]].append((head, numbers[support]))
            elif len(premises) == 2:
                self._twos[premises[0]].append((head, numbers[support], premises[1]))
                self._twos[premises[1]].append((head, numbers[support], premises[0]))
            elif premises:
                for premise in (distinct := sorted(set(premises))):
                    self._more[premise].append((head, numbers[support], tuple(p for p in distinct if p != premise)))
            else:
                self._starts.append((head, numbers[support]))

    def _bits_of(self, mask: int) -> list[int]:
        return self._members.get(mask) or self._members.setdefault(mask, list(_bits(mask))[::-1])

    def ids(self, mask: int) -> Justification:
        return tuple([self.axioms[bit] for bit in self._bits_of(mask)])

    def settle(self, most: int, longest: int) -> list[list[int]]:
        """Sets are settled by size, as in Dijkstra's algorithm. One that holds a settled one is not minimal."""
        masks, settled = self._masks, [list[int]() for _ in range(self._size)]
        queues: list[list[tuple[int, int]]] = [[] for _ in range(len(self.axioms) + 1)]
        room = [most] * self._size
        for head, support in self._starts:
            queues[masks[support].bit_count()].append((head, masks[support]))
        for queue in queues[: longest + 1]:
            for atom, mask in queue:  # The list grows.
                if not room[atom]:
                    continue
                for other in settled[atom]:
                    if other & mask == other:
                        break
                else:
                    settled[atom].append(mask)
                    room[atom] -= 1
                    for head, support in self._ones[atom]:
                        if room[head]:
                            queues[(union := mask | masks[support]).bit_count()].append((head, union))
                    for head, support, second in self._twos[atom]:
                        if room[head]:
                            for part in settled[second]:
                                queues[(union := mask | masks[support] | part).bit_count()].append((head, union))
                    for head, support, others in self._more.get(atom, ()):
                        for choice in product(*[settled[other] for other in others]) if room[head] else ():
                            union = mask | masks[support]
                            for part in choice:
                                union |= part
                            queues[union.bit_count()].append((head, union))
            queue.clear()
        return settled

    def shrink(self, doubtful: list[tuple[int, int]], minimal: dict[int, set[int]]) -> list[tuple[int, int]]:
        """Moves sets that need all their axioms to `minimal`. Returns the others less a spare one, and any untried.

        Keeping only a few sets per premise can hide a smaller one. A trial is a set less one axiom, and many run at
        once: trial t is bit t of an integer, and an atom's integer says in which trials it is derived.
        """
        firsts, count, taken = dict[int, int](), 0, []  # Each set's trials are adjacent.
        while doubtful and count < TRIALS_AT_ONCE:
            taken.append(doubtful.pop())
            if (mask := taken[-1][1]) not in firsts:
                firsts[mask], count = count, count + mask.bit_count()
        present: dict[int, int] = defaultdict(int)
        for mask, first in firsts.items():
            every = (1 << mask.bit_count()) - 1
            for n, bit in enumerate(self._bits_of(mask)):
                present[bit] |= (every ^ 1 << n) << first
        allowed = [(1 << count) - 1] * len(self._masks)
        for number, support in enumerate(self._masks):
            for bit in self._bits_of(support):
                allowed[number] &= present[bit]
        derived = self._derived(allowed)
        for atom, mask in taken:
            if spare := derived[atom] >> firsts[mask] & (1 << mask.bit_count()) - 1:
                doubtful.append((atom, mask ^ 1 << self._bits_of(mask)[spare.bit_length() - 1]))
            else:
                minimal[atom].add(mask)
        return doubtful

    def _derived(self, allowed: Sequence[int]) -> list[int]:
        derived = [0] * self._size
        for head, support in self._starts:
            derived[head] |= allowed[support]
        changed = {head for head, _ in self._starts if derived[head]}
        while changed:
            current, changed = sorted(changed), set()
            for atom in current:
                own = derived[atom]
                steps = [(head, own & allowed[support]) for head, support in self._ones[atom]]
                steps += [(head, own & derived[other] & allowed[support]) for head, support, other in self._twos[atom]]
                for head, support, others in self._more.get(atom, ()):
                    where = own & allowed[support]
                    for other in others:
                        where &= derived[other]
                    steps.append((head, where))
                for head, where in steps:
                    if where and (where := where | derived[head]) != derived[head]:
                        derived[head] = where
                        changed.add(head)
        return derived
