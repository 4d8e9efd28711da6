"""Builds a part of an ontology suite in the test's own process, and checks items as a model would see them."""

from dataclasses import replace
from functools import cached_property, lru_cache

import pandas as pd
from support.ontologies import read_ontology
from support.projects import PAPER

from entailbench.core.funnel import Funnel
from entailbench.kinds.ontology.build import build_part, derive, plan_parts
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.logic.owl.terms import Fact, functional
from entailbench.results.parts import item_layout, item_table
from entailbench.sources.files import SourceReader

LEARNING_KEYS = {"language", "ignore_imports", "ignore_axioms", "about"}
DERIVING_KEYS = LEARNING_KEYS | {"hops", "roots", "shards", "reasoner", "justifications"}
_SHARED = {}


def ontology_suite(source, **keys):
    """Returns a suite by the paper's method, unless the keys say otherwise."""
    return Settings(kind="ontology", source=str(source), **{"hops": 1, "sample": 30, "shards": 1} | PAPER | keys)


class Build:
    """One part of a suite, by default the one with the fewest hops. Its items are built when they are first read.

    Builds that agree on the keys of a stage share its lemmas or entailments. A test that patches a stage must pass
    `shared=False`.
    """

    def __init__(self, hermit, suite, hops=None, *, name="s", seed=0, source_dirs=(), shared=True):
        self._hermit, self._name, results = hermit, name, _SHARED if shared else {}
        hops = hops or min(suite.hops)
        files = SourceReader(source_dirs, may_download=False).read(suite.source)
        contents = tuple(file.content for file in files)
        if (key := (contents, suite.model_dump_json(include=LEARNING_KEYS))) not in results:
            results[key] = plan_parts(files, suite, seed, hermit, counts := Funnel())[0], counts.rows
        learned, rows = results[key]
        self.plan = PartPlan(learned.ontology, learned.lemmas, suite, hops, hops == min(suite.hops), seed)
        if (key := (contents, suite.model_dump_json(include=DERIVING_KEYS), hops, seed)) not in results:
            results[key] = derive(self.plan, hermit, counts := Funnel(rows)), counts.rows
        self.derived, self.reasoning_rows = results[key]

    @cached_property
    def entailments(self):
        return self.derived.entailments.to_pandas()

    @cached_property
    def part(self):
        part = build_part(self.plan, self._name, self.derived.entailments, self._hermit, Funnel(self.reasoning_rows))
        return replace(part, items=list(part.items), names=list(part.names))

    @cached_property
    def items(self):
        return items_frame(self.part)

    @property
    def formal(self):
        return self.items[self.items.setting == "formal"]

    @property
    def funnel(self):
        return counts_by_step(self.part.funnel.rows)


def items_frame(part):
    """Returns the part's items with the columns of `items.parquet`."""
    return item_table(item_layout(part.item_class), part.items).to_pandas()


def counts_by_step(rows):
    return pd.Series([row.number for row in rows], [row.step for row in rows])


def axioms_of(item):
    """Parses a formal item's context."""
    return _parsed(item.context)


@lru_cache(200)
def _parsed(context):
    return read_ontology([("context", context.encode())])[0].axioms


def check_items(hermit, items):
    """Has HermiT confirm each formal item's gold and proof, on the axioms that are parsed from its context."""
    formal = items[items.setting == "formal"]
    assert len(formal)
    for item in formal.itertuples():
        axioms = axioms_of(item)
        proof = [axiom for axiom in axioms if functional(axiom) in set(item.proof)]
        assert len(proof) == len(item.proof)
        if item.answer_type == "set":
            facts = [Fact(item.subject, item.predicate, option) for option in item.options]
            assert not list(hermit.entailed_among(axioms, [fact for fact in facts if fact.object not in item.gold]))
            assert set(item.gold) <= set(item.options)
            assert all(hermit.entails(proof, fact) for fact in facts if fact.object in item.gold)
            continue
        fact = Fact(item.subject, item.predicate, item.object)
        verdict = (hermit.entails(axioms, fact), hermit.refutes(axioms, fact))
        unproved = "unknown" if item.answer_type == "ternary" else "false"
        assert (item.evidence, *item.gold) == {
            (True, False): ("entailed", "true"),
            (False, True): ("refuted", "false"),
            (False, False): ("undetermined", unproved),
        }[verdict]
        if any(verdict):
            shows = hermit.entails if verdict[0] else hermit.refutes
            assert shows(proof, fact)
            assert not any(shows([a for a in proof if a != spare], fact) for spare in proof)
