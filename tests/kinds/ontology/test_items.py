"""The items of two builds of the kinship ontology: a binary one with 2 hops, and a ternary one with 1."""

import pytest
from support.builds import Build, check_items, ontology_suite
from support.projects import KINSHIP

SAMPLE = 90


@pytest.fixture(scope="module")
def binary(hermit):
    return Build(hermit, ontology_suite(KINSHIP, hops=2, sample=SAMPLE, shards=2)).items


@pytest.fixture(scope="module")
def ternary(hermit):
    return Build(hermit, ontology_suite(KINSHIP, sample=SAMPLE, answers="ternary")).items


@pytest.fixture(params=["binary", "ternary"])
def items(request):
    return request.getfixturevalue(request.param)


def test_gold_and_proofs_hold_on_the_context_that_the_model_sees(hermit, items):
    check_items(hermit, items)


def test_labels_are_balanced_among_controls_and_among_inferred_questions(items):
    closed = items[items.answer_type != "set"]
    for _, part in closed.groupby(closed.depth == 0):
        counts = part.gold.str[0].value_counts()
        assert len(counts) == (3 if part.answer_type.iloc[0] == "ternary" else 2)
        assert counts.nunique() == 1
    assert 0 < (items.depth == 0).mean() < 0.15
    assert 0.15 < (items.answer_type == "set").mean() < 0.25


def test_each_question_is_asked_once_in_each_setting(items):
    assert items.item_id.is_unique
    assert items.groupby("setting").size().to_dict() == dict.fromkeys(["abstract", "formal", "natural"], SAMPLE)
    assert (items.assign(size=items.gold.map(len)).groupby("question_id")["size"].nunique() == 1).all()
    assert not items[items.setting == "formal"].duplicated(["subject", "predicate", "object"]).any()


def test_only_stated_facts_have_depth_0(items):
    true = items[items.gold.str[0] == "true"]
    assert ((true.depth == 0) == (true.stated.str[0] == "true")).all()


def test_the_strata_have_nearly_equal_sizes(binary):
    sizes = binary.query("depth > 0 and answer_type == 'boolean' and setting == 'formal'").stratum.value_counts()
    assert len(sizes) == 9
    assert sizes.max() - sizes.min() <= 2
