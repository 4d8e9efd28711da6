"""Keeps every feature of a question's surface from leaning towards yes or no."""

from collections import Counter
from collections.abc import Hashable, Iterable

from entailbench.suites.rules.formulas import ANY, atoms_of, parts_of
from entailbench.suites.rules.question import Question

REUSE = 3  # What it costs to ask about the same thing again, beside a lean of one question.


def _cues(question: Question) -> list[Hashable]:
    form = question.form
    cues: list[Hashable] = [("case", case) for case in form.cases]
    cues += [("given", *parts_of(fact)[1:]) for fact in form.given]
    cues += [("asked", question.shape, atom[2]) for atom in atoms_of(form.claim)]
    cues += [("asked", atom[2]) for atom in atoms_of(form.claim)]
    return list(dict.fromkeys([*cues, question.shape]))


class Balance:
    def __init__(self) -> None:
        self._leans: Counter[Hashable] = Counter()  # Yeses less noes.
        self._uses: Counter[Hashable] = Counter()

    def cost(self, question: Question, answer: bool, more: Iterable[Hashable] = ()) -> int:
        lean = sum(self._leans[cue] for cue in (*_cues(question), *more))
        uses = sum(self._uses[atom] for atom in atoms_of(question.form.claim) if atom[1] != ANY)
        return (lean if answer else -lean) + REUSE * uses

    def add(self, question: Question, answer: bool, more: Iterable[Hashable] = ()) -> None:
        for cue in dict.fromkeys([*_cues(question), *more]):
            self._leans[cue] += 1 if answer else -1
        self._uses.update(atoms_of(question.form.claim))
