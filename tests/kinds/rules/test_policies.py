import copy
import json
import random
import re
from collections import defaultdict
from itertools import combinations, product

import pandas as pd
import pytest
import yaml
from support.browser import choose, opened
from support.policies import build, check, decide, every_case, random_policy
from support.projects import ROOT, Project
from support.rule_bases import rule_base
from support.server import completion

import entailbench
from entailbench.core.errors import UserError

REFUNDS = re.search(r"(?s)```yaml\n(noun: order.*?)```", (ROOT / "docs/policies.md").read_text())[1]
LEAVE = ROOT / "resources/leave.yaml"


def mutants(tree):
    """Yields each test of a condition, with copies of the condition in which it is always true and always false."""
    if isinstance(tree, str):
        yield tree, {"all": []}, {"any": []}
        return
    word, parts = ("all", tree) if isinstance(tree, list) else next(iter(tree.items()))
    for at, part in enumerate(parts):
        for test, *changed in mutants(part):
            yield test, *({word: [*parts[:at], one, *parts[at + 1 :]]} for one in changed)


@pytest.mark.parametrize("seed", range(12))
def test_gold_equals_brute_force_and_every_condition_that_can_decide_does(seed):
    policy = random_policy(random.Random(seed))
    items, cases = (part := build(policy)).items, every_case(policy)
    idle = " ".join(text for row in part.funnel.rows if "no change of one input" in row.step for text in row.detail)
    asked = [(json.loads(item.case), item.predicate, item.gold == ["true"]) for item in items]
    assert all(decide(policy, case)[outcome] == gold for case, outcome, gold in asked)
    right = [decide(policy, case) for case in cases]

    def has_partner(case, outcome):
        near = (own for own in right if len(case.items() - own.items()) == 1)
        return len({own[outcome] for own in (decide(policy, case), *near)}) == 2

    for at, rule in enumerate(policy["rules"]):
        tests = [(key, *one) for key in ("if", "unless") if key in rule for one in mutants(rule[key])]
        for key, test, *changed in tests:
            misread = [copy.deepcopy(policy) for _ in changed]
            for other, condition in zip(misread, changed, strict=True):
                other["rules"][at][key] = condition
            outcome = rule["then"]
            pairs = zip(cases, right, strict=True)
            decided = [
                case for case, own in pairs if any(decide(one, case)[outcome] != own[outcome] for one in misread)
            ]
            if any(has_partner(case, outcome) for case in decided):
                assert any(decide(one, case)[name] != gold for one in misread for case, name, gold in asked), (
                    rule,
                    test,
                )
            elif decided:  # No group can hold such a case, and the build must say so.
                assert f"{rule['id']}: " in idle


@pytest.mark.parametrize("seed", range(5))
def test_a_missing_fact_gives_unknown_only_if_it_matters(seed):
    policy, groups = random_policy(random.Random(seed)), defaultdict(list)
    right = [decide(policy, case) for case in every_case(policy)]
    for item in build(policy, answers="ternary", sample=90).items:
        case = json.loads(item.case)
        possible = {values[item.predicate] for values in right if case.items() <= values.items()}
        assert item.gold == ["unknown" if len(possible) > 1 else str(possible.pop()).lower()]
        groups[item.group_id].append((case, item.gold[0]))
    assert any(len(case) < 6 and gold != "unknown" for own in groups.values() for case, gold in own)
    for own in groups.values():
        assert sorted(gold for _, gold in own) == ["false", "true", "unknown"]
        differing = {name for (a, _), (b, _) in combinations(own, 2) for name in a if b.get(name, a[name]) != a[name]}
        assert len(differing) == 1


def test_the_manuals_policy_is_worded_and_asked_on_both_sides_of_its_threshold():
    items = build(REFUNDS, settings=["open_book", "abstract"]).items
    at_threshold = [item for item in items if "threshold=in-time: days <= 14" in item.slices and item.varied == "days"]
    assert {(json.loads(item.case)["days"], item.gold[0]) for item in at_threshold} == {(14, "true"), (15, "false")}
    first = "1. An order qualifies for a refund if it was delivered at most 14 days ago and it is unused, unless it was"
    assert first in items[0].prompt and items[0].question == "Does the order qualify for a refund?"
    assert at_threshold[0].rule_ids == ["in-time"]
    assert not re.search("order|refund|days|sale|in-time", items[-1].context + items[-1].question)
    assert len({(item.item_id.split("/")[3], item.gold[0]) for item in items}) == 4


