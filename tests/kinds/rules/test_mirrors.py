"""Mirrors of a rule base's questions. Their answers are checked by brute force, from the abstract English."""

import re
from collections import Counter
from itertools import product

import pytest
from support.generated import groups_of
from support.in_process import InProcess

import entailbench

CHAOS = {"kind": "rules", "source": "resources/chaos"}


@pytest.fixture(scope="module")
def bench():
    return entailbench.prepare(CHAOS | {"mirrors": True, "sample": 600})


def literals(text):
    """Reads "is a, b and c", "is neither a nor b" or "is a and is not b"."""
    found = re.findall(r"(not )?\b([a-z][aeiou][lmnrs][bdgkpvz][aeiou][a-z])\b", text)
    return [(word, not denial and "neither" not in text) for denial, word in found]


def follows(item):
    """Decides a question about one thing by trying every assignment."""
    rules = [tuple(map(literals, rule)) for rule in re.findall(r"- If a thing (.+), then it (.+)\.", item.context)]
    facts = [
        one for line in re.findall(r"- [A-Z]\w{5}(?: in state \d+)? (is .+)\.", item.context) for one in literals(line)
    ]
    clues = re.findall(r"- (These two|Exactly one).*: it is (\w+); it is (\w+)\.", item.context)
    *given, claim = [one for part in re.split(r"[.,?]", item.question) for one in literals(part)]
    words = sorted({word for rule in rules for side in rule for word, _ in side})
    worlds = [{}]
    for word in words:
        worlds = [world | {word: value} for world, value in product(worlds, (True, False))]
        worlds = [
            world
            for world in worlds
            if all(world.get(name, value) == value for name, value in facts + given)
            and not any(
                all(world.get(n) == v for n, v in a) and any(world.get(n, v) != v for n, v in b) for a, b in rules
            )
        ]
    worlds = [world for world in worlds if all((world[a] == world[b]) == (sort == "These two") for sort, a, b in clues)]
    assert worlds
    return all(world[claim[0]] == claim[1] for world in worlds)


def test_mirrors_are_right_by_brute_force(bench):
    items = [item for item in bench.items() if item.setting == "abstract" and item.family in ("atomic", "multi_hop")]
    assert len(items) > 80 and [follows(item) for item in items] == [item.gold == ["true"] for item in items]


def test_a_group_has_one_question_the_same_words_and_both_answers(bench):
    groups = groups_of(item for item in bench.items() if item.setting != "closed_book")
    for group in groups:
        assert len({item.context for item in group}) == 4 and len({item.question for item in group}) == 1
        assert len({tuple(sorted(re.findall(r"\w+", item.context))) for item in group}) == 1
        assert Counter(item.gold[0] for item in group) == {"true": 2, "false": 2}
    assert len({group[0].family for group in groups}) == 6
    counted = sum(row.number for row in bench.funnel["all"] if row.step.endswith(" questions"))
    assert 594 < len({item.question_id for item in bench.items()}) == counted <= 600
    assert any("could not be mirrored" in row.step and row.detail for row in bench.funnel["all"])


@pytest.mark.parametrize("setting", ["open_book", "abstract"])
def test_the_order_of_the_made_up_words_gives_no_hint(setting):
    items = entailbench.prepare(CHAOS | {"mirrors": True, "settings": setting}).items()
    common = Counter(word for item in items for word in set(re.findall(r"\w+", item.context)))
    orders = [[word for word in re.findall(r"[a-z]{6}\b", item.context) if 0 < common[word] <= 8] for item in items]
    right = [
        (order[0] == order[2]) == (item.gold == ["true"])
        for item, order in zip(items, orders, strict=True)
        if len(order) == 4
    ]
    assert len(right) > 800 and 0.44 < sum(right) / len(right) < 0.56


def test_a_suite_with_only_a_source_gets_what_init_used_to_write():
    written = entailbench.prepare(
        CHAOS | {"sample": 60, "mirrors": True, "stable": True, "explain_labels": True}
    ).items()
    assert entailbench.prepare(CHAOS | {"sample": 60}).items() == written
    assert all("NO means" in item.prompt for item in written if not item.turn)
    for key in ("stable", "explain_labels"):
        with pytest.raises(entailbench.UserError, match=f"{key} can no longer be false; remove the key"):
            entailbench.prepare(CHAOS | {key: False})


@pytest.mark.parametrize(
    "keys",
    [
        {"settings": "closed_book"},
        {"families": "dialogue"},
        {"settings": "open_book", "families": ["atomic", "dialogue"]},
    ],
)
def test_keys_that_need_plain_questions_turn_mirrors_off(keys):
    items = entailbench.prepare(CHAOS | {"sample": 30} | keys).items()
    assert "dialogue" in {item.family for item in items} and not any(
        "mirrored" in (item.slices or ()) for item in items
    )


@pytest.mark.parametrize("settings", [["open_book"], ["closed_book", "abstract"]])
def test_mirrors_are_not_taken_for_contradictions(tmp_path, settings):
    models = {name: {"provider": "baseline", "strategy": name} for name in ("oracle", "always_true")}
    InProcess(
        tmp_path, suites={"c": CHAOS | {"mirrors": True, "sample": 90, "settings": settings}}, models=models
    ).run()
    metrics = entailbench.load_metrics(tmp_path).query("setting == answer_type == slice == 'all'")
    assert metrics.query("metric == 'group_accuracy'").set_index("model").value.to_dict() == {
        "oracle": 1,
        "always_true": 0,
    }
    assert metrics.query("metric == 'flip_rate' and model == 'oracle'").value.tolist() == [0] * (len(settings) - 1)
