"""A generated suite as its users meet it: the config, `draw`, a source, and a run."""

import re
import subprocess
import sys

import pytest
from support.generated import groups_of, hermits_answer, ladder, parsed
from support.in_process import InProcess
from support.manual import blocks_of
from support.projects import ROOT, Project

import entailbench
from entailbench.kinds.generated.config import SKILLS
from entailbench.logic.bounded.horn import halves
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.owl.terms import ASSERTION_KINDS

KINSHIP = str(ROOT / "resources/kinship.ttl")


def test_a_larger_suite_keeps_the_items_of_a_smaller_one():
    small, large = ladder(skills=("cases", "chain"), levels=2, sample=7), ladder(levels=(2, 1), sample=8)
    assert len(small) == 2 * 4 * 3 and all(item in large for item in small)
    assert {item.part for item in large} == {"level1", "level2"} and {item.family for item in large} == set(SKILLS)
    assert {entailbench.score(item, item.reference_reply).score for item in large} == {1}


def test_draws_are_new_repeatable_and_even_and_start_no_java():
    script = """import entailbench, hashlib, sys
started = []
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.posix_spawn") and started.append(event))
bench = entailbench.prepare({"kind": "generated"})
items = [bench.draw(seed, level=1 + seed % 3) for seed in range(200)]
labels = [item.gold == ["true"] for item in items if item.answer_type == "boolean"]
assert len({item.context for item in items}) == 200 and 0.4 < sum(labels) / len(labels) < 0.6
assert not started and "jpype" not in sys.modules
print(hashlib.sha256(str([vars(item) for item in items]).encode()).hexdigest())"""
    runs = [subprocess.check_output([sys.executable, "-c", script], env={"PYTHONHASHSEED": seed}) for seed in "12"]
    assert runs[0] == runs[1]


def test_a_draw_is_one_question_in_every_setting():
    bench = entailbench.prepare({"kind": "generated", "levels": [1]})
    items = [bench.draw(seed=7, skill="cases", level=5, setting=name) for name in (None, "formal", "abstract")]
    assert [item.setting for item in items] == ["natural", "formal", "abstract"]
    assert len({(item.question_id, item.work, item.level, *item.gold) for item in items}) == 1 and items[0].level == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"skill": "case"}, "did you mean cases"),
        ({"level": 0}, "from 1 up"),
        ({"level": "3"}, "whole numbers"),
        ({"skill": "chain", "level": 10**9}, r"max_context_tokens: 100000`; use levels up to 1\d"),
        ({"setting": "turtle"}, "not a setting"),
    ],
)
def test_a_bad_draw_is_refused(arguments, message):
    with pytest.raises(entailbench.UserError, match=message):
        entailbench.prepare({"kind": "generated"}).draw(0, **arguments)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"levels": [3, 40]}, "level 40 of chain would pass `max_context_tokens"),
        ({"levels": [30], "skills": "cases", "max_context_tokens": 10**9}, "would pass `reasoner_seconds"),
        ({"source": KINSHIP, "skills": "cases"}, "not cases, as only problems with rules of their own"),
        ({"source": KINSHIP, "answers": "ternary", "levels": 1}, "no refuted questions"),
    ],
)
def test_what_cannot_be_built_is_refused_at_once(keys, message):
    with pytest.raises(entailbench.UserError, match=message):
        entailbench.prepare({"kind": "generated", **keys})


def check_worlds(hermit, source, **keys):
    """Has HermiT confirm each answer, and that each world is consistent with the source's whole TBox."""
    bench = entailbench.prepare({"kind": "generated", "source": str(source), "settings": "formal", **keys})
    whole = read_axioms([(source.name, source.read_bytes())]).for_contexts().ontology()
    tbox = whole.terms(whole.tbox)
    for item in bench.items():
        assert hermits_answer(hermit, item) == item.gold
        assert 2 ** (item.level - 1) < item.work <= 2 ** (item.level + 1) and 4 * len(item.proof) <= item.size
    for item, *_ in groups_of(bench.items()):
        rules = [axiom for axiom in parsed(item) if axiom.kind not in {*ASSERTION_KINDS, "DifferentIndividuals"}]
        assert hermit.consistent([*tbox, *parsed(item)]) and set(rules) <= {one for own in tbox for one in halves(own)}
    return bench


