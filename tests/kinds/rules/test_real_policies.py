"""A policy's cases are ones that could occur, and its file is read as its owner meant it."""

import json
from collections import Counter, defaultdict
from itertools import product

import pytest
from support.in_process import InProcess
from support.projects import baseline

import entailbench
from entailbench.core.errors import UserError

TIERS, ROOMS = ["Bronze", "Silver", "Gold"], ["Single", "Double", "Suite"]
NIGHTS = {(tier, room): f"Gets{TIERS.index(tier) + ROOMS.index(room)}" for tier, room in product(TIERS, ROOMS)}
HEAD = """noun: order
numbers: {total: {says: "has {} gift cards", range: [0, 5000]}}
predicates: {A: is red, B: is big, C: is new, D: is rare, E: is soft, R: gets a refund}
outcomes: [R]
"""


def items_of(tmp_path, text, **keys):
    (tmp_path / "p.yaml").write_text(text if isinstance(text, str) else json.dumps(text))
    return entailbench.prepare({"kind": "rules", "source": tmp_path / "p.yaml", **keys}).items()


def table(*more):
    rules = [{"exclusive": TIERS}, {"exclusive": ROOMS}, *({"if": list(row), "then": n} for row, n in NIGHTS.items())]
    outcomes = sorted({*NIGHTS.values(), *(rule["then"] for rule in more)})
    predicates = {name: f"is {name.lower()}" for name in (*TIERS, *ROOMS, *outcomes)}
    return {"noun": "stay", "predicates": predicates, "outcomes": outcomes, "rules": [*rules, *more]}


def row_of(item):
    return tuple(name for name, holds in json.loads(item.case).items() if holds)


def test_a_no_comes_from_a_neighbouring_row_of_a_table(tmp_path):
    items, groups = items_of(tmp_path, table()), defaultdict(list)
    assert {item.setting for item in items} == {"open_book", "abstract"}
    for item in items:
        assert item.gold == [str(NIGHTS[row_of(item)] == item.predicate).lower()]
        groups[item.group_id].append(row_of(item))
    assert all(len({*own[0]} & {*own[-1]}) == 1 for own in map(sorted, groups.values()))
    assert {row_of(item) for item in items if item.gold == ["true"]} == set(NIGHTS)


def test_a_case_lacks_a_choice_only_for_the_rule_that_speaks_of_that(tmp_path):
    items = items_of(tmp_path, table({"id": "guest", "if": [f"not {tier}" for tier in TIERS], "then": "Pays"}))
    lacking = [item for item in items if row_of(item) not in NIGHTS]
    assert lacking and {(item.predicate, *item.gold) for item in lacking} == {("Pays", "true")}


@pytest.mark.parametrize("policy", [table(), HEAD + "rules: [{if: [A, total > 9], then: R}, {if: [B, C], then: R}]"])
def test_the_number_of_facts_says_nothing_of_a_ternary_answer(tmp_path, policy):
    sizes = defaultdict(Counter)
    for item in items_of(tmp_path, policy, answers="ternary"):
        sizes[item.gold[0]][len(json.loads(item.case))] += 1
    assert sizes["true"] == sizes["false"] == sizes["unknown"]


@pytest.mark.parametrize(
    "rule", ["{if: total >= 1,000, then: R}", "{if: [1,000 <= total], then: R}", "if: total >= 1,000\n    then: R"]
)
def test_a_figure_may_have_commas(tmp_path, rule):
    items = items_of(tmp_path, f"{HEAD}rules:\n  - {rule}")
    assert {(int(json.loads(item.case)["total"]), *item.gold) for item in items} == {(999, "false"), (1000, "true")}


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("[A, ! B]", "line 5: .* write `not`"),
        ("[A, !B]", "write `not`"),
        ('"!B"', "write `not`"),
        ("total <= 7000", "`total <= 7000`, which decides nothing, as total runs from 0 to 5000"),
    ],
)
def test_a_condition_that_would_be_misread_is_named(tmp_path, condition, message):
    with pytest.raises(UserError, match=message):
        items_of(tmp_path, f"{HEAD}rules: [{{if: {condition}, then: R}}]")


def test_wordings_can_be_read_in_one_way(tmp_path):
    text = HEAD.replace("is red", "is torn or wet").replace("is big", "is sealed and has a tag")
    prompts = "".join(
        item.prompt for item in items_of(tmp_path, text + "rules: [{if: [A, not B, total <= 1], then: R}]")
    )
    assert '- The order does not fit the description "is sealed and has a tag".' in prompts
    assert "if (it is torn or wet), it does not fit" in prompts and "at most 1 gift card." in prompts
    assert "not sealed" not in prompts and "not torn" not in prompts


def test_a_long_policy_gets_a_bounded_sample_from_all_of_its_length(tmp_path):
    names = [f"In{n}" for n in range(40)]
    rules = [{"id": str(n), "if": [names[n % 20], names[20 + n // 20]], "then": f"Out{n}"} for n in range(200)]
    outcomes = [rule["then"] for rule in rules]
    policy = {"predicates": {name: f"is {name}" for name in names + outcomes}, "outcomes": outcomes, "rules": rules}
    items = items_of(tmp_path, policy, settings="open_book")
    assert len(items) == 600 and len({item.predicate for item in items} & set(outcomes[-20:])) > 10


def test_a_decimal_comma_is_not_taken_for_thousands(tmp_path):
    with pytest.raises(UserError, match="plain figure"):
        items_of(tmp_path, f"{HEAD}rules:\n  - {{if: 'total >= 0,125', then: R}}")


def test_what_a_ternary_table_states_tells_no_yes_from_a_no_and_the_guessers_see_the_rest(tmp_path):
    chosen = defaultdict(set)
    for item in items_of(tmp_path, table(), answers="ternary"):
        chosen[item.gold[0]].add(len(row_of(item)))
    assert chosen == {"true": {2}, "false": {2}, "unknown": {1}}
    suite = {"kind": "rules", "source": "p.yaml", "answers": "ternary"}
    project = InProcess(tmp_path, suites={"s": suite}, models={"o": baseline("oracle")}).run()
    assert project.table("shortcuts").trained_boosted.mean() > 0.6
