"""Draws a problem's own rules from the forms in `forms.py`.

The rules are a series of steps, each of which derives a class from the next. A short proof has each step once. In a
long one, the steps after the first few form a cycle, which the proof goes round many times.
"""

import math
import random
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from entailbench.kinds.generated import axioms as owl
from entailbench.kinds.generated import forms
from entailbench.kinds.generated.growth import Move
from entailbench.kinds.generated.names import Names
from entailbench.logic.bounded.horn import NONE, Pattern, Rule
from entailbench.logic.certificates.forms import DIFFERENT
from entailbench.logic.owl.terms import Term

FOLDED_SHARE = 0.4  # A solver can cross any other link by connectivity alone, once it has sorted out the decoys.
MOST_STEP_WORK, MOST_FORMS = 4, 4
FEWEST_LOOPS = 4  # No link is used again before there are so many, as a product of fewer is easier to guess.
MOST_IN_CYCLE = {"counting": 2, "spreading": 2, "gated": 4}  # These steps need many facts, on every lap.
# How often a step has its skill, stays at one individual, has a side condition, or has a spreading link.
SKILL_SHARE, STAYING_SHARE, GATED_SHARE, SPREADING_SHARE = 0.25, 0.15, 0.25, 0.2
# How often a link or a side condition is derived, and how often a link of the cycle is one that it already has.
DERIVED_SHARE, BRANCHING_SHARE, REUSED_SHARE = 0.4, 0.6, 0.75


