"""What the default build of the chaos base holds, and that no shortcut wins on it."""

import math
import re
from collections import Counter, defaultdict
from itertools import pairwise

import pytest
from scipy.stats import binomtest
from support.projects import baseline
from support.rule_bases import CHAOS, build, merged

from entailbench.answers.verdicts import read_verdict
from entailbench.asking.provider import Session, Shard
from entailbench.asking.registry import provider_of

FAMILIES = {"atomic", "multi_hop", "analogy", "counterfactual", "bias", "dialogue", "compositional"}


def by(items, key):
    found = defaultdict(list)
    for item in items:
        found[getattr(item, key)].append(item)
    return found


@pytest.fixture(scope="module")
def closed(chaos):
    return by(chaos, "setting")["closed_book"]


def test_each_setting_is_as_large_as_the_paper_and_balanced(chaos):
    for items in by(chaos, "setting").values():
        assert len({(item.context, item.question) for item in items}) >= 621
        assert set(by(items, "family")) == FAMILIES
        for own in by(items, "family").values():
            assert len({item.logical_form for item in own}) >= 50
            assert 0.45 <= sum(item.gold == ["true"] for item in own) / len(own) <= 0.55
        dialogues = by(by(items, "family")["dialogue"], "dialogue_id").values()
        assert len(dialogues) >= 49 and {len(turns) for turns in dialogues} == {3, 4, 5, 6}
        assert all([turn.turn for turn in turns] == list(range(len(turns))) for turns in dialogues)
    assert len({item.item_id for item in chaos}) == len(chaos)


def test_the_families_have_their_traps_and_labels(closed):
    families = by(closed, "family")
    assert set(by(families["bias"], "bias")) == set(merged(CHAOS)["misconceptions"]) and len(by(closed, "bias")) == 7
    tags = Counter((item.family, tag, item.gold[0]) for item in closed for tag in item.tags.split())
    assert tags["multi_hop", "converse", "false"] >= 15 and not tags["multi_hop", "converse", "true"]
    assert min(tags["analogy", "analogy", "true"], tags["analogy", "non_analogy", "false"]) >= 50
    assert all(item.depth >= 2 for item in families["multi_hop"] if item.gold == ["true"])
    assert all(len(item.skills) >= 2 for item in families["compositional"])


def test_no_prompt_has_two_answers(chaos):
    answers = defaultdict(set)
    for item in (item for item in chaos if not item.turn):
        answers[item.prompt].add(item.gold[0])
    assert {len(found) for found in answers.values()} == {1}


def test_the_abstract_setting_uses_no_word_from_chaos_theory(chaos):
    tree = merged(CHAOS)
    text = " ".join(item.context + item.question for item in by(chaos, "setting")["abstract"])
    names = [entity["name"] for entity in tree["entities"].values()]
    names += [wording for key in ("predicates", "cues") for own in tree[key].values() for wording in own]
    words = {word for name in names for word in re.findall(r"\w{6,}", name.lower())}
    assert len(words) > 50 and not words & set(re.findall(r"\w+", text.lower())) and " = " not in text


def assert_at_chance(items, guesses):
    """Asserts that the guesses beat a coin in none of the 21 pairs of family and setting (one-sided, 5% in all)."""
    right = defaultdict(list)
    for item, guess in zip(items, guesses, strict=True):
        right[item.family, item.setting].append(guess == item.gold)
    chances = {key: binomtest(sum(own), len(own), alternative="greater").pvalue for key, own in right.items()}
    assert len(chances) == 21 and {key for key, chance in chances.items() if chance < 0.05 / 21} == set()


@pytest.mark.parametrize("strategy", ["always_true", "always_false", "random", "prior", "lookup"])
def test_no_baseline_is_above_chance_in_any_family(chaos, strategy, tmp_path):
    shard, session = Shard("s", "all", chaos, lambda: chaos), Session(tmp_path, tmp_path / "server.log")
    guesses = [read_verdict(one.reply.text) for one in provider_of("m", baseline(strategy)).answer(shard, session)]
    assert all(guesses)
    assert_at_chance(chaos, guesses)


def test_a_guesser_that_learns_from_the_questions_words_is_at_chance(chaos):
    def cues(item):
        words = re.findall(r"\w+", item.question.lower())
        return [(item.family, item.setting, *cue) for cue in {*zip(words), *pairwise(words)}]

    everyone = Counter((cue, item.gold[0]) for item in chaos for cue in cues(item))
    guesses = {}
    for group in by(chaos, "group_id").values():
        own = Counter((cue, item.gold[0]) for item in group for cue in cues(item))
        for item in group:
            odds = [[everyone[c, label] - own[c, label] + 1 for label in ("true", "false")] for c in cues(item)]
            guesses[item.item_id] = ["true" if sum(math.log(yes / no) for yes, no in odds) > 0 else "false"]
    assert_at_chance(chaos, [guesses[item.item_id] for item in chaos])


def test_a_guesser_that_learns_from_the_shape_of_the_facts_is_at_chance(chaos):
    def shape(item):
        facts = item.context.partition("Facts:")[2]
        return item.setting, *re.findall(r"\b(?:not|neither|nor|and|both|one)\b|[,\n]", facts)

    everyone = Counter((shape(item), item.gold[0]) for item in chaos)
    guesses = {}
    for group in by(chaos, "group_id").values():
        others = everyone - Counter((shape(item), item.gold[0]) for item in group)
        guesses |= {one.item_id: [max("true", "false", key=lambda g: others[shape(one), g])] for one in group}
    assert_at_chance(chaos, [guesses[item.item_id] for item in chaos])


def test_a_guesser_that_knows_one_family_is_not_taken_for_chance(chaos):
    with pytest.raises(AssertionError):
        assert_at_chance(chaos, [item.gold if item.family == "bias" else ["true"] for item in chaos])


def test_a_smaller_sample_is_a_subset_and_another_seed_draws_other_questions(chaos_base, chaos):
    small = build(chaos_base, sample=40)
    assert 35 * 3 <= len(small) <= 40 * 3 and all(item in chaos for item in small)
    assert len(by(small, "group_id").keys() & by(build(chaos_base, 1, sample=40), "group_id").keys()) < 3
