"""Applies rules until nothing new follows, taking the atoms with the smallest proofs first.

A proof's size is its number of different rule applications. Each atom keeps the smallest proof that can be made from
those of its premises. That is a smallest proof of all wherever an atom has one derivation, and else an upper bound.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce
from heapq import heappop, heappush
from itertools import count
from operator import or_

from entailbench.logic.bounded.horn import CLASH, NONE, WITNESS, Rule, rules_of, stated_atoms
from entailbench.logic.certificates.forms import DIFFERENT, NOT, SAME, UNNAMED, Atom, Model, Proof, Step
from entailbench.logic.owl.terms import Term

DEEPEST_WITNESS = 6
# A rule, its body's predicates, the variables of the atom that sets it off, and the order of the other atoms.
_Trigger = tuple[Rule, list[str], int, int, Sequence[int]]


class Unbounded(Exception):
    """The rules create unnamed individuals without end, or were applied more often than is allowed."""


@cache
def _join_order(variables: tuple[tuple[int, int], ...], first: int) -> tuple[int, ...]:
    """Orders a body's other atoms, given their variables, so that each shares a variable with an earlier one."""
    bound, order = {NONE, *variables[first]}, [first]
    while rest := [at for at in range(len(variables)) if at not in order]:
        order.append(max(rest, key=lambda at: (bound >= {*variables[at]}, bool(bound & {*variables[at]} - {NONE}))))
        bound.update(variables[order[-1]])
    return tuple(order[1:])


