"""A problem in the words of one setting. A task makes its prompts from these pieces."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from entailbench.english.facts import Phrasebook
from entailbench.logic.certificates.forms import Atom
from entailbench.logic.stepwise.logics import FactLogic
from entailbench.logic.theory import Theory
from entailbench.wording.templates import Templates


@dataclass(frozen=True)
class Frame:
    """Says which of a kind's `templates` go around a context and a question.

    `section` starts their keys, and `values` fills further placeholders. If `is_label_only`, a yes or no is asked for
    with no confidence or count of steps. If `says_yes`, two labels are spelled YES and NO.
    """

    templates: Templates
    section: str = ""
    is_label_only: bool = False
    says_yes: bool = False
    values: Mapping[str, str] = field(default_factory=dict)


def numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


class Choices(NamedTuple):
    """How a reply can write a counterexample.

    `shown` lists what it chooses among, and `meanings` says what each of its words, in small letters, stands for.
    `example` is a right counterexample, if the goal does not follow.
    """

    shown: str
    meanings: Mapping[str, Any]
    example: str | None


class Listing(NamedTuple):
    """A context as separate statements. Line number n, counted from 1, words statement number n of the `theory`.

    If the goal follows, `proof` has the numbers of a minimal proof. `preamble` is what must stand before the lines.
    """

    theory: Theory[Any]
    lines: Sequence[str]
    proof: Sequence[int]
    preamble: str = ""
    choices: Choices | None = None

    @property
    def numbered(self) -> str:
        return numbered(self.lines)


class Derivable(NamedTuple):
    """A context as rules and facts, of which the `goal` follows. Of the `candidates`, only the goal does.

    `lines` orders and words any such statements. `subject` is what a rule base's facts are about. Any `lookalikes` are
    the proof's deepest fact, and those that stand in its place for the other candidates.
    """

    logic: FactLogic
    statements: Sequence[Any]
    goal: Atom
    candidates: Sequence[Atom]
    phrases: Phrasebook
    lines: Callable[[Sequence[Any]], Mapping[Any, str]]
    preamble: str = ""
    subject: str = ""
    kept: Sequence[Atom] = ()
    lookalikes: Sequence[Atom] = ()


@dataclass(frozen=True)
class Setting:
    """`listing` returns the context's Listing. It is None if the statements are not shown, or cannot be cited. So is
    `derivable`, which raises LeftOut unless the problem has a fact about named individuals that follows.

    `spell` names one fact of an open goal: as `gold` holds it, and as the context spells it. `columns` has further
    fields for the item. `look_ups` has what the setting calls each withheld statement, and its words.
    """

    name: str
    frame: Frame
    context: str
    question: str
    listing: Callable[[], Listing] | None = None
    spell: Callable[[Any], tuple[str, str]] | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    derivable: Callable[[], Derivable] | None = None
    look_ups: Mapping[str, tuple[str, str]] = field(default_factory=dict)
