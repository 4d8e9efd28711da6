"""Draws dialogues about one entity, whose later turns come back to earlier ones."""

import random
from collections.abc import Iterator, Sequence

from entailbench.kinds.rules.balance import Balance
from entailbench.kinds.rules.golds import Golds
from entailbench.kinds.rules.question import Form, Question
from entailbench.kinds.rules.shapes import inference_tags
from entailbench.logic.sat.formulas import ANY, Formula, about, implies, literal, literal_parts, negated
from entailbench.logic.sat.rulebase import Case

# A turn asks a first fact, a related fact, a general law, an earlier fact in another regime, or an earlier fact again.
OPEN, FOLLOW, LAW, MOVE, RETURN = "open", "follow", "law", "move", "return"
# Each script returns to an answer, or joins two answers by a law, so a model can contradict its own words.
SCRIPTS = [
    (OPEN, FOLLOW, RETURN),
    (OPEN, LAW, FOLLOW),
    (OPEN, FOLLOW, LAW, RETURN),
    (OPEN, FOLLOW, MOVE, RETURN),
    (OPEN, LAW, FOLLOW, FOLLOW, RETURN),
    (OPEN, FOLLOW, MOVE, FOLLOW, RETURN),
    (OPEN, FOLLOW, LAW, MOVE, FOLLOW, RETURN),
    (OPEN, LAW, FOLLOW, FOLLOW, MOVE, RETURN),
]
EVENNESS = 4  # A surplus of yeses or noes, in one dialogue or over all of them, counts this many times.


class Dialogues:
    def __init__(self, answers: Golds, balance: Balance, rng: random.Random) -> None:
        self._answers, self._base, self._balance, self._rng = answers, answers.base, balance, rng

    def draw(self) -> list[tuple[Question, bool]]:
        """Draws a dialogue's questions and answers. The list is empty if the drawn case cannot fill the script."""
        case = self._rng.choice(list(self._base.cases.values()))
        turns: list[tuple[Question, bool]] = []
        for number, move in enumerate(self._rng.choice(SCRIPTS)):
            asked = [question for question, _ in turns]
            if move == MOVE:
                others = [c for c in self._base.cases.values() if c.entity == case.entity and c is not case]
                case, move = (self._rng.choice(others), MOVE) if others else (case, FOLLOW)
            found = [(q, self._answers.gold(q.form)) for q in self._candidates(move, case, asked)]
            options = [(question, answer) for question, answer in found if answer is not None]
            if not options:
                return []
            self._rng.shuffle(options)
            penalty = EVENNESS * sum(1 if answer else -1 for _, answer in turns)
            features = [("turn", number), *["all"] * EVENNESS]
            costs = [self._balance.cost(q, yes, features) + (penalty if yes else -penalty) for q, yes in options]
            turns.append(options[costs.index(min(costs))])
        return turns

    def record(self, turns: Sequence[tuple[Question, bool]]) -> None:
        for number, (question, answer) in enumerate(turns):
            self._balance.add(question, answer, [("turn", number), "all"])

    def _candidates(self, move: str, case: Case, asked: Sequence[Question]) -> Iterator[Question]:
        """Yields the questions that could make this `move` about the case, after those already `asked`."""
        facts = [question.form.claim for question in asked if not question.form.is_inference]
        own = [literal_parts(fact)[1] for fact in facts if literal_parts(fact)[0] == case.id]
        fresh = [predicate for predicate in case.known if predicate not in own]
        if move == RETURN:
            for fact in facts[:-1] if not asked[-1].form.is_inference else facts:
                yield _fact_question("dialogue_again", fact, ("paraphrase",))
                yield _fact_question("dialogue_denial", negated(fact), ("negation",))
        elif move == LAW:
            yield from self._laws(case, own)
        elif (
            move == FOLLOW and asked[-1].form.is_inference and (goal := literal_parts(asked[-1].form.claim)[1]) in fresh
        ):
            yield _fact_question("dialogue_back", literal(case.id, goal))
        elif move == FOLLOW:
            linked = [p for p in fresh if any(self._settles(case.fact(earlier), p) for earlier in own)]
            shape = "dialogue_back" if asked[-1].form.is_inference else "dialogue_next"
            yield from (_fact_question(shape, literal(case.id, predicate)) for predicate in linked or fresh)
        elif move == MOVE:
            yield from (_fact_question("dialogue_move", about(case.id, fact), ("counterfactual",)) for fact in facts)
        else:
            yield from (_fact_question("atomic", literal(case.id, predicate)) for predicate in fresh)

    def _settles(self, fact: Formula, predicate: str) -> bool:
        goals = [literal(ANY, predicate, holds) for holds in (True, False)]
        return any(self._answers.holds_always(implies([about(ANY, fact)], goal)) for goal in goals)

    def _laws(self, case: Case, own: Sequence[str]) -> Iterator[Question]:
        """Asks if a discussed fact implies another predicate, where the implication or its converse is valid."""
        for premise in (about(ANY, case.fact(predicate)) for predicate in own):
            for other in (other for other in case.known if other != literal_parts(premise)[1]):
                for holds in (True, False):
                    form = Form(literal(ANY, other, holds), (premise,), True)
                    if tags := inference_tags(self._answers, form):
                        yield Question("dialogue_law", form, {"a": ANY, "p": premise, "q": form.claim}, tags)


def _fact_question(shape: str, claim: Formula, tags: tuple[str, ...] = ()) -> Question:
    return Question(shape, Form(claim), {"a": literal_parts(claim)[0], "q": claim}, tags)
