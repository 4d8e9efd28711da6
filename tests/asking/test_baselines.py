import pytest
from support.shards import Part

from entailbench.core.errors import UserError
from entailbench.asking.baselines.strategies import baseline_replies
from entailbench.asking.selection import groups_within, shard_of


def item(number, predicate, gold):
    return {
        **{"item_id": str(number), "group_id": str(number // 4), "setting": "s", "answer_type": "boolean"},
        **{
            "subject": f"s{number}",
            "predicate": predicate,
            "object": f"o{number}",
            "gold": [gold],
            "stated": ["false"],
            "question": f"Does s{number} have {predicate}?",
        },
        **{"options": ["true", "false"], "spellings": ["TRUE", "FALSE"]},
    }


def accuracy(strategy, items):
    replies = baseline_replies(strategy, items, items, seed=0)
    return sum(f"ANSWER: {i['gold'][0].upper()}\n" in r.text for i, r in zip(items, replies, strict=True)) / len(items)


def test_prior_finds_a_predicate_that_gives_the_answer_away():
    assert accuracy("prior", [item(n, f"p{n % 2}", ["true", "false"][n % 2]) for n in range(200)]) == 1


def test_prior_cannot_see_its_own_groups_answers():
    items = [item(n, f"p{n // 4}", ["true", "false"][n // 4 % 2]) for n in range(800)]
    assert 0.44 < accuracy("prior", items) < 0.56


@pytest.mark.parametrize(
    ("strategy", "share"), [("oracle", 1), ("always_true", 0.25), ("always_false", 0.75), ("lookup", 0.75)]
)
def test_fixed_strategies(strategy, share):
    assert accuracy(strategy, [item(n, "p", "false" if n else "true") for n in range(4)]) == share


def test_a_limit_takes_whole_groups_and_says_when_none_fits():
    groups = [name for name in "abcdef" for _ in range(3)]
    assert len(groups_within(groups, 8, seed=0)) == 2
    assert groups_within(groups, 8, seed=0) < groups_within(groups, 12, seed=0)
    with pytest.raises(UserError, match="Raise it to 3"):
        groups_within(groups, 2, seed=0)


@pytest.mark.parametrize("shards", [1, 3, 7, 20])
def test_shards_hold_each_item_once(shards, tmp_path):
    prompts = Part(tmp_path, 11).folder / "prompts.parquet"
    assert [i for shard in range(shards) for i in shard_of(prompts, range(11), shard, shards)] == list(range(11))


def test_prior_finds_birth_years_that_give_the_answer_away():
    items = [item(n, "p", ["true", "false"][n % 2]) | {"subject": f"s{n + 30 - 60 * (n % 2)}"} for n in range(100, 300)]
    assert accuracy("prior", items) == 1


def test_words_finds_a_word_that_gives_the_answer_away_but_not_its_own_groups_answers():
    assert accuracy("words", [item(n, f"p{n % 2}", ["true", "false"][n % 2]) for n in range(200)]) == 1
    assert accuracy("words", [item(n, f"p{n // 4}", ["true", "false"][n // 4 % 2]) for n in range(800)]) < 0.56
