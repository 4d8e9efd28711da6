"""What a suite with only `kind` and `source` asks of the ontologies that people really have."""

from collections import Counter, defaultdict

import pytest
from support.builds import axioms_of
from support.commands import entailbench as command
from support.ontologies import document
from support.projects import KINSHIP

import entailbench
from entailbench.core.errors import UserError
from entailbench.english.phrases import phrase_for
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import SUBCLASS, Fact, expression_iri, make

HEAD = """@prefix : <http://e.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .\n"""
TREE = {"Oak": "Tree", "Tree": "Plant", "Plant": "Life", "Cod": "Fish", "Fish": "Beast", "Beast": "Life"}
CHAINS = " ".join(f"SubClassOf(:{child} :{parent})" for child, parent in TREE.items())
ADULT = 'DataSomeValuesFrom(:age DatatypeRestriction(xsd:integer xsd:minInclusive "18"^^xsd:integer))'


def items_of(tmp_path, text, name="a.ofn", **keys):
    (tmp_path / name).write_text(document(text) if name == "a.ofn" else HEAD + text)
    return entailbench.prepare({"kind": "ontology", "source": tmp_path / name, "hops": 1, **keys}).items()


def test_only_a_source_gives_what_init_used_to_write():
    suite = {"kind": "ontology", "source": KINSHIP, "hops": 1, "sample": 24, "settings": "natural"}
    written = {"mirrors": True, "english": "fluent", "keep": ["swrl", "different_individuals"]}
    items = entailbench.prepare(suite).items()
    assert items == entailbench.prepare(suite | written).items() and all("mirrored" in item.slices for item in items)
    with pytest.raises(UserError, match="english can no longer be plain; remove the key"):
        entailbench.prepare(suite | {"english": "plain"})


@pytest.mark.parametrize(
    "keys",
    [{"max_depth": 1}, {"per_depth": {1: 4}}, {"asserted_share": 0.3}, {"sample": 2}, {"skip_true_in_source": True}],
)
def test_keys_that_need_plain_questions_turn_mirrors_off(tmp_path, keys):
    items = items_of(tmp_path, CHAINS, **keys)
    assert items and not any("mirrored" in item.slices for item in items)


def test_every_family_is_mirrored_and_hermit_bears_out_each_mirror(tmp_path, hermit):
    text = f"""{CHAINS} DisjointClasses(:Plant :Beast) SubClassOf(:Tree ObjectSomeValuesFrom(:bears :Leaf))
    SubClassOf(:Fish ObjectSomeValuesFrom(:bears :Scale)) SubClassOf({ADULT} :Voter) SubClassOf(:Judge {ADULT})
    FunctionalDataProperty(:age) DataPropertyAssertion(:age :ann "19"^^xsd:integer)"""
    items, groups = items_of(tmp_path, text, about=["individuals", "classes"]), defaultdict(list)
    assert {item.family for item in items} == {"subsumption", "existential", "disjointness", "threshold"}
    assert {item.subject.rsplit("#", 1)[-1] for item in items if item.family == "threshold"} == {"ann", "Judge"}
    for item in items:
        groups[item.group_id, item.setting].append(item)
    for own in groups.values():
        assert sorted(item.gold[0] for item in own) == ["false", "false", "true", "true"]
        assert len({item.question for item in own}) == 1 and len({item.context for item in own}) == 4
    for item in (item for item in items if item.setting == "formal"):
        axioms = axioms_of(item)
        names = {entity.value: entity for entity in mentioned(axioms)}
        fact = Fact(item.subject, item.predicate, item.object)
        if item.family == "existential":
            some = make("ObjectSomeValuesFrom", names[item.predicate], names[item.object])
            fact = Fact(item.subject, SUBCLASS, expression_iri(some))
        elif item.family == "disjointness":
            other = make("ObjectComplementOf", names[item.object])
            fact = Fact(item.subject, SUBCLASS, expression_iri(other))
        elif item.subject.endswith("Judge"):
            continue
        assert hermit.entails(axioms, fact) == (item.gold == ["true"])


def test_no_family_crowds_out_the_rest(tmp_path):
    leaves = " ".join(f"SubClassOf(:{top}{letter}x :{top})" for top in ("Plant", "Beast") for letter in "abcdefghij")
    sizes = Counter(item.family for item in items_of(tmp_path, f"{CHAINS} {leaves} DisjointClasses(:Plant :Beast)"))
    assert 0 < sizes["disjointness"] <= sizes["subsumption"] + 12