class Palette(NamedTuple):
    """The forms that one problem draws from. Using few keeps long proofs from all having the same structure."""

    skill: str
    moving: Sequence[str]
    plain: Collection[str]
    branches: Sequence[str]
    of_skill: Sequence[str]

    @staticmethod
    def draw(skill: str, work: int, rng: random.Random) -> "Palette":
        moving = rng.sample(list(forms.MOVING), rng.randint(1, 2))
        plain = rng.sample(forms.PLAIN, rng.randint(1, MOST_FORMS))
        own = {"counting": list(forms.MERGING), "unnamed": list(forms.UNNAMED)}.get(skill, [])
        if work < (10 if own else 4) and "intersection" in plain:  # Its guard takes two steps.
            plain.remove("intersection")
        if skill == "unnamed":
            own = [name for name in own if forms.UNNAMED[name][0] < max(2, work // 2)]
        branches = [name for name in forms.BRANCHES if name != "at_least" or skill == "counting"]
        return Palette(skill, moving, plain, rng.sample(branches, 2), rng.sample(own, min(len(own), rng.randint(1, 2))))


class _Step:
    """Implements `forms.Step`. `spare` is the work that may still go to deriving its links and side conditions."""

    def __init__(self, palette: Palette, names: Names, rng: random.Random, spare: int, loops: list[Term]) -> None:
        self._palette, self.names, self._rng, self._spare, self._loops = palette, names, rng, spare, loops
        self.axioms, self.body, self.work = list[Term](), list[Pattern](), 0
        self.links: list[Term] = []  # Those that are stated, and one-to-one wherever they are.
        self.must_spread, self._variables = False, count(1)

    def rule(self, axiom: Term, work: int = 1) -> None:
        self.axioms.append(axiom)
        self.work += work

    def variable(self) -> int:
        return next(self._variables)

    def _spends(self, share: float) -> bool:
        is_spent = self._spare > 0 and self._rng.random() < share
        self._spare -= is_spent
        return is_spent

    def link(self, subject: int, target: int) -> Term:
        table = forms.SPREADING if self.must_spread else forms.ONE_TO_ONE
        known = [name for name in table if name in self._palette.plain]
        if known and (self.must_spread or self._spends(DERIVED_SHARE)):
            self.must_spread = False
            return table[self._rng.choice(known)](self, subject, target)
        is_reused = self._loops and self._rng.random() < REUSED_SHARE
        link = self._loops.pop(self._rng.randrange(len(self._loops))) if is_reused else self.names.link()
        self.restate(link, subject, target)
        self.links.append(link)
        return link

    def member(self, one: int) -> Term:
        result = self.names.named_class()
        if self._spends(BRANCHING_SHARE):
            self.rule(forms.BRANCHES[self._rng.choice(self._palette.branches)](self, one, result))
        else:
            self.restate(result, one)
        return result

    def state(self, subject: int, *targets: int) -> Term:
        link = self.names.link()
        self.body += [(link.value, subject, target) for target in targets]
        return link

    def restate(self, predicate: Term, subject: int, target: int | None = None) -> None:
        self.body.append((predicate.value, subject, NONE if target is None else target))

    def tell_apart(self, first: int, second: int) -> None:
        self.body.append((DIFFERENT, first, second))

    def gate(self, condition: Term, one: int) -> Term:
        return owl.both(condition, self.member(one))


def _no_gate(condition: Term, one: int) -> Term:
    return condition


class Grammar:
    """Implements `growth.Rules`, for a proof of the `goal` that has about `work` steps.

    `guarded` has the links of the first steps, beside which decoys are harmless. `folded` has the later ones that may
    lead back to individuals that the proof has already met. In a cycle, one of them is `leading_on` to new ones.
    """

    merges: Sequence[Rule] = ()
    recursive: Collection[str] = ()

    def __init__(self, palette: Palette, goal: Term, work: int, names: Names, rng: random.Random) -> None:
        self._palette, self._names, self._rng = palette, names, rng
        self.moves: dict[str, list[Move]] = {}
        self.guarded, self.folded, self.leading_on = set[str](), set[str](), ""
        self.classes = [goal]  # Each follows from the next.
        first_work = self._draw_first_steps(work)
        lap_work = round(3.5 * math.sqrt(work))
        if work - first_work <= lap_work:
            self._draw_folded_steps(work - first_work, first_work)
            return
        first = self.classes[-1]
        self.leading_on = self._add_step("plain", 1, []).links[0].value
        self.folded.add(self.leading_on)
        self._draw_folded_steps(lap_work - 1, 1)
        self._close_cycle(first)

    def _draw_first_steps(self, work: int) -> int:
        """Draws the steps that the guards and the skill need, and returns their work.

        The guard of side conditions needs a gate between two plain steps.
        """
        palette, done = self._palette, 0
        due = ["plain", "guard"] if "intersection" in palette.plain else [] if palette.of_skill else ["plain"]
        for sort in [*due, "skill"] if palette.of_skill else due:
            step = self._add_step(sort, work // MOST_STEP_WORK, [])
            self.guarded.update(link.value for link in step.links)
            done += step.work
        return done

    def _draw_folded_steps(self, work: int, done: int) -> None:
        """Draws so much `work`, after what is `done`. Of it all, at least FOLDED_SHARE goes to following loops."""
        loops, last_links, is_among_loops = list[Term](), list[Term](), True
        followed, drawn, end = 0, Counter[str](), done + work
        while done < end:
            most_work = min(end - done, end - done + followed - math.ceil(FOLDED_SHARE * end) + 1)
            sort = self._any_sort(most_work) if most_work > 1 else "plain"
            drawn[sort] += 1
            if drawn[sort] > MOST_IN_CYCLE.get(self._palette.skill if sort == "skill" else sort, drawn[sort]):
                sort = "plain"
            can_reuse = is_among_loops and len(loops) >= FEWEST_LOOPS and sort in ("plain", "gated")
            step = self._add_step(sort, most_work, [one for one in loops if can_reuse and one not in last_links])
            is_folded = sort in ("plain", "gated") or (sort == "skill" and self._palette.skill == "unnamed")
            if is_folded:
                self.folded.update(link.value for link in step.links)
                loops += [link for link in step.links if is_among_loops and link not in loops]
                followed += len(step.links)
            if sort != "staying":
                is_among_loops, last_links = is_folded, step.links
            done += step.work

    def _close_cycle(self, first: Term) -> None:
        """Has the last step start from the class that the cycle's first step derives."""
        last = self.classes.pop()
        (move,) = self.moves[self.classes[-1].value]
        axioms = [owl.replaced(axiom, {last: first}) for axiom in move.axioms]
        body = [*move.body[:-1], (first.value, *move.body[-1][1:])]
        self.moves[self.classes[-1].value] = [move._replace(body=body, axioms=axioms)]

    def _any_sort(self, most_work: int) -> str:
        plain, draw = self._palette.plain, self._rng.random
        if self._palette.of_skill and most_work >= MOST_STEP_WORK and draw() < SKILL_SHARE:
            return "skill"
        if most_work > 1 and any(name in plain for name in forms.SPREADING) and draw() < SPREADING_SHARE:
            return "spreading"
        if "subclass" in plain and draw() < STAYING_SHARE:
            return "staying"
        return "gated" if "intersection" in plain and draw() < GATED_SHARE else "plain"

    def _add_step(self, sort: str, most_work: int, loops: list[Term]) -> _Step:
        """Draws the step that derives the last class so far from a new one."""
        palette, names, rng = self._palette, self._names, self._rng
        start, result = names.named_class(), self.classes[-1]
        own = rng.choice(palette.of_skill) if sort == "skill" else ""
        least = 1 + (forms.UNNAMED.get(own, (2,))[0] if own else sort == "spreading")
        step = _Step(palette, names, rng, min(most_work, MOST_STEP_WORK) - least, loops)
        step.must_spread = sort == "spreading"
        far = 0 if sort == "staying" else step.variable()
        if sort == "staying":
            step.rule(owl.subclass(start, result))
        elif own in forms.UNNAMED:
            link, filler = names.link(), names.named_class()
            forms.some_left(step, start, owl.some(link, filler), 0, far, _no_gate)
            for axiom in forms.UNNAMED[own][1](names, link, filler, result):
                step.rule(axiom)
        else:
            form = forms.MOVING["some_left" if sort == "guard" else rng.choice(palette.moving)]
            form(step, start, result, 0, far, step.gate if sort in ("guard", "gated") else _no_gate)
        if own in forms.MERGING:
            alias, far = far, step.variable()
            forms.MERGING[own](step, alias, far)
        body = [*step.body, (start.value, far, NONE)]
        skill = palette.skill if own else "chain"
        self.moves[result.value] = [Move((result.value, 0, NONE), body, step.axioms, skill, step.work)]
        self.classes.append(start)
        return step
