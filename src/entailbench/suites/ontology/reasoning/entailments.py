"""The tables of lemmas and of entailments."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from entailbench import tables
from entailbench.progress import tracked
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.owl.terms import Fact, from_json, to_json
from entailbench.suites.ontology.reasoning import tags
from entailbench.suites.ontology.reasoning.engine import Engine
from entailbench.suites.ontology.reasoning.hermit import HermiT, Undecided, denials
from entailbench.suites.ontology.reasoning.justify import Justification, justify
from entailbench.suites.ontology.reasoning.proofs import ProofChecker
from entailbench.suites.ontology.reasoning.rules import Rule, compile_rules, is_compiled_whole
from entailbench.tables import FLAG, INT, TEXT, TEXTS, Row

LEMMAS = tables.schema(atoms=TEXT, support=pa.list_(INT))
ENTAILMENTS = tables.schema(
    root=TEXT,
    subject=TEXT,
    predicate=TEXT,
    object=TEXT,
    asserted=FLAG,
    depth=INT,
    complexity=INT,
    justifications=pa.list_(pa.list_(INT)),
    tags=TEXTS,
)


def save_lemmas(path: Path, lemmas: Sequence[Rule]) -> None:
    rows = (
        {
            "atoms": json.dumps([(to_json(p), a, b) for p, a, b in (rule.head, *rule.body)]),
            "support": rule.support,
        }
        for rule in lemmas
    )
    tables.write(path, LEMMAS, rows)


def load_engine(ontology: Ontology, lemmas: Path) -> Engine:
    rules = compile_rules(ontology.axioms)
    for row in tables.read(lemmas):
        head, *body = ((from_json(p), a, b) for p, a, b in json.loads(row["atoms"]))
        rules.append(Rule(tuple(body), head, tuple(row["support"])))
    return Engine(ontology, rules)


def entailments(
    ontology: Ontology, engine: Engine, hermit: HermiT, hops: int, most: int, conflicts: dict[str, Sequence[int]]
) -> Iterator[Row]:
    """Every root's entailments. An inconsistent subgraph has none, and goes into `conflicts` instead."""
    letters = [tags.tag(axiom) for axiom in ontology.axioms]
    checker = ProofChecker(ontology, hermit)
    partial = {i for i, axiom in enumerate(ontology.axioms) if not is_compiled_whole(axiom)}

    @lru_cache(maxsize=200_000)
    def minimal(fact: Fact, ids: Justification) -> Justification:
        """Where the rules may be incomplete, only HermiT can tell whether an axiom is spare."""
        try:
            shorter = checker.minimal(ids, denials([fact]))
        except Undecided:
            return ids
        return ids if shorter is None else tuple(shorter)

    for root in tracked("Subgraphs", ontology.individuals):
        subgraph = ontology.subgraph(root, hops)
        closure = engine.saturate(subgraph)
        if closure.clashes:
            conflicts[root] = justify(closure, 1)[closure.clashes[0]][0]
            continue
        justifications, stated = justify(closure, most), ontology.stated(subgraph)
        for fact, position in sorted(closure.facts.items()):
            checked = (ids if partial.isdisjoint(ids) else minimal(fact, ids) for ids in justifications[position])
            found = sorted(dict.fromkeys(checked), key=len)
            strings = [tags.tag_string([letters[i] for i in axioms]) for axioms in found]
            yield {
                "root": root,
                **fact._asdict(),
                "asserted": fact in stated,
                "depth": tags.depth(len(found[0]), fact in stated),
                "complexity": max(map(len, strings)),
                "justifications": found,
                "tags": strings,
            }
