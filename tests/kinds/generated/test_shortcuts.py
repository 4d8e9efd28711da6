"""No reasoner that ignores one thing answers the problems, and the audit would notice if one did."""

import random
from statistics import mean

import pytest
from support.generated import ladder
from support.in_process import InProcess
from support.projects import ROOT

import entailbench
from entailbench.audit.reasoners import careless_reasoners
from entailbench.guessers.reasoners import claims_found
from entailbench.kinds.generated import cases, decoys, drawn, searches
from entailbench.kinds.generated.weaving import Weave
from entailbench.logic.bounded.careless import Careless
from entailbench.logic.bounded.problems import FormalProblem
from entailbench.results.schemas import REASONERS

DEDUCTIVE = ("chain", "closure", "counting", "unnamed")


def scores(items):
    """Returns each reasoner's score, by answer type."""
    return {
        finding.answer_type: {line.split()[0]: float(line.split()[-1][:-1]) for line in finding.detail}
        for finding in careless_reasoners(items, items, {})
    }


def test_the_careless_reasoner_is_right_if_it_ignores_nothing():
    own = ladder(skills=DEDUCTIVE, levels=(2, 5), sample=20, settings="natural", answers="choice")
    source = str(ROOT / "resources/kinship.ttl")
    for item in [*own, *ladder(source=source, levels=3, sample=10, settings="natural", answers="choice")]:
        problem = FormalProblem.from_json(item.formal_problem)
        derived = Careless(problem.axioms, None).derived(problem.claims)
        assert [item.options[problem.claims.index(claim)] for claim in derived] == item.gold


@pytest.mark.parametrize(("answers", "chance"), [("choice", 20), ("binary", 50), ("ternary", 33.3)])
def test_every_reasoner_is_at_chance(answers, chance):
    found = scores(ladder(skills=DEDUCTIVE, levels=(1, 2, 3, 6), sample=27, settings="natural", answers=answers))
    on_sets = found.pop("set")
    (own,) = found.values()
    assert own.pop("connectivity") <= chance + 5 and max(on_sets.values()) <= 25
    assert own == dict.fromkeys(set(REASONERS) - {"connectivity"}, chance)


def test_a_search_that_stops_early_is_near_chance():
    bench = entailbench.prepare({"kind": "generated", "skills": "cases", "levels": range(3, 9), "answers": "choice"})
    problems = [(FormalProblem.from_json(item.formal_problem), item.work) for item in map(bench.draw, range(120))]
    lucky = mean(bool(claims_found(*problem)["stops_early"]) for problem in problems)
    assert lucky + (1 - lucky) / 5 <= 0.25


@pytest.mark.parametrize(
    ("guard", "reasoner"),
    [
        ("reversed_link", "ignores_direction"),
        ("bypass", "ignores_side_condition"),
        ("renamed", "ignores_property_name"),
    ],
)
def test_without_its_guard_a_reasoner_wins(monkeypatch, guard, reasoner):
    monkeypatch.setattr(decoys, guard, lambda *_: [])
    monkeypatch.setattr(decoys, "shortfall", lambda *_: -99)
    monkeypatch.setattr(drawn, "Weave", lambda *arguments: Weave(*arguments[:4]))  # Folded links are decoys too.
    suite = {"kind": "generated", "skills": "chain", "levels": 2, "sample": 100, "answers": "choice"}
    items = entailbench.prepare(suite | {"settings": "natural"}).items()
    assert scores(items)["choice"][reasoner] > 40
    assert [finding.status for finding in careless_reasoners(items, items, {})] == ["warning"]


def test_without_folding_and_decoys_connectivity_wins(monkeypatch):
    for guard in ("reversed_link", "renamed", "bypass"):
        monkeypatch.setattr(decoys, guard, lambda *_: [])
    monkeypatch.setattr(decoys, "shortfall", lambda *_: -99)
    suite = {"kind": "generated", "skills": "chain", "levels": 3, "sample": 200, "answers": "choice"}
    assert scores(entailbench.prepare(suite | {"settings": "natural"}).items())["choice"]["connectivity"] < 30
    monkeypatch.setattr(drawn, "Weave", lambda *arguments: Weave(*arguments[:4]))
    assert scores(entailbench.prepare(suite | {"settings": "natural"}).items())["choice"]["connectivity"] > 60


def test_a_searchs_marked_variables_are_in_equally_many_constraints():
    for family in searches.FAMILIES.values():
        search = cases._search(family(5), family(5).size + 10, 6, random.Random(0))
        assert len({sum(one in own for own in search.constraints.values()) for one in search.marked}) == 1


def test_belief_propagation_finds_most_answers_but_not_of_the_puzzles_that_are_kept():
    def share_found(draw):
        found = (draw(random.Random(seed)) for seed in range(100))
        return mean(one.likeliest() == one.marked[0] for one in found if one.is_sound)

    family = searches.colouring(4)
    assert share_found(lambda rng: searches.Search(family, 28, rng)) > 0.5
    assert 0.1 < share_found(lambda rng: cases._search(family, 28, 4, rng)) < 0.3


def test_a_model_is_judged_against_a_reasoner_that_wins(monkeypatch, tmp_path):
    monkeypatch.setattr(decoys, "reversed_link", lambda *_: [])
    suite = {"kind": "generated", "skills": "chain", "levels": 1, "sample": 50, "answers": "choice"}
    models = {"oracle": {"provider": "baseline", "strategy": "oracle"}}
    InProcess(tmp_path, suites={"ladder": suite}, models=models).run()
    margins = entailbench.load_metrics(tmp_path).query("metric == 'shortcut_margin' and slice == 'all'")
    assert max(margins.value) < 0.5  # Over a guess it would be 0.8.
    assert "careless_reasoners" in set(entailbench.load_audit(tmp_path).query("status == 'warning'").check)


def test_a_sources_links_are_guarded_too():
    keys = {"source": str(ROOT / "resources/kinship.ttl"), "skills": "chain", "settings": "natural"}
    found = scores(ladder(**keys, levels=(2, 3, 4), sample=30, answers="choice"))["choice"]
    assert {"ignores_direction", "ignores_property_name", "connectivity"} <= set(found) and max(found.values()) == 20