def test_tautologies_and_terms_with_only_a_code_are_not_asked(tmp_path):
    text = f"""{CHAINS} SubClassOf(:Life :XO_0000123) SubClassOf(:Plant ObjectSomeValuesFrom(:hasRoot :Taproot))
    SubClassOf(:Taproot :Root) SubClassOf(:Plant ObjectSomeValuesFrom(:needs :Rain))
    ObjectPropertyRange(:needs :Good)"""
    asked = {item.object.rsplit("#", 1)[-1] for item in items_of(tmp_path, text) if item.object}
    assert {"Taproot", "Rain", "Life"} <= asked and asked.isdisjoint({"XO_0000123", "Root", "Good"})


@pytest.mark.parametrize(
    "typed", ["rdfs:Class, sh:NodeShape ; sh:property [ sh:path :size ; sh:minCount 1 ]", "owl:Class, :Tag"]
)
def test_classes_that_are_shapes_or_individuals_too_are_asked_about_as_classes(tmp_path, typed):
    text = "".join(f":{child} a {typed} ; rdfs:subClassOf :{parent} .\n" for child, parent in TREE.items())
    assert "Is every oak a plant?" in {item.question for item in items_of(tmp_path, text, "a.ttl")}


def test_skos_xl_labels_give_names(tmp_path):
    codes = {name: f"c{len(name)}{name[0]}00001" for name in (*TREE, "Life")}
    text = "".join(
        f':{code} a owl:Class ; xl:prefLabel [ xl:literalForm "{name}"@en ] .' for name, code in codes.items()
    )
    text += "".join(f":{codes[child]} rdfs:subClassOf :{codes[parent]} ." for child, parent in TREE.items())
    assert "Is every oak a plant?" in {item.question for item in items_of(tmp_path, text, "a.ttl")}


def test_names_with_a_determiner_a_particle_or_a_cardinality_read_well(tmp_path):
    text = "".join(f":{child} a owl:Class ; rdfs:subClassOf :{parent} ." for child, parent in TREE.items())
    text += (
        ':Life rdfs:label "Some items" . :p a owl:ObjectProperty ; rdfs:label "has part (0..*)" ; rdfs:range :Life .'
    )
    (context,) = {item.context for item in items_of(tmp_path, text, "a.ttl", settings="natural")[:1]}
    assert 'If Y is X\'s part, then Y is an instance of "some items".' in context
    wordings = [phrase_for(name).of("Y") for name in ("made up of", "sets up", "has as credit cards", "has some item")]
    assert wordings == ["is made up of Y", "sets up Y", "has Y as a credit card", 'is linked by "has some item" to Y']


def test_check_fails_where_the_build_would(tmp_path):
    (tmp_path / "a.ofn").write_text(document("SubClassOf(:A :B) ClassAssertion(:C :a)"))
    (tmp_path / "c.yaml").write_text(
        "suites: {s: {kind: ontology, source: a.ofn}}\nmodels: {o: {provider: baseline, strategy: oracle}}"
    )
    assert "No 1-hop question could be built" in command("check", "--configfile", "c.yaml", cwd=tmp_path, fails=True)


def test_init_makes_up_facts_for_an_ontology_that_has_none_and_waives_its_imports(tmp_path):
    text = "Import(<http://e.org/gone>) TransitiveObjectProperty(:holds) SubObjectPropertyOf(:hides :holds)"
    (tmp_path / "a.ofn").write_text(document(text))
    assert "chain: levels 1, 2, 3" in command("init", "p", "--source", "a.ofn", cwd=tmp_path)
    assert (
        "kind: generated" in (config := (tmp_path / "p/config/config.yaml").read_text()) and "kind: onto" not in config
    )


@pytest.mark.parametrize(("members", "family"), [("", "subsumption"), ("abcd", "class_membership")])
def test_a_plain_tree_gets_mirrors_with_or_without_members_that_have_no_links(tmp_path, members, family):
    axioms = "SubClassOf(:Saw :Tool) SubClassOf(:Drill :Tool) SubClassOf(:Jigsaw :Saw) SubClassOf(:Auger :Drill)"
    axioms += "".join(f" ClassAssertion(:{('Jigsaw', 'Auger')[n % 2]} :{name}lex)" for n, name in enumerate(members))
    (tmp_path / "t.ofn").write_text(document(axioms))
    items = entailbench.prepare({"kind": "ontology", "source": tmp_path / "t.ofn", "hops": 1}).items()
    assert family in {item.family for item in items} and all("mirrored" in item.slices for item in items)


def test_a_tree_whose_every_fork_is_disjoint_is_asked_about_disjointness(tmp_path):
    axioms = " ".join(f"SubClassOf(:{child} :{parent})" for child, parent in TREE.items())
    (tmp_path / "t.ofn").write_text(document(f"{axioms} DisjointClasses(:Plant :Beast)"))
    items = entailbench.prepare({"kind": "ontology", "source": tmp_path / "t.ofn", "hops": 1}).items()
    assert len({item.group_id + item.question for item in items if item.family == "disjointness"}) > 3
