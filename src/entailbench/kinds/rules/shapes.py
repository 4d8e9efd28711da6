"""The shapes of single questions, by family. A shape is a method of `Shapes` that yields candidate questions.

A shape first draws what it asks about. Its candidates then differ only in their cases, in what is given, or in their
direction. The sampler pairs two that have opposite answers, so that a question's words say nothing about its answer.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, permutations

from entailbench.kinds.rules.golds import Golds
from entailbench.kinds.rules.question import Form, Question, Slots
from entailbench.logic.sat.formulas import ANY, Formula, about, all_of, implies, literal, literal_parts, negated, same
from entailbench.logic.sat.rulebase import Case, Misconception

Draws = Iterator[Question]
TRIES = 48


class Shapes:
    def __init__(self, answers: Golds, rng: random.Random) -> None:
        self._answers, self._base, self._rng = answers, answers.base, rng
        self._cases = list(self._base.cases.values())
        regimes = defaultdict(list)
        for case in self._cases:
            regimes[case.entity].append(case)
        self._regime_pairs = [pair for own in regimes.values() for pair in permutations(own, 2)]
        self._literals = [literal(ANY, name, holds) for name in self._base.predicates for holds in (True, False)]
        self._common_weights = lru_cache(2000)(self._weigh_common_facts)
        self._chains = self._mirrored_chains()

    def for_family(self, family: str) -> list[Callable[[], Draws]]:
        """Returns the family's shapes. One that is listed twice is drawn twice as often."""
        with_changes = [self.change_chain, self.change_both, self.change_match] if self._regime_pairs else []
        return {
            "atomic": [self.atomic, self.atomic, self.denial],
            "multi_hop": [self.chain, self.joint, self.chain],
            "analogy": [self.transfer, self.likewise, self.alike],
            "counterfactual": [self.change, self.change, self.switch] if self._regime_pairs else [],
            "compositional": [self.transfer_both, self.contrast, *with_changes],
        }[family]

    def for_misconception(self, belief: Misconception) -> list[Callable[[], Draws]]:
        return [lambda: self.cue(belief), lambda: self.cue(belief), lambda: self.argument(belief)]

    def _random_predicate(self) -> str:
        return self._rng.choice(self._base.predicates)

    def _random_goal(self) -> Formula:
        return literal(ANY, self._random_predicate(), self._rng.random() < 0.65)

    def _random_cases(self) -> list[Case]:
        return self._rng.choices(self._cases, k=TRIES)

    def _random_regime_pairs(self) -> list[tuple[Case, Case]]:
        return self._rng.choices(self._regime_pairs, k=TRIES)

    def _random_case_pairs(self) -> Iterator[tuple[Case, Case]]:
        pairs = zip(self._random_cases(), self._random_cases(), strict=True)
        return ((a, b) for a, b in pairs if a.entity != b.entity)

    def _common_fact(self, cases: Sequence[Case], excluded: Sequence[str], cues: bool = False) -> Formula | None:
        """Draws a fact about the first case that all the cases share, if there is one. Positive facts are favoured."""
        weights = self._common_weights(tuple(case.id for case in cases), cues).copy()
        for name in excluded:
            weights.pop(name, None)
        return cases[0].fact(self._rng.choices(list(weights), list(weights.values()))[0]) if weights else None

    def _weigh_common_facts(self, ids: Sequence[str], cues: bool) -> dict[str, int]:
        first, *others = map(self._base.cases.__getitem__, ids)
        names = [name for name, holds in first.known.items() if all(one.known.get(name) == holds for one in others)]
        names += [name for name in first.cues if cues and all(name in case.cues for case in others)]
        return {name: 4 if first.known.get(name, True) else 1 for name in names}

    def _holds_for(self, case: Case, goal: Formula) -> bool:
        _, predicate, holds = literal_parts(goal)
        return case.known.get(predicate, predicate in case.cues or None) == holds

    def atomic(self) -> Draws:
        predicate = self._random_predicate()
        for case in self._random_cases():
            yield Question("atomic", Form(claim := literal(case.id, predicate)), {"a": case.id, "q": claim})

    def denial(self) -> Draws:
        predicate = self._random_predicate()
        for case in self._random_cases():
            claim = literal(case.id, predicate, False)
            yield Question("denial", Form(claim), {"a": case.id, "q": claim}, ("negation",))

    def _inferences(self, premises: Sequence[Formula], goal: Formula, is_named: bool) -> Draws:
        """Asks if `goal` follows, in general or for named cases that meet the premises. Skips one-rule inferences."""
        cases = [
            case.id for case in self._random_cases() if all(self._holds_for(case, premise) for premise in premises)
        ]
        for who in cases if is_named else [ANY]:
            form = Form(about(who, goal), tuple(about(who, premise) for premise in premises), True)
            if "one_rule" not in (tags := inference_tags(self._answers, form)):
                slots: Slots = {"a": who, "q": form.claim}
                slots |= zip("pr", form.given, strict=False)
                yield Question(f"chain{len(premises)}{'_named' if is_named else ''}", form, slots, tags)

    def chain(self) -> Draws:
        """Asks a valid chain of rules, and its converse or opposite conclusion, which has nearly the same words."""
        if link := next(self._chains, None):
            first, last, is_reversed, is_named, is_padded = link
            cases = [case for case in self._cases if self._holds_for(case, first)] if is_padded else []
            spare = cases and self._common_fact(
                [self._rng.choice(cases)], [literal_parts(first)[1], literal_parts(last)[1]]
            )
            at = self._rng.randrange(2)
            for premise, goal in ((first, last), (last, first) if is_reversed else (first, negated(last))):
                premises = [about(ANY, spare)] if spare else []
                yield from self._inferences([*premises[:at], premise, *premises[at:]], goal, is_named)

    def _mirrored_chains(self) -> Iterator[tuple[Formula, Formula, bool, bool, bool]]:
        """Yields (premise, conclusion, is_reversed, is_named, is_padded) for inferences that need several rules.

        Each is followed by its contrapositive, so that no predicate goes with one answer. The flags tell `chain` to
        pair it with its converse, to name a case, and to add a spare premise.
        """
        places = {fact: at for at, fact in enumerate(self._literals)}
        chains = [
            (first, last)
            for at, first in enumerate(self._literals)
            for last in (literal(ANY, *fact) for fact in self._answers.implied_by(first).items())
            if places[last] > at and not self._answers.takes_one_rule(implies([first], last))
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
        """Asks whether a goal follows from two premises, neither of which entails it alone."""
        goal, is_named = self._random_goal(), self._rng.random() < 0.5
        for case in self._random_cases():
            first = self._common_fact([case], [literal_parts(goal)[1]])
            if first and (second := self._common_fact([case], [literal_parts(goal)[1], literal_parts(first)[1]])):
                premises = [about(ANY, first), about(ANY, second)]
                if not any(self._answers.holds_always(implies([premise], goal)) for premise in premises):
                    yield from islice(self._inferences(premises, goal, is_named), 2)

    def _analogy(self, shape: str, goals: Sequence[Formula], is_inference: bool, skills: tuple[str, ...] = ()) -> Draws:
        """Says that case `a` meets the goals and shares a fact with case `b`, and asks whether `b` meets them too."""
        examples = [case for case in self._cases if all(self._holds_for(case, goal) for goal in goals)]
        for b in self._random_cases() if examples else ():
            a = self._rng.choice(examples)
            shared = self._common_fact([b, a], [literal_parts(goal)[1] for goal in goals], cues=True)
            if a.entity != b.entity and shared:
                given = (about(a.id, shared), shared, *(about(a.id, goal) for goal in goals))
                asked = [about(b.id, goal) for goal in goals]
                form = Form(all_of(asked), given, is_inference)
                tag = "analogy" if self._answers.gold(form) else "non_analogy"
                slots: Slots = {"a": a.id, "b": b.id, "s": shared}
                slots |= zip("qr", asked, strict=False)
                yield Question(shape, form, slots, (tag,), skills=skills)

    def transfer(self) -> Draws:
        return self._analogy("transfer", [self._random_goal()], True)

    def likewise(self) -> Draws:
        return self._analogy("likewise", [literal(ANY, self._random_predicate())], False)

    def alike(self) -> Draws:
        predicate = self._random_predicate()
        for a, b in self._random_case_pairs():
            form = Form(same(first := literal(a.id, predicate), literal(b.id, predicate)))
            tag = "analogy" if self._answers.gold(form) else "non_analogy"
            yield Question("alike", form, {"a": a.id, "b": b.id, "q": first}, (tag,))

    def change(self) -> Draws:
        """Gives a fact about an entity in one regime, and asks about the same predicate in another."""
        goal = self._random_goal()
        _, predicate, holds = literal_parts(goal)
        for a, b in self._random_regime_pairs():
            if self._holds_for(a, goal):
                form = Form(literal(b.id, predicate), (about(a.id, goal),))
                slots: Slots = {"a": a.id, "b": b.id, "p": form.given[0], "q": form.claim}
                tag = "invariant" if self._holds_for(b, goal) else "regime_change"
                yield Question("keep" if holds else "gain", form, slots, (tag,))

    def switch(self) -> Draws:
        """Asks whether a predicate's value differs between two regimes of one entity."""
        predicate = self._random_predicate()
        for a, b in self._random_regime_pairs():
            form = Form(negated(same(first := literal(a.id, predicate), literal(b.id, predicate))))
            tag = "regime_change" if self._answers.gold(form) else "invariant"
            yield Question("switch", form, {"a": a.id, "b": b.id, "q": first}, (tag,))

    def _tempting_conclusion(self, belief: Misconception) -> Formula:
        """Draws what someone with the misconception would conclude: usually the belief, or else a consequence of it."""
        implied = [goal for goal in self._literals if self._answers.holds_always(implies([belief.suggests], goal))]
        return belief.suggests if self._rng.random() < 0.6 else self._rng.choice(implied)

    def _cases_with_cues(self, belief: Misconception, excluded: str) -> list[tuple[Case, Formula]]:
        cues = [cue for cue in belief.cues if literal_parts(cue)[1] != excluded]
        found = [(case, about(case.id, cue)) for cue in cues for case in self._cases if self._holds_for(case, cue)]
        return self._rng.sample(found, min(len(found), TRIES))

    def cue(self, belief: Misconception) -> Draws:
        """Gives a cue and asks about the tempting predicate. The belief misleads in a trap, and holds in a control."""
        tempting = self._tempting_conclusion(belief)
        predicate = literal_parts(tempting)[1]
        for case, cue in self._cases_with_cues(belief, predicate):
            form = Form(literal(case.id, predicate), (cue,))
            tag = "control" if self._holds_for(case, tempting) else "trap"
            yield Question("cue", form, {"a": case.id, "p": cue, "q": form.claim}, (tag,), belief.name)

    def argument(self, belief: Misconception) -> Draws:
        """Asks about the misconception's invalid argument, and about valid ones for the same conclusion."""
        tempting = self._tempting_conclusion(belief)
        predicate = literal_parts(tempting)[1]
        sound = [(case, self._common_fact([case], [predicate])) for case in self._random_cases()]
        for tag, reasons in (("trap", self._cases_with_cues(belief, predicate)), ("control", sound)):
            for case, reason in reasons:
                if not reason:
                    continue
                form = Form(about(case.id, tempting), (reason,), True)
                if self._answers.gold(form) == (tag == "control"):
                    yield Question("argument", form, {"a": case.id, "p": reason, "q": form.claim}, (tag,), belief.name)

    def _two_compatible_goals(self) -> list[Formula]:
        """Draws two literals that are both true of some case. The list is empty if the drawn case has too few."""
        case = self._rng.choice(self._cases)
        first = self._common_fact([case], [])
        second = first and self._common_fact([case], [literal_parts(first)[1]])
        return [about(ANY, first), about(ANY, second)] if first and second else []

    def transfer_both(self) -> Draws:
        if goals := self._two_compatible_goals():
            yield from self._analogy("transfer_both", goals, True, ("analogy", "implication", "conjunction"))

    def contrast(self) -> Draws:
        """Says that two cases share a fact, and asks whether a predicate holds of the first and not of the second."""
        predicate = self._random_predicate()
        for a, b in self._random_case_pairs():
            if shared := self._common_fact([b, a], [predicate], cues=True):
                parts = [literal(a.id, predicate), literal(b.id, predicate, False)]
                form = Form(all_of(parts), (about(a.id, shared), shared))
                slots: Slots = {"a": a.id, "b": b.id, "s": shared, "q": parts[0], "r": parts[1]}
                yield Question("contrast", form, slots, skills=("analogy", "negation", "conjunction"))

    def change_chain(self) -> Draws:
        """Asks whether a goal that holds in one regime follows in another, given one fact about that other regime."""
        goal = self._random_goal()
        for a, b in self._random_regime_pairs():
            if self._holds_for(a, goal) and (fact := self._common_fact([b], [literal_parts(goal)[1]])):
                form = Form(about(b.id, goal), (about(a.id, goal), fact), True)
                slots: Slots = {"a": a.id, "b": b.id, "p": fact, "q": form.claim}
                tags = inference_tags(self._answers, form)
                yield Question("change_chain", form, slots, tags, skills=("counterfactual", "implication"))

    def change_both(self) -> Draws:
        """Gives an unrelated fact about one regime, and asks whether two goals both hold in another."""
        goals = self._two_compatible_goals()
        for a, b in self._random_regime_pairs() if goals else ():
            if distractor := self._common_fact([a], [literal_parts(goal)[1] for goal in goals]):
                parts = [about(b.id, goal) for goal in goals]
                slots: Slots = {"a": a.id, "b": b.id, "p": distractor, "q": parts[0], "r": parts[1]}
                form = Form(all_of(parts), (distractor,))
                yield Question("change_both", form, slots, skills=("counterfactual", "conjunction"))

    def change_match(self) -> Draws:
        """Gives a predicate's value in regime `a`, and asks whether regime `b` and another entity `c` agree on it."""
        predicate = self._random_predicate()
        for (a, b), c in zip(self._random_regime_pairs(), self._random_cases(), strict=True):
            if c.entity != a.entity and predicate in a.known:
                form = Form(same(asked := literal(b.id, predicate), literal(c.id, predicate)), (a.fact(predicate),))
                slots: Slots = {"a": a.id, "b": b.id, "c": c.id, "p": form.given[0], "q": asked}
                yield Question("change_match", form, slots, skills=("counterfactual", "analogy"))


def inference_tags(answers: Golds, form: Form) -> tuple[str, ...]:
    """Tags a valid inference `one_rule` or `chain`, and an invalid one by its fallacy, if any: converse or inverse."""
    if answers.holds_always(form.law):
        return ("one_rule",) if answers.takes_one_rule(form.law) else ("chain",)
    backwards = [fact for fact in form.premises if answers.holds_always(about(ANY, implies([form.claim], fact)))]
    is_denied = not literal_parts(form.claim)[2]
    return tuple(sorted({"inverse" if is_denied and not literal_parts(fact)[2] else "converse" for fact in backwards}))
