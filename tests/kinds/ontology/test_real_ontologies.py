"""Builds from published ontologies, and the W3C's conformance tests."""

from collections import Counter

import pandas as pd
import pytest
import rdflib
from support.builds import Build, check_items, ontology_suite
from support.ontologies import read_ontology
from support.projects import ROOT

from entailbench.core.errors import UserError
from entailbench.kinds.ontology.config import Settings
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.reader import read_axioms
from entailbench.validation.yaml_files import load_yaml

pytestmark = pytest.mark.slow
TEST = rdflib.Namespace("http://www.w3.org/2007/OWL/testOntology#")


@pytest.mark.parametrize(
    "name",
    [
        *("galen-tbox.owl", "iao.owl", "koala.owl", "travel.owl", "schemaorg-30.0.jsonld"),
        *("skos-accommodation-typology.ttl", "lubm/univ-bench.owl", "lubm/university0-0.owl"),
        *("pizza/pizza.owl", "pizza/pizza.ofn", "pizza/pizza-tawny.omn"),
    ],
)
def test_a_real_file_gives_certified_items_in_every_setting(data, hermit, monkeypatch, name):
    monkeypatch.setattr("entailbench.logic.datalog.probes.CLASS_PROBES", 5)
    monkeypatch.setattr("entailbench.logic.datalog.probes.RANDOM_PROBES", 5)
    keys = {"ignore_imports": "http://www.purl.org/ontolink/tawny", "roots": 25, "sample": 10}
    built = Build(hermit, ontology_suite(data / "ontologies" / name, **keys), shared=False)
    assert Counter(built.items.setting) == dict.fromkeys(["natural", "formal", "abstract"], 10)
    check_items(hermit, built.items)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ontologies/primer/primer.ttl", "does not parse: at line 84"),
        ("ontologies/primer/primer.omn", "otherOnt:child at line 40"),
        ("ontologies/pizza/pizza-tawny.omn", "imports <http://www.purl.org/ontolink/tawny>"),
        ("ontologies/inconsistent/ontopilot-inconsistent.owl", r"Every subgraph is inconsistent.*(\n.*){3}$"),
        ("orbench/owl2bench-1-paper.ttl", "(?s)The ontology is inconsistent.*DisjointClasses"),
    ],
)
def test_a_faulty_file_gives_an_error_that_names_the_fault(data, hermit, name, message):
    with pytest.raises(UserError, match=message):
        Build(hermit, ontology_suite(data / name))


def test_the_owl_primer_gives_the_same_entailments_in_each_syntax(data, hermit):
    builds = {
        form: Build(hermit, ontology_suite(data / f"ontologies/primer/primer.{form}")) for form in ("ofn", "owx", "rdf")
    }
    rows = {form: set(one.entailments.iloc[:, :4].itertuples(index=False)) for form, one in builds.items()}
    assert len(rows["ofn"]) > 100 and rows["ofn"] == rows["owx"]
    # The RDF file states some other axioms, so only entailments that rest on axioms of both files are compared.
    axioms = {form: one.plan.ontology.axioms for form, one in builds.items()}
    for own, other in (("ofn", "rdf"), ("rdf", "ofn")):
        table, shared = builds[own].entailments, set(axioms[other])
        common = table[[any(shared >= {axioms[own][i] for i in ids} for ids in all_) for all_ in table.justifications]]
        common = common[common.root.isin(builds[other].entailments.root)]
        assert len(common) > 50 and set(common.iloc[:, :4].itertuples(index=False)) <= rows[other]
    for one in builds.values():
        check_items(hermit, one.items)


def test_owl2bench_builds_with_few_misses(data, hermit):
    entry = load_yaml(ROOT / "config/papers.yaml")["suites"]["owl2bench"]
    entry["source"]["url"] = "http://127.0.0.1:9/owl2bench"  # The checksum must find it in source_dirs.
    suite = Settings(**entry | {"roots": 12, "sample": 20, "shards": 1})
    stock = read_ontology([("stock", (data / "orbench/owl2bench-1.ttl").read_bytes())])[0]
    for hops in (1, 2):
        built = Build(hermit, suite, hops, source_dirs=[data])
        assert (built.plan.ontology.axioms, built.plan.ontology.labels) == (stock.axioms, stock.labels)
        funnel, items = built.funnel, built.items
        total, missed = (funnel[funnel.index.str.startswith(f"audit: {word}")].item() for word in ("ent", "missed"))
        assert total > 500 and missed / total < 0.01 and len(items) == 60
        check_items(hermit, items[items.answer_type == "boolean"][:24])
    assert items.reduced.any()


def test_pellets_wrong_facts_are_listed_and_not_kept(data, hermit):
    built = Build(hermit, ontology_suite(data / "orbench/family.owl", reasoner="pellet", roots=4, hops=2, sample=6))
    wrong = pd.DataFrame(built.disagreements).query("pellet == 'entailed'")
    assert len(wrong) and set(wrong.hermit) == {"not entailed"}
    assert wrong.merge(built.entailments, on=["root", "subject", "predicate", "object"]).empty
    check_items(hermit, built.items)


def test_the_certifier_gives_no_wrong_verdict_on_the_w3cs_tests(data):
    graph = rdflib.Graph().parse(data / "ontologies/w3c-owl2-tests/all.rdf", format="xml")
    wanted = [(TEST.status, TEST.Approved), (TEST.species, TEST.DL), (TEST.semantics, TEST.DIRECT)]
    outcomes = {}
    with HermiT(seconds=3) as hermit:
        for kind, expected in ((TEST.ConsistencyTest, True), (TEST.InconsistencyTest, False)):
            for case in sorted(graph.subjects(rdflib.RDF.type, kind)):
                if all((case, *pair) in graph for pair in wanted):
                    outcomes[str(graph.value(case, TEST.identifier))] = outcome(graph, case, hermit, expected)
    counts = Counter(outcomes.values())
    print(counts)
    assert [name for name, found in outcomes.items() if found == "wrong"] == []
    assert counts["right"] >= 250


def outcome(graph, case, hermit, expected):
    texts = [graph.value(case, TEST.rdfXmlPremiseOntology) or graph.value(case, TEST.fsPremiseOntology)]
    texts += [graph.value(one, TEST.rdfXmlInputOntology) for one in graph.objects(case, TEST.importedOntology)]
    try:
        reading = read_axioms([(f"document{number}", str(text).encode()) for number, text in enumerate(texts)])
        verdict = hermit.consistent(sorted(reading.axioms))
    except Undecided:
        return "time-out"
    except UserError:
        return "unsupported"
    if verdict and reading.left_out:  # What was left out might have made it inconsistent.
        return "unsupported"
    return "right" if verdict == expected else "wrong"
