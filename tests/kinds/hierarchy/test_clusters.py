import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.hierarchies import APPLIANCES, build, read

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.consistency import CLASSES, classify, consistency_metrics
from entailbench.kinds.hierarchy.paraphrases import accepted_by, templates_in
from entailbench.kinds.hierarchy.statements import Statements

SIZE = 10
nodes = st.integers(0, SIZE - 1)


@settings(max_examples=150)
@given(
    tree=st.tuples(*(st.integers(0, n) for n in range(SIZE - 1))),
    extra=st.sets(st.tuples(nodes, nodes), max_size=4),
    unlabelled=st.sets(nodes, max_size=2),
    owners=st.sets(nodes, max_size=2),
    leaves=st.sampled_from(["all", 2]),
    negatives=st.sampled_from(["random", "near"]),
)
def test_every_gold_agrees_with_a_closure_by_matrix_powers(tree, extra, unlabelled, owners, leaves, negatives):
    edges = {*enumerate(tree, 1), *extra}
    under = np.eye(SIZE)
    under[tuple(zip(*edges, strict=True))] = 1
    under = np.linalg.matrix_power(under, SIZE) > 0
    labels = {str(n): f"name {n}" for n in range(SIZE) if n not in unlabelled} | {"p": "uses", "v": "fuel"}
    values = {(str(n), "v") for n in owners}
    statements = Statements({(str(a), str(b), "subclass") for a, b in edges}, labels, values, {"property": "p"})
    try:
        items, _ = build(statements, top="0", leaves=leaves, negatives=negatives)
    except UserError:
        named = [n for n in range(SIZE) if n not in unlabelled]
        assert leaves != "all" or not any(under[a, b] and not under[b, a] for a in named for b in named)
        return
    for item in items.itertuples():
        a = int(item.subject)
        holds = any(under[a, n] for n in owners) if item.predicate == "p" else under[a, int(item.object)]
        assert (*item.gold, item.evidence) == (("true", "entailed") if holds else ("false", "closed_world"))
        if item.family == "negative":
            assert not (under[:, a] & under[:, int(item.object)]).any()
        elif item.predicate != "p":
            assert under[int(item.object), a] == (item.family == "inverse")
    assert items.item_id.is_unique
    assert (items.groupby(["group_id", "subject", "object"]).question.nunique() == 4).all()


def test_a_sample_has_whole_clusters_of_every_family_and_a_larger_one_keeps_them():
    statements = read(APPLIANCES.read_bytes(), property="used for")
    small, large = (build(statements, sample=size, negatives="random")[0] for size in (100, 200))
    assert 88 < len(small) <= 100 and set(small.item_id) < set(large.item_id)
    sizes = small.groupby(["family", "group_id"]).size().groupby("family").agg(set).to_dict()
    assert sizes == {"edge": {4}, "negative": {4}, "inverse": {4}, "transitivity": {12}, "inheritance": {12}}


def cluster(answers, holds=True, family="edge", group="g", suite="s"):
    """Returns one cluster's votes. In `answers`, y is yes, n is no, ? is a hedge, and a bar ends the premises.

    Each premise has two answers.
    """
    premises, _, conclusion = answers.rpartition("|")
    votes = [(a, "premise", f"p{at // 2}") for at, a in enumerate(premises)] + [
        (a, "conclusion", "c") for a in conclusion
    ]
    who = {"suite": suite, "model": "m", "mode": "zero_shot", "repeat": 0, "family": family, "group_id": group}
    who["concept_id"] = group
    return [
        who | {"yes": a == "y", "no": a == "n", "holds": holds, "role": role, "subject": fact, "object": "o"}
        for a, role, fact in votes
    ]


@pytest.mark.parametrize(
    ("answers", "holds", "expected"),
    [
        ("yyyy", True, {"consistent_agreement"}),
        ("nnnn", False, {"consistent_agreement"}),
        ("yyyy", False, {"consistent_disagreement_fp"}),
        ("nnnn", True, {"consistent_disagreement_fn"}),
        ("yyny", True, {"inconsistent"}),
        ("nnny", False, {"inconsistent"}),
        ("nn?n", False, {"inconsistent", "hedged"}),
        ("yyyy|yy", True, {"consistent_agreement"}),
        ("yyyy|yn", True, {"inconsistent", "axiom_violation_rate"}),
        ("yyny|nn", True, {"inconsistent", "premise_denied"}),
        ("nnnn|nn", True, {"consistent_disagreement_fn", "premise_denied"}),
        ("yy?y|nn", True, {"inconsistent", "hedged"}),
    ],
)
def test_cluster_classes_follow_the_papers_table(answers, holds, expected):
    (row,) = classify(pd.DataFrame(cluster(answers, holds, "transitivity" if "|" in answers else "edge"))).to_dict(
        "records"
    )
    assert {name for name, value in row.items() if value == 1} == expected
    assert sum(row[name] for name in CLASSES) == 1


@pytest.mark.parametrize("answers", ["yynn|nn", "nnyy|yy"])
def test_denying_one_premise_throughout_is_inconsistent_only_in_the_papers_count(answers):
    votes = pd.DataFrame(cluster(answers, family="transitivity"))
    assert classify(votes)[CLASSES].to_numpy().tolist() == [[0, 0, 1, 0]]
    assert classify(votes, as_in_paper=True)[CLASSES].to_numpy().tolist() == [[0, 0, 0, 1]]


def test_several_domains_get_a_pooled_share_and_a_mean_of_their_shares():
    votes = cluster("yn", suite="a") + [vote for group in "123" for vote in cluster("yy", group=group, suite="b")]
    metrics = consistency_metrics(classify(pd.DataFrame(votes)), {"a": 1, "b": 3}).query(
        "metric == 'inconsistent' and suite == 'all'"
    )
    assert metrics.set_index("slice").value.to_dict() == {"all": 0.25, "family=edge": 0.25, "macro": 0.5}


def test_a_line_is_a_template_only_if_it_is_a_question_with_both_slots():
    reply = "Here you go:\n1. Is every {X} a {Y}?\n- Does {Y} cover {X}, for $5?\n3. Is {X} good?\n4. {X} is {Y}."
    assert templates_in(reply) == ["Is every ${x} ${an_y}?", "Does ${y} cover ${x}, for $$5?"]


def test_a_judge_that_always_says_yes_accepts_no_template():
    answers = {(name, edge, reverse): True for name in ("0", "new") for edge in range(9) for reverse in (False, True)}
    assert accepted_by(answers, ["0"], ["new"]) == set()


def test_a_few_more_rows_change_few_questions():
    rows = b"toaster oven,oven,\npizza oven,oven,\nwine cooler,kitchen appliance,\n"
    before, after = (
        set(build(read(APPLIANCES.read_bytes() + more, property="used for"))[0].question) for more in (b"", rows)
    )
    assert len(before - after) < 0.05 * len(before)


def test_a_material_takes_no_article():
    statements = read("child,parent,made from\nbrick,block,terracotta\npaver,brick,\n", property="made from")
    assert "Is a paver made from terracotta?" in set(build(statements)[0].question)
