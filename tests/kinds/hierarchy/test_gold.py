"""No gold contradicts what an RDF or OWL source entails, or a concept's own value."""

import pytest
from support.hierarchies import APPLIANCES, asked, build, read, settings
from support.ontologies import document

import entailbench

PREFIXES = """@prefix : <http://e.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .\n"""
TREES = "".join(f":{name} a owl:Class ; rdfs:subClassOf :Plant .\n" for name in ("Oak", "Tree", "Fern", "Moss"))
BEARS = ":bears a owl:ObjectProperty . :Acorn a owl:Class . "
SOME_ACORN = "[ a owl:Restriction ; owl:onProperty :bears ; owl:someValuesFrom :Acorn ]"


def denied(triples, **more):
    source = read(PREFIXES + triples, "a.ttl")
    return set().union(*(asked(build(source, negatives=one, **more)[0], "false") for one in ("near", "random")))


def test_the_plain_source_denies_that_an_oak_is_a_tree():
    assert ("oak", "tree") in denied(TREES)


@pytest.mark.parametrize(
    "more",
    [
        ":Tree owl:equivalentClass [ a owl:Class ; owl:unionOf ( :Oak :Fern ) ] .",
        ":Oak owl:intersectionOf ( :Tree :Plant ) .",
        f"{BEARS} :Oak rdfs:subClassOf {SOME_ACORN} . :bears rdfs:domain :Tree .",
        f"{BEARS} :Oak rdfs:subClassOf {SOME_ACORN} . :Tree owl:equivalentClass {SOME_ACORN} .",
        ":Oak owl:equivalentClass [ a owl:Class ; owl:oneOf ( :major ) ] . :major a :Tree .",
        ":Oak owl:disjointWith :Plant .",
        ":Oak skos:broadMatch :Tree .",
        ":Tree skos:narrowMatch :Quercus . :Quercus skos:exactMatch :Oak .",
        ":Oak owl:sameAs :Quercus . :Quercus rdfs:subClassOf :Tree .",
    ],
)
def test_what_the_source_entails_is_never_denied(more):
    found = denied(TREES + more)
    assert ("oak", "tree") not in found and ("fern", "moss") in found


def test_an_import_forbids_a_no_and_a_missing_one_is_named(tmp_path):
    (tmp_path / "main.ttl").write_text(f"{PREFIXES} <urn:x:main> owl:imports <http://e.org/core> . {TREES}")
    suite = settings(source=str(tmp_path / "main.ttl"), negatives="random")
    source = read((tmp_path / "main.ttl").read_text(), suite["source"])
    assert [case for _, case in source.warnings] == ["http://e.org/core"]
    (tmp_path / "b.ttl").write_text(f"{PREFIXES} <http://e.org/core> a owl:Ontology . :Oak rdfs:subClassOf :Tree .")
    pairs = {(item.subject_label, item.object_label) for item in entailbench.prepare(suite).items()}
    assert ("oak", "tree") not in pairs and ("fern", "moss") in pairs


def test_no_no_is_asked_that_a_missing_import_could_make_a_yes():
    theirs = TREES + ":Birch rdfs:subClassOf <http://core.org/Wood> . :Elm rdfs:subClassOf <http://core.org/Tall> ."
    theirs += '<http://core.org/Wood> rdfs:label "wood" . <http://core.org/Tall> rdfs:label "tall" .'
    doubtful = {("birch", "tall"), ("elm", "wood"), ("wood", "tall"), ("tall", "wood")}
    assert denied(theirs) & doubtful
    found = denied(theirs + "<urn:x:main> owl:imports <http://core.org/> .")
    assert found and not found & doubtful


@pytest.mark.parametrize(
    "more",
    [
        ":isA rdfs:subPropertyOf skos:broader . :Oak :isA :Tree .",
        ":isA rdfs:subPropertyOf :up . :up owl:equivalentProperty rdfs:subClassOf . :Oak :isA :Tree .",
        ":has owl:inverseOf :isA . :isA rdfs:subPropertyOf skos:broader . :Tree :has :Oak .",
        ":Oak <http://purl.org/iso25964/skos-thes#broaderGeneric> :Tree .",
    ],
)
def test_a_property_that_implies_broader_gives_an_edge(more):
    items, _ = build(read(PREFIXES + TREES + more, "a.ttl"))
    assert ("oak", "tree") in asked(items, "true", "edge") and ("tree", "oak") not in asked(items, "true")


