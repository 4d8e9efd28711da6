"""Decoys: facts that join the lanes of a weave, but differ from the proof's in one feature.

A guard joins every lane to every other. So to a reader who overlooks that feature, all the candidates are alike.
"""

import random
from collections.abc import Collection, Iterable, Mapping, Sequence

from entailbench.kinds.generated.weaving import LANES, Place, Weave, in_lanes, other_end, routes_from_goal, shifted
from entailbench.logic.certificates.forms import DIFFERENT, Atom

SHIFTS = range(1, LANES)
# For each copy of a node: the shifts of its link towards the goal, and of its link away from it. Both of these join
# every lane to every other. The first is smaller, and in the second each copy looks like the node.
Copies = Sequence[tuple[Sequence[int], Sequence[int]]]
SHARED: Copies = [((0, 3), (1, 2))]
SEPARATE: Copies = [((0,), (shift,)) for shift in SHIFTS]
PROOF_SHARE = 4  # A context has at least this many statements for each of the proof's.


def renamed(weave: Weave, link: Atom, predicates: Sequence[str]) -> list[Atom]:
    """Joins the link's lanes by links of other names, one for each shift."""
    named = zip(predicates, SHIFTS, strict=True)
    return [fact for predicate, shift in named for fact in weave.copies((predicate, *link[1:]), shift)]


def reversed_link(weave: Weave, link: Atom, shifts: Sequence[int] = SHIFTS) -> list[Atom]:
    """Joins the link's lanes by links of its name that run the other way."""
    return [fact for shift in shifts for fact in weave.copies((link[0], link[2], link[1]), shift)]


def side_facts(weave: Weave, at: int) -> list[Atom]:
    """Returns the facts about the node number `at` of the spine that are not on the spine."""
    node, on_spine = weave.nodes[at], weave.spine[max(0, at - 1) : at + 1]
    return [atom for atom in weave.tree.facts if node in atom[1:] and atom not in (*on_spine, weave.deepest)]


def side_facts_renamed(weave: Weave, at: int, named_class: str, link: str) -> dict[Atom, Atom]:
    """Maps each side fact of the spine's node number `at` to one that has this class or link instead."""
    return {atom: (link if atom[2] else named_class, *atom[1:]) for atom in side_facts(weave, at)}


def turned(links: Iterable[Atom]) -> dict[Atom, Atom]:
    """Maps each link to one that runs the other way."""
    return {(name, a, b): (name, b, a) for name, a, b in links}


def bypass(weave: Weave, at: int, spoiled: Mapping[Atom, Atom], copies: Copies = SHARED) -> list[Atom]:
    """Joins the lanes by copies of the spine's inner node number `at`, in which some of its facts are `spoiled`."""
    node, facts = weave.nodes[at], list[Atom]()
    near, far = weave.spine[at - 1 : at + 1]

    def copied(atom: Atom, copy: Place, shift: int = 0) -> list[Atom]:
        predicate, *ends = spoiled.get(atom, atom)
        first, second = (copy if end == node else shifted(weave.places[end], shift) for end in ends)
        return in_lanes(predicate, first, second)

    for near_shifts, far_shifts in copies:
        copy = weave.new_place()
        facts += [fact for shift in near_shifts for fact in copied(near, copy, shift)]
        facts += [fact for shift in far_shifts for fact in copied(far, copy, shift)]
        facts += [fact for atom in side_facts(weave, at) if atom[0] != DIFFERENT for fact in copied(atom, copy)]
    return facts


def false_branch(weave: Weave, at: int, spoiled: Mapping[Atom, Atom], root: Place | None = None) -> list[Atom]:
    """Gives every lane a copy of the proof from the spine's node number `at` on, with the deepest fact.

    Some of its facts are `spoiled`. The copy of that node is `root`, or else a new place.
    """
    places = {weave.nodes[at]: root or weave.new_place()}
    for node, link in routes_from_goal(weave.tree).items():
        if link and node not in places and other_end(link, node) in places:
            places[node] = weave.new_place()
    atoms = [spoiled.get(atom, atom) for atom in weave.tree.facts if not places.keys().isdisjoint(atom[1:])]
    everywhere = {**weave.places, **places}
    return [fact for name, a, b in atoms for fact in in_lanes(name, everywhere[a], everywhere[b])]


def padding(
    weave: Weave, beside: Sequence[Atom], count: int, known: Collection[Atom], links: Sequence[str], rng: random.Random
) -> list[Atom]:
    """Returns `count` facts or a few more, if so many are not `known`. Each lies `beside` one of the atoms."""
    pairs = [atom[1:] for atom in beside] or [(weave.nodes[0],) * 2]
    facts: dict[Atom, None] = {}
    for _ in range(count // 2 + 1):
        if len(facts) >= count:
            break
        ends = rng.choice(pairs)[:: rng.choice((1, -1))]
        copies = weave.copies((rng.choice(links), ends[0], ends[1]), rng.choice(SHIFTS))
        facts.update((fact, None) for fact in copies if fact not in known)
    return list(facts)


def shortfall(weave: Weave, others: int) -> int:
    """Returns how many statements the context lacks, if it has so many `others` beside the weave's and its rules."""
    lanes = zip(*map(weave.copies, weave.tree.facts), strict=True)
    rules, deepest = len(weave.tree.axioms), LANES if weave.deepest else 0
    proof = rules + max(len(set(lane)) for lane in lanes)
    return PROOF_SHARE * proof - (rules + len(weave.facts) + deepest + others)
