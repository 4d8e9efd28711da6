"""What the stages that build one part of an ontology suite have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.reasoning.roots import candidate_roots
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.datalog.rules import Rule, compile_rules
from entailbench.logic.owl.ontology import Ontology


@dataclass(frozen=True)
class PartPlan:
    """A part's inputs. `is_first` marks the part with the fewest hops, which alone asks about classes."""

    ontology: Ontology
    lemmas: Sequence[Rule]
    suite: Settings
    hops: int
    is_first: bool
    seed: int

    @property
    def size(self) -> int:
        """The number of questions that are wanted."""
        return self.suite.question_count(self.hops)

    def engine(self) -> Engine:
        """Returns a new Datalog engine with the ontology's rules and lemmas."""
        return Engine(self.ontology, [*compile_rules(self.ontology.axioms), *self.lemmas])

    def possible_roots(self) -> tuple[list[str], list[str]]:
        """Returns the individuals and the classes that this part may ask about."""
        individuals, classes = candidate_roots(self.ontology, self.suite.about)
        return individuals, classes if self.is_first else []
