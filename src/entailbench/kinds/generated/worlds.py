"""Builds problems whose rules come from a source's TBox, in generated worlds that are consistent with all of it.

A world holds the facts of a proof, and a copy of them about other individuals. The switch supplies one deep fact,
either to the proof that is asked about or to its copy. A context has the axioms that the proof uses, and a few more.
"""

import math
import random
import weakref
from collections import Counter, defaultdict
from collections.abc import Sequence

from entailbench.core.errors import NoItems
from entailbench.core.funnel import Funnel
from entailbench.english.phrases import listed
from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated.config import Settings
from entailbench.kinds.generated.growth import Tree
from entailbench.kinds.generated.puzzle import Names, Puzzle, Query, Unsupported
from entailbench.kinds.generated.tbox import TBox, assertion, needs_skill
from entailbench.logic.bounded.chase import Chase, Unbounded
from entailbench.logic.bounded.horn import NONE, stated_atoms
from entailbench.logic.certificates.forms import DIFFERENT, Atom, Invalid
from entailbench.logic.certificates.models import check_model
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, TYPE, Term, individual
from entailbench.problems.masks import Mask, masked_axioms
from entailbench.sources.files import SourceFile
from entailbench.wording.names import natural_names

ATTEMPTS, COSTLY_ATTEMPTS = 150, 12
SPARE_AXIOMS = 4
FIRINGS, FIRINGS_PER_STEP = 20_000, 150
MOST_OVERLAP = 0.25  # Between the answer sets of two mirrors.
_TOO_SHORT = "its rules give no proof of that length"
_TOO_MUCH = "its rules derive too much from a world of that size"
_TOO_SLOW = "HermiT cannot check such a world in `reasoner_seconds`"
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
        self._hermit, self._tbox = HermiT(suite.reasoner_seconds), TBox(self._whole)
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

    def puzzle(self, skill: str, level: int, rng: random.Random) -> Puzzle:
        """Raises Unsupported, with the commonest reason, if no attempt gives a problem of this skill and level."""
        if not (goals := self._goals[skill]):
            raise Unsupported(_LACKING[skill])
        if level > 2 and skill != "closure":
            goals = [goal for goal in goals if goal in self._tbox.recursive] * 3 + goals
        reasons: Counter[str] = Counter()
        while reasons.total() < ATTEMPTS and reasons[_TOO_MUCH] + 6 * reasons[_TOO_SLOW] < COSTLY_ATTEMPTS:
            try:
                return self._attempt(rng.choice(goals), skill, 2**level, rng)
            except _Rejected as reason:
                reasons[str(reason)] += 1
            except Unbounded:
                reasons[_TOO_MUCH] += 1
            except Undecided as error:
                error.require_repeatable()
                reasons[_TOO_SLOW] += 1
        costly = _TOO_SLOW if reasons[_TOO_SLOW] > 1 else _TOO_MUCH
        raise Unsupported(costly if reasons.total() < ATTEMPTS else reasons.most_common(1)[0][0])

    def _trees(self, goal: str, skill: str, work: int, names: Names, rng: random.Random) -> list[Tree]:
        """Grows one proof, or for `closure` one for each member of the answer."""
        each = max(1, round(math.sqrt(work / 2))) if skill == "closure" else work
        trees = [Tree(self._tbox, goal, skill, each, names, rng)]
        while skill == "closure" and trees[-1].work and sum(tree.work for tree in trees) < work:
            trees.append(Tree(self._tbox, goal, skill, each, names, rng))
        if not all(tree.work and tree.has_skill for tree in trees) or 2 * sum(tree.work for tree in trees) <= work:
            raise _Rejected(_TOO_SHORT)
        return trees

    def _attempt(self, goal: str, skill: str, work: int, rng: random.Random) -> Puzzle:
        names = Names(rng, self._names)
        trees = self._trees(goal, skill, round(work * rng.uniform(1, 1.3)), names, rng)
        twins = defaultdict[str, str](lambda: names.individual().value, {"": ""})

        def copied(atom: Atom) -> Atom:
            return atom[0], twins[atom[1]], twins[atom[2]]

        hidden = [max((a for a in tree.facts if a[0] != DIFFERENT), key=tree.facts.__getitem__) for tree in trees]
        shown = [atom for tree in trees for atom in tree.facts if atom not in hidden]
        rules = list(dict.fromkeys(axiom for tree in trees for axiom in tree.axioms))
        used = mentioned(rules)
        near = [axiom for axiom in self._tbox.plain if axiom not in rules and not used.isdisjoint(mentioned([axiom]))]
        rules += rng.sample(near, min(len(near), SPARE_AXIOMS))
        facts = [assertion(one) for atom in shown for one in (atom, copied(atom))]
        predicate, subject, target = trees[0].goal
        question = Query(subject, predicate, target) if target else Query(subject, TYPE, predicate)
        if skill == "closure":
            question = question._replace(subject=None)
        else:  # Idle links join the proof and its copy, so that nearness does not tell them apart.
            idle, ends = names.link(), [end for atom in (trees[0].goal, *hidden) for end in atom[1:] if end]
            pairs = [(a, b) for a in (subject, twins[subject]) for end in ends for b in (end, twins[end]) if a != b]
            facts += [owl.linked(idle, individual(a), individual(b)) for a, b in dict.fromkeys(pairs)]
        aliases: dict[str, tuple[Term, Term]] = {}
        masks, is_reversed = [], rng.random() < 0.5
        for atom in hidden:
            new = names.named_class if assertion(atom).args[0].kind == CLASS else names.link
            pair = aliases.get(atom[0]) or aliases.setdefault(atom[0], (new(), new()))
            masks.append(Mask(assertion(atom), assertion(copied(atom)), pair, is_reversed))
        puzzle = Puzzle("from the source", names.given, masked_axioms([*rules, *facts], masks), question)
        self._check_outcomes(puzzle, skill, work)
        if not self._hermit.consistent([*self._whole, *facts, *(one for mask in masks for one in mask[:2])]):
            raise _Rejected("the worlds that were tried contradict its other axioms")
        return puzzle

    def _check_outcomes(self, puzzle: Puzzle, skill: str, work: int) -> None:
        """Raises _Rejected unless the switch decides the answer, and the proof has its length and needs its skill."""
        claims, answers, limit = puzzle.atoms, [], FIRINGS + FIRINGS_PER_STEP * work
        if any(end and individual(end) not in puzzle.entities for end in claims[0][1:]):
            raise _Rejected(_TOO_SHORT)
        for mirror in [(0, 0), (0, 1)]:
            chase = Chase(axioms := puzzle.mirrors.statements(mirror), most_firings=limit)
            answers.append({claim for claim in claims if claim in chase.proofs})
            if not any(mirror) and not work / 2 < chase.mask_of(answers[0]).bit_count() <= 2 * work:
                raise _Rejected(_TOO_SHORT)
            try:
                check_model(axioms, chase.model())
            except Invalid:
                raise _Rejected("its cardinalities call for case splits") from None
        first, second = answers
        if len(first & second) > MOST_OVERLAP * len(first | second):
            raise _Rejected("its proofs have no fact that they cannot do without")
        if skill in ("counting", "unnamed"):
            others = [
                one for one in puzzle.mirrors.statements((0, 0)) if stated_atoms(one) or not needs_skill(one, skill)
            ]
            if claims[0] in Chase(others, most_firings=limit).proofs:
                raise _Rejected("its facts also follow without that skill")
