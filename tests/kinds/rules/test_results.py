"""A policy's amounts and categories: each answer is right, each misreading shows, and the report names it."""

import json
import random
import re
from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cache

import pytest
import yaml
from support import airline
from support.builds import saved
from support.policies import build, check
from support.projects import ROOT, Project, baseline
from support.readers import Reader, misreadings
from support.server import completion

import entailbench
from entailbench.core.errors import UserError
from entailbench.kinds.rules.policy import blame

TRAVEL = ROOT / "resources/travel"
HOTELS = [  # The sample's spreadsheet, written again by hand.
    (["Grade = junior", "Destination = home"], 90),
    (["Grade = junior", "Destination in [abroad, remote]", "Nights <= 3"], 140),
    (["Grade = junior", "Destination in [abroad, remote]", "Nights >= 4"], 120),
    (["Grade in [senior, director]", "Destination = home"], 130),
    (["Grade = senior", "Destination = abroad", "Nights < 7"], 190),
    (["Grade = senior", "Destination = abroad", "Nights >= 7"], 160),
    (["Grade = senior", "Destination = remote"], 175),
    (["Grade = director", "Destination in [abroad, remote]"], 260),
]
HEAD = """
categories: {tier: {says: "belongs to a {} member", values: [regular, silver, gold]}}
numbers: {bags: {says: "has {} bags", range: [0, 6]}, price: {says: "costs ${}", range: [0.00, 90.00]}}
dates: {booked: {says: "was made on {}", range: [2026-01-01, 2026-12-31]}, flies: {range: [2026-01-01, 2026-12-31]}}
"""


@cache
def policy_and_items(name):
    if name == "airline":
        source, policy = saved("airline.yaml", airline.POLICY) / "airline.yaml", yaml.safe_load(airline.POLICY)
    else:
        source, policy = TRAVEL, yaml.safe_load((TRAVEL / "policy.yaml").read_text())
        rows = [{"id": f"Nightly cap row {at}", "if": tests, "is": cap} for at, (tests, cap) in enumerate(HOTELS, 3)]
        policy["results"]["Nightly cap"]["first"] = rows
    return policy, entailbench.prepare({"kind": "rules", "source": source, "settings": "open_book"}, "s").items()


@pytest.mark.parametrize("name", ["airline", "travel"])
def test_each_gold_is_what_another_reader_gets_and_answers_are_spread(name):
    policy, items = policy_and_items(name)
    reader, golds, groups = Reader(policy), defaultdict(Counter), defaultdict(list)
    for item in items:
        case = json.loads(item.case)
        assert item.gold == [reader.answer(case, item.predicate)]
        assert entailbench.score(item, item.reference_reply).score == 1 and case.get("leaves", "z") >= case.get(
            "booked", ""
        )
        golds[item.predicate][item.gold[0]] += 1
        groups[item.group_id].append(case)
    assert set(golds) == {*policy["outcomes"], *policy["results"]}
    assert all(len(a.items() - b.items()) == 1 for a, b in groups.values())
    assert all(max(own.values()) <= 0.5 * own.total() for own in golds.values())
    assert {item.answer_type for item in items} == {"boolean", "number", *(["choice"] if name == "travel" else [])}


def test_nine_tenths_of_the_airlines_rules_are_stated():
    policy, stated = yaml.safe_load(airline.POLICY), [name for name in airline.COVERAGE.values() if name]
    rows = [row for result in policy["results"].values() for row in result.get("first", [])]
    assert set(stated) <= {*policy["results"], *(one["id"] for one in [*policy["rules"], *rows])}
    assert len(stated) >= 0.9 * len(airline.COVERAGE)


def random_case(policy, rng):
    case = {name: rng.choice(one["values"]) for name, one in policy["categories"].items()}
    case |= {name: rng.randint(*one["range"]) for name, one in policy["numbers"].items()}
    days = sorted(date(2026, 3, 1) + timedelta(rng.randrange(40)) for _ in policy.get("dates", ()))
    case |= dict(zip(policy.get("dates", ()), map(str, days), strict=True))
    return case | {name: rng.random() < 0.5 for name in policy["predicates"] if name not in policy["outcomes"]}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["airline", "travel"])
def test_a_planted_misreading_costs_marks_and_is_ranked_first(name):
    (policy, items), rng, first = policy_and_items(name), random.Random(0), Counter()
    rows, cases = (
        [{key: getattr(item, key) for key in blame.ITEM_FIELDS} for item in items],
        [json.loads(i.case) for i in items],
    )
    others = [
        (random_case(policy, rng), asked) for asked in [*policy["outcomes"], *policy["results"]] for _ in range(60)
    ]
    for kind, ids, misread in misreadings(policy):
        reader, run = Reader(misread), {"suite": "s", "model": "m", "mode": "cot", "setting": "open_book"}
        answers = [reader.answer(case, item.predicate) or "0" for case, item in zip(cases, items, strict=True)]
        scores = [
            run | {"item_id": i.item_id, "answer": [a], "score": float([a] == i.gold)}
            for i, a in zip(items, answers, strict=True)
        ]
        if all(row["score"] for row in scores):  # Then it must be no misreading at all.
            assert all(reader.answer(*one) == Reader(policy).answer(*one) for one in others), (kind, ids)
            continue
        best = max(
            (row for row in blame.suspects(rows, scores) if row["slice"].startswith("rule=")),
            key=lambda row: row["fit"],
        )
        first[kind, best["slice"].removeprefix("rule=") in ids] += 1
    print(name, sorted(first.items()))
    assert first.total() > 60 and sum(n for (_, is_first), n in first.items() if is_first) >= 0.9 * first.total()


