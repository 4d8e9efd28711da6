import pytest
from support.projects import baseline

from entailbench.asking.provider import Session, Shard
from entailbench.asking.registry import provider_of
from entailbench.asking.selection import positions_in_shard
from entailbench.core.errors import UserError
from entailbench.core.item import partial_item
from entailbench.core.sampling import groups_within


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


def accuracy(strategy, rows):
    items = list(map(partial_item, rows))
    shard = Shard("s", "all", items, lambda: items)
    exchanges = provider_of("m", baseline(strategy)).answer(shard, Session(None, None))
    return sum(f"ANSWER: {one.prompt.item.gold[0].upper()}\n" in one.reply.text for one in exchanges) / len(items)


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
def test_shards_hold_each_item_once(shards):
    assert [i for shard in range(shards) for i in positions_in_shard([None] * 11, range(11), shard, shards)] == list(
        range(11)
    )


def test_prior_finds_birth_years_that_give_the_answer_away():
    items = [item(n, "p", ["true", "false"][n % 2]) | {"subject": f"s{n + 30 - 60 * (n % 2)}"} for n in range(100, 300)]
    assert accuracy("prior", items) == 1


def test_words_finds_a_word_that_gives_the_answer_away_but_not_its_own_groups_answers():
    assert accuracy("words", [item(n, f"p{n % 2}", ["true", "false"][n % 2]) for n in range(200)]) == 1
    assert accuracy("words", [item(n, f"p{n // 4}", ["true", "false"][n // 4 % 2]) for n in range(800)]) < 0.56
