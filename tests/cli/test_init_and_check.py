import pytest
import yaml
from support.commands import entailbench
from support.hierarchies import APPLIANCES
from support.ontologies import document
from support.projects import KINSHIP, ROOT, kinship
from support.rule_bases import manual_example

SKOS = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . <urn:x:oak> skos:broader <urn:x:tree> ."


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("Café: it's #1 $HOME.CSV", APPLIANCES.read_text(), "hierarchy"),
        ("all.ttl", KINSHIP.read_text(), "ontology"),
        ("007.ttl", SKOS, "hierarchy"),
        ("no.yml", manual_example(), "rules"),
        ("q.jsonl", '{"id": 1, "question": "Is it?", "ground_truth": "YES"}', "imported"),
    ],
    ids=lambda value: value[:12],
)
def test_init_writes_a_config_for_the_source(tmp_path, name, content, kind):
    (tmp_path / name).write_text(content)
    assert "FAULT" not in entailbench("init", "my project", "--source", name, cwd=tmp_path)
    (suite,) = yaml.safe_load((tmp_path / "my project/config/config.yaml").read_text())["suites"].values()
    assert (suite["kind"], suite["source"]) == (kind, str(tmp_path / name))


def test_init_takes_a_folder_or_a_kind_and_writes_nothing_for_an_unknown_file(tmp_path):
    output = entailbench("init", "é", "--source", ROOT / "resources/chaos", cwd=tmp_path, PYTHONIOENCODING="ascii")
    assert "11 predicates" in output and r"\xe9" in output
    assert "concepts" in entailbench("init", "b", "--source", KINSHIP, "--kind", "hierarchy", cwd=tmp_path)
    (tmp_path / "notes.pdf").write_bytes(b"%PDF")
    assert "say which with --kind" in entailbench("init", "c", "--source", "notes.pdf", cwd=tmp_path, fails=True)
    assert "does not exist" in entailbench("init", "c", "--source", "none.owl", cwd=tmp_path, fails=True)
    assert not (tmp_path / "c").exists()


def test_check_names_every_fault_at_once_and_makes_no_request(tmp_path, server):
    (tmp_path / "bad.ofn").write_text(document("ClassAssertion(:A :a) SubClassOf(owl:Thing owl:Nothing)"))
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n")
    suites = {
        "good": kinship(),
        "clash": kinship(source="bad.ofn"),
        "table": {"kind": "hierarchy", "source": "bad.csv"},
        "far": kinship(source={"url": server.url, "sha256": "a" * 64}),
        "pulled": {"kind": "hierarchy", "source": {"sparql": server.url, "contact": "me"}, "top": "Q1"},
    }
    models = {"keyless": server.entry(api_key_env="UNSET_KEY"), "priceless": server.entry(api_key_env="SET_KEY")}
    config = {"suites": suites, "models": models | {"free": server.entry()}, "budget_usd": 1}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(config))
    before = set(tmp_path.iterdir())
    output = entailbench("check", "--configfile", "c.yaml", cwd=tmp_path, fails=True, SET_KEY="sk-secret")
    lines = ["ok    Java: openjdk", "ok    suites.good: ", "ok    models.free", "ok    suites.far: not checked"]
    lines += [
        "FAULT suites.clash: The ontology is inconsistent",
        "FAULT suites.table: bad.csv does not seem to be a taxonomy",
    ]
    lines += ["FAULT models.keyless: UNSET_KEY holds no usable key", "FAULT models.priceless: has no `price`"]
    assert [line for line in lines if line not in output] == [] and output.count("FAULT") == 4
    assert "secret" not in output and not server.requests and set(tmp_path.iterdir()) == before


def test_check_says_when_java_does_not_start(tmp_path):
    assert "has no config/config.yaml" in entailbench("check", cwd=tmp_path, fails=True)
    output = entailbench("check", cwd=ROOT, fails=True, JAVA_TOOL_OPTIONS="-XX:+NoSuchOption")
    assert "FAULT Java: It does not start" in output and "ok    suites.travel" in output


def test_likely_mistakes_are_pointed_out(tmp_path):
    (tmp_path / "Épicerie.csv").write_text("child,parent,origine\nboisson,produit\nthé,boisson\ncafé,boison\n")
    output = entailbench("init", ".", "--source", "Épicerie.csv", cwd=tmp_path)
    assert "suites.epicerie: 5 concepts and 3 links, under boison and produit" in output
    assert "may be mistyped: 1, such as boison, for boisson" in output
    assert "not asked about: origine. `property` may name" in output
    assert "Run `snakemake plan`" in entailbench("plan", cwd=tmp_path, fails=True)
    facts = "DisjointClasses(:A :B) ClassAssertion(:A :a) ClassAssertion(:B :a) ClassAssertion(:A :other)"
    (tmp_path / "facts.ofn").write_text(document(facts))
    (tmp_path / "cut.ttl").write_text("@prefix : <urn:x:> .\n:a :b :c\n:d :e :f .")
    table = {"kind": "hierarchy", "source": "Épicerie.csv", "columns": {"parent": "rayon"}}
    suites = {"facts": kinship(source="facts.ofn"), "cut": kinship(source="cut.ttl"), "table": table}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"suites": suites}))
    output = entailbench("check", "--configfile", "c.yaml", cwd=tmp_path, fails=True)
    assert "contradict each other" in output and "DisjointClasses" in output and "other)" not in output
    assert "no column rayon for `columns.parent`. Its headings seem to be: child, parent, origine." in output
    assert "line 3" in output and "<>" not in output and "b'" not in output
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"suites": suites, "models": None, "m": {"provider": "openai"}}))
    assert "indent it under `models:`" in entailbench("check", "--configfile", "c.yaml", cwd=tmp_path, fails=True)