@pytest.mark.parametrize("answers", ["binary", "choice"])
def test_a_tbox_gives_the_rules_and_names_what_it_lacks(hermit, answers):
    bench = check_worlds(hermit, ROOT / "resources/kinship.ttl", levels=[2, 4], sample=10, answers=answers)
    assert {"chain", "closure"} <= {item.family for item in bench.items()}
    (lacking,) = (row.detail for row in bench.funnel["level2"] if row.warning)
    assert any(text.startswith("cases: only problems") for text in lacking)
    assert bench.draw(1, "chain", 3).level == 3
    with pytest.raises(entailbench.UserError, match="cannot support cases at level 3"):
        bench.draw(1, "cases", 3)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["orbench/family.owl", "ontologies/pizza/pizza.owl", "orbench/owl2bench-1.ttl"])
def test_hermit_agrees_on_worlds_from_real_tboxes(hermit, data, name):
    items = check_worlds(hermit, data / name, levels=[2, 3, 4], sample=10, answers="choice").items()
    assert len(items) >= 72 and {item.family for item in items} == set(SKILLS) - {"cases"}


def test_a_run_shows_where_a_bounded_reasoner_falls(tmp_path):
    suite = {"kind": "generated", "skills": ["chain", "cases"], "levels": [2, 5], "sample": 8, "settings": "natural"}
    models = {"eight": {"provider": "baseline", "strategy": "bounded", "steps": 8}}
    InProcess(tmp_path, suites={"ladder": suite}, models=models).run()
    metrics = entailbench.load_metrics(tmp_path).query("setting == answer_type == slice == 'all' and part != 'all'")
    figures = metrics.set_index(["metric", "part"])
    assert figures.value["accuracy"].to_dict() == {"level2": 1, "level5": 0.5}
    assert figures.value["group_accuracy"].to_dict() == {"level2": 1, "level5": 0}
    assert figures.n["group_accuracy"].tolist() == [4, 4]


def test_the_workflow_builds_the_items_of_prepare(tmp_path):
    suite = {"kind": "generated", "levels": [2], "sample": 4}
    Project(tmp_path, suites={"ladder": suite}).run("items")
    stored, items = entailbench.load_items(tmp_path, prompts=True), entailbench.prepare(suite, "ladder").items()
    for column in ("item_id", "prompt", "work", "formal_problem"):
        assert stored[column].tolist() == [getattr(item, column) for item in items]


def test_the_manual_shows_real_problems():
    bench, page = entailbench.prepare({"kind": "generated", "answers": "choice"}), ROOT / "docs/generated.md"
    draws = re.findall(r'`draw\((\d+), "(\w+)", (\d+)\)`', page.read_text())
    shown = [block.text.split() for block in blocks_of(page) if block.language == "text"]
    items = [bench.draw(int(seed), skill, int(level)) for seed, skill, level in draws]
    texts = [f"{one.context.split('Facts:')[0]} {one.question} {one.reference_reply.splitlines()[0]}" for one in items]
    assert len(items) == 2 and shown == [text.split() for text in texts]


def test_label_only_changes_only_how_a_label_is_asked_for():
    suite = {"kind": "generated", "skills": ["chain", "closure"], "levels": [1], "sample": 4}
    usual, short = (entailbench.prepare(suite | {"label_only": flag}).items() for flag in (False, True))
    for before, item in zip(usual, short, strict=True):
        assert (item.context, item.question, item.gold) == (before.context, before.question, before.gold)
        assert ("CONFIDENCE" in item.prompt) == (item.prompt == before.prompt) == (item.family == "closure")
        assert entailbench.score(item, item.reference_reply).score == 1
        if item.family == "chain":
            assert entailbench.score(item, "Hm. FINAL_ANSWER: TRUE").answer == ["true"]
    with pytest.raises(entailbench.UserError, match="label_only"):
        entailbench.prepare(suite | {"label_only": True, "answers": "ternary"})
