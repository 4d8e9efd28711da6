"""Draws groups of questions: dialogues, and pairs of one yes and one no."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, islice

from entailbench.core import seeds
from entailbench.core.sampling import round_robin
from entailbench.core.stable_random import StableRandom
from entailbench.kinds.rules.balance import Balance, Tally
from entailbench.kinds.rules.config import USUAL_ROUNDS
from entailbench.kinds.rules.dialogues import Dialogues
from entailbench.kinds.rules.golds import Golds
from entailbench.kinds.rules.question import Form, Question
from entailbench.kinds.rules.shapes import Draws, Shapes

DIALOGUE, BIAS = "dialogue", "bias"
SplitOf = Callable[[str], str | None]
PATIENCE = 60  # A stream of groups ends after this many draws in a row that give nothing new.
PAIRS_COMPARED = 3


@dataclass(frozen=True)
class QuestionGroup:
    family: str
    questions: Sequence[tuple[Question, bool]]

    @property
    def subject(self) -> str:
        """The first case that a question mentions or, if none does, the group's key."""
        return next((case for question, _ in self.questions for case in question.form.cases), self.key)

    @property
    def key(self) -> str:
        return seeds.digest(self.family, [(one.shape, one.form.to_json()) for one, _ in self.questions])[:16]


def sample_groups(
    answers: Golds,
    families: Sequence[str],
    most: int | None,
    seed: int,
    split_of: SplitOf = lambda _: None,
) -> list[QuestionGroup]:
    """Draws up to `most` questions. Families take turns, so a larger `most` keeps the groups of a smaller one.

    `split_of` gives a case's split. The two questions of a pair are about cases of one split. A small edit of the
    rule base leaves most groups as they were.
    """
    asked: set[Form] = set()
    tally = Tally()
    rngs = [(name, StableRandom("rules", seed, name)) for name in families]
    streams = [
        _family_groups(answers, name, Balance(tally, is_strict=name == DIALOGUE), rng, asked, split_of)
        for name, rng in rngs
    ]
    if most is None:
        return list(round_robin(islice(stream, USUAL_ROUNDS) for stream in streams))
    groups = []
    for group in round_robin(streams):
        if (most := most - len(group.questions)) < 0:
            break
        groups.append(group)
    return groups


def _family_groups(
    answers: Golds, family: str, balance: Balance, rng: StableRandom, asked: set[Form], split_of: SplitOf
) -> Iterator[QuestionGroup]:
    if family == DIALOGUE:
        return _dialogues(Dialogues(answers, balance, rng), _draws(rng, 0))
    shapes, streams = Shapes(answers, rng), count()

    def pairs(ways: Sequence[Callable[[], Draws]]) -> Iterator[QuestionGroup]:
        return round_robin(
            _pairs(answers, family, partial(_of_one_split, way, split_of), balance, asked, rng, next(streams))
            for way in ways
        )

    if family == BIAS:
        return round_robin(pairs(shapes.for_misconception(belief)) for belief in answers.base.misconceptions)
    return pairs(shapes.for_family(family))


def _draws(rng: StableRandom, stream: int) -> Iterator[None]:
    """Starts each draw of a stream afresh, so that none depends on those before it."""
    for number in count():
        rng.restart(stream, number)
        yield


def _of_one_split(shape: Callable[[], Draws], split_of: SplitOf) -> Draws:
    """Keeps the shape's questions whose cases are all in one split: that of the first case that is drawn."""
    wanted: list[str | None] = []
    for question in shape():
        splits = list(map(split_of, question.form.cases))
        wanted = wanted or splits[:1]
        if set(splits) <= set(wanted):
            yield question


def _pairs(
    answers: Golds,
    family: str,
    shape: Callable[[], Draws],
    balance: Balance,
    asked: set[Form],
    rng: StableRandom,
    stream: int,
) -> Iterator[QuestionGroup]:
    """Yields pairs of new questions of one shape, one true and one false, choosing those that best keep the balance."""

    def draw() -> tuple[int, list[tuple[Question, bool]]] | None:
        options: dict[bool | None, list[Question]] = {True: [], False: [], None: []}
        for question in shape():
            if question.form not in asked and not balance.is_overused(question):
                options[answers.gold(question.form)].append(question)
        if not (options[True] and options[False]):
            return None
        yes, no = (min(options[answer], key=partial(balance.cost, answer=answer)) for answer in (True, False))
        return balance.cost_of_pair(yes, no), [((no, yes)[answer], answer) for answer in rng.sample([True, False], 2)]

    draws = _draws(rng, stream)
    while True:
        pairs = islice(filter(None, (draw() for _ in islice(draws, PATIENCE))), PAIRS_COMPARED)
        best = min(pairs, key=lambda pair: pair[0], default=None)
        if best is None:
            return
        for question, answer in best[1]:
            balance.add(question, answer)
            asked.add(question.form)
        yield QuestionGroup(family, best[1])


def _dialogues(dialogues: Dialogues, draws: Iterator[None]) -> Iterator[QuestionGroup]:
    failures, seen = 0, set()
    while failures < PATIENCE:
        failures += 1
        next(draws)
        turns = dialogues.draw()
        if turns and (forms := tuple(question.form for question, _ in turns)) not in seen:
            seen.add(forms)
            dialogues.record(turns)
            failures = 0
            yield QuestionGroup(DIALOGUE, turns)
