import gzip

import pytest
from support.ontologies import NS, document, parse, read_ontology
from support.projects import KINSHIP

from entailbench.core.errors import UserError
from entailbench.logic.owl.imports import importable_files_digest
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.owl.terms import RDF, RDFS, functional
from entailbench.wording.names import natural_names
from entailbench.wording.style import Style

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
        (b"\xff\x00\x01", "line 1 has a character that is not UTF-8"),
        (HEAD.encode() + b":a :p", "looks like Turtle, but does not parse"),
        (document("SubClassOf(:A").encode(), "functional syntax, but does not parse"),
        (gzip.compress(HEAD.encode(), mtime=0)[:-9], "damaged gzip"),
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


def test_facts_with_an_undeclared_property_are_listed_as_left_out():
    text = HEAD + ":note a owl:AnnotationProperty . :a a :A ; :p :b ; :age 40 ; :note :c ."
    (uses,) = read_ontology([("f", text.encode())])[1].values()
    assert [f"{NS}age" in uses[0], f"{NS}p" in uses[1], len(uses)] == [True, True, 2]


def test_an_assertion_on_an_inverse_is_the_plain_assertion():
    inverse = parse("ObjectPropertyAssertion(ObjectInverseOf(:p) :b :a)")
    assert inverse.axioms == parse("ObjectPropertyAssertion(:p :a :b)").axioms


def test_axioms_that_depend_on_a_datatype_which_hermit_cannot_read_are_left_out():
    harmless = 'DataPropertyAssertion(:born :a "2001-01-01"^^xsd:date) DataPropertyDomain(:born :A) '
    harmless += "SubDataPropertyOf(:hired :event) SubClassOf(DataMinCardinality(2 :event) :B) "
    harmless += "DatatypeDefinition(:age xsd:integer) DataPropertyRange(:years :age) "
    unclear = (
        'SubClassOf(DataSomeValuesFrom(:born xsd:date) :C) DataPropertyAssertion(:hired :a "2021-05-05"^^xsd:date)'
    )
    ontology, left_out = read_ontology([("f", document(harmless + unclear).encode())])
    assert ontology.axioms == parse(harmless).axioms and len(ontology.axioms) == 6
    assert [len(axioms) for axioms in left_out.values()] == [2]


IMPORTER = HEAD + "<http://example.org/t> a owl:Ontology ; owl:imports <http://example.org/core> . :a :p :b ."
IMPORTER += " <http://example.org/core> a owl:Ontology ."
CORE = HEAD + "<ID> a owl:Ontology . :p a owl:SymmetricProperty, owl:ObjectProperty ."
CATALOG = """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group xml:base="lib/">
<uri name="http://example.org/core" uri="the%20core.txt"/></group></catalog>"""


def read_file(path, **options):
    return read_axioms([(str(path), path.read_bytes())], **options)


@pytest.mark.parametrize(
    "files",
    [
        {
            "schema.ttl": CORE.replace("ID", "http://example.org/core"),
            "core.ttl": HEAD + ":x a :Y .",
            "bad.owl": "core <",
        },
        {"core.owl": CORE.replace("ID", "file:///old/core"), "core.nt": HEAD + "<urn:other> a owl:Ontology ."},
        {
            "catalog-v001.xml": CATALOG,
            "lib/the core.txt": CORE.replace("ID", "urn:other"),
            "core.ttl": HEAD + ":x a :Y .",
        },
    ],
)
def test_an_import_is_found_by_its_iri_its_name_or_the_catalog(tmp_path, files):
    (tmp_path / "lib").mkdir()
    for name, text in (files | {"main.ttl": IMPORTER}).items():
        (tmp_path / name).write_text(text)
    reading, before = read_file(tmp_path / "main.ttl"), importable_files_digest([str(tmp_path / "main.ttl")])
    assert {axiom.kind for axiom in reading.axioms} == {"SymmetricObjectProperty", "ObjectPropertyAssertion"}
    (used,) = (name for name, text in files.items() if "Symmetric" in text)
    assert reading.imports == [f"<http://example.org/core> is {tmp_path / used}"]
    (tmp_path / used).write_text(CORE)
    assert importable_files_digest([str(tmp_path / "main.ttl")]) != before


def test_a_missing_import_names_itself_and_the_key_that_waives_it(tmp_path):
    (path := tmp_path / "core.ttl").write_text(IMPORTER)
    for others in (False, ["http://example.org/other"]):
        with pytest.raises(UserError, match=r'ignore_imports: \["http://example.org/core"\]'):
            read_file(path, ignored_imports=others)
    for waived in (True, ["http://example.org/core#"]):
        assert ["http://example.org/core"] in read_file(path, ignored_imports=waived).left_out.values()


