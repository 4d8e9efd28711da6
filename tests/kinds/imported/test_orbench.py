"""LLM-ORBench's result files: small made-up ones, and the authors' own."""

import csv
import io
import re

import pandas as pd
import pyarrow as pa
import pytest
from support.in_process import call, tables_in
from support.projects import ROOT, Project, baseline

from entailbench.core.errors import UserError
from entailbench.kinds.imported.config import Settings
from entailbench.kinds.imported.orbench_files import read_entries
from entailbench.kinds.imported.orbench_quirks import paper_scores
from entailbench.kinds.imported.orbench_scores import paper_metrics, strict_scores
from entailbench.kinds.imported.stages import STAGES
from entailbench.kinds.stages.build import Build, spare_workspace
from entailbench.results import tables
from entailbench.results.parts import write_part
from entailbench.sources.files import SourceReader
from entailbench.steps.audit import audit
from entailbench.validation.yaml_files import load_yaml

NS = "http://example.org/t#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
ONTOLOGY = f"""Prefix(:=<{NS}>) Ontology(TransitiveObjectProperty(:above) DisjointClasses(:Man :Woman)
ClassAssertion(:Woman :ann_1900)
ObjectPropertyAssertion(:above :ann_1900 :bo) ObjectPropertyAssertion(:above :bo :cy))"""
HEADER = ["Task ID", "Root Entity", "Size of ontology ABox", "SPARQL Query", "Answer", "Question"]
HEADER += [f"org/m:1_{cell}" for cell in ("response", "final_answer", "confidence_score")]


def row(subject, predicate, target, answer, response, stored):
    link = TYPE if predicate == "type" else NS + predicate
    start, end = ("ASK", f"<{NS}{target}>") if target else ("SELECT ?x", "?x")
    query = f"{start} WHERE {{ <{NS}{subject}> <{link}> {end} }}"
    return ["1hop-t", "Thing_ann_1900", 3, query, answer, f"{subject} {predicate} {target}, né?", response, stored, 0.8]


ROWS = [
    row("ann_1900", "above", "cy", "TRUE", "ANSWER: TRUE\nCONFIDENCE: 0.8", "TRUE"),
    row("cy", "above", "bo", "TRUE", "Let me see, " * 42 + "...", "TRUE"),
    row("ann_1900", "type", "Man", "TRUE", "[ERROR] Timed out.", "ERROR"),
    row("ann_1900", "above", None, "Bo; Cy", "ANSWER: Bo, C", "Bo, C"),
    row("bo", "above", None, "Ann; Cy", "ANSWER: None", "None"),
]


def table(rows=ROWS, header=HEADER, encoding="utf-8", title=(), **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([*title, header, *rows])
    return text.getvalue().encode(encoding)


@pytest.mark.slow
def test_the_workflow_scores_and_certifies_recorded_replies_and_asks_only_chaosbench_questions(tmp_path, server):
    (tmp_path / "results.csv").write_bytes(table())
    (tmp_path / "t.ofn").write_text(ONTOLOGY)
    (tmp_path / "q.jsonl").write_text('{"id": "q", "question": "Is Lorenz chaotic?", "ground_truth": "YES"}')
    suites = {
        "s": {"kind": "imported", "format": "orbench", "source": "results.csv", "ontology": "t.ofn"},
        "chaos": {"kind": "imported", "format": "chaosbench", "source": "q.jsonl"},
    }
    project = Project(tmp_path, suites=suites, models={"live": server.entry(), "yes": baseline("always_true")})
    output = project.run("all", "export")
    (request,) = server.requests
    assert "Is Lorenz chaotic?" in request["messages"][0]["content"]
    models = project.table("scores").groupby("suite").model.agg(set).to_dict()
    assert models == {"s": {"org-m-1", "yes"}, "chaos": {"live", "yes"}}
    assert project.metric("yes", suite="chaos").value == 1
    found = {way: project.metric("org-m-1", scoring=way) for way in ("strict", "paper")}
    assert [(one.value, one.n) for one in found.values()] == [(pytest.approx((2 + 1 / 3) / n), n) for n in (5, 3)]
    assert "low_coverage" in found["paper"].flags
    evidence = project.table("suites/s/all/items").set_index("question").evidence
    assert [evidence[one[5]] for one in ROWS] == ["entailed", "undetermined", "refuted", "entailed", "undetermined"]
    assert "2 of 3 binary questions does not follow" in output and "1 of 2 open questions does not follow" in output
    assert len(project.table("replies/org-m-1/s/all-0")) == 5
    assert "no tasks to run" in (tmp_path / "results/export/s/README.md").read_text()


@pytest.mark.parametrize(
    "form",
    [
        {"encoding": "utf-8-sig"},
        {"encoding": "utf-16", "delimiter": "\t"},
        {"delimiter": ";"},
        {"title": [["Results"], []], "rows": [*ROWS[:2], [], *ROWS[2:], [""] * 9]},
        {"header": [name.upper() for name in HEADER[:6]] + HEADER[6:]},
    ],
)
def test_a_file_reads_alike_however_it_is_saved(form):
    assert list(read_entries("r.csv", table(**form))) == list(read_entries("r.csv", table()))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "is not one of LLM-ORBench's result files"),
        (table([ROWS[0][:5]]), "row 2 has 5 cells, not 9"),
        (table([row("a", "p", "b", "MAYBE", "", "")]), "row 2 is an ASK, so its Answer must be TRUE or FALSE"),
        (table(header=[name.replace("org/m", "../m") for name in HEADER]), "a model called ../m:1"),
    ],
)
def test_a_fault_is_named(content, message):
    with pytest.raises(UserError, match=message):
        list(read_entries("r.csv", content))


