"""Turns derivations into justifications: small sets of the source's axioms from which an atom follows."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from entailbench.logic.datalog.engine import Closure, Derivation, Ground

Justification = tuple[int, ...]
TRIALS_AT_ONCE = 12_000


def justify(
    closure: Closure,
    most: int,
    wanted: Collection[int],
    longest: int | None = None,
    minimal: dict[Ground, set[Justification]] | None = None,
) -> dict[int, list[Justification]]:
    """Returns up to `most` justifications of each wanted atom, smallest first. The rules need every axiom in each.

    Unless `most` cuts some atom's list short, the lists hold every justification of at most `longest` axioms.
    `minimal` has justifications that earlier calls with the same engine have checked, and gets those of this call.
    """
    derivations, minimal = closure.derivations, {} if minimal is None else minimal
    graph = _Graph(
        _derivations_behind(derivations, wanted) if 10 * len(wanted) < len(closure.atoms) else derivations, closure
    )
    settled = graph.settle(most, len(graph.axioms) if longest is None else longest)
    found: dict[int, set[Justification]] = {}
    unchecked = []
    for atom in wanted:
        known, found[atom] = minimal.setdefault(closure.atoms[atom], set()), set()
        for mask in settled[atom]:
            if (ids := graph.ids(mask)) in known:
                found[atom].add(ids)
            else:
                unchecked.append((atom, mask))
    while unchecked:
        for atom, mask in graph.shrink(unchecked):
            found[atom].add(ids := graph.ids(mask))
            minimal[closure.atoms[atom]].add(ids)
    return {atom: sorted(sorted(own), key=len) for atom, own in found.items()}


def _derivations_behind(derivations: Sequence[Derivation], atoms: Collection[int]) -> list[Derivation]:
    by_head = defaultdict(list)
    for derivation in derivations:
        by_head[derivation[0]].append(derivation)
    found, seen = [], set(atoms)
    for atom in (waiting := list(atoms)):  # The list grows.
        found += by_head[atom]
        waiting += (new := sorted({premise for one in by_head[atom] for premise in one[1]} - seen))
        seen.update(new)
    return found


class _Graph:
    """Indexes derivations by premise, with fast paths for one and two premises. A set of axioms is a bit mask."""

    def __init__(self, derivations: Sequence[Derivation], closure: Closure) -> None:
        supports = {support for _, _, support in derivations}
        self.axioms = sorted({axiom for support in supports for axiom in support})
        self._bits = {axiom: 1 << i for i, axiom in enumerate(self.axioms)}
        numbers = {support: number for number, support in enumerate(sorted(supports))}
        self._masks = [sum(self._bits[axiom] for axiom in support) for support in numbers]
        self._size = len(closure.atoms)
        self._premiseless: list[tuple[int, int]] = []  # Each entry here and below starts (head, support's number).
        self._unary: list[list[tuple[int, int]]] = [[] for _ in closure.atoms]
        self._binary: list[list[tuple[int, int, int]]] = [[] for _ in closure.atoms]  # With the other premise.
        self._longer: dict[int, list[tuple[int, int, tuple[int, ...]]]] = defaultdict(list)
        self._ids: dict[int, Justification] = {}
        for head, premises, support in derivations:
            if len(premises) == 1:
                self._unary[premises[0]].append((head, numbers[support]))
            elif len(premises) == 2:
                self._binary[premises[0]].append((head, numbers[support], premises[1]))
                self._binary[premises[1]].append((head, numbers[support], premises[0]))
            elif premises:
                for premise in (distinct := sorted(set(premises))):
                    self._longer[premise].append((head, numbers[support], tuple(p for p in distinct if p != premise)))
            else:
                self._premiseless.append((head, numbers[support]))

    def ids(self, mask: int) -> Justification:
        if (ids := self._ids.get(mask)) is None:
            found, rest = [], mask
            while rest:
                found.append(self.axioms[bit := rest.bit_length() - 1])
                rest ^= 1 << bit
            ids = self._ids[mask] = tuple(found[::-1])
        return ids

    def settle(self, most: int, longest: int) -> list[list[int]]:
        """Returns, for each atom, up to `most` axiom sets that derive it and have at most `longest` axioms.

        Sets are taken in order of size, as in Dijkstra's algorithm. A superset of an earlier one is skipped.
        """
        masks, settled = self._masks, [list[int]() for _ in range(self._size)]
        queues: list[list[tuple[int, int]]] = [[] for _ in range(len(self.axioms) + 1)]
        room = [most] * self._size
        for head, support in self._premiseless:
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
                    for head, support in self._unary[atom]:
                        if room[head]:
                            queues[(union := mask | masks[support]).bit_count()].append((head, union))
                    for head, support, second in self._binary[atom]:
                        if room[head]:
                            for part in settled[second]:
                                queues[(union := mask | masks[support] | part).bit_count()].append((head, union))
                    for head, support, others in self._longer.get(atom, ()):
                        for choice in product(*[settled[other] for other in others]) if room[head] else ():
                            union = mask | masks[support]
                            for part in choice:
                                union |= part
                            queues[union.bit_count()].append((head, union))
            queue.clear()
        return settled

    def shrink(self, unchecked: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """Takes a batch of (atom, axiom set) pairs out of `unchecked`, and yields those that need all their axioms.

        Each other set is put back without one spare axiom. Such sets arise because `settle` keeps only a few sets per
        premise. A trial is a set without one of its axioms.
        """
        first_trial, count, taken = dict[int, int](), 0, []  # Each set's trials are adjacent.
        while unchecked and count < TRIALS_AT_ONCE:
            taken.append(unchecked.pop())
            if (mask := taken[-1][1]) not in first_trial:
                first_trial[mask], count = count, count + mask.bit_count()
        present: dict[int, int] = defaultdict(int)
        for mask, first in first_trial.items():
            every = (1 << mask.bit_count()) - 1
            for n, axiom in enumerate(self.ids(mask)):
                present[axiom] |= (every ^ 1 << n) << first
        allowed = [(1 << count) - 1] * len(self._masks)
        for number, support in enumerate(self._masks):
            for axiom in self.ids(support):
                allowed[number] &= present[axiom]
        derived = self._run_trials(allowed)
        for atom, mask in taken:
            if spare := derived[atom] >> first_trial[mask] & (1 << mask.bit_count()) - 1:
                unchecked.append((atom, mask ^ self._bits[self.ids(mask)[spare.bit_length() - 1]]))
            else:
                yield atom, mask

    def _run_trials(self, allowed: Sequence[int]) -> list[int]:
        """Runs many trials at once, with trial t as bit t. Returns for each atom the trials that derive it.

        `allowed` gives, for each support, the trials that have all of its axioms.
        """
        derived = [0] * self._size
        for head, support in self._premiseless:
            derived[head] |= allowed[support]
        changed = {head for head, _ in self._premiseless if derived[head]}
        while changed:
            current, changed = sorted(changed), set()
            for atom in current:
                own = derived[atom]
                steps = [(head, own & allowed[support]) for head, support in self._unary[atom]]
                steps += [
                    (head, own & derived[other] & allowed[support]) for head, support, other in self._binary[atom]
                ]
                for head, support, others in self._longer.get(atom, ()):
                    where = own & allowed[support]
                    for other in others:
                        where &= derived[other]
                    steps.append((head, where))
                for head, where in steps:
                    if where and (where := where | derived[head]) != derived[head]:
                        derived[head] = where
                        changed.add(head)
        return derived
