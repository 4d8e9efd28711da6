"""What the last stage of a built-in kind returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from entailbench.core.funnel import Funnel
from entailbench.core.item import Item
from entailbench.core.part import Name
from entailbench.problems.problem import Problem
from entailbench.wording.setting import Setting

Worded = tuple[Problem, Setting]


@dataclass(frozen=True)
class Problems:
    """One part's problems, each in each of its settings, in the order in which they are to be asked.

    `names` and `funnel` are complete once `worded` is exhausted. `lacks` adds to `Suite.lacks` what only reading the
    source can show. Unless the problems have `own_splits`, each one's subject decides its split.
    """

    name: str
    worded: Iterable[Worded]
    names: Iterable[Name]
    funnel: Funnel
    item_class: type[Item]
    lacks: Mapping[str, str] = field(default_factory=dict)
    own_splits: bool = True
