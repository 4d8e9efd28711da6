"""Every answer, against brute force over all truth assignments."""

import json
import random
import re
from dataclasses import replace
from functools import cache

import pytest
import yaml
from support.rule_bases import (
    CHAOS,
    BruteForce,
    atoms,
    build,
    holds,
    merged,
    obeys,
    outcomes,
    random_tree,
    rule_base,
    worlds,
)

from entailbench.kinds.rules.vocabulary import abstract_vocabulary


def literals(phrase):
    """Reads "is a and b", "is neither a nor b" and "is a and is not b"."""
    found = re.findall(r"\b(not )?(?!(?:is|not|and|nor|neither)\b)(\w+)", phrase)
    return {word: not denial and "neither" not in phrase for denial, word in found}


@cache
def allowed_by(rules, words):
    pairs = [re.fullmatch(r"If a thing (.*), then it (.*)\.", rule).groups() for rule in rules]
    pairs = [(literals(first).items(), literals(second).items()) for first, second in pairs]
    return [w for w in worlds(words) if all(then <= w.items() for given, then in pairs if given <= w.items())]


def answer_from_the_text(item, base, words):
    """Reads the English of an abstract context back, and tries every assignment against it."""
    form = json.loads(item.form)
    word = {name: wordings[0].removeprefix("is ") for name, wordings in words.wordings.items()}
    lines = re.findall(r"^- (.*)", item.context, re.M)
    lawful = allowed_by(
        tuple(line for line in lines if line.startswith("If ")), tuple(word[p] for p in base.predicates)
    )

    def possible(case):
        found = lawful
        name = case and f"{words.entities[base.cases[case].entity]} {words.regimes[case]}".strip()
        for line in () if form["is_inference"] else lines:
            if fact := re.fullmatch(rf"{name} (is .*)\.", line):
                found = [world for world in found if literals(fact[1]).items() <= world.items()]
            elif clue := re.fullmatch(rf"(These|Exactly) .* of {name}: it is (\w+); it is (\w+)\.", line):
                found = [world for world in found if (world[clue[2]] == world[clue[3]]) == (clue[1] == "These")]
        named = [{predicate: world[word[predicate]] for predicate in base.predicates} for world in found]
        given = [fact for fact in form["given"] if atoms(fact)[0][1] == case and atoms(fact)[0][2] in base.predicates]
        return [world for world in named if all(holds(fact, {case: world}) for fact in given)]

    found = outcomes(form["claim"], possible)
    assert len(found) == 1 or (found and form["is_inference"]), item.item_id
    return found == {True}


def check(brute, base, items):
    """Asserts that each item's answer, and its countermodel if it has one, agree with brute force."""
    words = abstract_vocabulary(base, 0)
    for item in items:
        is_yes, form = item.gold == ["true"], json.loads(item.form)
        assert brute.gold(item) == is_yes, item.item_id
        if item.setting == "abstract":
            assert answer_from_the_text(item, base, words) == is_yes, item.item_id
        if form["is_inference"] and not is_yes:
            world = {re.sub(r"~|\(.*", "", text): text[0] != "~" for text in item.countermodel}
            case = atoms(form["claim"])[0][1]
            assert obeys(world, brute.rules) and not holds(form["claim"], {case: world})
            assert all(holds(fact, {case: world}) for fact in form["given"] if atoms(fact)[0][1] == case)
        else:
            assert item.proof and item.explanation
        for _, case, predicate in atoms(form["claim"]):
            assert brute.tables.get(case, {}).get(predicate) != "disputed"


@pytest.fixture(scope="module")
def chaos_by_brute_force():
    return BruteForce(merged(CHAOS))


def test_every_answer_on_the_chaos_base_is_right(chaos_by_brute_force, chaos_base, chaos):
    check(chaos_by_brute_force, chaos_base, chaos)


@pytest.mark.parametrize("seed", range(12))
def test_every_answer_on_a_random_rule_base_is_right(seed):
    tree = random_tree(random.Random(seed))
    base = rule_base(yaml.safe_dump(tree))
    items = build(base, sample=70)
    assert len({item.family for item in items}) >= 5
    check(BruteForce(tree), base, items)


def test_the_check_notices_a_wrong_answer(chaos_by_brute_force, chaos_base, chaos):
    for item in chaos[::400]:
        wrong = replace(item, gold=["false" if item.gold == ["true"] else "true"])
        with pytest.raises(AssertionError):
            check(chaos_by_brute_force, chaos_base, [wrong])