def test_cents_signs_and_limits_on_inputs():
    policy = """
numbers: {price: {says: "costs ${}", range: [0, 50]}, boxes: {says: "fills {} boxes", range: [1, 2]}}
predicates: {Gold: is gold, Silver: is silver, Free: ships free}
outcomes: Free
rules:
  - {if: {any: [9.99 < price <= 20, Gold, [Silver, boxes = 1]]}, then: Free}
  - {exclusive: [Gold, Silver]}
"""
    items = build(policy).items
    cases = [json.loads(item.case) for item in items]
    assert {9.99, 10, 20, 20.01} <= {case["price"] for case in cases}
    assert not any(case["Gold"] and case["Silver"] for case in cases)
    assert "(it costs more than $9.99 and it costs at most $20), it is gold or" in items[0].context
    assert "it fills exactly 1 box)" in items[0].context


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("{id: x, if: day <= 3, then: Refund}", r"rule 3 \(x\), `if` has `day <= 3`.* did you mean days"),
        ("{if: {any: [Sale, Falty]}, then: Refund}", r"rule 3, `if`.any names Falty.* did you mean Faulty"),
        ("{if: {or: [Sale, Wrong]}, then: Refund}", "Write `any`"),
        ("{if: Sale or Wrong, then: Refund}", r"write `\{any"),
        ("{if: days, then: Refund}", "Compare it"),
        ("{if: days < two weeks, then: Refund}", "plain figure"),
        ("{if: Wrong, then: Refund, unless: [Sale, Unused]}", "if each entry is an exception"),
        ("{if: Wrong, then: Refund, unles: Sale}", r"rule 3: unles is not a setting; did you mean unless"),
        ("{id: in-time, if: Wrong, then: Refund}", r"same id as \S*policy.yaml: rule 1"),
        ("{if: Wrong, then: days > 3}", "Only a predicate"),
        ("{if: Sale, then: not Refund}", r"a case with (Faulty and Sale|Wrong and Sale) gets Refund by our-fault"),
        ("{if: [Sale, not Refund], then: Refund}", r"Refund depends on its own denial.* a case with Sale"),
    ],
)
def test_an_error_names_the_rule_and_the_fix(rules, message):
    with pytest.raises(UserError, match=message):
        check(f"{REFUNDS}  - {rules}")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            "{if: [days > 30, Sale, days < 20], then: Refund}",
            "rule 3 can never apply: no case has days > 30 and days < 20",
        ),
        ("{if: days > 90, then: Refund}", "no case has days > 90, as days runs from 0 to 90"),
        (
            "{if: [Faulty, Sale], then: Refund}",
            "rule 3 is redundant.* a case with Faulty and Sale gets Refund by our-fault",
        ),
    ],
)
def test_check_warns_of_rules_that_do_nothing(rules, message, caplog):
    assert check(REFUNDS) == "5 inputs, 2 rules and 1 outcome" and not caplog.messages
    check(f"{REFUNDS}  - {rules}")
    assert len(caplog.messages) == 1 + ("days > 90" in rules) and re.search(message, caplog.messages[-1])


def test_entities_are_worked_examples():
    example = (
        REFUNDS + "entities: {first: {facts: {days: DAYS, Unused: yes, Sale: no, Faulty: no, Wrong: no, Refund: yes}}}"
    )
    check(example.replace("DAYS", "14"))
    with pytest.raises(UserError, match=r"entities\.first is Refund, but the rules say otherwise"):
        check(example.replace("DAYS", "15"))


def test_a_rule_base_without_outcomes_may_use_the_language_and_is_checked_for_clashes(caplog):
    text = """
predicates: {Late: is late, Torn: is torn, Gift: is a gift, Back: goes back, Kept: is kept}
rules: [{if: {any: [Late, Torn]}, then: Back, unless: Kept}, {if: [Gift, not Kept], then: not Back}]
entities: {a: {facts: [Late, not Gift]}}
"""
    expanded = "[{if: [Late, not Kept], then: Back}, {if: [Torn, not Kept], then: Back}, "
    expanded += "{if: [Gift, not Kept], then: not Back}]"
    assert rule_base(text).rules == rule_base(re.sub("(?<=rules: ).*", expanded, text)).rules
    with pytest.raises(UserError, match="yields no question"):  # One entity is too few for a pair.
        check(text)
    assert "clash: a case with Late, not Kept and Gift gets Back by the first and not Back" in caplog.messages[0]
    with pytest.raises(UserError, match=r"cannot be ternary, as only a policy.* `outcomes`"):
        check(text, answers="ternary")


