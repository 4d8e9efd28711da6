"""Builds problems whose rules come from a source's TBox, in generated worlds that are consistent with all of it.

A context has the axioms that the proof uses, and those that its decoys set off. None is changed, and none is added.
"""

import random
import weakref
from collections import Counter
from collections.abc import Sequence

from entailbench.core.errors import NoItems
from entailbench.core.funnel import Funnel
from entailbench.english.phrases import listed
from entailbench.kinds.generated.axioms import assertion, assertions
from entailbench.kinds.generated.config import Settings
from entailbench.kinds.generated.growth import Tree
from entailbench.kinds.generated.guarding import Guard
from entailbench.kinds.generated.limits import SOURCE_TOKENS
from entailbench.kinds.generated.names import Names
from entailbench.kinds.generated.puzzle import Unsupported, World, shares_of_work
from entailbench.kinds.generated.tbox import Implications, TBox, needs_skill
from entailbench.kinds.generated.weaving import LANES, Weave, routes_from_goal
from entailbench.logic.bounded.chase import Chase, Unbounded
from entailbench.logic.bounded.horn import NONE
from entailbench.logic.certificates.forms import DIFFERENT, Atom, Invalid
from entailbench.logic.certificates.models import check_model
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.owl.terms import INDIVIDUAL, Term, individual
from entailbench.logic.theories.owl import atom_for
from entailbench.logic.theory import Claim
from entailbench.sources.files import SourceFile
from entailbench.wording.names import natural_names

ATTEMPTS, COSTLY_ATTEMPTS = 200, 12
UNGUARDED_ATTEMPTS = 12  # After so many worlds that leave a shortcut open, the one that leaves fewest is taken.
DEEPEST_TRIED = 4
HERMIT_STEPS_PER_SECOND = 1000  # Its steps are slow in a world whose lanes are all joined.
FIRINGS, FIRINGS_PER_STEP = 10_000, 150  # For one lane.
_TOO_LONG = "its contexts would pass `max_context_tokens`"
_NOT_NEEDED = "its proofs have no fact that they cannot do without"
_TOO_SHORT = "its rules give no proof of that length"
_TOO_MUCH = "its rules derive too much from a world of that size"
_TOO_SLOW = "HermiT cannot check such a world in `reasoner_seconds`"
_COSTS = {_TOO_MUCH: 1, _TOO_LONG: 1, _TOO_SLOW: 6}  # Against COSTLY_ATTEMPTS.
_LACKING = {
    "chain": "it has no rule that derives a fact",
    "closure": "it has no rule that derives a membership",
    "cases": "only problems with rules of their own have a search of a measured length",
    "counting": "it has no functional property or cardinality that derives a fact",
    "unnamed": "nothing about a named individual follows from what it says must exist",
}


class _Rejected(Exception):
    """One attempt failed. The message says why."""


