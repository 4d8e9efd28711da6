"""A world with five candidates, and the group of mirrored questions that is asked about it."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from entailbench.core.item import BOOLEAN, CHOICE, ENTAILED, REFUTED, REPAIR, SET, TERNARY, UNDETERMINED
from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated.config import GROUP_SIZES
from entailbench.kinds.generated.names import Names
from entailbench.kinds.generated.weaving import Place, Weave, shifted
from entailbench.logic.certificates.forms import Atom, Invalid
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, TYPE, Fact, Term, iris
from entailbench.logic.theories.measured import Effort, HornTheory, MeasuredTheory, SettledTheory
from entailbench.logic.theory import Claim
from entailbench.problems.certify import claims_of, solve
from entailbench.problems.mirrors import Switches
from entailbench.problems.problem import Answer, Goal


class Unsupported(Exception):
    """The source's TBox cannot give this skill or level. The message says why."""


class Query(NamedTuple):
    """A triple of IRIs. One that lacks its subject or its object asks for it."""

    subject: str | None
    predicate: str
    object: str | None

    def about(self, one: str) -> Fact:
        return Fact(self.subject or one, self.predicate, self.object or one)


class Strand(NamedTuple):
    """A woven proof with its decoys, and the predicates that the other lanes have in place of its deepest fact's."""

    weave: Weave
    decoys: Sequence[Atom]
    rivals: Sequence[str]


def shares_of_work(skill: str, work: int, rng: random.Random) -> list[int]:
    """Returns the work of each proof in a world. In `closure`, each member of the answer has a proof."""
    if skill != "closure":
        return [work]
    others = rng.choice([(0.4,), (0.28, 0.28)]) if work >= 16 else (0.5,)  # None is within a quarter of the work.
    return [math.ceil(0.7 * work), *(math.ceil(share * work) for share in others)]


def exchanged(facts: Sequence[Atom], place: Place, shift: int) -> list[Atom]:
    """Gives the facts of each individual of the place to the one that stands `shift` further on."""
    new = dict(zip(place, shifted(place, shift), strict=True))
    return [(name, new.get(a, a), new.get(b, b)) for name, a, b in facts]


@dataclass(frozen=True)
class World:
    """`facts(n)` returns the version of the facts in which the `query` holds of candidate number n, and of no other."""

    shape: str
    names: Names
    rules: Sequence[Term]
    facts: Callable[[int], list[Atom]]
    query: Query
    candidates: Place
    needs_search: bool = False

    @staticmethod
    def of(shape: str, names: Names, rules: Sequence[Term], strands: Sequence[Strand]) -> "World":
        shared = list(dict.fromkeys(fact for weave, decoys, _ in strands for fact in (*weave.facts, *decoys)))
        first = strands[0].weave
        predicate, subject, target = first.tree.goal
        if target:
            subjects = first.places[subject]
            query = Query(subjects[0], predicate, None)
            return World(shape, names, rules, lambda n: exchanged(shared, subjects, -n), query, first.candidates)

        def facts(lane: int) -> list[Atom]:
            return [*shared, *(fact for weave, _, rivals in strands for fact in weave.deepest_facts(lane, rivals))]

        return World(shape, names, rules, facts, Query(None, TYPE, predicate), first.candidates)


class Solved(NamedTuple):
    theory: MeasuredTheory
    answer: Answer
    effort: Effort


