"""The real Family ontology, at the size of LLM-ORBench."""

import os
from collections import defaultdict
from contextlib import suppress

import pandas as pd
import pytest
from support.hub import SMOL, smol_folder
from support.in_process import InProcess
from support.projects import ROOT

from entailbench.core import tokens
from entailbench.results import tables
from entailbench.validation.yaml_files import load_yaml

pytestmark = pytest.mark.slow
KEY = ["root", "subject", "predicate", "object"]
QUESTIONS = {1: 1424, 2: 2183}
SHORTCUTS = ("always-true", "prior", "lookup")


@pytest.fixture(scope="module")
def papers():
    config = load_yaml(ROOT / "config/papers.yaml")
    # The checksum must find the file in source_dirs.
    config["suites"]["family"]["source"]["url"] = "http://127.0.0.1:9/family.owl"
    return config


@pytest.fixture(scope="module")
def family(papers, data, tmp_path_factory):
    models = {name: papers["models"][name] for name in ("oracle", *SHORTCUTS)}
    with suppress(pytest.skip.Exception):  # Without the hub, only the test of this model is skipped.
        smol_folder()
        models["smol"] = SMOL | {"limit": 3}
    suites = {"family": papers["suites"]["family"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAYON_NUM_THREADS", str(SMOL["resources"]["threads"]))  # As the workflow's rule does.
        return InProcess(tmp_path_factory.mktemp("family"), suites=suites, models=models, source_dirs=str(data)).run()


def rows(table, columns):
    return set(table[columns].itertuples(index=False, name=None))


@pytest.mark.parametrize("hops", QUESTIONS)
def test_entailments_equal_the_reference_closure(family, data, hops):
    ours = tables.read_frame(family.folder / f"results/suites/family/{hops}hop/entailments.parquet", [*KEY, "asserted"])
    reference = pd.read_csv(data / f"orbench/family-{hops}hop-entailments.tsv.gz", sep="\t")
    assert len(ours) == len(reference)
    assert rows(ours, [*KEY, "asserted"]) == rows(reference, [*KEY, "asserted"])
    wrong = pd.read_csv(data / "orbench/family-gold-not-entailed.tsv", sep="\t")
    wrong = wrong[wrong.hops == hops]
    assert len(wrong) and set(wrong.root) <= set(ours.root)
    assert not rows(wrong, KEY) & rows(ours, KEY)


@pytest.mark.parametrize("hops", QUESTIONS)
def test_the_oracle_is_always_right_and_no_shortcut_beats_chance(family, hops):
    part = f"{hops}hop"
    oracle = family.metric("oracle", part=part)
    assert (oracle.value, oracle.n) == (1, 3 * QUESTIONS[hops])
    for model in SHORTCUTS:
        assert family.metric(model, part=part, answer_type="boolean", slice="inferred").value <= 0.55


def test_the_embedded_model_answers_real_items(family):
    smol_folder()
    assert family.metric("smol", "coverage").value == 1


def test_most_prompt_tokens_are_a_prefix_that_a_provider_can_cache(family):
    shared = total = 0
    for hops in QUESTIONS:
        by_setting = defaultdict(list)
        for item in family.table(f"suites/family/{hops}hop/prompts").itertuples():
            by_setting[item.item_id.split("/")[-1]].append(item.prompt)
        for texts in by_setting.values():
            prefix = tokens.estimate(os.path.commonprefix(texts))  # noqa: RUF071
            assert prefix >= 1024
            shared, total = shared + prefix * len(texts), total + sum(map(tokens.estimate, texts))
    assert shared / total >= 0.7