class Worlds:
    def __init__(self, files: Sequence[SourceFile], suite: Settings) -> None:
        reading = read_axioms(files, "en", suite.ignore_imports).for_contexts()
        ontology, self.left_out = reading.ontology(), reading.left_out
        self._whole = ontology.terms(ontology.tbox)
        self.has_links = any(axiom.kind == "ObjectPropertyAssertion" for axiom in ontology.axioms)
        self._names = {e: name for e, name in natural_names(ontology).items() if e.kind != INDIVIDUAL}
        self._hermit, self._tbox = HermiT(suite.reasoner_seconds, HERMIT_STEPS_PER_SECOND), TBox(self._whole)
        self._most_statements = suite.max_context_tokens // SOURCE_TOKENS
        weakref.finalize(self, self._hermit.__exit__)
        moves = [move for own in self._tbox.moves.values() for move in own]
        heads = {skill: {move.head[0] for move in moves if move.skill == skill} for skill in _LACKING}
        self._goals = {skill: sorted(self._tbox.leading_to(own)) for skill, own in heads.items()}
        self._goals["closure"] = sorted({m.head[0] for m in moves if m.skill == "chain" and m.head[2] == NONE})
        if self._tbox.merges:
            self._goals["counting"] = sorted(self._tbox.moves)
        if not self.usable_skills(suite.wanted_skills):
            raise NoItems(f"{files[0].name} {self.describe(suite.wanted_skills)}. Change the source, or `skills`.")

    def usable_skills(self, skills: Sequence[str]) -> list[str]:
        return [skill for skill in skills if self._goals[skill]]

    def describe(self, skills: Sequence[str]) -> str:
        usable = self.usable_skills(skills)
        lacking = [f"not {skill}, as {_LACKING[skill]}" for skill in skills if skill not in usable]
        return "; ".join([f"supports {listed(usable) or 'none of the skills'}", *lacking])

    def count_left_out(self, counts: Funnel) -> None:
        for reason, things in self.left_out.items():
            counts.note(f"left out of the source: {reason}", things)

    def world(self, skill: str, level: int, rng: random.Random) -> World:
        """Raises Unsupported, with the commonest reason, if no attempt gives a problem of this skill and level."""
        goals = self._goals[skill]
        if not goals:
            raise Unsupported(_LACKING[skill])
        if level > 2:
            goals = [goal for goal in goals if goal in self._tbox.recursive] * 3 + goals
        reasons, spare = Counter[str](), list[tuple[int, World]]()
        for attempt in range(ATTEMPTS + UNGUARDED_ATTEMPTS):
            is_settling = attempt >= ATTEMPTS or len(spare) >= UNGUARDED_ATTEMPTS or _are_costly(reasons)
            if is_settling and not spare:
                break
            try:
                if is_settling:
                    world = spare.pop(min(range(len(spare)), key=lambda at: spare[at][0]))[1]
                else:
                    unguarded, world = self._attempt(rng.choice(goals), skill, 2**level, rng)
                    if unguarded:
                        spare.append((unguarded, world))
                        continue
                self._check(world, skill, 2**level)
                return world
            except _Rejected as reason:
                reasons[str(reason)] += 1
            except Unbounded:
                reasons[_TOO_MUCH] += 1
            except Undecided as error:
                error.require_repeatable()
                reasons[_TOO_SLOW] += 1
        costly = max((_TOO_SLOW, _TOO_LONG, _TOO_MUCH), key=lambda reason: reasons[reason] * _COSTS[reason])
        raise Unsupported(costly if _are_costly(reasons) else reasons.most_common(1)[0][0])

    def _attempt(self, goal: str, skill: str, work: int, rng: random.Random) -> tuple[int, World]:
        """Returns a world, after the number of shortcuts that it leaves open."""
        shares = shares_of_work(skill, round(work * rng.uniform(1, 1.2)), rng)
        trees = [Tree(self._tbox, goal, skill, share, rng, Implications(self._tbox).admit) for share in shares]
        if not all(tree.work and tree.has_skill for tree in trees) or 2 * sum(tree.work for tree in trees) <= work:
            raise _Rejected(_TOO_SHORT)
        if LANES * sum(len(tree.facts) for tree in trees) > self._most_statements:
            raise _Rejected(_TOO_LONG)
        rules = list(dict.fromkeys(axiom for tree in trees for axiom in tree.axioms))
        deepest = [_deepest_fact(tree, rules, skill) for tree in trees]
        names, guards = Names(rng, self._names), list[Guard]()
        for tree, fact in zip(trees, deepest, strict=True):
            guard = Guard(Weave(tree, fact, names, rng), rules, self._tbox, names, rng, skill == "closure")
            guard.choose_rivals()
            if not guard.has_one_answer():
                raise _Rejected(_NOT_NEEDED)
            guard.add_guards()
            guard.add_forks()
            guard.add_padding()
            rules = guard.rules
            guards.append(guard)
        world = World.of("from the source", names, rules, [guard.strand for guard in guards])
        return len({feature for guard in guards for feature in guard.unguarded}), world

    def _check(self, world: World, skill: str, work: int) -> None:
        """Raises _Rejected unless the world has one answer, of the right work, and is consistent with the source.

        Every decoy is the same in each lane, so what holds of one version of the facts holds of all.
        """
        facts = assertions(world.facts(0))
        axioms, entities = [*world.rules, *facts], mentioned(facts)
        if len(axioms) > self._most_statements:
            raise _Rejected(_TOO_LONG)
        if not entities.issuperset(map(individual, world.candidates)):
            raise _Rejected(_TOO_SHORT)
        chase = Chase(axioms, most_firings=2 * LANES * (FIRINGS + FIRINGS_PER_STEP * work))
        everyone = [entity.value for entity in entities if entity.kind == INDIVIDUAL]
        claims = [atom_for(Claim(world.query.about(one))) for one in (everyone if skill == "closure" else ())]
        candidates = [atom_for(Claim(world.query.about(one))) for one in world.candidates]
        proved = [claim for claim in claims or candidates if claim in chase.proofs]
        if [claim for claim in candidates if claim in chase.proofs] != candidates[:1]:
            raise _Rejected(_NOT_NEEDED)
        if not work / 2 < chase.mask_of(proved).bit_count() <= 2 * work:
            raise _Rejected(_TOO_SHORT)
        if skill == "closure" and _share_members(world, proved):
            raise _Rejected(_NOT_NEEDED)
        try:
            check_model(axioms, chase.model())
        except Invalid:
            raise _Rejected("its cardinalities call for case splits") from None
        if not self._hermit.consistent([*self._whole, *facts]):
            raise _Rejected("the worlds that were tried contradict its other axioms")


def _are_costly(reasons: Counter[str]) -> bool:
    return sum(reasons[reason] * cost for reason, cost in _COSTS.items()) >= COSTLY_ATTEMPTS


def _share_members(world: World, members: Sequence[Atom]) -> bool:
    """Says whether some of the class's members are so in every version of the facts, and so need no deepest fact."""
    other = Chase([*world.rules, *assertions(world.facts(1))])
    return any(member in other.proofs for member in members)


def _deepest_fact(tree: Tree, rules: Sequence[Term], skill: str) -> Atom | None:
    """Returns the fact farthest from the goal that its proof needs, or None if the goal is a link.

    Raises _Rejected if one copy of the facts gives the goal by a much shorter proof, or without the skill.
    """
    limit, facts = FIRINGS + FIRINGS_PER_STEP * tree.work, {atom: assertion(atom) for atom in tree.facts}

    def follows(axioms: Sequence[Term], without: Atom | None = None) -> Chase | None:
        chase = Chase([*axioms, *(fact for atom, fact in facts.items() if atom != without)], most_firings=limit)
        return chase if tree.goal in chase.proofs else None

    chase = follows(rules)
    if not chase or 2 * chase.mask_of([tree.goal]).bit_count() <= tree.work:
        raise _Rejected(_TOO_SHORT)
    plain = [rule for rule in rules if not needs_skill(rule, skill)]
    if skill in ("counting", "unnamed") and follows(plain):
        raise _Rejected("its facts also follow without that skill")
    if tree.goal[2]:
        return None
    order = {node: at for at, node in enumerate(routes_from_goal(tree))}
    stated = [atom for atom in tree.facts if atom[0] != DIFFERENT and atom[1] in order]
    stated.sort(key=lambda atom: min(order.get(end, len(order)) for end in atom[1:]), reverse=True)
    for atom in stated[:DEEPEST_TRIED]:
        if not follows(rules, atom):
            return atom
    raise _Rejected(_NOT_NEEDED)