def misread(old, new):
    assert old in LEAVE.read_text()
    return yaml.safe_load(LEAVE.read_text().replace(old, new))


@pytest.mark.slow
def test_the_report_puts_the_misread_rule_first(tmp_path, server):
    (tmp_path / "handbook.md").write_text("Leave is <b>granted</b> for $5 {as} follows.\r\n")
    own = {"kind": "rules", "source": str(LEAVE), "settings": ["open_book"]}
    suites = {
        "careless": own,
        "strict": own | {"answers": "ternary"},
        "both": own | {"text": str(tmp_path / "handbook.md")},
    }
    readings = {
        "careless": misread("then: Sick, unless: Warning", "then: Sick"),
        "strict": misread("days <= 10", "days < 10"),
        "both": misread("then: Review, unless: Cover", "then: Review"),
    }
    answers, inputs = {}, dict.fromkeys(list(readings["both"]["predicates"])[:10], (False, True))
    inputs |= {"months": (0, 6, 12, 37, 60), "days": (1, 4, 6, 10, 11, 21, 26, 30)}
    for name, reading in readings.items():
        for item in entailbench.prepare(suites[name], name=name).items():
            case = json.loads(item.case)
            missing = [key for key in inputs if key not in case]
            fillings = (dict(zip(missing, one, strict=True)) for one in product(*map(inputs.get, missing)))
            found = {decide(reading, case | more)[item.predicate] for more in fillings}
            label = "UNKNOWN" if len(found) > 1 else str(found.pop())
            answers["m", item.prompt] = label
            answers["other", item.prompt] = label if name == "both" else item.gold[0]
    server.respond = lambda body: completion(f"ANSWER: {answers[body['model'], body['messages'][0]['content']]}")
    models = {"m": server.entry(model="m"), "other": server.entry(model="other")}
    Project(tmp_path, suites=suites, models=models).run()
    page = (tmp_path / "results/report.html").read_text()
    tops = re.findall(r"(?s)Accuracy by rule.*?<tbody>.*?<t[hd][^>]*>\s*([\w-]+)", page)
    assert sorted(set(tops)) == ["manager-away", "short-holiday", "short-illness"]
    assert "m most likely misreads short-illness, as if it lacked the exception “Warning”" in page
    assert "m most likely misreads short-holiday, as if “days &lt;= 10” were “days &lt; 10”" in page
    assert set(re.findall(r"Every model disputes ([^.]*)\.", page)) == {"manager-away"}
    assert "are not proved to match them" in page and "<b>granted" not in page
    items = entailbench.load_items(tmp_path, suite="both", prompts=True)
    assert items.prompt.str.contains(
        "Policy:\nLeave is <b>granted</b> for $5 {as} follows.\n\nCase:", regex=False
    ).all()
    found = pd.read_parquet(tmp_path / "results/kinds/rules/suspects.parquet").query("suite == 'careless'")
    assert found.query("fit == 1").slice.tolist() == ["rule=short-illness"]
    wrong = pd.read_parquet(tmp_path / "results/scores.parquet").query("suite == 'both' and model == 'm' and score < 1")
    of_rule = items.item_id[items.rule_ids.map(lambda rules: "manager-away" in rules)]
    with opened(tmp_path / "results/report.html") as page:
        page.click("nav a:text-is('both')")
        page.locator("#suite-both tr:has(th:text-is('manager-away'))").get_by_text("all failing cases").first.click()
        page.wait_for_selector("#explorer h2:focus")
        assert choose(page) == wrong.item_id.isin(of_rule).sum() > 1


def test_a_rule_base_past_the_limits_is_refused():
    tree = {"predicates": {f"P{n}": f"is of type {n}" for n in range(90)}, "entities": {"a": {"facts": ["P0"]}}}
    with pytest.raises(UserError, match=r"4,005 rules with one conclusion each\. The limits"):
        check(tree | {"rules": [{"exclusive": list(tree["predicates"])}]})
