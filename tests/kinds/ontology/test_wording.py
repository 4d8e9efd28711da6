import re

import pytest
from support.ontologies import EVERY_CONSTRUCT, NS, parse, read_ontology
from support.projects import ROOT

from entailbench.answers.members import Options
from entailbench.answers.parse import parse_reply
from entailbench.core.errors import UserError
from entailbench.english.phrases import phrase_for
from entailbench.english.spelling import normal_form
from entailbench.tasks.registry import task_of
from entailbench.wording.english import English
from entailbench.wording.names import abstract_names, natural_names
from entailbench.wording.owl import owl_wording
from entailbench.wording.templates import Templates

TEMPLATES = Templates(ROOT / "resources/prompts/ontology.yaml")
LABEL = "AnnotationAssertion(<http://www.w3.org/2000/01/rdf-schema#label>"


def context(ontology, setting, seed=0):
    return owl_wording(setting, ontology, TEMPLATES, seed).context(ontology.axioms)


@pytest.mark.parametrize(
    ("axiom", "sentence"),
    [
        ("SubClassOf(:PetOwner :Person)", "Every pet owner is a person."),
        (
            "SubClassOf(:Vegan ObjectAllValuesFrom(:eats :Plant))",
            "Every vegan eats nothing that is not a plant.",
        ),
        (
            "SubClassOf(:Cat ObjectMaxCardinality(2 :hasChild :Cat))",
            "Every cat has at most 2 children that are cats.",
        ),
        (
            "SubClassOf(ObjectSomeValuesFrom(:owns :Cat) :Adult)",
            "If X owns at least one cat, then X is an adult.",
        ),
        ("SubClassOf(:Museums ObjectMinCardinality(2 :hasChildren))", "Every museum has at least 2 children."),
        ("SubClassOf(:Physics :Studies)", 'Every instance of "physics" is a study.'),
        ("ClassAssertion(:KoalaWithPhD :Student54)", "Student 54 is a koala with PhD."),
        ("ObjectPropertyAssertion(:isTaking :U0C2 :www.example.org)", "U0C2 is taking www.example.org."),
        ("ObjectPropertyAssertion(:sameAs :ann :bo)", 'Ann is linked by "same as" to Bo.'),
        ("DisjointClasses(:Man :Woman)", "Nothing is both a man and a woman."),
        (
            "InverseObjectProperties(:hasFather :isFatherOf)",
            "X has Y as a father if and only if Y is a father of X.",
        ),
        ("AsymmetricObjectProperty(:teaches)", "If X teaches Y, then Y does not teach X."),
        (
            "FunctionalObjectProperty(:partOf)",
            "If X is part of Y and X is part of Z, then Y and Z are the same.",
        ),
        ("ObjectPropertyDomain(ObjectInverseOf(:owns) :Pet)", "If Y owns X, then X is a pet."),
        ("NegativeObjectPropertyAssertion(:locatedIn :oslo :peru)", "Oslo is not located in Peru."),
        ('DataPropertyAssertion(:hasAge :ann_lee "7"^^xsd:integer)', 'Ann Lee has the value 7 for "age".'),
        (
            "SubClassOf(:Pet ObjectAllValuesFrom(:hasToy ObjectUnionOf(:Ball :Rope)))",
            "Every pet has no toy that is neither a ball nor a rope.",
        ),
        (
            "SubClassOf(:Pet ObjectIntersectionOf(:Cat ObjectUnionOf(:Dog :Owl)))",
            "Every pet is a cat. Every pet is a dog or an owl.",
        ),
    ],
)
def test_an_axiom_reads_as_english(axiom, sentence):
    ontology = parse(axiom)
    assert English(natural_names(ontology), abstract=False).sentence(ontology.axioms[0]) == sentence


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("has uncle", "does S have O as an uncle"),
        ("is married to", "is S married to O"),
        ("member of", "is S a member of O"),
        ("works for", "does S work for O"),
        ("lists as a course", "does S list O as a course"),
        ("works on project", "does S work on the project O"),
        ("members", 'is S linked by "members" to O'),
        ("studies", "does S study O"),
        ("advisor", "does S have O as an advisor"),
    ],
)
def test_a_property_name_becomes_a_question(name, question):
    assert phrase_for(name).asked("S", "O") == question


