"""Builds an ontology suite by calling its steps, and checks items from the outside."""

from contextlib import ExitStack, nullcontext
from unittest.mock import patch

import pandas as pd
from support.ontologies import read_ontology
from support.projects import ROOT

from entailbench.steps.retrieve import retrieve
from entailbench.kinds.ontology import read as jobs
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.items import verbalize as wording
from entailbench.logic.owl.terms import Fact, functional
from entailbench.kinds.ontology.questions import stages as questions
from entailbench.kinds.ontology.reasoning import stages as reasoning


class Build:
    """One part, with the tests' own HermiT, which saves starting Java for each step."""

    def __init__(self, folder, hermit, source, hops=1, seed=0, **keys):
        suite = Settings(kind="ontology", source=str(source), **{"sample": 30, "shards": 1} | keys)
        self.folder, at, keys = folder, lambda name: folder / f"{name}.parquet", suite.model_dump()
        known, size, seconds = (at("axioms"), at("entities")), suite.sample, suite.reasoner_seconds
        rules, shards = (*known, at("lemmas")), range(suite.shards)
        retrieve(suite.source, [], folder, at("sources"))
        jobs.read(at("sources"), suite.language, suite.ignore_imports, suite.ignore_axioms, *known, at("read"))
        with ExitStack() as stack:
            for module in (reasoning, questions):
                stack.enter_context(patch.object(module, "HermiT", lambda _: nullcontext(hermit)))
            reasoning.learn(*known, at("read"), suite.about, seconds, at("lemmas"), at("learn"))
            parts = [[at(f"{name}{shard}") for shard in shards] for name in ("part", "dispute", "count")]
            for shard in shards:
                choice = (suite.about, hops, True, suite.roots, seed, shard, suite.shards, suite.reasoner)
                reasoning.reason(*rules, *choice, suite.justifications, seconds, *(own[shard] for own in parts))
            reasoning.gather(*parts, at("entailments"), at("disagreements"), at("reason"))
            reasoning.audit(*rules, suite.about, hops, True, seconds, at("audit"))
            questions.sample(*rules, at("entailments"), keys, hops, seed, size, at("drawn"), at("sample"))
            judged = [at(f"judged{shard}") for shard in shards]
            for shard in shards:
                questions.certify(*rules, at("drawn"), keys, hops, seed, size, shard, suite.shards, judged[shard])
            questions.select(*rules, at("drawn"), judged, keys, hops, True, seed, size, at("units"), at("select"))
        earlier = list(map(at, ["learn", "reason", "audit", "sample", "select"]))
        given = (at("units"), ROOT / "resources/prompts/ontology.yaml", [], earlier, keys, "s", hops, seed)
        wording.verbalize(*known, *given, at("items"), at("prompts"), at("names"), at("funnel"))
        self.items, self.funnel = self.table("items"), self.table("funnel").set_index("step")["count"]
        self.formal = self.items[self.items.setting == "formal"]

    def table(self, name):
        return pd.read_parquet(self.folder / f"{name}.parquet")


def axioms_of(item):
    return read_ontology([("context", item.context.encode())])[0].axioms


def check_items(hermit, items):
    """Gold and proofs must hold on each formal context, parsed again as a model would see it."""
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