def test_the_papers_scoring_matches_names_loosely_and_drops_a_reply_that_it_cannot_read():
    assert paper_scores("Ann Lee; Bo", "ann lee 1900, Lee, Zed", "1.5", True) == pytest.approx(
        {"coverage": 1, "accuracy": 1 / 4, "calibration": 0, "hallucination": 1 / 3}
    )
    assert paper_scores("Bo", "None", "1", True) == {"coverage": 0}


@pytest.mark.slow
def test_table_3_is_reproduced_and_the_audit_finds_the_wrong_gold(data, tmp_path, server):
    config = load_yaml(ROOT / "config/orbench.yaml")
    for entry in [*config["suites"]["orbench"]["source"], config["suites"]["orbench"]["ontology"]]:
        entry["url"] = re.sub(r"^https://[^/]+", server.url, entry["url"])
    suite, sources = Settings(**config["suites"]["orbench"]), SourceReader([data / "orbench"], tmp_path)
    paths = {part: tmp_path / part / "items.parquet" for part in suite.parts()}
    with spare_workspace() as workspace:
        build = Build(STAGES["orbench"], "orbench", suite, 0, sources, workspace)
        for name, path in paths.items():
            write_part(path, "orbench", build.part(name))
        replies = [row for path in workspace.folder.glob("*/recorded.parquet") for row in tables.read(path)]
    assert not server.requests and "models" not in config
    every_item = pa.concat_tables(map(tables.read_table, paths.values()))

    paper = pd.read_csv(data / "orbench/table3.csv").assign(part=lambda table: table.hops.astype(str) + "hop")
    ours = paper_metrics(every_item, replies).query("scoring == 'paper'")
    both = paper.merge(ours, on=["part", "setting", "model", "answer_type", "metric"], suffixes=("_rows", ""))
    assert len(both) == 90 and (both.n == both.n_kept).all() and (100 * both.value - both.paper).abs().max() <= 0.06
    assert strict_scores(every_item, replies).to_pandas().groupby("model").size().tolist() == [10_796] * 3

    outputs = {"csv": tmp_path / "audit.csv", **tables_in(tmp_path, "table", "shortcuts")}
    call(audit, {}, outputs, suites={"orbench": list(paths.values())}, with_foreign_gold=["orbench"])
    output = "\n".join(pd.read_parquet(outputs["table"]).query("status == 'warning'").finding)
    assert "Every one of the 3,041 binary questions has the gold TRUE" in output
    assert "591 of 3,041 binary questions does not follow" in output
    assert "143 of 566 open questions does not follow" in output
    due = pd.read_csv(data / "orbench/family-gold-not-entailed.tsv", sep="\t")
    for hops in (1, 2):
        items = pd.read_parquet(paths[f"{hops}hop"]).query("setting == 'formal'")
        items["root"] = items.subject.str.replace("#.*", "#", regex=True) + items.group_id
        keys, wrong = ["root", "subject", "predicate", "object"], items[items.evidence != "entailed"]
        assert set(map(tuple, wrong.dropna(subset="object")[keys].values)) == set(
            map(tuple, due[due.hops == hops][keys].values)
        )
        closure = pd.read_csv(data / f"orbench/family-{hops}hop-entailments.tsv.gz", sep="\t")
        members = closure.groupby(keys[:3]).object.agg(set)
        for item in items[items.answer_type == "set"].itertuples():
            assert (item.evidence == "entailed") == (
                set(item.gold) == members.get((item.root, item.subject, item.predicate))
            )
