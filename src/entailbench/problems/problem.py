"""A problem is a theory, a goal, and the goal's proved answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from entailbench.core.item import Item
from entailbench.logic.theory import Theory


class Goal(NamedTuple):
    """Asks whether its one fact follows or, if it `is_open`, which of its facts do. Of a choice's, just one does.

    So it is of an amount's, which are not shown. If the fact is to be repaired, any `kept` facts must still follow.
    """

    facts: Sequence[Any]
    is_open: bool = False
    is_choice: bool = False
    kept: Sequence[Any] = ()
    is_amount: bool = False


class Answer(NamedTuple):
    """`evidence` is a value of the column of that name. `proved` has those of the goal's facts that follow.

    `proof` has statements that entail those facts or, if the evidence is `refuted`, the denial of the one fact.
    """

    evidence: str
    proved: Sequence[Any] = ()
    proof: Sequence[Any] = ()


class Withheld(NamedTuple):
    """Says that the theory's statements are not shown, but must be looked up. A `hidden` one cannot be.

    `rules` has the theory's rules as text, `enough` some look-ups that force the answer, and `is_decidable` says
    whether the statements that can be had force the goal's own answer.
    """

    rules: str
    asked: str
    codes: Mapping[str, int]
    hidden: str | None
    is_decidable: bool
    enough: Sequence[str]


@dataclass(frozen=True)
class Problem:
    """Problems whose answers depend on each other, such as mirrors, share a `group_id`.

    `stated` has those of the goal's facts that the context states outright. `columns` has further fields for the
    problem's items, which are of the class `item_class`.
    """

    theory: Theory[Any]
    goal: Goal
    answer: Answer
    question_id: str
    group_id: str
    family: str
    stated: Collection[Any] = ()
    columns: Mapping[str, Any] = field(default_factory=dict)
    item_class: type[Item] = Item
    withheld: Withheld | None = None

    @property
    def fact(self) -> Any:
        """The fact of a goal that is not open."""
        (fact,) = self.goal.facts
        return fact
