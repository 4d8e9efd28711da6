"""Every kind and every source format, through real Snakemake, with nothing set but `kind` and `source`."""

import gzip
import html
import json

import pandas as pd
import pytest
import rdflib
import yaml
from support.ontologies import NS, document
from support.projects import ROOT, Project, baseline

import entailbench

pytestmark = pytest.mark.slow

TREE = {"tool": {"saw": {"jigsaw": {}, "hacksaw": {}}, "drill": {"auger": {}, "brace": {}}}}
PATHS = [["tool"], *(["tool", a, *b] for a, own in TREE["tool"].items() for b in [[], *([name] for name in own)])]
EDGES = [(path[-1], path[-2]) for path in PATHS[1:]]
PREFIXES = f"""@prefix : <{NS}> . @prefix skos: <{rdflib.SKOS}> . @prefix rdfs: <{rdflib.RDFS}> .
@prefix owl: <{rdflib.OWL}> . @prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .\n"""


def lines(template, rows):
    return "".join(template.format(*row) + "\n" for row in rows)


def in_syntax(turtle, syntax):
    return rdflib.Graph().parse(data=PREFIXES + turtle).serialize(format=syntax)


def write(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def taxonomies():
    skos, number = lines(":{} skos:broader :{} .", EDGES), {path[-1]: n + 1 for n, path in enumerate(PATHS)}
    wikidata = lines('wd:Q{1} rdfs:label "{0}"@en .', number.items())
    wikidata += lines("wd:Q{} wdt:P279 wd:Q{} .", [(number[a], number[b]) for a, b in EDGES])
    terms = [(number[a], a, number[b]) for a, b in EDGES]
    graph = {
        "nodes": [{"id": f"{NS}{n}", "lbl": name, "type": "CLASS"} for name, n in number.items()],
        "edges": [{"sub": f"{NS}{a}", "pred": "is_a", "obj": f"{NS}{b}"} for a, _, b in terms],
    }
    codes = zip(["1", "1.1", "1.1.1", "1.1.2", "1.2", "1.2.1", "1.2.2"], number, strict=True)
    return {
        "parents.csv": "child,parent\n" + lines("{},{}", EDGES),
        "tiers.tsv": "Level 1\tLevel 2\tLevel 3\n" + "".join("\t".join(path) + "\n" for path in PATHS),
        "codes.csv": "code,name\n" + lines("{},{}", codes),
        "paths.txt": "\n".join(map(" > ".join, PATHS)),
        "outline.md": "".join(f"{'  ' * (len(path) - 1)}- {path[-1]}\n" for path in PATHS),
        "nested.json": json.dumps(TREE),
        "nested.yaml": yaml.safe_dump(TREE),
        "graph.json": json.dumps({"graphs": [graph]}),
        "terms.obo": "format-version: 1.2\nontology: t\n\n[Term]\nid: T:1\nname: tool\n"
        + lines("\n[Term]\nid: T:{}\nname: {}\nis_a: T:{}", terms),
        "skos.ttl": PREFIXES + skos,
        "skos.rdf": in_syntax(skos, "xml"),
        "skos.jsonld": in_syntax(skos, "json-ld"),
        "wikidata.nt": in_syntax(wikidata, "nt"),
        "classes.ofn": document(lines("SubClassOf(:{} :{})", EDGES)),
    }


def ontologies():
    members = [("jigsaw", "alpha"), ("hacksaw", "bravo"), ("auger", "delta"), ("brace", "echo")]
    turtle = lines(":{} a owl:Class .", [path[-1:] for path in PATHS]) + lines(":{} rdfs:subClassOf :{} .", EDGES)
    turtle += lines(":{1} a :{0} .", members)
    xml = lines('<SubClassOf><Class IRI="#{}"/><Class IRI="#{}"/></SubClassOf>', EDGES)
    xml += lines('<ClassAssertion><Class IRI="#{}"/><NamedIndividual IRI="#{}"/></ClassAssertion>', members)
    base = NS.rstrip("#")
    return {
        "a.ttl": PREFIXES + turtle,
        "a.owl": in_syntax(turtle, "xml"),
        "a.nt.gz": gzip.compress(in_syntax(turtle, "nt").encode()),
        "a.jsonld": in_syntax(turtle, "json-ld"),
        "a.ofn": document(lines("SubClassOf(:{} :{})", EDGES) + lines("ClassAssertion(:{} :{})", members)),
        "a.owx": f'<Ontology xmlns="{rdflib.OWL}" xml:base="{base}" ontologyIRI="{base}">{xml}</Ontology>',
        "a.omn": f"Prefix: : <{NS}>\nOntology: <{base}>\nClass: :tool\n"
        + lines("Class: :{} SubClassOf: :{}", EDGES)
        + lines("Individual: :{1} Types: :{0}", members),
    }


def run_to_a_report(folder, suites):
    """Returns the items. The oracle must get every one right, and the report must name every suite."""
    project = Project(folder, suites=suites, models={"oracle": baseline("oracle")})
    project.run()
    scores, page = project.table("scores"), (folder / "results/report.html").read_text()
    assert set(scores.suite) == set(suites) and (scores.score == 1).all() and all(name in page for name in suites)
    return entailbench.load_items(folder, prompts=True)


def test_every_format_of_taxonomy(tmp_path):
    write(tmp_path, files := taxonomies())
    pd.DataFrame(EDGES, columns=["child", "parent"]).to_excel(tmp_path / "parents.xlsx", index=False)
    items = run_to_a_report(
        tmp_path, {name: {"kind": "hierarchy", "source": name} for name in [*files, "parents.xlsx"]}
    )
    is_under = {(path[-1], above) for path in PATHS for above in path[:-1]}
    for name, own in items.groupby("suite"):
        gold = {(row.subject_label, row.object_label): row.gold[0] == "true" for row in own.itertuples()}
        assert gold == {pair: pair in is_under for pair in gold} and gold.keys() >= set(EDGES), name
        assert not all(gold.values())


def test_every_format_of_ontology(tmp_path):
    write(tmp_path, files := ontologies())
    suites = {name: {"kind": "ontology", "source": name, "hops": 1, "shards": 1} for name in files}
    write(tmp_path, {"terms.obo": taxonomies()["terms.obo"]})
    items = run_to_a_report(tmp_path, suites | {"terms": {"kind": "ontology", "source": "terms.obo"}})
    prompts = [sorted(own.prompt) for name, own in items.groupby("suite") if name in files]
    assert all(own == prompts[0] for own in prompts)


def test_rule_bases_policies_and_generated_problems(tmp_path):
    sources = {"rules": "chaos", "policy": "leave.yaml"}
    suites = {name: {"kind": "rules", "source": str(ROOT / "resources" / path)} for name, path in sources.items()}
    suites["ladder"] = {"kind": "generated", "levels": 1}
    suites["own"] = suites["ladder"] | {"source": str(ROOT / "resources/kinship.ttl"), "answers": "choice"}
    suites["held"] = suites["ladder"] | {"splits": {"train": 0.5, "test": 0.5}, "split_by": "structure", "sample": 8}
    assert "closed_book" not in set(run_to_a_report(tmp_path, suites).query("suite == 'policy'").setting)


def test_every_format_of_decision_table(tmp_path):
    rows = [("< 18", 5), (">= 18", 9)]
    rule = "<rule><inputEntry><text>{}</text></inputEntry><outputEntry><text>{}</text></outputEntry></rule>"
    table = '<input><inputExpression typeRef="number"><text>Age</text></inputExpression></input><output/>'
    table += lines(rule, [(html.escape(test), fee) for test, fee in rows])
    dmn = '<definitions xmlns="https://www.omg.org/spec/DMN/20230324/MODEL/"><decision name="Fee">'
    dmn += f"<decisionTable>{table}</decisionTable></decision></definitions>"
    write(tmp_path, {"a.csv": "Age,Fee\n" + lines("{},{}", rows), "a.dmn": dmn})
    pd.DataFrame(rows, columns=["Age", "Fee"]).to_excel(tmp_path / "a.xlsx", index=False)
    items = run_to_a_report(
        tmp_path, {name: {"kind": "rules", "source": name} for name in ("a.csv", "a.xlsx", "a.dmn")}
    )
    assert all(item.gold[0] == ("5" if json.loads(item.case)["Age"] < 18 else "9") for item in items.itertuples())


def test_wikidata_runs_to_a_report(tmp_path, data):
    suite = {"kind": "hierarchy", "source": str(data / "wikidata/music_genres.nt")}
    assert set(run_to_a_report(tmp_path, {"music": suite}).gold.str[0]) == {"true", "false"}
