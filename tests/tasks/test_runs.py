"""The tasks that ask for evidence go through the workflow: rounds, schemas, the report, the export and `check`."""

import html
import json
import random
import re

import pytest
from support.browser import choose, opened
from support.in_process import InProcess
from support.planted_errors import with_error
from support.projects import ROOT, baseline
from support.server import completion

import entailbench
from entailbench.cli.main import main
from entailbench.tasks.registry import task_of

LADDER = {"kind": "generated", "skills": ["chain", "cases"], "levels": [2, 3], "sample": 10, "settings": "natural"}
SUITES = {
    "steps": LADDER | {"answers": "derivation"},
    "gaps": LADDER | {"answers": "missing", "adaptive": True},
    "faults": LADDER | {"answers": "repair"},
    "kin": {"kind": "ontology", "source": str(ROOT / "resources/kinship.ttl"), "hops": 1, "sample": 16, "shards": 1}
    | {"answers": "missing", "settings": "formal"},
    "chaos": {"kind": "rules", "source": str(ROOT / "resources/chaos"), "sample": 24, "answers": "derivation"},
}


def as_json(item):
    """The reference, in the fields of the task's schema."""
    steps = re.findall(r"STEP: (.*) FROM (.*)", item.reference_reply)
    answer = item.reference_reply.rpartition("\n")[2].partition(": ")[2]
    given = {"reasoning": "STEP: no FROM 1\nREMOVE: 1", "answer": answer}
    given["steps"] = [{"fact": fact, "from": cited.split(", ")} for fact, cited in steps]
    given["remove"] = list(map(int, item.gold)) if item.answer_type == "repair" else []
    return json.dumps({name: given[name] for name in task_of(item.answer_type).schema(item, "cot")})


@pytest.mark.slow
def test_a_run_says_how_each_model_fails_and_its_export_scores_alike(server, tmp_path):
    items = [item for name, suite in SUITES.items() for item in entailbench.prepare(suite, name).items()]
    by_prompt = {prompt: item for item in items for prompt in (item.prompt, item.cot_prompt)}

    def respond(body):
        item = by_prompt[body["messages"][0]["content"]]
        if "response_format" in body:
            return completion(as_json(item))
        return completion(with_error(item, "link_backwards", random.Random(item.item_id)))

    server.respond = respond
    models = {name: baseline(name) for name in ("oracle", "random", "prior", "lookup", "always_true")}
    models["strict"] = server.entry(structured_output=True, modes=["cot"])
    models["careless"] = server.entry(model="other", suites=["steps"])
    models["bounded"] = baseline("bounded") | {"steps": 5}
    project = InProcess(tmp_path, suites=SUITES, models=models)
    project.run("default")
    scores, page = project.table("scores"), html.unescape((tmp_path / "results/report.html").read_text())
    means = scores.groupby(["model", "suite"]).score.mean()
    assert set(means["oracle"]) == set(means["strict"]) == {1} and len(means["strict"]) == len(SUITES)
    assert means[["random", "prior", "lookup", "always_true"]].groupby("model").mean().max() < 0.15
    assert means["bounded", "steps"] == 0.5 and "careless's commonest error is that it reads a link" in page
    assert set(scores.query("model == 'oracle' and suite == 'steps'").step_scores.explode()) == {1}
    wrong = scores.query("model == 'careless' and error_kind == 'link_backwards' and part == 'level3'")
    with opened(tmp_path / "results/report.html") as page:
        page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = !one.closest('#replies')))")
        page.locator("a[href*='link%20backwards'][href*='level3']").click()
        page.wait_for_function("document.querySelector('#outcome').value == 'link backwards'")
        assert choose(page) == len(wrong) > 5
        page.locator("#replies summary").first.click()
        assert page.inner_text("#replies .reply mark") in set(wrong.wrong_step)
        assert "reads a link backwards" in page.inner_text("#replies .proof-note")
    project.export("steps")
    imported = {"kind": "imported", "format": "entailbench", "source": tmp_path / "results/export/steps"}
    again = entailbench.prepare(imported).items()
    assert len(again) == 20 and all(entailbench.score(item, item.reference_reply).score == 1 for item in again)


def test_check_says_what_is_left_out(tmp_path, capsys, monkeypatch):
    suites = {name: SUITES[name] for name in ("steps", "kin")}
    (tmp_path / "run.yaml").write_text(json.dumps({"suites": suites, "models": {"m": baseline("oracle")}}))
    monkeypatch.chdir(tmp_path)
    main(["check", "--configfile", "run.yaml"])
    said = capsys.readouterr().out
    assert "The skill cases is left out under `answers: derivation`, as its proof is a case split." in said
    assert "`answers: missing` leaves out a set, a fact that does not follow" in said


@pytest.mark.parametrize("name", ["steps", "gaps", "faults", "chaos"])
def test_the_reference_fits_the_grammar_of_the_embedded_model(name):
    for item in entailbench.prepare(SUITES[name]).items():
        assert re.fullmatch(task_of(item.answer_type).grammar(item, "zero_shot"), item.reference_reply)
