"""The curriculum finds a model's level, and `draw_many` gives what `draw` does."""

import pickle
import random
from statistics import mean

import pytest
from support.projects import ROOT

import entailbench
from entailbench.training import Curriculum, trl, verl


@pytest.mark.parametrize("answers", ["binary", "choice"])
def test_each_skill_rests_where_a_guessing_model_breaks(answers):
    breaks, rng = {"chain": 2.5, "unnamed": 4.5}, random.Random(0)
    suite = {"kind": "generated", "skills": list(breaks), "levels": range(1, 8), "answers": answers}
    curriculum, seen = Curriculum(entailbench.prepare(suite), pace=0.3), {skill: [] for skill in breaks}
    assert curriculum.levels == {"chain": 1, "unnamed": 1}
    for seed in range(400):
        item = curriculum.draw(seed)
        is_right = item.level < breaks[item.family] or rng.random() < item.chance
        curriculum.record(item.family, float(is_right), item.chance)
        seen[item.family].append(item.level)
    assert {skill: mean(levels[-100:]) for skill, levels in seen.items()} == pytest.approx(breaks, abs=0.4)
    assert pickle.loads(pickle.dumps(curriculum)).draw(0) == curriculum.draw(0)


def test_it_keeps_to_the_levels_that_a_source_reaches():
    suite = {"kind": "generated", "source": ROOT / "resources/kinship.ttl", "levels": [2, 4]}
    curriculum = Curriculum(entailbench.prepare(suite), pace=1)
    for _ in range(9):
        for skill in curriculum.levels:
            curriculum.record(skill, 1.0)
    assert curriculum.levels == {"chain": 4, "closure": 4, "unnamed": 2}
    assert {curriculum.draw(seed).level for seed in range(8)} == {2, 4}


def test_a_fixed_suite_has_no_curriculum():
    with pytest.raises(entailbench.UserError, match="has no levels"):
        Curriculum(entailbench.prepare({"kind": "rules", "source": ROOT / "resources/chaos", "sample": 8}))


def test_many_draws_are_the_single_ones_and_rows_say_what_they_are():
    bench = entailbench.prepare({"kind": "generated", "levels": [1, 2], "answers": "choice"})
    items = [bench.draw(seed, level=2) for seed in range(7)]
    assert bench.draw_many(7, level=2, cores=2) == bench.draw_many(range(7), level=2, cores=1) == items
    assert bench.draw_many([]) == []
    with pytest.raises(entailbench.UserError, match="not a skill"):
        bench.draw_many(4, "chains", cores=2)
    expected = [(item.family, 2, item.structure) for item in items]
    for rows in (trl.rows(items), [row["extra_info"] for row in verl.rows(items)]):
        assert [(row["skill"], row["level"], row["structure"]) for row in rows] == expected
