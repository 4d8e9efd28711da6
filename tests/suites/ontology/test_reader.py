import gzip

import pytest
from support.ontologies import NS, document, parse
from support.projects import KINSHIP

from entailbench.errors import UserError
from entailbench.suites.ontology.owl.reader import read_ontology
from entailbench.suites.ontology.owl.terms import functional

HEAD = f"@prefix : <{NS}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"


def axioms_of(*contents):
    return read_ontology([(f"file{i}", content) for i, content in enumerate(contents)])[0].axioms


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_how_a_file_was_saved_does_not_matter(saved):
    assert axioms_of(saved(KINSHIP.read_text())) == axioms_of(KINSHIP.read_bytes())


@pytest.mark.parametrize("form", ["xml", "nt", "json-ld"])
def test_rdf_syntaxes_give_the_same_axioms(form):
    import rdflib

    text = rdflib.Graph().parse(KINSHIP).serialize(format=form)
    assert axioms_of(text.encode()) == axioms_of(KINSHIP.read_bytes())


@pytest.mark.parametrize("schema", [HEAD + ":p a owl:ObjectProperty .", document("SymmetricObjectProperty(:p)")])
def test_one_file_declares_the_properties_of_another(schema):
    found = map(functional, axioms_of((HEAD + ":a :p :b .").encode(), schema.encode()))
    assert f"ObjectPropertyAssertion(<{NS}p> <{NS}a> <{NS}b>)" in found


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><html></html>", "web page"),
        (b"\xff\x00\x01", "not utf-8 text"),
        (HEAD.encode() + b":a :p", "looks like Turtle, but does not parse"),
        (document("SubClassOf(:A").encode(), "functional syntax, but does not parse"),
        (gzip.compress(HEAD.encode())[:-9], "damaged gzip"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(content, message):
    with pytest.raises(UserError, match=f"file0.*{message}"):
        axioms_of(content)


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "<http://example.org/t> a owl:Ontology ; owl:imports <URL> .",
        document("Import(<URL>)"),
        "Ontology: <http://example.org/t>\nImport: <URL>\n",
        '<Ontology xmlns="http://www.w3.org/2002/07/owl#"><Import>URL</Import></Ontology>',
        '{"@context": "URL", "@id": "http://example.org/a"}',
        '<!DOCTYPE r [<!ENTITY e SYSTEM "URL">]><rdf:RDF xmlns:rdf="x">&e;</rdf:RDF>',
    ],
)
def test_nothing_that_a_file_names_is_fetched(server, text):
    with pytest.raises(UserError, match=r"never (fetched|read)"):
        axioms_of(text.replace("URL", server.url + "/other").encode())
    assert server.requests == []


def test_what_is_left_out_is_listed():
    text = document("DifferentIndividuals(:a :b) ClassAssertion(:A _:x) ClassAssertion(:A :a)")
    ontology, left_out = read_ontology([("f", text.encode())])
    assert len(ontology.axioms) == 1
    assert {reason: len(things) for reason, things in left_out.items()} == {
        "axioms with DifferentIndividuals": 1,
        "axioms with an anonymous individual": 1,
    }


def test_each_hop_adds_the_assertions_of_the_members_so_far():
    links = " ".join(f"ObjectPropertyAssertion(:p :{a} :{b})" for a, b in ["ab", "cb", "cd"])
    ontology = parse(links + " ClassAssertion(:B :b) SubClassOf(:X :Y)")
    subgraphs = [ontology.subgraph(NS + "a", hops) for hops in (1, 2, 3)]
    assert [len(subgraph.assertions) for subgraph in subgraphs] == [1, 3, 4]
    assert subgraphs[0].individuals == (NS + "a", NS + "b")
    assert subgraphs[0].classes == (NS + "X", NS + "Y")


def test_facts_by_an_undeclared_property_are_not_lost_in_silence():
    text = HEAD + ":note a owl:AnnotationProperty . :a a :A ; :p :b ; :age 40 ; :note :c ."
    (uses,) = read_ontology([("f", text.encode())])[1].values()
    assert [f"{NS}age" in uses[0], f"{NS}p" in uses[1], len(uses)] == [True, True, 2]


def test_an_assertion_on_an_inverse_is_the_plain_assertion():
    inverse = parse("ObjectPropertyAssertion(ObjectInverseOf(:p) :b :a)")
    assert inverse.axioms == parse("ObjectPropertyAssertion(:p :a :b)").axioms


def test_nothing_stays_that_depends_on_a_datatype_which_hermit_cannot_read():
    harmless = 'DataPropertyAssertion(:born :a "2001-01-01"^^xsd:date) DataPropertyDomain(:born :A) '
    harmless += "SubDataPropertyOf(:hired :event) SubClassOf(DataMinCardinality(2 :event) :B) "
    harmless += "DatatypeDefinition(:age xsd:integer) DataPropertyRange(:years :age) "
    unclear = (
        'SubClassOf(DataSomeValuesFrom(:born xsd:date) :C) DataPropertyAssertion(:hired :a "2021-05-05"^^xsd:date)'
    )
    ontology, left_out = read_ontology([("f", document(harmless + unclear).encode())])
    assert ontology.axioms == parse(harmless).axioms and len(ontology.axioms) == 6
    assert [len(axioms) for axioms in left_out.values()] == [2]