@pytest.mark.parametrize(
    ("language", "names"),
    [("en", ["dog", "plain", "cat"]), ("pt", ["cão", "plain", "gato"]), ("de", ["dog", "plain", "cat"])],
)
def test_names_come_from_labels_in_the_language_or_else_from_the_iri(language, names):
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    text = f':x a :A_1, :B, :Cat . :A_1 {label} "dog"@en-GB, "cão"@pt, "dog" . :B {label} "plain" . '
    text += f':Cat {label} "gato"@pt-BR .'
    found = natural_names(read_axioms([("f", (HEAD + text).encode())], language).ontology(), Style(language))
    assert [name for entity, name in found.items() if entity.kind == "Class"] == names


def test_an_rdfs_property_is_an_object_or_data_property_according_to_its_use():
    text = "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . :p rdfs:subPropertyOf :q ; rdfs:domain :A . "
    ontology, left_out = read_ontology([("f", (HEAD + text + ":age rdfs:domain :B . :a :p :b ; :age 4 .").encode())])
    kinds = ["DataPropertyAssertion", "DataPropertyDomain", "ObjectPropertyAssertion", "ObjectPropertyDomain"]
    assert ([axiom.kind for axiom in ontology.axioms], left_out) == ([*kinds, "SubObjectPropertyOf"], {})


def nested(depth):
    return document(f"SubClassOf(:A {'ObjectSomeValuesFrom(:p ' * depth}:B{')' * depth})")


def chained(depth, step):
    return HEAD + ":A owl:equivalentClass _:b0 . " + " ".join(step.format(n, n + 1) for n in range(depth))


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (nested(110), "nested over 100 deep"),
        (nested(5000), "nested over 100 deep"),
        (HEAD + ":A owl:complementOf " + "[ owl:complementOf " * 5000 + ":B" + " ]" * 5000 + " .", "nested over 100"),
        (chained(200, "_:b{} owl:complementOf _:b{} ."), "nested over 100 deep"),
        (chained(1, "_:b{0} owl:complementOf _:b{0} ."), "contains itself"),
        (chained(40, "_:b{0} owl:unionOf (_:b{1} _:b{1}) ."), "over 1,000,000 parts"),
        (f'<!DOCTYPE r [<!ENTITY e0 "ha">{ENTITIES}]><rdf:RDF xmlns:rdf="x" a="&e12;"/>', "entity of over 10,000"),
        (f'<!DOCTYPE r [<!ENTITY e0 "ha">{ENTITIES}]><Ontology a="&e12;"/>', "entity of over 10,000"),
    ],
    ids=range(8),
)
def test_what_is_over_a_limit_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        axioms_of(text.encode())


def test_what_is_within_the_limits_is_read(monkeypatch):
    assert len(axioms_of(nested(95).encode())) == 1
    monkeypatch.setattr("entailbench.sources.syntax.MOST_BYTES", 10**6)
    with pytest.raises(UserError, match="more than the limit of 1 MB"):
        axioms_of(gzip.compress(b" " * 2 * 10**6))


def test_relative_iris_belong_to_their_own_file():
    files = [("a.ttl", b"<#x> a <#Bank>, <b.ttl#Firm> ."), ("b.ttl", b"<#y> a <#Bank>, <#Firm> .")]
    classes = [entity.value.rsplit("/", 1)[1] for entity in read_ontology(files)[0].labels if entity.kind == "Class"]
    assert classes == ["a.ttl#Bank", "b.ttl#Bank", "b.ttl#Firm"]


def test_rdf_type_is_not_read_as_an_object_property():
    text = ":p a owl:ObjectProperty ; rdfs:subPropertyOf rdf:type . :a a :A ; :p :b ."
    prefixes = f"@prefix rdfs: <{RDFS}> . @prefix rdf: <{RDF}> . "
    ontology, left_out = read_ontology([("f", (HEAD + prefixes + text).encode())])
    assert [axiom.kind for axiom in ontology.axioms] == ["ClassAssertion", "ObjectPropertyAssertion"] and left_out


def test_a_fact_about_an_anonymous_individual_is_kept():
    reading = read_axioms([("a.ttl", f"{HEAD} :Cat a owl:Class . [] a :Cat .".encode())])
    assert [axiom.kind for axiom in reading.axioms] == ["ClassAssertion"] and not reading.left_out
