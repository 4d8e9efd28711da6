"""Stores the values that pass between the stages of an ontology suite."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions.question import Candidate, Question
from entailbench.kinds.stages.job import Job
from entailbench.logic.datalog.rules import Rule
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import Term, from_json, functional, to_json
from entailbench.results import tables
from entailbench.results.tables import FLAG, INT, TEXT, TEXTS

AXIOMS = tables.schema(axiom_id=INT, kind=TEXT, axiom=TEXT, term=TEXT)
ENTITIES = tables.schema(kind=TEXT, iri=TEXT, label=TEXT)
_IDS = pa.list_(INT)
LEMMAS = tables.schema(atoms=TEXT, support=_IDS)
_PROOFS = pa.list_(_IDS)
_QUESTION = tables.schema(
    subject=TEXT, predicate=TEXT, object=TEXT, evidence=TEXT, members=TEXTS, proofs=_PROOFS, true_in_source=FLAG
)
CANDIDATES = tables.schema(
    number=INT,
    root=TEXT,
    questions=pa.list_(pa.struct(_QUESTION)),
    depth=INT,
    complexity=INT,
    stratum=TEXT,
    tags=TEXT,
    removed=_IDS,
    axioms=_IDS,
    noise=TEXTS,
    fault=TEXT,
    masked=INT,
    decoy=TEXT,
    family=TEXT,
    rival=TEXT,
)


def save_ontology(ontology: Ontology, axioms: Path, entities: Path) -> None:
    rows = ((i, axiom.kind, functional(axiom), to_json(axiom)) for i, axiom in enumerate(ontology.axioms))
    tables.write_tuples(axioms, AXIOMS, rows)
    tables.write_tuples(entities, ENTITIES, ((e.kind, e.value, label) for e, label in sorted(ontology.labels.items())))


def load_ontology(axioms: Path, entities: Path) -> Ontology:
    return Ontology(
        [from_json(text) for text in tables.read_table(axioms, ["term"])["term"].to_pylist()],
        {Term(row["kind"], (), row["iri"]): row["label"] for row in tables.read(entities)},
    )


def save_lemmas(path: Path, lemmas: Sequence[Rule]) -> None:
    rows = ((json.dumps([(to_json(p), a, b) for p, a, b in (rule.head, *rule.body)]), rule.support) for rule in lemmas)
    tables.write_tuples(path, LEMMAS, rows)


def load_lemmas(path: Path) -> Iterator[Rule]:
    for row in tables.read(path):
        head, *body = ((from_json(p), a, b) for p, a, b in json.loads(row["atoms"]))
        yield Rule(tuple(body), head, tuple(row["support"]))


def save_candidates(path: Path, candidates: Iterable[Candidate]) -> None:
    rows = (
        vars(one)
        | {
            "questions": list(map(vars, one.questions)),
            "noise": list(map(to_json, one.noise)),
            "decoy": one.decoy and to_json(one.decoy),
        }
        for one in candidates
    )
    tables.write(path, CANDIDATES, rows)


def load_candidates(*paths: Path) -> list[Candidate]:
    rows = [row for path in paths for row in tables.stream(path, tables.layout_of(path).names)]
    for row in rows:
        row.update(questions=[Question(**one) for one in row["questions"]], noise=list(map(from_json, row["noise"])))
        row["decoy"] = row.get("decoy") and from_json(row["decoy"])
    return [Candidate(**row) for row in rows]


def load_plan(job: Job) -> PartPlan:
    ontology = load_ontology(job.input("axioms"), job.input("entities"))
    lemmas = list(load_lemmas(job.input("lemmas")))
    return PartPlan(ontology, lemmas, job.suite(Settings), int(job["hops"]), job["is_first"], job["seed"])