@pytest.mark.slow
def test_the_report_names_the_misreading_and_counts_the_guesser_that_learns_from_cases(tmp_path, server):
    policy, items = policy_and_items("travel")
    reader = Reader(yaml.safe_load(yaml.safe_dump(policy, width=999).replace(" + mileage", "")))
    answers = {item.prompt: reader.answer(json.loads(item.case), item.predicate) for item in items}
    server.respond = lambda body: completion(f"ANSWER: {answers[body['messages'][0]['content']]}")
    suites = {"s": {"kind": "rules", "source": str(TRAVEL), "settings": ["open_book"]}}
    project = Project(tmp_path, suites=suites, models={"m": server.entry(), "prior": baseline("prior")})
    project.run()
    assert re.search(
        "m most likely misreads refund, as if “.*” lacked “\\+ mileage”", (tmp_path / "results/report.html").read_text()
    )
    guessed = project.table("shortcuts").trained_cases.mean()
    assert project.metric("prior").value < 0.35 < guessed < project.metric("m").value < 1
    assert project.metric("m", "shortcut_margin").value == pytest.approx(project.metric("m").value - guessed)
    assert "warning" not in set(entailbench.load_audit(tmp_path).status)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        *((one, "1200") for one in ("$1,200.00", "1200 dollars", "1200", "**1,200**.", "USD 1 200", "1.200,00 €")),
        *((one, "1200") for one in ("50 * 24 = $1,200", "1200 (24 bags at 50)", "1200, because 24 are extra")),
        *[("-$5.50", "-5.5"), ("12,5", "12.5"), ("zero", "0"), ("Two bags", "2"), ("0.00", "0"), ("15%", "15")],
        *((one, None) for one in ("1200 or 1300", "about 1200", "1.2k", "not 1200", "1200-1300", "twenty two", "lots")),
    ],
)
def test_an_amount_is_read_as_people_write_it(reply, answer):
    item = next(item for item in policy_and_items("travel")[1] if item.answer_type == "number")
    found = entailbench.score(item, f"It has 3 bags.\nANSWER: {reply}\nCONFIDENCE: 0.9\nREASONING_STEPS: 2")
    assert (found.answer, found.confidence) == (answer and [answer], 0.9)
    assert entailbench.score(item, json.dumps({"answer": float(item.gold[0]), "confidence": 1})).score == 1


def test_cents_are_exact_dates_come_in_order_and_a_value_may_be_a_word_like_none():
    results = """
results:
  tax: {says: "is taxed ${}", is: "round(price * 0.175, 2)"}
  wait: {is: flies - booked}
  perk: {first: [{if: tier = gold, is: lounge}, {if: [tier != regular, bags > price], is: unknown}, {is: none}]}
"""
    items = build(HEAD + results, answers="choice").items
    for item in items:
        case = json.loads(item.case)
        cents = (round(case["price"] * 100) * 175 + 500) // 1000
        days = (date.fromisoformat(case["flies"]) - date.fromisoformat(case["booked"])).days
        gold = {"tax": f"{cents / 100:g}", "wait": str(days)}.get(item.predicate, item.gold[0])
        assert item.gold == [gold] and days >= 0 and entailbench.score(item, f"ANSWER: {gold.upper()}").score == 1
    assert {item.gold[0] for item in items if item.predicate == "perk"} == {"lounge", "unknown", "none"}


@pytest.mark.parametrize(
    ("results", "message"),
    [
        (
            "{a: {first: [{if: bags > 2, is: 1}, {if: tier = gold, is: 2}]}}",
            "no row covers a case with tier = regular and bags = 0",
        ),
        (
            "{a: {first: [{if: bags > 2, is: 1}, {id: x, if: bags > 4, is: 2}, {is: 0}]}}",
            r"\(x\) can never apply: an earlier row",
        ),
        (
            "{a: {first: [{if: [bags > 2, bags < 1], is: 1}, {is: bags}]}}",
            "never apply: no case has bags > 2 and bags < 1",
        ),
        ("{a: {is: 'round(price / bags)'}}", "divides by bags, which is zero in a case with bags = 0"),
        ("{a: {first: [{if: bags = 0, is: 0}, {is: 'round(price / bags)'}]}}", None),
        ("{a: {first: [{if: [bags > 0, price / bags > 9], is: 1}, {is: 0}]}}", None),
    ],
)
def test_check_audits_results(results, message, caplog):
    check(f"{HEAD}results: {results}")
    assert re.search(message, "\n".join(caplog.messages)) if message else not caplog.messages


@pytest.mark.parametrize(
    ("results", "message"),
    [
        ("{a: {is: 50 * bgas}}", "bgas is not known; did you mean bags"),
        ("{a: {first: [{if: tier = glod, is: 1}, {is: 2}]}}", "tier has no glod; did you mean gold"),
        ("{a: {first: [{if: tier > gold, is: 1}, {is: 2}]}}", "gold is not known"),
        ("{a: {first: [{if: bags > 1, is: bgas}, {is: 2}]}}", "gives both a category .* did you mean bags"),
        ("{a: {is: booked + flies}}", "cannot be worked out for a date"),
        ("{a: {first: [{if: booked > 3, is: 1}, {is: 2}]}}", "a date cannot be compared so with a number"),
        ("{a: {is: b + 1}, b: {is: a * 2}}", "depends on itself"),
        ("{a: {first: [{if: a > 1, is: 1}, {is: 2}]}}", "depends on itself"),
        ("{a: {is: (bags * 3 + 1) / 3}}", "endless decimals, and needs `round`"),
        ("{bags: {is: 1}}", "in `numbers` too"),
        ("{a: {says: 'has {} points'}}", "needs one of `is`, `first`"),
    ],
)
def test_a_fault_in_a_result_is_named(results, message):
    with pytest.raises(UserError, match=message):
        check(f"{HEAD}results: {results}")
