"""The real Family ontology, at the size of LLM-ORBench."""

import os

import pandas as pd
import pytest
import yaml
from support.hub import smol_folder
from support.projects import ROOT, Project

from entailbench.core import tokens

pytestmark = pytest.mark.slow
KEY = ["root", "subject", "predicate", "object"]
QUESTIONS = {1: 1424, 2: 2183}


@pytest.fixture(scope="module")
def family(data, tmp_path_factory):
    papers = yaml.safe_load((ROOT / "config/papers.yaml").read_text())
    suite = papers["suites"]["family"]
    suite["source"]["url"] = "http://127.0.0.1:9/family.owl"  # The checksum must find it in source_dirs.
    models = {name: entry for name, entry in papers["models"].items() if entry["provider"] == "baseline"}
    models["smol"] = yaml.safe_load((ROOT / "config/config.yaml").read_text())["models"]["smol"]
    project = Project(
        tmp_path_factory.mktemp("family"), source_dirs=[str(data)], suites={"family": suite}, models=models
    )
    project.run()
    return project


def rows(table, columns):
    return set(table[columns].itertuples(index=False, name=None))


@pytest.mark.parametrize("hops", QUESTIONS)
def test_entailments_equal_the_reference_closure(family, data, hops):
    ours = family.table(f"suites/family/{hops}hop/entailments")
    reference = pd.read_csv(data / f"orbench/family-{hops}hop-entailments.tsv.gz", sep="\t")
    assert len(ours) == len(reference)
    assert rows(ours, [*KEY, "asserted"]) == rows(reference, [*KEY, "asserted"])
    wrong = pd.read_csv(data / "orbench/family-gold-not-entailed.tsv", sep="\t")
    wrong = wrong[wrong.hops == hops]
    assert len(wrong) and set(wrong.root) <= set(ours.root)
    assert not rows(wrong, KEY) & rows(ours, KEY)


@pytest.mark.parametrize("hops", QUESTIONS)
def test_no_shortcut_wins(family, hops):
    part = f"{hops}hop"
    oracle = family.metric("oracle", part=part)
    assert (oracle.value, oracle.n) == (1, 3 * QUESTIONS[hops])
    for model in ("always-true", "prior", "lookup"):
        assert family.metric(model, part=part, answer_type="boolean", slice="inferred").value <= 0.55


def test_the_embedded_model_answers_real_items(family):
    smol_folder()
    assert family.metric("smol", "coverage").value == 1


def test_most_prompt_tokens_are_a_prefix_that_a_provider_can_cache(family):
    shared = total = 0
    for hops in QUESTIONS:
        prompts = family.table(f"suites/family/{hops}hop/prompts")
        for _, texts in prompts.groupby(prompts.item_id.str.split("/").str[-1]).prompt:
            prefix = tokens.estimate(os.path.commonprefix(list(texts)))  # noqa: RUF071
            assert prefix >= 1024
            shared, total = shared + prefix * len(texts), total + sum(map(tokens.estimate, texts))
    assert shared / total >= 0.7
