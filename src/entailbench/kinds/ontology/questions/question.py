"""Questions before they are worded: the same in every setting."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from entailbench.core.item import UNDETERMINED
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, SUBCLASS, TYPE, Fact, Term, class_of, functional, iris

EXISTENTIAL, DISJOINTNESS, THRESHOLD = "existential", "disjointness", "threshold"
DECOY = -1  # In a proof, the id of a mirrored candidate's decoy.
MIRRORS = 4  # In a group.


def family_of(predicate: str) -> str:
    return {TYPE: "class_membership", SUBCLASS: "subsumption"}.get(predicate, "object_property")


class Rejected(Exception):
    """A candidate cannot be used. The message is the reason, as it appears in the funnel."""


@dataclass(frozen=True)
class Question:
    """A question about one triple. An open question has no `object`, and its answer is the set `members`.

    `proofs` has one list of axiom ids per entailed fact, or the one conflict that refutes the fact.
    """

    subject: str
    predicate: str
    object: str | None
    evidence: str
    members: list[str] = field(default_factory=list)
    proofs: list[list[int]] = field(default_factory=list)
    true_in_source: bool | None = False

    @property
    def answer_kind(self) -> str:
        """The kind of entity that the object, or each member, is."""
        return CLASS if self.predicate in (TYPE, SUBCLASS) else INDIVIDUAL

    @property
    def facts(self) -> list[Fact]:
        targets = self.members if self.object is None else [self.object]
        return [Fact(self.subject, self.predicate, target) for target in targets]

    def options(self, entities: Set[Term]) -> list[Fact]:
        """Returns an open question's fact for each of the entities that could be an answer."""
        targets = set(iris(entities, self.answer_kind)) - {self.subject if self.predicate == SUBCLASS else None}
        return [Fact(self.subject, self.predicate, target) for target in sorted(targets)]


@dataclass(frozen=True)
class Candidate:
    """One open question, or a true question and its near misses. They share a context, and are dropped together.

    Once it is certified, each of its questions or mirrors becomes a Problem.

    The context is the root's subgraph less the `removed` assertions, or just `axioms` if it had to be reduced.
    A candidate with `noise` is the twin of the clean candidate with the same number. One with a `fault` is dropped.

    A mirrored candidate has one question twice: with its answer in that context, and with its answer once the `decoy`
    has replaced the axiom `masked`. Each of the two is asked in two mirrors.
    """

    number: int
    root: str
    questions: list[Question]
    depth: int = 0
    complexity: int = 0
    stratum: str = ""
    tags: str = ""
    removed: list[int] = field(default_factory=list)
    axioms: list[int] | None = None
    noise: list[Term] = field(default_factory=list)
    fault: str | None = None
    masked: int | None = None
    decoy: Term | None = None
    family: str | None = None  # Set if the predicate does not tell it.
    rival: str | None = None  # An individual whose subgraph is in the context too.

    def as_mirrors(self, masked: int, decoy: Term, removed: Sequence[int] = ()) -> "Candidate":
        """Returns the first question, which must ask for a label, as mirrors whose decoy leaves it undetermined."""
        question = self.questions[0]
        questions = [question, replace(question, evidence=UNDETERMINED, proofs=[])]
        depth = max(map(len, question.proofs))  # The mask adds one axiom.
        return replace(
            self, questions=questions, masked=masked, decoy=decoy, removed=sorted(removed), depth=depth, rival=None
        )

    @property
    def size(self) -> int:
        """The number of questions that are asked."""
        return MIRRORS if self.decoy else len(self.questions)

    @property
    def is_about_class(self) -> bool:
        return self.questions[0].predicate == SUBCLASS

    @property
    def proof_axioms(self) -> list[int]:
        return sorted({i for question in self.questions for proof in question.proofs for i in proof} - {DECOY})

    def __str__(self) -> str:
        first = self.questions[0]
        asked = class_of(first.object or "?")
        return f"{self.root}: {first.subject} {first.predicate} {asked.value or functional(asked)}"
