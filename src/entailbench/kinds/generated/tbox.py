"""Turns a source's TBox into the moves by which a proof can be grown backwards from its goal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import permutations

from entailbench.kinds.generated.axioms import assertion
from entailbench.kinds.generated.growth import Move
from entailbench.logic.bounded.chase import Chase
from entailbench.logic.bounded.horn import CLASH, NONE, WITNESS, NotHorn, Rule, halves, rules_of
from entailbench.logic.certificates.forms import DIFFERENT, NOT, SAME, Atom
from entailbench.logic.owl.terms import Term

WITNESS_WORK = 5  # The longest proof through an unnamed individual that is looked for.
ROUNDS = 12  # A predicate that still leads to new individuals after this many moves is taken to do so without end.


def skill_of(rule: Rule) -> str:
    if rule.creates:
        return "unnamed"
    return "counting" if any(pattern[0] in (SAME, DIFFERENT) for pattern in (*rule.body, *rule.head)) else "chain"


def needs_skill(axiom: Term, skill: str) -> bool:
    return any(skill_of(rule) == skill for rule in rules_of(axiom))


class TBox:
    """Implements `growth.Rules`, with those of a source's axioms that need no case split."""

    def __init__(self, axioms: Iterable[Term]) -> None:
        rules: list[Rule] = []
        for half in (half for axiom in axioms for half in halves(axiom)):
            with suppress(NotHorn):
                rules += rules_of(half)
        others = {rule.axiom for rule in rules if skill_of(rule) != "chain"}
        giving = [rule for rule in rules if rule.head[0][0] != CLASH and not rule.head[0][0].startswith(NOT)]
        self.plain = list(dict.fromkeys(rule.axiom for rule in giving if rule.axiom not in others))
        self.merges = [rule for rule in rules if rule.head[0][0] == SAME]
        pairs = (rule.body for rule in rules if rule.head[0][0] == CLASH and len(rule.body) == 2)
        self.disjoint = {pair for body in pairs for pair in permutations([pattern[0] for pattern in body])}
        # The links that one individual can have only once, each with whether that individual is the subject.
        self.unique = {(rule.body[0][0], rule.body[0][1] == 0) for rule in self.merges if len(rule.body) == 2}
        self.moves: dict[str, list[Move]] = defaultdict(list)
        for rule in giving:
            if rule.creates:
                for move in self._moves_through_witness(rule):
                    self.moves[move.head[0]].append(move)
            elif rule.head[0][0] != SAME and not (rule.axiom in others and needs_skill(rule.axiom, "unnamed")):
                skill = "counting" if rule.axiom in others else "chain"
                self.moves[rule.head[0][0]].append(Move(rule.head[0], rule.body, [rule.axiom], skill))
        self.implied = cache(self._implied)

    def predicates(self, is_link: bool) -> list[str]:
        """Returns the properties, or else the classes, that a move has."""
        return self._predicates[is_link]

    @cached_property
    def _predicates(self) -> dict[bool, list[str]]:
        patterns = {one for own in self.moves.values() for move in own for one in (move.head, *move.body)}
        named = {(target != NONE, name) for name, _, target in patterns if name != DIFFERENT}
        return {sort: sorted(name for is_link, name in named if is_link == sort) for sort in (True, False)}

    def _implied(self, predicate: str, is_link: bool) -> list[Atom]:
        """Returns what follows from one atom about the individuals "a" and "b", without counting or witnesses."""
        return list(Chase([*self.plain, assertion((predicate, "a", "b" if is_link else ""))]).proofs)

    def _moves_through_witness(self, rule: Rule) -> Iterator[Move]:
        """Yields what follows about a member of a class from the unnamed individual that the rule gives it."""
        if len(rule.body) != 1 or rule.body[0][2] != NONE:
            return
        ends, start = {0: "a", WITNESS: "b", NONE: ""}, (rule.body[0][0], 0, NONE)
        if not ends.keys() >= {end for pattern in rule.head for end in pattern[1:]}:
            return
        link, *others = (assertion((name, ends[a], ends[b])) for name, a, b in (*rule.head, start))
        found = {}
        for given in (others, others[:-1]):  # The class itself may give a shorter proof, which would hide this one.
            chase = Chase([*self.plain, link, *given], WITNESS_WORK)
            for atom in (atom for atom in chase.proofs if atom[1:] == ("a", "") and atom[0] != start[0]):
                axioms, steps = chase.proof_of([atom])
                if link in axioms:
                    used = [rule.axiom, *(axiom for axiom in axioms if axiom not in (link, *others))]
                    found[atom] = Move((atom[0], 0, NONE), [start], used, "unnamed", 1 + len(steps or ()))
        yield from found.values()

    @cached_property
    def recursive(self) -> set[str]:
        """The predicates whose proofs can be grown without end."""

        def grows(move: Move) -> bool:
            return not {*move.head[1:], NONE}.issuperset(end for pattern in move.body for end in pattern[1:])

        plain = [move for own in self.moves.values() for move in own if move.skill == "chain"]
        found = set(self.moves)
        for _ in range(ROUNDS):
            found = self.leading_to({m.head[0] for m in plain if grows(m) and any(p[0] in found for p in m.body)})
        return found

    def leading_to(self, predicates: set[str]) -> set[str]:
        """Returns these predicates, and those whose proof by plain moves can rest on one of them."""
        found = set(predicates)
        while more := {
            head
            for head, own in self.moves.items()
            if head not in found and any(p[0] in found for move in own if move.skill == "chain" for p in move.body)
        }:
            found |= more
        return found


class Implications:
    """What some facts imply one by one. That is a quick test of whether more facts would contradict the TBox."""

    def __init__(self, tbox: TBox) -> None:
        self._tbox, self._classes = tbox, defaultdict[str, set[str]](set)
        self._unique: dict[tuple[str, bool, str], str] = {}

    def admit(self, atoms: Sequence[Atom], merges: bool, is_trial: bool = False) -> bool:
        """Records what the atoms imply, unless that gives someone disjoint classes, or two of a unique link.

        Two are allowed if the atoms are meant to merge individuals. A trial records nothing.
        """
        classes, unique = defaultdict[str, set[str]](set), dict[tuple[str, bool, str], str]()
        for predicate, subject, target in (atom for atom in atoms if atom[0] != DIFFERENT):
            ends = {"a": subject, "b": target}
            for name, a, b in self._tbox.implied(predicate, bool(target)):
                if not b:
                    classes[ends[a]].add(name)
                for key, value in [((name, True, ends[a]), b), ((name, False, ends.get(b, "")), a)]:
                    if key[:2] in self._tbox.unique:
                        known = unique.setdefault(key, self._unique.get(key, ends[value]))
                        if known != ends[value] and not merges:
                            return False
        for one, new in classes.items():
            if any((a, b) in self._tbox.disjoint for a in new for b in new | self._classes[one]):
                return False
        if not is_trial:
            for one, new in classes.items():
                self._classes[one] |= new
            self._unique |= unique
        return True
