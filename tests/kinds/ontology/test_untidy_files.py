"""Files as people publish them: nothing may vanish or be made up without a note."""

import os
import subprocess
import sys

import pytest
from support.builds import Build, ontology_suite

from entailbench.core import progress
from entailbench.core.errors import UserError
from entailbench.kinds.ontology.check import check_ontology
from entailbench.logic.owl.imports import importable_files_digest
from entailbench.logic.owl.reader import read_axioms
from entailbench.sources.files import SourceReader
from entailbench.wording.english import natural_english
from entailbench.wording.style import Style

HEAD = """@prefix : <http://e.org/t#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> . @prefix dc: <http://purl.org/dc/terms/> .
"""
BIRDS = """:Owl a owl:Class ; rdfs:subClassOf :Bird . :Bird a owl:Class . :hunts a owl:ObjectProperty .
:olga a :Owl ; :hunts :mo .
"""
SAID = {"Every owl is a bird.", "Olga is an owl.", "Olga hunts Mo."}


def read(text, name="t.ttl", **style):
    """Returns the sentences, the individuals' names, and what was left out."""
    reading = read_axioms([(name, (HEAD + text if name == "t.ttl" else text).encode())]).for_contexts()
    english = natural_english(ontology := reading.ontology(), Style(**style))
    members = {name for entity, name in english.names.items() if entity.kind == "NamedIndividual"}
    return set(map(english.sentence, ontology.axioms)), members, " ".join(reading.left_out)


@pytest.mark.parametrize(
    ("more", "note"),
    [
        (":hunts a owl:AnnotationProperty .", ""),
        ('"unknown" a :Owl . 12 a :Bird .', "subject is a text"),
        (":Owl owl:sameAs <http://old.org/Owl> . :hunts owl:sameAs <http://old.org/hunts> .", "owl:sameAs between"),
        (":hunts owl:inverseOf [ owl:unionOf ( :fears :flees ) ] .", "not valid OWL"),
        (":Dodo a owl:Class ; owl:deprecated true ; rdfs:subClassOf :Bird . :olga a :Dodo .", "deprecated"),
        ("<http://e.org/t> a owl:Ontology, :Catalogue ; dc:creator :jo . :jo a foaf:Person .", "ontology itself"),
        (":olga skos:exactMatch :mo .", "annotations"),
    ],
)
def test_what_cannot_be_asked_is_listed_and_the_rest_is_kept(more, note):
    sentences, members, notes = read(BIRDS + more)
    assert (sentences, members) == (SAID, {"Olga", "Mo"})
    assert note in notes and bool(note) == bool(notes)


@pytest.mark.parametrize("start", ["", "skos:broader a owl:ObjectProperty . :oak a skos:Concept .", ":oak a :Topic ."])
def test_skos_links_come_with_their_axioms_however_the_concepts_are_typed(start):
    sentences, _, _ = read(start + ":oak skos:broader :tree .")
    assert {"Tree is Oak's broader concept.", "If Y is X's broader concept, then X falls under Y."} <= sentences


def test_an_obo_file_is_read():
    text = "format-version: 1.2\n[Term]\nid: P:1\nname: petal\nis_a: P:2\nrelationship: part_of P:3\n"
    text += "[Term]\nid: P:2\nname: organ\n[Term]\nid: P:3\nname: flower, whole\n"
    part = 'Every petal is part of at least one instance of "flower, whole".'
    assert read(text, "p.obo")[0] == {"Every petal is an organ.", part}


def test_an_error_in_xml_has_the_file_and_the_line():
    text = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">\n' + '<rdf:Description rdf:ID="a"/>\n' * 2
    with pytest.raises(UserError, match=r"twice\.owl .* line 3: two elements"):
        read(text + "</rdf:RDF>", "twice.owl")


def test_a_catalog_in_a_folder_above_is_used_and_all_missing_imports_are_named(tmp_path):
    (folder := tmp_path / "parts/main").mkdir(parents=True)
    (top := folder / "top.ttl").write_text(HEAD + ":top a owl:Ontology ; owl:imports <urn:x:one>, <urn:x:two> .")
    with pytest.raises(UserError, match=r'ignore_imports: \["urn:x:one", "urn:x:two"\]'):
        read_axioms([(str(top), top.read_bytes())])
    before = importable_files_digest([str(top)])
    for name in ("one", "two"):
        (tmp_path / f"parts/{name}.ttl").write_text(HEAD + f":{name} a owl:Class ; rdfs:subClassOf :Part .")
    entries = "".join(f'<uri name="urn:x:{name}" uri="parts/{name}.ttl"/>' for name in ("one", "two"))
    (tmp_path / "catalog-v001.xml").write_text(f"<catalog>{entries}</catalog>")
    assert len(read_axioms([(str(top), top.read_bytes())]).axioms) == 2
    assert importable_files_digest([str(top)]) != before


