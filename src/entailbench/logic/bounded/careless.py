"""Reasoners that each ignore one thing. A problem that one of them solves does not test that thing.

They derive far more than the chase does, so they hold sets of individuals as the bits of a number. They keep no
proofs, decide no gold, and take any two individuals to be different where a rule asks that.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_

from entailbench.logic.bounded.horn import NONE, WITNESS, Pattern, Rule, rules_of, stated_atoms
from entailbench.logic.certificates.forms import DIFFERENT, NOT, SAME, Atom
from entailbench.logic.owl.terms import Term, walk

DIRECTION, SIDE_CONDITION, PROPERTY_NAME, CLASS_NAME = "direction", "side_condition", "property_name", "class_name"
MOST_UNNAMED = 300  # Beyond this many, each rule has one unnamed individual for all.
_EVERYONE = -1


def has_side_condition(axiom: Term) -> bool:
    return axiom.kind == "SubClassOf" and any(part.kind == "ObjectIntersectionOf" for part in walk(axiom.args[0]))


def features_of(axioms: Iterable[Term]) -> set[str]:
    """Returns the features that the axioms' rules use."""
    found = set()
    for axiom in (axiom for axiom in axioms if not stated_atoms(axiom)):
        for _, _, target in (pattern for rule in rules_of(axiom) for pattern in rule.body):
            found |= {CLASS_NAME} if target == NONE else {DIRECTION, PROPERTY_NAME}
        if has_side_condition(axiom):
            found.add(SIDE_CONDITION)
    return found


def _bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest
        mask ^= lowest


class _Link:
    """Pairs of individuals. `ends[True]` maps each subject's bit to its objects, and `ends[False]` is the reverse."""

    def __init__(self) -> None:
        self.ends = {is_forward: defaultdict[int, int](int) for is_forward in (True, False)}
        self._starts = {True: 0, False: 0}

    def add(self, subject: int, objects: int) -> bool:
        new = objects & ~self.ends[True][subject]
        if new:
            self.ends[True][subject] |= new
            self._starts[True] |= subject
            self._starts[False] |= new
            for one in _bits(new):
                self.ends[False][one] |= subject
        return bool(new)

    def image(self, starts: int, is_forward: bool) -> int:
        found, ends = 0, self.ends[is_forward]
        for one in _bits(starts & self._starts[is_forward]):
            found |= ends[one]
        return found