def test_owl_syntaxes_that_are_not_rdf_are_read():
    axioms = "SubClassOf(:Oak :Plant) SubClassOf(:Tree :Plant) SubClassOf(:Fern :Plant) "
    axioms += "SubClassOf(ObjectUnionOf(:Oak :Elm) :Tree)"
    items, counts = build(read(document(axioms), "a.ofn"), negatives="random")
    assert ("oak", "plant") in asked(items, "true") and ("oak", "tree") not in asked(items, "false")
    assert counts["noes that HermiT confirmed"] >= len(asked(items, "false")) > 3


def test_concepts_that_match_exactly_are_one():
    items, _ = build(read(PREFIXES + TREES + ":Oak skos:exactMatch :Tree, <http://other.org/Eiche> .", "a.ttl"))
    assert {*items.subject_label, *items.object_label} == {"oak", "fern", "moss", "plant"}


def test_a_transitive_link_is_an_edge_only_if_no_chain_gives_it():
    triples = ":oak skos:broader :tree ; skos:broaderTransitive :tree, :plant . :plant skos:narrowerTransitive :tree ."
    assert asked(build(read(PREFIXES + triples, "a.ttl"))[0], "true", "edge") == {("oak", "tree"), ("tree", "plant")}


def test_a_deprecated_class_is_listed_and_not_asked_about():
    items, counts = build(read(PREFIXES + TREES + ":Moss owl:deprecated true .", "a.ttl"))
    assert "moss" not in {*items.subject_label, *items.object_label}
    assert counts["deprecated concepts, not asked about"] == 1


@pytest.mark.parametrize(
    ("labels", "language", "name"),
    [
        ('xl:prefLabel [ xl:literalForm "oak"@en ]', "en", "oak"),
        ('rdfs:label "carvalho"@pt, "oak"@en', "pt-br", "carvalho"),
        ('rdfs:label "roble"@pt, "carvalho"@pt-BR', "pt-br", "carvalho"),
        ('rdfs:label "oak"@en ; skos:prefLabel "Eiche"', "en", "oak"),
        ('rdfs:label "oak tree"@en ; skos:prefLabel "oak"@en-GB', "en", "oak"),
        ('rdfs:label "Eiche"@de', "en", None),
    ],
)
def test_the_label_is_in_the_chosen_language(labels, language, name):
    source = read(f"{PREFIXES} :c_a1b2c3d4 skos:broader :plant ; {labels} .", "a.ttl", language=language)
    assert source.labels.get("http://e.org/c_a1b2c3d4") == name


def values_asked(column, cells, gold="true", **more):
    text = f"child,parent,{column}\nFood,Shop,{cells[0]}\nSweets,Food,{cells[1]}\nFudge,Sweets,\nRice,Food,\n"
    items, counts = build(read(text, property=column), property=column, **more)
    return asked(items[items.predicate == column], gold), [step for step in counts if "own values" in step]


@pytest.mark.parametrize("negatives", ["near", "random"])
@pytest.mark.parametrize(("column", "cells"), [("Taxed", ["no", "yes"]), ("used for", ["eating", "gifts"])])
def test_a_clash_of_values_is_asked_only_if_the_config_settles_it(column, cells, negatives):
    def found(gold, **keys):
        return values_asked(column, cells, gold, negatives=negatives, **keys)[0]

    clashes = {("Sweets", cells[0]), ("Fudge", cells[0])}
    assert found("true") and clashes.isdisjoint(found("true") | found("false"))
    assert "until `own_values`" in values_asked(column, cells)[1][0]
    assert clashes.isdisjoint(found("true", own_values="replace")) and clashes.isdisjoint(
        found("false", own_values="add")
    )


def test_own_values_add_to_inherited_ones_or_replace_them():
    cells = ["eating", "gifts"]
    replaced = {("Food", "eating"), ("Rice", "eating"), ("Sweets", "gifts"), ("Fudge", "gifts")}
    assert values_asked("use", cells, negatives="random", own_values="replace")[0] == replaced
    added = values_asked("use", cells, negatives="random", own_values="add")[0]
    assert added == replaced | {("Sweets", "eating"), ("Fudge", "eating")}


def test_a_value_is_denied_only_of_concepts_that_have_another():
    items, _ = build(read(APPLIANCES.read_bytes(), property="used for"), property="used for", own_values="add")
    found = asked(items[items.predicate == "used for"], "false")
    assert len(found) > 10 and not {name for name, _ in found} & {"dishwasher", "humidifier", "kitchen appliance"}
    assert found.isdisjoint({("oven", "cooking"), ("cooking appliance", "baking"), ("washing machine", "drying")})
