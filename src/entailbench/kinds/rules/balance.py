"""Balances yes and no over each surface feature of the questions, so that no feature predicts the answer."""

from collections import Counter
from collections.abc import Hashable, Iterable

from entailbench.kinds.rules.question import Question
from entailbench.logic.sat.formulas import ANY, NOT, Formula, atoms_of, cases_of, literal_parts

MOST_USES = 2  # A fact that is asked more often could be guessed from the other questions' answers.
SUBJECT_WEIGHT = 3  # The surplus of a question's subject, over all families, counts this many times.


def _features(question: Question) -> list[Hashable]:
    form = question.form
    features: list[Hashable] = [("case", case) for case in form.cases]
    features += [("given", *literal_parts(fact)[1:]) for fact in form.given]
    features += [("asked", question.shape, atom[2]) for atom in atoms_of(form.claim)]
    features += [("asked", atom[2]) for atom in atoms_of(form.claim)]
    features.append(("denied", form.claim[0] == NOT))
    return list(dict.fromkeys([*features, question.shape]))


class Tally:
    """Counts over all families: how often each fact was asked, and each subject's yeses minus its noes."""

    def __init__(self) -> None:
        self.uses: Counter[Formula] = Counter()
        self.yes_surplus: Counter[str] = Counter()


class Balance:
    def __init__(self, tally: Tally, is_strict: bool) -> None:
        """Unless `is_strict`, only a surplus above one counts. Many questions then tie, so an edit changes few."""
        self._is_strict = is_strict
        self._yes_surplus: Counter[Hashable] = Counter()  # Each feature's yeses minus its noes, in one family.
        self._tally = tally

    def _uses(self, question: Question) -> list[int]:
        return [self._tally.uses[atom] for atom in atoms_of(question.form.claim) if atom[1] != ANY]

    def is_overused(self, question: Question) -> bool:
        return max(self._uses(question), default=0) >= MOST_USES

    def cost(self, question: Question, answer: bool, more_features: Iterable[Hashable] = ()) -> int:
        """Scores how far asking the question would unbalance the answers. Lower is better."""

        def excess(surplus: int) -> int:
            surplus = surplus if answer else -surplus
            return surplus if self._is_strict else max(0, surplus - 1)

        own = sum(excess(self._yes_surplus[feature]) for feature in (*_features(question), *more_features))
        return own + SUBJECT_WEIGHT * excess(self._tally.yes_surplus[cases_of(question.form.claim)[0]])

    def cost_of_pair(self, yes: Question, no: Question) -> int:
        """Sums the surpluses above one that the pair would add to, in the features that only one of the two has."""
        first, second = set(_features(yes)), set(_features(no))
        surpluses = [self._yes_surplus[one] for one in first - second] + [
            -self._yes_surplus[one] for one in second - first
        ]
        return sum(max(0, surplus - 1) for surplus in surpluses)

    def add(self, question: Question, answer: bool, more_features: Iterable[Hashable] = ()) -> None:
        for feature in dict.fromkeys([*_features(question), *more_features]):
            self._yes_surplus[feature] += 1 if answer else -1
        self._tally.yes_surplus[cases_of(question.form.claim)[0]] += 1 if answer else -1
        self._tally.uses.update(atoms_of(question.form.claim))
