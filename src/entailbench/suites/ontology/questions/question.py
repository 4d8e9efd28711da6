"""A question before it is worded: the same in every setting."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa

from entailbench import tables
from entailbench.suites.ontology.owl.terms import Fact
from entailbench.tables import INT, TEXT, TEXTS

ENTAILED, REFUTED, UNDETERMINED = "entailed", "refuted", "undetermined"
QUESTIONS = tables.schema(
    unit=INT,
    root=TEXT,
    subject=TEXT,
    predicate=TEXT,
    object=TEXT,
    members=TEXTS,
    evidence=TEXT,
    proofs=pa.list_(pa.list_(INT)),
    depth=INT,
    tags=TEXT,
    complexity=INT,
    stratum=TEXT,
)


@dataclass(frozen=True)
class Question:
    """An open question has no `object`, and its answer is `members`.

    A `unit` is kept or dropped whole: one open question, or a true question with its near misses. `proofs`
    has one list of axiom ids per entailed fact, or the one conflict that refutes the fact.
    """

    unit: int
    root: str
    subject: str
    predicate: str
    object: str | None
    evidence: str
    depth: int
    complexity: int
    stratum: str
    tags: str = ""
    members: list[str] = field(default_factory=list)
    proofs: list[list[int]] = field(default_factory=list)

    @property
    def facts(self) -> list[Fact]:
        targets = self.members if self.object is None else [self.object]
        return [Fact(self.subject, self.predicate, target) for target in targets]


def save_questions(path: Path, questions: Iterable[Question]) -> None:
    tables.write(path, QUESTIONS, map(asdict, questions))


def load_questions(path: Path) -> list[Question]:
    return [Question(**row) for row in tables.read(path)]
