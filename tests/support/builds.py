"""Builds suites as `prepare` does, with access to each stage's files, and checks items as a model would see them."""

import atexit
import shutil
import tempfile
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd
from support.ontologies import read_ontology
from support.projects import PAPER

from entailbench.kinds.ontology import stages
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.files import load_plan
from entailbench.kinds.stages import build
from entailbench.logic.hermit.reasoner import Reasoners
from entailbench.logic.owl.terms import Fact, functional
from entailbench.results import tables
from entailbench.results.parts import item_layout, item_table, read_funnel
from entailbench.sources.files import SourceReader

_FOLDER = Path(tempfile.mkdtemp(prefix="entailbench-tests-"))
atexit.register(shutil.rmtree, _FOLDER, ignore_errors=True)


def new_folder():
    return Path(tempfile.mkdtemp(dir=_FOLDER))


def saved(name, content):
    """Writes a file into a folder of its own, and returns that folder."""
    folder = new_folder()
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def whole(part):
    return replace(part, items=list(part.items), names=list(part.names))


def ontology_suite(source, **keys):
    """Returns a suite by the paper's method, unless the keys say otherwise."""
    return Settings(kind="ontology", source=str(source), **{"hops": 1, "sample": 30, "shards": 1} | PAPER | keys)


class Build:
    """One part of a suite, by default the one with the fewest hops. Its items are built when they are first read.

    Builds share the files of the jobs that they agree on. A test that patches a stage must pass `shared=False`.
    """

    def __init__(self, hermit, suite, hops=None, *, name="s", seed=0, source_dirs=(), shared=True):
        workspace = build.Workspace(_FOLDER if shared else new_folder(), Reasoners({suite.reasoner_seconds: hermit}))
        sources = SourceReader(source_dirs, may_download=False)
        self._build = build.Build(stages.STAGES, name, suite, seed, sources, workspace)
        self.hops = hops or min(suite.hops)
        funnels = (self.file(stage, "funnel") for stage in (stages.LEARN, stages.GATHER, stages.AUDIT_RULES))
        self.reasoning_rows = read_funnel(*funnels).rows

    def file(self, stage, output="table"):
        return self._build.file(stage.outputs[output], hops=self.hops)

    @cached_property
    def plan(self):
        return load_plan(self._build.job_for(stages.AUDIT_RULES.outputs["funnel"].replace("{hops}", str(self.hops)))[1])

    @cached_property
    def entailments(self):
        return tables.read_frame(self.file(stages.GATHER))

    @property
    def disagreements(self):
        return tables.read(self.file(stages.GATHER, "disputes"))

    @cached_property
    def part(self):
        return whole(self._build.part(f"{self.hops}hop"))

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
