import pytest
from hypothesis import given, settings
from support.ontologies import every_fact, fact, parse, random_ontologies, whole

from entailbench.errors import UserError
from entailbench.suites.ontology.owl.terms import Fact
from entailbench.suites.ontology.reasoning import tags
from entailbench.suites.ontology.reasoning.engine import Engine
from entailbench.suites.ontology.reasoning.entailments import entailments
from entailbench.suites.ontology.reasoning.hermit import HermiT, Undecided, minimise
from entailbench.suites.ontology.reasoning.justify import justify
from entailbench.suites.ontology.reasoning.lemmas import learn_lemmas
from entailbench.suites.ontology.reasoning.rules import compile_rules


def closure_of(ontology, lemmas=()):
    return Engine(ontology, [*compile_rules(ontology.axioms), *lemmas]).saturate(whole(ontology))


@settings(max_examples=120)
@given(random_ontologies)
def test_whatever_the_rules_derive_follows_from_its_justifications(hermit, ontology):
    closure = closure_of(ontology)
    justifications = justify(closure, 5)
    for clash in closure.clashes:
        assert not hermit.consistent(ontology.terms(justifications[clash][0]))
    for derived, position in closure.facts.items():
        assert 1 <= len(justifications[position]) <= 5
        assert all(hermit.entails(ontology.terms(ids), derived) for ids in justifications[position])


@pytest.mark.parametrize(
    ("axioms", "needs_a_lemma"),
    [
        (
            "SubClassOf(:A ObjectUnionOf(:B :C)) SubClassOf(:B :D) SubClassOf(:C :D) ClassAssertion(:A :a)",
            "a a D",
        ),
        (
            "SubClassOf(:A ObjectSomeValuesFrom(:p :B)) ObjectPropertyDomain(:p :C) ClassAssertion(:A :a)",
            "a a C",
        ),
        (
            "SubClassOf(:A ObjectSomeValuesFrom(:p :B)) FunctionalObjectProperty(:p) ClassAssertion(:A :a) "
            "ObjectPropertyAssertion(:p :a :b) ObjectPropertyAssertion(:p :c :d)",
            "b a B",
        ),
    ],
)
def test_lemmas_complete_what_needs_a_case_split_or_an_unnamed_individual(hermit, axioms, needs_a_lemma):
    ontology = parse(axioms)
    assert fact(*needs_a_lemma.split()) not in closure_of(ontology).facts
    facts = set(closure_of(ontology, learn_lemmas(ontology, hermit, 2).lemmas).facts)
    assert fact(*needs_a_lemma.split()) in facts
    assert facts == {f for f in every_fact(ontology) if hermit.entails(ontology.axioms, f)}


@settings(max_examples=60)
@given(random_ontologies)
def test_every_stored_justification_is_minimal(hermit, ontology):
    if hermit.consistent(ontology.axioms):
        engine = Engine(ontology, [*compile_rules(ontology.axioms), *learn_lemmas(ontology, hermit, 2).lemmas])
        rows = entailments(ontology, engine, hermit, 2, 5, {})
        claims = {(Fact(r["subject"], r["predicate"], r["object"]), ids) for r in rows for ids in r["justifications"]}
        for claim, ids in claims:
            assert hermit.entails(ontology.terms(ids), claim)
            assert not any(hermit.entails(ontology.terms([i for i in ids if i != spare]), claim) for spare in ids)


def test_justifications_come_smallest_first_with_their_tags():
    ontology = parse(
        "SubClassOf(:A :B) SubClassOf(:B :C) ObjectPropertyDomain(:p :C) ClassAssertion(:A :a) "
        "ObjectPropertyAssertion(:p :a :b)"
    )
    closure = closure_of(ontology)
    found = justify(closure, 5)[closure.facts[fact("a", "a", "C")]]
    assert [tags.tag_string([tags.tag(axiom) for axiom in ontology.terms(ids)]) for ids in found] == [
        "DR",
        "DHHM",
    ]
    assert len(justify(closure, 1)[closure.facts[fact("a", "a", "C")]]) == 1


def test_equal_individuals_share_their_facts():
    ontology = parse(
        "FunctionalObjectProperty(:p) ObjectPropertyAssertion(:p :a :b) ObjectPropertyAssertion(:p :a :c) "
        "ClassAssertion(:B :b) ObjectPropertyAssertion(:q :d :c)"
    )
    assert {fact("c", "a", "B"), fact("d", "q", "b")} <= set(closure_of(ontology).facts)


def test_hermit_tells_entailed_refuted_and_undetermined_apart(hermit):
    axioms = parse(
        "DisjointClasses(:A :B) ObjectPropertyRange(:t :A) TransitiveObjectProperty(:t) ClassAssertion(:B :a) "
        "ObjectPropertyAssertion(:t :a :b) ObjectPropertyAssertion(:t :b :c)"
    ).axioms
    verdicts = [
        (hermit.entails(axioms, f), hermit.refutes(axioms, f)) for f in (fact(*t) for t in ["atc", "cta", "ctb"])
    ]
    assert verdicts == [(True, False), (False, True), (False, False)]


def test_an_ontology_outside_owl_dl_is_an_error(hermit):
    with pytest.raises(UserError, match="OWL 2 DL"):
        hermit.consistent(parse("TransitiveObjectProperty(:p) FunctionalObjectProperty(:p)").axioms)


def test_a_test_that_takes_too_long_is_undecided_and_the_next_one_works():
    holes = " ".join(f":h{i}" for i in range(14))
    pigeons = parse(f"ClassAssertion(ObjectMinCardinality(15 :p ObjectOneOf({holes})) :a)").axioms
    with HermiT(seconds=1) as impatient:
        with pytest.raises(Undecided):
            impatient.consistent(pigeons)
        assert impatient.consistent(parse("ClassAssertion(:A :a)").axioms)


def test_minimise_keeps_only_what_is_needed():
    assert minimise(range(40), lambda some: {3, 17, 39} <= set(some)) == [3, 17, 39]
    assert minimise(range(40), lambda some: True) == []
