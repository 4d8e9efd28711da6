import random
from collections import Counter

import networkx as nx
import pytest
from support.hierarchies import APPLIANCES, asked, build, read, settings
from support.in_process import InProcess

import entailbench
from entailbench.wording.templates import Templates


def catalogue(size):
    """Returns paths of made-up words, in which half the names repeat a word of their parent's, as real ones do."""
    rng, paths = random.Random(0), [[name] for name in ("north", "south", "east", "west")]
    while len(paths) < size:
        above = rng.choice([path for path in paths[: len(paths) // 4 + 4] if len(path) < 5])
        words = ["".join(rng.choices("bdfgklmnprstaeiou", k=7)), *above[-1].split()[: rng.randrange(2)]]
        paths.append([*above, " ".join(words)])
    return "\n".join(map(" > ".join, paths))


@pytest.mark.parametrize(
    ("relation", "question"),
    [
        ("kind_of", "Is a wheel a kind of cart?"),
        ("part_of", 'Is "wheel" part of "cart"?'),
        ("filed_under", 'In a catalogue or classification, would "wheel" be filed under "cart"?'),
    ],
)
def test_the_relation_chooses_the_wording(relation, question):
    items, _ = build(read("child,parent\nwheel,cart"), relation=relation, paraphrases=6)
    assert items.question[0] == question and items.question.nunique() == 12
    assert items.question.str.contains("kind of|type of").any() == (relation == "kind_of")


def test_a_projects_older_copy_of_the_wording_gets_the_sections_that_it_lacks(tmp_path):
    (tmp_path / "hierarchy.yaml").write_text("instructions: Mine.")
    wording = Templates(tmp_path / "hierarchy.yaml")
    assert (wording.fill("instructions"), wording.fill("part_of.q1", x="a", y="b")) == ("Mine.", 'Is "a" part of "b"?')


def test_near_noes_are_close_relatives_and_balance_each_parent():
    source = read(catalogue(1500), "a.txt")
    items, _ = build(source, negatives="near", sample=2000)
    graph = nx.Graph(edge[:2] for edge in source.edges)
    graph.add_edges_from((name, "") for name in ("north", "south", "east", "west"))
    steps = Counter(nx.shortest_path_length(graph, *pair) for pair in asked(items, "false"))
    assert set(steps) == {1, 2, 3, 4} and min(steps.values()) >= 10  # Parents, siblings, uncles and cousins.
    assert len(items) > 1950 and set(items.family) == {"edge", "negative", "inverse", "transitivity"}
    assert (items.gold.str[0] == "true").groupby(items.object).mean().eq(0.5).all()


def test_each_value_of_the_property_is_as_often_false_as_true():
    text = APPLIANCES.read_text().replace("washing machine,\nwasher-dryer,", "washing machine; ")  # One concept.
    items, _ = build(read(text, property="used for"), property="used for", own_values="add")
    shares = (items.gold.str[0] == "true")[items.predicate == "used for"].groupby(items.object).mean()
    assert len(shares) >= 5 and shares.eq(0.5).all()
    assert len(asked(items, "true", "edge")) == 35


def test_no_guesser_beats_near_noes(tmp_path):
    (tmp_path / "big.txt").write_text(catalogue(3000))
    small = settings(top="home appliance", property="used for", own_values="add", relation="kind_of")
    suites = {"small": small, "random": small | {"negatives": "random"}}
    suites["big"] = settings(source="big.txt", negatives="near", sample=2000, relation="filed_under")
    InProcess(tmp_path, suites=suites, models={"yes": {"provider": "baseline", "strategy": "always_true"}}).run()
    audit = entailbench.load_audit(tmp_path).query("check in ['trained_guessers', 'shortcut_baselines']")
    best = audit.finding.str.extract(r"scores ([\d.]+)%")[0].astype(float).groupby(audit.suite).max()
    assert max(best["small"], best["big"]) <= 58 and best["random"] > 75
    assert "warning" not in set(entailbench.load_audit(tmp_path).query("suite == 'small'").status)
    assert "branch=north" in set(entailbench.load_metrics(tmp_path).slice)


@pytest.mark.parametrize("negatives", ["random", "near"])
def test_families_choose_what_is_asked(negatives):
    source = read(catalogue(300), "a.txt")
    edges = build(source, families="edge", negatives=negatives)[0]
    assert len(edges) == edges.prompt.nunique() == 4 * len(source.edges)
    for families in (["negative"], ["edge", "negative"], ["transitivity", "inverse"]):
        assert set(build(source, families=families, negatives=negatives, sample=400)[0].family) == set(families)


def test_top_takes_a_list_and_each_branch_is_a_slice():
    source = read(catalogue(100), "a.txt")
    items, _ = build(source, top=["north", "west"])
    assert set(items.branch) == {"north", "west"}
    assert {"south", "east"}.isdisjoint(items.object)
    items, _ = build(read(APPLIANCES.read_bytes()), top=["home appliance"])
    assert set(items.query("subject == 'robot vacuum'").branch) == {"floor cleaner"}


def test_a_new_row_changes_few_near_questions():
    text = catalogue(1500)
    before, after = (
        set(build(read(text + more, "a.txt"), negatives="near", sample=2000)[0].question)
        for more in ("", "\nnorth > lanterns\nsouth > kettles")
    )
    assert len(before - after) < 0.05 * len(before)
