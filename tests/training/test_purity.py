"""The reward is a pure function: the same under threads, fork and spawn, as trainers call it."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from support.ontologies import document

import entailbench
from entailbench.core.item import Item
from entailbench.logic.hermit.reasoner import HermiT, OutOfTime
from entailbench.tasks import proof

# The union keeps the quick reasoner from being sure, so HermiT judges each proof that falls short.
ZOO = "SubClassOf(:Kid :Goat) SubClassOf(:Goat :Stock) SubClassOf(:Stock :Beast) "
ZOO += "SubClassOf(:Stock ObjectUnionOf(:Goat :Cow)) "
ZOO += " ".join(f"ClassAssertion(:Kid :k{n}) ObjectPropertyAssertion(:tends :ann :k{n})" for n in range(3))


@pytest.fixture(autouse=True)
def forget_grades(monkeypatch):
    """A remembered grade would spare HermiT the question."""
    monkeypatch.setattr(proof, "_grade_citations", proof._grade_citations.__wrapped__)


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    (path := tmp_path_factory.mktemp("zoo") / "zoo.ofn").write_text(document(ZOO))
    return path


@pytest.fixture(scope="module")
def calls(zoo):
    """Each item with a proof that cites everything, and with those that lack one statement."""
    suite = {"kind": "ontology", "source": zoo, "hops": 1, "sample": 12, "answers": "proof", "settings": "natural"}
    items = entailbench.prepare(suite | {"mirrors": False}).items()
    items = [item for item in items if item.statements]
    return [
        (
            item,
            f"ANSWER: {item.gold[0]}\nPROOF: {', '.join(str(n + 1) for n in range(len(item.statements)) if n != gap)}",
        )
        for item in items
        for gap in range(len(item.statements))
    ]


@pytest.mark.parametrize("method", ["threads", "fork", "spawn"])
def test_workers_give_the_scores_of_one_process(calls, method):
    expected = [entailbench.score(*call) for call in calls]  # This starts the HermiT that a fork inherits.
    assert {score.proof_valid for score in expected} == {0, 1}
    context = None if method == "threads" else multiprocessing.get_context(method)
    with ProcessPoolExecutor(2, context) if context else ThreadPoolExecutor(6) as pool:
        assert list(pool.map(entailbench.score, *zip(*calls * 3, strict=True), timeout=120)) == expected * 3
    assert [entailbench.score(*call) for call in calls] == expected


def test_a_proof_that_hermit_cannot_judge_earns_nothing_and_raises_nothing(calls, monkeypatch):
    def give_up(*_):
        raise OutOfTime

    monkeypatch.setattr(HermiT, "consistent", give_up)
    ungraded = [one for one in (entailbench.score(*call) for call in calls) if one.status != "ok"]
    assert ungraded and {(one.status, one.score) for one in ungraded} == {("ungraded", 0)}


def test_a_benchmark_pickles_and_draws_only_what_its_source_can_give(zoo):
    bench = entailbench.prepare({"kind": "generated", "source": zoo, "levels": [1, 6]})
    drawn = [bench.draw(seed) for seed in range(8)]
    assert all(isinstance(item, Item) for item in drawn) and ("chain", 6) not in {(i.family, i.level) for i in drawn}
    copy = pickle.loads(pickle.dumps(bench))
    assert [copy.draw(seed) for seed in reversed(range(8))] == drawn[::-1]


def test_suites_of_different_names_share_no_prompt():
    suite = {"kind": "generated", "levels": [1, 2], "sample": 8}
    train, test = (entailbench.prepare(suite, name) for name in ("train", "test"))
    assert {item.prompt for item in train.items()}.isdisjoint(item.prompt for item in test.items())
    assert train.draw(0).prompt != test.draw(0).prompt