class Chase:
    """All that follows from Horn axioms. `proofs` maps each atom to its proof, as a bit mask over `steps`."""

    def __init__(
        self,
        axioms: Iterable[Term],
        most_work: int | None = None,
        most_firings: int | None = None,
        keeps_all: bool = False,
    ) -> None:
        """Leaves out what needs a proof of more than `most_work`. Raises Unbounded after `most_firings` of rules.

        With `keeps_all`, it remembers every derivation, which `needed_axioms` and `useful_atoms` need.
        """
        self._offered, self._keeps_all = list[Step](), keeps_all
        self.proofs, self.steps, self._origins = dict[Atom, int](), list[Step](), dict[Atom, Term]()
        self._triggers: dict[str, list[_Trigger]] = defaultdict(list)
        self._ends: dict[tuple[str, str, bool], list[str]] = defaultdict(list)  # By predicate, one end, and which.
        self._about: dict[str, list[Atom]] = defaultdict(list)
        self._held: set[str] = set()  # The predicates of the known atoms.
        self._queue: list[tuple[int, int, int, Step]] = []
        self._witnesses, self._depths = dict[tuple[Rule, str], str](), dict[str, int]()
        self._firings, self._most_firings = count(1), most_firings
        for axiom in axioms:
            if atoms := stated_atoms(axiom):
                self._origins.update(dict.fromkeys(atoms, axiom))
                continue
            for rule in rules_of(axiom):
                needed, variables = [one[0] for one in rule.body], tuple([one[1:] for one in rule.body])
                for at, (name, x, y) in enumerate(rule.body):
                    self._triggers[name].append((rule, needed, x, y, _join_order(variables, at)))
        for atom in self._origins:
            self._add(atom, 0)
        while self._queue and (most_work is None or self._queue[0][0] < most_work):
            _, _, mask, step = heappop(self._queue)
            if new := [atom for atom in dict.fromkeys(step.conclusions) if atom not in self.proofs]:
                mask |= 1 << len(self.steps)
                self.steps.append(step)
                for atom in new:
                    self._add(atom, mask)

    @property
    def is_consistent(self) -> bool:
        return not any(name == CLASH or (name == DIFFERENT and a == b) for name, a, b in self.proofs)

    def _add(self, atom: Atom, mask: int) -> None:
        name, a, b = atom
        self.proofs[atom] = mask
        self._held.add(name)
        if b:
            self._ends[name, a, True].append(b)
            self._ends[name, b, False].append(a)
            self._about[b].append(atom)
        self._about[a].append(atom)
        for rule, needed, x, y, order in self._triggers.get(name, ()):
            if self._held.issuperset(needed):
                self._match(rule, order, {x: a, y: b, NONE: ""})
        if SAME not in self._held:
            return
        equalities = [(SAME, end, other) for end in (a, b) for other in self._ends.get((SAME, end, True), ())]
        for equality in equalities:
            self._replace(equality, atom)
        if name == SAME:
            for other in self._about[a]:
                self._replace(atom, other)

    def _match(self, rule: Rule, order: Sequence[int], values: dict[int, str]) -> None:
        """Binds the body's remaining variables in every way that the known atoms allow, and applies the rule."""
        for done, at in enumerate(order, 1):
            name, x, y = rule.body[at]
            if x in values and y in values:
                if (name, values[x], values[y]) not in self.proofs:
                    return
                continue
            known, free = (x, y) if x in values else (y, x)
            for other in self._ends.get((name, values[known], known == x), ()):
                self._match(rule, order[done:], {**values, free: other})
            return
        if rule.axiom.kind == "HasKey" and any(one.startswith(UNNAMED) for one in values.values()):
            return  # A key holds of named individuals only.
        if rule.creates:
            values = {**values, WITNESS: self._witness(rule, values[max(rule.head[0][1:])])}
        conclusions = tuple([(name, values[x], values[y]) for name, x, y in rule.head])
        self._offer(Step(rule.axiom, tuple([(name, values[x], values[y]) for name, x, y in rule.body]), conclusions))

    def _witness(self, rule: Rule, owner: str) -> str:
        name = self._witnesses.setdefault((rule, owner), f"{UNNAMED}{len(self._witnesses)}")
        if self._depths.setdefault(name, self._depths.get(owner, 0) + 1) > DEEPEST_WITNESS:
            raise Unbounded
        return name

    def _replace(self, equality: Atom, atom: Atom) -> None:
        (_, old, new), (name, a, b) = equality, atom
        if a == old and (self._keeps_all or (name, new, b) not in self.proofs):
            self._offer(Step(None, (equality, atom), ((name, new, b),)))
        if b == old and (self._keeps_all or (name, a, new) not in self.proofs):
            self._offer(Step(None, (equality, atom), ((name, a, new),)))

    def _offer(self, step: Step) -> None:
        number, (name, a, b) = next(self._firings), step.conclusions[0]
        if self._most_firings and number > self._most_firings:
            raise Unbounded
        if self._keeps_all:
            self._offered.append(step)
        if step.conclusions[-1] not in self.proofs and not (name == SAME and a == b):
            mask = 0
            for premise in step.premises:
                mask |= self.proofs[premise]
            heappush(self._queue, (mask.bit_count(), number, mask, step))

    def _needs(self, stated: dict[Atom, int], bit_of: Callable[[Step, Atom], int]) -> dict[Atom, int]:
        """Returns, for each atom, the bits that all its derivations have. Stated atoms and steps each bring bits."""
        needs, users = dict(stated), defaultdict(list)
        for step in self._offered:
            for premise in step.premises:
                users[premise].append(step)
        for atom in (changed := list(needs)):  # The list grows. An atom's needs only shrink, so it ends.
            for step in (step for step in users[atom] if all(premise in needs for premise in step.premises)):
                below = reduce(or_, (needs[premise] for premise in step.premises))
                for one in step.conclusions:
                    used = below | bit_of(step, one)
                    if needs.get(one) != (common := needs.get(one, used) & used):
                        needs[one] = common
                        changed.append(one)
        return needs

    def needed_axioms(self, goal: Atom) -> set[Term]:
        """Returns the axioms that every derivation of the goal uses."""
        axioms = list(dict.fromkeys([*self._origins.values(), *(step.axiom for step in self._offered if step.axiom)]))
        bits = {axiom: 1 << at for at, axiom in enumerate(axioms)}
        stated = {atom: bits[axiom] for atom, axiom in self._origins.items()}
        needs = self._needs(stated, lambda step, _: bits[step.axiom] if step.axiom else 0)
        return {axiom for axiom in axioms if needs[goal] & bits[axiom]}

    def useful_atoms(self, goal: Atom) -> list[Atom]:
        """Returns the derived atoms that lead to the goal, other than by way of what they could only come from."""
        bits = {atom: 1 << at for at, atom in enumerate(atom for atom, proof in self.proofs.items() if proof)}
        needs = self._needs(dict.fromkeys(self._origins, 0), lambda _, atom: bits.get(atom, 0))
        ways = defaultdict(list)
        for step in self._offered:
            for atom in step.conclusions:
                ways[atom].append(step.premises)
        found = {goal: bits[goal]} if goal in bits else {}  # Each with the atoms on the way from it to the goal.
        for atom in (queue := list(found)):  # The list grows.
            for premises in (own for own in ways[atom] if not any(needs[one] & found[atom] for one in own)):
                new = [one for one in premises if one in bits and one not in found]
                found |= {one: found[atom] | bits[one] for one in new}
                queue += new
        return list(found)

    def mask_of(self, atoms: Iterable[Atom]) -> int:
        mask = 0
        for atom in atoms:
            mask |= self.proofs[atom]
        return mask

    def proof_of(self, atoms: Sequence[Atom]) -> Proof:
        """Returns one derivation of all the atoms, with the axioms that it uses in the order of their first use."""
        bits = reversed(f"{self.mask_of(atoms):b}")
        steps = [step for step, bit in zip(self.steps, bits, strict=False) if bit == "1"]

        def used() -> Iterator[Term | None]:
            for step in steps:
                yield from map(self._origins.get, step.premises)
                yield step.axiom
            yield from map(self._origins.get, atoms)

        return Proof(list(dict.fromkeys(filter(None, used()))), steps)

    def depth_of(self, atoms: Sequence[Atom], steps: Sequence[Step]) -> int:
        """Returns the length of the longest chain of `steps` that leads to one of the atoms."""
        depths: dict[Atom, int] = {}
        for _, premises, conclusions in steps:
            depth = 1 + max(depths.get(premise, 0) for premise in premises)
            depths.update((atom, depth) for atom in conclusions if atom not in depths and self.proofs[atom])
        return max((depths.get(atom, 0) for atom in atoms), default=0)

    def model(self) -> Model:
        """Returns the interpretation in which just the derived atoms hold."""
        aliases = {end: min(end, *others) for (name, end, _), others in self._ends.items() if name == SAME}
        members: dict[str, set[str]] = defaultdict(set)
        links: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for name, a, b in self.proofs:
            if not b and not name.startswith(NOT):
                members[name].add(aliases.get(a, a))
            elif b and name not in (SAME, DIFFERENT):
                links[name].add((aliases.get(a, a), aliases.get(b, b)))
        return Model({aliases.get(one, one) for one in self._about}, dict(members), dict(links), aliases)