class Puzzle:
    """A world's mirrors, for one form of question. They have the same words, and each answer equally often.

    The mirror (f, r) has version f of the facts. For a yes or no, the first candidates then change places r times, so
    that the answer depends on both ends of the proof. The question is about the first candidate. In a ternary one it is
    about one more individual, whom the first candidate would put in a class, and the second outside it.

    For a repair, two candidates are reached at once. Two more individuals are each linked to all five, and so have two
    routes. One's conclusion is wrong and the other's must stay, so a repair has to tell which candidates are reached.
    """

    def __init__(self, world: World, form: str, rng: random.Random) -> None:
        self.world, self._form = world, form
        self.outcomes = {BOOLEAN: 2, TERNARY: 3}.get(form, GROUP_SIZES[form])
        turns = GROUP_SIZES[form] // self.outcomes
        self.switches: list[Switches] = [(f, r) for f in range(self.outcomes) for r in range(turns)]
        rng.shuffle(self.switches)  # So that an id says nothing of the answer.
        self.query = world.query if form in (CHOICE, SET) else Query(*world.query.about(world.candidates[0]))
        self._verdict, self._kept = list[Term](), list[Fact]()
        self.statements = cache(self._statements)
        self._measured = [Claim(world.query.about(one)) for one in world.candidates]
        if form == TERNARY:
            self._add_verdict()
        elif form == REPAIR:
            self._add_two_conclusions()
            self._second_route = rng.randrange(1, self.outcomes)

    def _add_two_conclusions(self) -> None:
        names, (subject, predicate, target) = self.world.names, self.world.query
        link, ends = names.link(), [names.individual(), names.individual()]
        if subject:
            result = names.link()
            self._verdict = [owl.chain(Term(PROPERTY, (), predicate), link, result)]
            queries = [Query(subject, result.value, end) for end in ends]
        else:
            result = names.named_class()
            self._verdict = [owl.subclass(owl.some(link, Term(CLASS, (), str(target))), result)]
            queries = [Query(end, TYPE, result.value) for end in ends]
        pairs = [(one, end) if subject else (end, one) for end in ends for one in self.world.candidates]
        self._verdict += owl.assertions([(link.value, *pair) for pair in pairs])
        self.query, self._kept = queries[0], [queries[1].about("")]

    def _add_verdict(self) -> None:
        names, reached = self.world.names, Term(CLASS, (), str(self.world.query.object))
        subject, asked, other = names.individual(), names.named_class(), names.named_class()
        for result, candidate in zip([asked, owl.outside(asked), other], self.world.candidates, strict=False):
            link = names.link()
            self._verdict += [
                owl.subclass(owl.some(link, reached), result),
                owl.assertion((link.value, subject, candidate)),
            ]
        self.query = Query(subject, TYPE, asked.value)
        fact = self.query.about(subject)
        self._measured = [Claim(fact), Claim(fact, False), Claim(fact._replace(object=other.value))]

    def _statements(self, mirror: Switches) -> list[Term]:
        version, turns = mirror
        facts = self.world.facts(version)
        if self._form == REPAIR:
            facts = list(dict.fromkeys([*facts, *self.world.facts((version + self._second_route) % self.outcomes)]))
        elif turns:
            facts = exchanged(facts, self.world.candidates[: self.outcomes], turns)
        return [*self.world.rules, *owl.assertions(facts), *self._verdict]

    @property
    def names(self) -> Mapping[Term, str]:
        return self.world.names.given

    @cached_property
    def entities(self) -> list[Term]:
        """The entities that each mirror mentions."""
        return sorted(mentioned(self.statements(self.switches[0])))

    @cached_property
    def goal(self) -> Goal:
        if self._form == SET:
            return Goal([self.query.about(one) for one in iris(self.entities, INDIVIDUAL)], is_open=True)
        if self._form == CHOICE:
            return Goal([self.query.about(one) for one in self.world.candidates], is_open=True, is_choice=True)
        return Goal([self.query.about("")], kept=self._kept)

    def lookalikes(self, mirror: Switches) -> list[Atom]:
        """Returns the proof's deepest fact, and what the other lanes have in its place. A link's proof has none."""
        others = set(self.world.facts((mirror[0] + 1) % self.outcomes))
        return [] if self.world.query.subject else [one for one in self.world.facts(mirror[0]) if one not in others]

    @property
    def claims(self) -> list[Claim]:
        return claims_of(self.goal, with_denial=self._form == TERNARY)

    def solved(self, mirror: Switches) -> Solved:
        """Certifies a mirror's answer. Raises Invalid if it is not the one that the world was built to have.

        The effort is that of finding the one candidate, whether or not that is the one which is asked about.
        """
        statements, outcome = self.statements(mirror), sum(mirror) % self.outcomes
        measured = self.claims if self._form == SET else self._measured
        theory = SettledTheory(statements, measured) if self.world.needs_search else HornTheory(statements)
        if self._form == REPAIR:  # The task certifies the repair.
            with suppress(Invalid):  # A source's rules may not allow two routes at once.
                return Solved(theory, solve(theory, self.goal, with_denial=False), theory.effort(self.claims))
            return Solved(theory, Answer(UNDETERMINED), theory.effort(self.claims))
        answer = solve(theory, self.goal, with_denial=self._form == TERNARY)
        found = [at for at, claim in enumerate(self._measured) if theory.entails(claim)]
        evidence = [ENTAILED, REFUTED if self._form == TERNARY else UNDETERMINED, UNDETERMINED]
        if found != [outcome] or not (self.goal.is_open or answer.evidence == evidence[outcome]):
            raise Invalid(f"Mirror {mirror} of a problem ({self.world.shape}) does not have its outcome")
        return Solved(theory, answer, theory.effort(measured))