class Careless:
    """Applies Horn axioms with no regard to the `ignored` feature, such as DIRECTION, or rightly if that is None."""

    def __init__(self, axioms: Iterable[Term], ignored: str | None) -> None:
        self._ignored, self._bit_of = ignored, dict[object, int]()
        self._classes, self._links = defaultdict[str, int](int), defaultdict[str, _Link](_Link)
        self._unnamed = 0
        rules: dict[object, Rule] = {}
        for axiom in axioms:
            atoms = stated_atoms(axiom)
            for name, a, b in atoms:
                self._add(self._seen_as(name, bool(b)), self._bit(a), self._bit(b) if b else None)
            for rule in () if atoms else rules_of(axiom):
                body, head = (tuple(self._patterns(side)) for side in (rule.body, rule.head))
                rules[body, head] = Rule(axiom, body, head)
        self._users: dict[str, list[int]] = defaultdict(list)
        self._rules = sorted(rules.values(), key=lambda rule: rule.head[0][2] != NONE)  # Those for classes are quicker.
        for at, rule in enumerate(self._rules):
            for name in {SAME, *(pattern[0] for pattern in rule.body)}:
                self._users[name].append(at)

    def derived(self, claims: Sequence[Atom]) -> list[Atom]:
        """Returns those of the claims that it derives."""
        due, lacking = set(range(len(self._rules))), list(claims)
        while True:
            while lacking and self._holds(lacking[-1]):
                lacking.pop()
            if not (due and lacking):
                return list(filter(self._holds, claims))
            due.remove(at := min(due))
            for name in self._apply(self._rules[at]):
                due.update(self._users[name])

    def _holds(self, claim: Atom) -> bool:
        name, a, b = self._seen_as(claim[0], bool(claim[2])), self._bit(claim[1]), claim[2]
        return bool(self._image(name, a, True) & self._bit(b) if b else self._with_aliases(self._classes[name]) & a)

    def _bit(self, name: object) -> int:
        return self._bit_of.setdefault(name, 1 << len(self._bit_of))

    def _seen_as(self, name: str, is_link: bool) -> str:
        if name in (SAME, DIFFERENT) or self._ignored != (PROPERTY_NAME if is_link else CLASS_NAME):
            return name
        return "link" if is_link else f"{NOT}class" if name.startswith(NOT) else "class"

    def _patterns(self, patterns: Iterable[Pattern]) -> Iterator[Pattern]:
        return ((self._seen_as(name, b != NONE), a, b) for name, a, b in patterns if name != DIFFERENT)

    def _add(self, name: str, subjects: int, objects: int | None) -> bool:
        """Adds members to a class, or objects to the link of one subject. Says whether any is new."""
        if objects is None:
            before = self._classes[name]
            self._classes[name] |= subjects
            return self._classes[name] != before
        link = self._links[name]
        if name == SAME:
            merged = self._with_aliases(subjects | objects)
            is_new = merged != self._with_aliases(subjects)
            for one in _bits(merged if is_new else 0):
                link.add(one, merged)
            return is_new
        is_new = link.add(subjects, objects)
        if is_new and self._ignored == DIRECTION:
            for one in _bits(objects):
                link.add(one, subjects)
        return is_new

    def _with_aliases(self, some: int) -> int:
        return some | self._links[SAME].image(some, True)

    def _image(self, name: str, starts: int, is_forward: bool) -> int:
        return self._with_aliases(self._links[name].image(self._with_aliases(starts), is_forward))

    def _fitting(self, rule: Rule, variable: int, skipped: Sequence[Pattern]) -> int:
        """Returns the individuals that the variable can stand for, by the body's atoms that are not `skipped`."""
        conditions = []
        for pattern in (one for one in rule.body if variable in one[1:] and one not in skipped):
            name, a, b = pattern
            if b == NONE:
                conditions.append(self._with_aliases(self._classes[name]))
            else:
                others = self._fitting(rule, b if a == variable else a, [*skipped, pattern])
                conditions.append(self._image(name, others, b == variable))
        if conditions and self._ignored == SIDE_CONDITION and has_side_condition(rule.axiom):
            return min(conditions, key=int.bit_count)  # It keeps the condition that tells most.
        return reduce(and_, conditions, _EVERYONE)

    def _apply(self, rule: Rule) -> list[str]:
        """Draws all the rule's conclusions, and returns the predicates that grew."""
        name, a, b = rule.head[0]
        if rule.creates:
            owners = _bits(self._fitting(rule, max(a, b), []))
            return list({name for owner in owners for name in self._add_witness(rule, owner)})
        if b == NONE:
            return [name] if self._add(name, self._fitting(rule, a, []), None) else []
        path = _path(rule.body, a, b) or []
        atoms, grew = [pattern for pattern, _ in path], False
        allowed = [self._fitting(rule, y if is_forward else x, atoms) for (_, x, y), is_forward in path]
        starts = self._fitting(rule, a, atoms) & self._image(atoms[0][0], _EVERYONE, not path[0][1]) if path else 0
        remembered: dict[tuple[int, int], int] = {}
        for start in _bits(starts):
            reached = start
            for at, (pattern, is_forward) in enumerate(path):
                if (at, reached) not in remembered:
                    remembered[at, reached] = self._image(pattern[0], reached, is_forward) & allowed[at]
                reached = remembered[at, reached]
            grew |= self._add(name, start, reached)
        return [name] if grew else []

    def _add_witness(self, rule: Rule, owner: int) -> Iterator[str]:
        key: object = (rule.head, owner)
        if key not in self._bit_of:
            self._unnamed += 1
            key = key if self._unnamed <= MOST_UNNAMED else rule.head
        witness = self._bit(key)
        for name, *variables in rule.head:
            a, b = (None if one == NONE else witness if one == WITNESS else owner for one in variables)
            if self._add(name, a or 0, b):
                yield name


def _path(body: Sequence[Pattern], start: int, end: int) -> list[tuple[Pattern, bool]] | None:
    """Returns the atoms that lead from one variable to another, each with whether it is followed forwards."""
    if start == end:
        return []
    for pattern in (one for one in body if one[2] != NONE and start in one[1:]):
        is_forward = pattern[1] == start
        rest = _path([one for one in body if one != pattern], pattern[2] if is_forward else pattern[1], end)
        if rest is not None:
            return [(pattern, is_forward), *rest]
    return None