def test_classes_joined_by_same_as_give_subsumption_questions(hermit, tmp_path):
    pairs = ["BA", "CB", "DC", "EA", "FE"]
    lines = [f":{a} a owl:Class ; rdfs:subClassOf :{b} ; owl:sameAs <urn:old:{a}> ." for a, b in pairs]
    (tmp_path / "t.ttl").write_text(HEAD + "\n".join(lines))
    assert set(Build(hermit, ontology_suite(tmp_path / "t.ttl")).items.family) == {"subsumption"}


def test_false_questions_about_another_sort_of_individual_bring_a_warning(hermit, tmp_path):
    lines = [f":Grade{n} a owl:Class ; rdfs:subClassOf :Grade{n + 1} ." for n in range(5)]
    lines += [f":crate{n} a :Grade0 . :van{n} a :Van ; :holds :crate{n} ." for n in range(30)]
    (tmp_path / "t.ttl").write_text(HEAD + ":holds a owl:ObjectProperty . :Van a owl:Class ." + "\n".join(lines))
    rows = Build(hermit, ontology_suite(tmp_path / "t.ttl", min_depth=4, sample=60)).part.funnel.rows
    assert any(row.warning and "give the answer away" in row.step for row in rows)


def test_codes_leave_the_labels_of_properties_and_foreign_names_are_quoted():
    coded = ':p a owl:ObjectProperty ; rdfs:label "P20i was purpose of" . :ann :p :bo .'
    assert read(coded)[0] == {"Ann was a purpose of Bo."}
    links = " ".join(f":{name} a owl:ObjectProperty ." for name in ("escritoPor", "vendidoPara", "apareceEm"))
    foreign = links + ":Livro a owl:Class . :duna a :Livro ; :escritoPor :rui ; :vendidoPara :eva ; :apareceEm :eva ."
    for style in ({"language": "pt"}, {}):
        assert {'Duna is an instance of "livro".', 'Duna is linked by "escrito por" to Rui.'} <= read(foreign, **style)[
            0
        ]


def test_names_word_any_entity_and_check_shows_each_property(tmp_path):
    (path := tmp_path / "t.ttl").write_text(HEAD + BIRDS)
    names = {"http://e.org/t#hunts": "{subject} preyed on {object}.", "Owl": "barn owl", "mo": "Mo Mouse"}
    suite = ontology_suite(path, names=names)
    assert "hunts: Olga preyed on Mo Mouse." in check_ontology(suite, SourceReader())
    assert "Every barn owl is a bird." in read(BIRDS, names=suite.names)[0]
    with pytest.raises(UserError, match=r"`names` has hunt, .* Did you mean hunts"):
        check_ontology(ontology_suite(path, names={"hunt": "eats"}), SourceReader())
    with pytest.raises(ValueError, match="once each"):
        ontology_suite(path, names={"hunts": "{subject} eats {prey}"})


def test_a_very_long_chain_is_refused_at_once(tmp_path):
    text = HEAD + "".join(f":C{n} a owl:Class ; rdfs:subClassOf :C{n + 1} ." for n in range(600))
    (path := tmp_path / "t.ttl").write_text(text)
    with pytest.raises(UserError, match=r"chain of 601 subclasses, .* raise `max_chain`"):
        check_ontology(ontology_suite(path), SourceReader())


def test_one_slow_step_gives_no_wild_estimate(monkeypatch, caplog):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with caplog.at_level("INFO", "entailbench"):
        for step in progress.tracked("Roots", range(4001)):
            now[0] += 1 / 128 if step else 60
    assert caplog.messages[:2] == ["Roots: 1 of 4001", "Roots: 1281 of 4001, about 21 s left"]


def test_the_java_heap_follows_the_rules_memory():
    code = "from entailbench.logic.owl import owlapi as o; o.start();"
    code += "print(o.java('java.lang.Runtime').getRuntime().maxMemory())"
    shown = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"ENTAILBENCH_MEM_MB": "1600"})
    assert 900 < int(shown) / 2**20 <= 1000


def test_a_noun_in_a_propertys_name_is_not_taken_for_the_class_of_that_name():
    def only(link, filler):
        return (
            f":{link} a owl:ObjectProperty . :Job rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :{link} ; "
            + (f"owl:allValuesFrom :{filler} ] . :{filler} a owl:Class .")
        )

    text = only("madeByRobot", "Robot") + only("hasInput", "Input") + ":FourSeasons rdfs:subClassOf :Job ."
    assert read(text)[0] == {
        'Every job is linked by "made by robot" to nothing that is not a robot.',
        "Every job has as an input nothing that is not an input.",
        'Every instance of "Four seasons" is a job.',
    }
