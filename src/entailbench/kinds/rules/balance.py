"""Keeps every feature of a question's surface from leaning towards yes or no."""

from collections import Counter
from collections.abc import Hashable, Iterable

from entailbench.kinds.rules.question import Question
from entailbench.logic.sat.formulas import ANY, Formula, atoms_of, cases_of, parts_of

REUSE = 3  # What it costs to ask about the same thing again, beside a lean of one question.
MOST_USES = 2  # A fact that is asked more often could be guessed from the other questions' answers.
OVERALL = 3  # A subject's lean over all families counts this many times.


def _cues(question: Question) -> list[Hashable]:
    form = question.form
    cues: list[Hashable] = [("case", case) for case in form.cases]
    cues += [("given", *parts_of(fact)[1:]) for fact in form.given]
    cues += [("asked", question.shape, atom[2]) for atom in atoms_of(form.claim)]
    cues += [("asked", atom[2]) for atom in atoms_of(form.claim)]
    return list(dict.fromkeys([*cues, question.shape]))


class Tally:
    """What all families together have asked: how often each fact, and each subject's yeses less noes."""

    def __init__(self) -> None:
        self.uses: Counter[Formula] = Counter()
        self.leans: Counter[str] = Counter()


class Balance:
    def __init__(self, tally: Tally) -> None:
        self._leans: Counter[Hashable] = Counter()  # Yeses less noes.
        self._tally = tally

    def _uses(self, question: Question) -> list[int]:
        return [self._tally.uses[atom] for atom in atoms_of(question.form.claim) if atom[1] != ANY]

    def is_worn(self, question: Question) -> bool:
        return max(self._uses(question), default=0) >= MOST_USES

    def cost(self, question: Question, answer: bool, more: Iterable[Hashable] = ()) -> int:
        lean = sum(self._leans[cue] for cue in (*_cues(question), *more))
        lean += OVERALL * self._tally.leans[cases_of(question.form.claim)[0]]
        return (lean if answer else -lean) + REUSE * sum(self._uses(question))

    def add(self, question: Question, answer: bool, more: Iterable[Hashable] = ()) -> None:
        for cue in dict.fromkeys([*_cues(question), *more]):
            self._leans[cue] += 1 if answer else -1
        self._tally.leans[cases_of(question.form.claim)[0]] += 1 if answer else -1
        self._tally.uses.update(atoms_of(question.form.claim))