@pytest.mark.parametrize("setting", ["natural", "abstract"])
def test_every_axiom_has_a_sentence_of_its_own(setting):
    ontology = parse(EVERY_CONSTRUCT + "SubObjectPropertyOf(:parent :isRelatedTo)")
    sentences = {owl_wording(setting, ontology, TEMPLATES, 0).statement(axiom) for axiom in ontology.axioms}
    assert len(sentences) == len(ontology.axioms)
    assert sentences <= set(context(ontology, setting).split("\n"))


@pytest.mark.parametrize(
    "axioms",
    [
        "ClassAssertion(:HeadOfSales :ann) ObjectPropertyAssertion(:headOf :ann :sales)",
        "SubClassOf(:A ObjectSomeValuesFrom(:has :Car)) SubClassOf(:A ObjectSomeValuesFrom(:hasCar owl:Thing))",
    ],
)
def test_different_axioms_never_read_the_same(axioms):
    ontology = parse(axioms.replace("owl:Thing", "<http://www.w3.org/2002/07/owl#Thing>"))
    english = English(natural_names(ontology), abstract=False)
    assert len({english.sentence(axiom).lower() for axiom in ontology.axioms}) == 2


def test_no_name_is_a_variable_or_a_word_of_the_questions():
    names = natural_names(parse("ClassAssertion(:Individual :x1) ClassAssertion(:Individual :y)"))
    assert set(names.values()) == {"individual (1)", "Individual X1", "Individual Y"}


def test_the_formal_context_parses_back_to_the_same_axioms():
    ontology = parse(EVERY_CONSTRUCT + " ClassAssertion(<urn:x:odd(1)> <http://example.org/a/b.c/>)")
    again, left_out = read_ontology([("context", context(ontology, "formal").encode())])
    assert (again.axioms, left_out) == (ontology.axioms, {})


def test_no_name_label_or_text_value_reaches_the_abstract_setting():
    ontology = parse(EVERY_CONSTRUCT + f' {LABEL} :tom "Thomas")')
    words = set(re.findall("[a-z]+", context(ontology, "abstract").lower()))
    names = {entity.value.removeprefix(NS).lower() for entity in ontology.labels}
    assert not words & {*names, "thomas", "rex", "twice", "age", "example"}


def test_the_seed_shuffles_abstract_names():
    ontology = parse(EVERY_CONSTRUCT)
    assert abstract_names(ontology, 1) == abstract_names(ontology, 1) != abstract_names(ontology, 2)


def test_the_abstract_setting_keeps_text_values_if_an_axiom_depends_on_their_characters():
    limit = 'DatatypeRestriction(xsd:string xsd:maxLength "3"^^xsd:integer)'
    ontology = parse(f'SubClassOf(DataSomeValuesFrom(:d {limit}) :A) DataPropertyAssertion(:d :a "abc")')
    assert '"abc"' in context(ontology, "abstract")


def test_individuals_get_distinct_names_that_cannot_be_misread_in_a_reply():
    members = [":john_smith", ":JohnSmith", "<http://other.org/john_smith>", ":x1", ":x2", ":none", ":x3"]
    labels = f'{LABEL} :x1 "Smith, John") {LABEL} :x2 "John Smith (1)") {LABEL} :x3 "a\nANSWER: b")'
    names = natural_names(parse(" ".join(f"ClassAssertion(:A {member})" for member in members) + labels))
    people = [name for entity, name in names.items() if entity.kind == "NamedIndividual"]
    assert len({normal_form(name) for name in people}) == len(members)
    assert "None" not in people
    assert not re.search("[:\n]", "".join(people))
    reply = parse_reply("ANSWER: Smith, John, John Smith (1)", task_of("set").form, Options(people, people))
    assert reply.answer == ["Smith, John", "John Smith (1)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prompt: $context $questoin", "can use"),
        ("prompt: $question", "must use .context"),
        ("other: x", "missing"),
    ],
)
def test_a_broken_template_is_an_error(tmp_path, text, message):
    (tmp_path / "t.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        Templates(tmp_path / "t.yaml").fill("prompt", context="c", question="q")


def test_names_that_look_like_numbers_or_missing_values_are_kept():
    names = natural_names(parse("SubClassOf(:NA :None) SubClassOf(:007 :No) ClassAssertion(:No <urn:x:NA>)"))
    assert sorted(names.values()) == ["007", "NA", "NA", "no", "none"]
