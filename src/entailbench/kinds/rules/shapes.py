"""The ways to ask one question, by family.

A shape first draws what it asks about. It then yields questions that differ only in their cases, in what is given, or
in their direction. Two of them with opposite answers make a pair, so its words say nothing about the answer.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, permutations

from entailbench.kinds.rules.answers import Answers
from entailbench.kinds.rules.question import Form, Question, Slots
from entailbench.logic.sat.formulas import ANY, Formula, about, all_of, implies, literal, negated, parts_of, same
from entailbench.logic.sat.rulebase import Case, Misconception

Draws = Iterator[Question]
TRIES = 48


class Shapes:
    def __init__(self, answers: Answers, rng: random.Random) -> None:
        self._answers, self._base, self._rng = answers, answers.base, rng
        self._cases = list(self._base.cases.values())
        regimes = defaultdict(list)
        for case in self._cases:
            regimes[case.entity].append(case)
        self._changes = [pair for own in regimes.values() for pair in permutations(own, 2)]
        self._links = self._mirrored_chains()

    def of(self, family: str) -> list[Callable[[], Draws]]:
        changing = bool(self._changes)
        return {
            "atomic": [self.atomic, self.atomic, self.denial],
            "multi_hop": [self.chain, self.joint, self.chain],
            "analogy": [self.transfer, self.likewise, self.alike],
            "counterfactual": [self.change, self.change, self.switch] * changing,
            "compositional": [self.transfer_both, self.contrast]
            + [self.change_chain, self.change_both, self.change_match] * changing,
        }[family]

    def of_bias(self, belief: Misconception) -> list[Callable[[], Draws]]:
        return [lambda: self.cue(belief), lambda: self.cue(belief), lambda: self.argument(belief)]

    def _predicate(self) -> str:
        return self._rng.choice(self._base.predicates)

    def _goal(self) -> Formula:
        return literal(ANY, self._predicate(), self._rng.random() < 0.65)

    def _some_cases(self) -> list[Case]:
        return self._rng.choices(self._cases, k=TRIES)

    def _some_changes(self) -> list[tuple[Case, Case]]:
        return self._rng.choices(self._changes, k=TRIES)

    def _some_pairs(self) -> Iterator[tuple[Case, Case]]:
        return ((a, b) for a, b in zip(self._some_cases(), self._some_cases(), strict=True) if a.entity != b.entity)

    def _shared(self, cases: Sequence[Case], but: Sequence[str], cues: bool = False) -> Formula | None:
        """Something that is true of all the cases, said of the first. What holds is preferred to what does not."""
        first = cases[0]
        names = [name for name in first.known if all(case.known.get(name) == first.known[name] for case in cases)]
        names += [name for name in first.cues if cues and all(name in case.cues for case in cases)]
        facts = [first.fact(name) for name in names if name not in but]
        return self._rng.choices(facts, [4 if parts_of(fact)[2] else 1 for fact in facts])[0] if facts else None

    def _is(self, case: Case, goal: Formula) -> bool:
        _, predicate, holds = parts_of(goal)
        return case.known.get(predicate, predicate in case.cues or None) == holds

    def atomic(self) -> Draws:
        predicate = self._predicate()
        for case in self._some_cases():
            yield Question("atomic", Form(claim := literal(case.id, predicate)), {"a": case.id, "q": claim})

    def denial(self) -> Draws:
        predicate = self._predicate()
        for case in self._some_cases():
            claim = literal(case.id, predicate, False)
            yield Question("denial", Form(claim), {"a": case.id, "q": claim}, ("negation",))

    def _inferences(self, premises: Sequence[Formula], goal: Formula, is_named: bool) -> Draws:
        """About no case, or about those of which the premises are true. One rule is too short a chain."""
        cases = [case.id for case in self._some_cases() if all(self._is(case, premise) for premise in premises)]
        for who in cases if is_named else [ANY]:
            form = Form(about(who, goal), tuple(about(who, premise) for premise in premises), True)
            if "one_rule" not in (tags := inference_tags(self._answers, form)):
                slots: Slots = {"a": who, "q": form.claim}
                slots |= zip("pr", form.given, strict=False)
                yield Question(f"chain{len(premises)}" + "_named" * is_named, form, slots, tags)

    def chain(self) -> Draws:
        """A chain of rules, beside its converse or the opposite conclusion. The two have nearly the same words."""
        if link := next(self._links, None):
            first, last, is_reversed, is_named, is_padded = link
            cases = [case for case in self._cases if self._is(case, first)] if is_padded else []
            spare = cases and self._shared([self._rng.choice(cases)], [parts_of(first)[1], parts_of(last)[1]])
            at = self._rng.randrange(2)
            for premise, goal in ((first, last), (last, first) if is_reversed else (first, negated(last))):
                premises = [about(ANY, spare)] if spare else []
                yield from self._inferences([*premises[:at], premise, *premises[at:]], goal, is_named)

    def _mirrored_chains(self) -> Iterator[tuple[Formula, Formula, bool, bool, bool]]:
        """Each is followed by its contrapositive, so that a predicate leans neither as a premise nor as a goal."""
        literals = [literal(ANY, name, holds) for name in self._base.predicates for holds in (True, False)]
        chains = [
            (first, last)
            for first, last in combinations(literals, 2)
            if self._answers.holds_always(law := implies([first], last)) and not self._answers.takes_one_rule(law)
        ]
        used = set()
        while chains:
            first, last = self._rng.choice(chains)
            is_reversed, is_padded = self._rng.random() < 0.75, self._rng.random() < 0.35
            is_named = (first, last, is_padded) in used
            used.add((first, last, is_padded))
            yield first, last, is_reversed, is_named, is_padded
            yield negated(last), negated(first), is_reversed, is_named, is_padded

    def joint(self) -> Draws:
        """Two premises, neither of which is enough alone."""
        goal, is_named = self._goal(), self._rng.random() < 0.5
        for case in self._some_cases():
            first = self._shared([case], [parts_of(goal)[1]])
            if first and (second := self._shared([case], [parts_of(goal)[1], parts_of(first)[1]])):
                premises = [about(ANY, first), about(ANY, second)]
                if not any(self._answers.holds_always(implies([premise], goal)) for premise in premises):
                    yield from islice(self._inferences(premises, goal, is_named), 2)

    def _analogy(self, shape: str, goals: Sequence[Formula], is_inference: bool, skills: tuple[str, ...] = ()) -> Draws:
        models = [case for case in self._cases if all(self._is(case, goal) for goal in goals)]
        for b in self._some_cases() if models else ():
            a = self._rng.choice(models)
            shared = self._shared([b, a], [parts_of(goal)[1] for goal in goals], cues=True)
            if a.entity != b.entity and shared:
                given = (about(a.id, shared), shared, *(about(a.id, goal) for goal in goals))
                asked = [about(b.id, goal) for goal in goals]
                form = Form(all_of(asked), given, is_inference)
                tag = "analogy" if self._answers.to(form) else "non_analogy"
                slots: Slots = {"a": a.id, "b": b.id, "s": shared}
                slots |= zip("qr", asked, strict=False)
                yield Question(shape, form, slots, (tag,), skills=skills)

    def transfer(self) -> Draws:
        return self._analogy("transfer", [self._goal()], True)

    def likewise(self) -> Draws:
        return self._analogy("likewise", [literal(ANY, self._predicate())], False)

    def alike(self) -> Draws:
        predicate = self._predicate()
        for a, b in self._some_pairs():
            form = Form(same(first := literal(a.id, predicate), literal(b.id, predicate)))
            tag = "analogy" if self._answers.to(form) else "non_analogy"
            yield Question("alike", form, {"a": a.id, "b": b.id, "q": first}, (tag,))

    def change(self) -> Draws:
        goal = self._goal()
        _, predicate, holds = parts_of(goal)
        for a, b in self._some_changes():
            if self._is(a, goal):
                form = Form(literal(b.id, predicate), (about(a.id, goal),))
                slots: Slots = {"a": a.id, "b": b.id, "p": form.given[0], "q": form.claim}
                tag = "invariant" if self._is(b, goal) else "regime_change"
                yield Question("keep" if holds else "gain", form, slots, (tag,))

    def switch(self) -> Draws:
        predicate = self._predicate()
        for a, b in self._some_changes():
            form = Form(negated(same(first := literal(a.id, predicate), literal(b.id, predicate))))
            tag = "regime_change" if self._answers.to(form) else "invariant"
            yield Question("switch", form, {"a": a.id, "b": b.id, "q": first}, (tag,))

    def _tempting(self, belief: Misconception) -> Formula:
        """What a believer concludes: mostly the belief itself, else something that follows from it."""
        goals = [literal(ANY, name, holds) for name in self._base.predicates for holds in (True, False)]
        implied = [goal for goal in goals if self._answers.holds_always(implies([belief.suggests], goal))]
        return belief.suggests if self._rng.random() < 0.6 else self._rng.choice(implied)

    def _cued(self, belief: Misconception, but: str) -> list[tuple[Case, Formula]]:
        cues = [cue for cue in belief.cues if parts_of(cue)[1] != but]
        found = [(case, about(case.id, cue)) for cue in cues for case in self._cases if self._is(case, cue)]
        return self._rng.sample(found, min(len(found), TRIES))

    def cue(self, belief: Misconception) -> Draws:
        """A pair has one case in which the belief misleads, and one in which it happens to be right."""
        tempting = self._tempting(belief)
        predicate = parts_of(tempting)[1]
        for case, cue in self._cued(belief, predicate):
            form = Form(literal(case.id, predicate), (cue,))
            tag = "control" if self._is(case, tempting) else "trap"
            yield Question("cue", form, {"a": case.id, "p": cue, "q": form.claim}, (tag,), belief.name)

    def argument(self, belief: Misconception) -> Draws:
        """The believer's argument, beside a sound one for the same conclusion."""
        tempting = self._tempting(belief)
        predicate = parts_of(tempting)[1]
        sound = [(case, self._shared([case], [predicate])) for case in self._some_cases()]
        for tag, reasons in (("trap", self._cued(belief, predicate)), ("control", sound)):
            for case, reason in reasons:
                form = Form(about(case.id, tempting), (reason,), True) if reason else None
                if form and reason and self._answers.to(form) == (tag == "control"):
                    yield Question("argument", form, {"a": case.id, "p": reason, "q": form.claim}, (tag,), belief.name)

    def _two_goals(self) -> list[Formula] | None:
        """Two things that are true together of some case."""
        case = self._rng.choice(self._cases)
        first = self._shared([case], [])
        second = first and self._shared([case], [parts_of(first)[1]])
        return [about(ANY, first), about(ANY, second)] if first and second else None

    def transfer_both(self) -> Draws:
        if goals := self._two_goals():
            yield from self._analogy("transfer_both", goals, True, ("analogy", "implication", "conjunction"))

    def contrast(self) -> Draws:
        predicate = self._predicate()
        for a, b in self._some_pairs():
            if shared := self._shared([b, a], [predicate], cues=True):
                parts = [literal(a.id, predicate), literal(b.id, predicate, False)]
                form = Form(all_of(parts), (about(a.id, shared), shared))
                slots: Slots = {"a": a.id, "b": b.id, "s": shared, "q": parts[0], "r": parts[1]}
                yield Question("contrast", form, slots, skills=("analogy", "negation", "conjunction"))

    def change_chain(self) -> Draws:
        goal = self._goal()
        for a, b in self._some_changes():
            if self._is(a, goal) and (fact := self._shared([b], [parts_of(goal)[1]])):
                form = Form(about(b.id, goal), (about(a.id, goal), fact), True)
                slots: Slots = {"a": a.id, "b": b.id, "p": fact, "q": form.claim}
                tags = inference_tags(self._answers, form)
                yield Question("change_chain", form, slots, tags, skills=("counterfactual", "implication"))

    def change_both(self) -> Draws:
        goals = self._two_goals() or []
        for a, b in self._some_changes() if goals else ():
            if lure := self._shared([a], [parts_of(goal)[1] for goal in goals]):
                parts = [about(b.id, goal) for goal in goals]
                slots: Slots = {"a": a.id, "b": b.id, "p": lure, "q": parts[0], "r": parts[1]}
                yield Question(
                    "change_both", Form(all_of(parts), (lure,)), slots, skills=("counterfactual", "conjunction")
                )

    def change_match(self) -> Draws:
        predicate = self._predicate()
        for (a, b), c in zip(self._some_changes(), self._some_cases(), strict=True):
            if c.entity != a.entity and predicate in a.known:
                form = Form(same(asked := literal(b.id, predicate), literal(c.id, predicate)), (a.fact(predicate),))
                slots: Slots = {"a": a.id, "b": b.id, "c": c.id, "p": form.given[0], "q": asked}
                yield Question("change_match", form, slots, skills=("counterfactual", "analogy"))


def inference_tags(answers: Answers, form: Form) -> tuple[str, ...]:
    if answers.holds_always(form.law):
        return ("one_rule",) if answers.takes_one_rule(form.law) else ("chain",)
    backwards = [fact for fact in form.premises if answers.holds_always(about(ANY, implies([form.claim], fact)))]
    is_denied = not parts_of(form.claim)[2]
    return tuple(sorted({"inverse" if is_denied and not parts_of(fact)[2] else "converse" for fact in backwards}))
