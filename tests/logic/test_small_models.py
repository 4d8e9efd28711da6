"""The finder of small models, beside HermiT and the checker of certificates."""

import pytest
from hypothesis import given, settings
from support.ontologies import EVERY_CONSTRUCT, parse, random_ontologies

from entailbench.logic.certificates.forms import Invalid
from entailbench.logic.hermit import small_models
from entailbench.logic.hermit.small_models import SmallModels
from entailbench.logic.owl.terms import THING, functional, make

FINDER = SmallModels()  # Shared, as what it keeps from one test must not affect the next.
AB = "ObjectPropertyAssertion(:p :a :b)"
# In each, the axioms contradict each other, and all are needed for that.
CONFLICTS = [
    f"{AB} NegativeObjectPropertyAssertion(:p :a :b)",
    f"{AB} InverseObjectProperties(:p :q) NegativeObjectPropertyAssertion(:q :b :a)",
    f"{AB} EquivalentObjectProperties(:p :q :r) DisjointObjectProperties(:q :r)",
    f"{AB} SymmetricObjectProperty(:p) AsymmetricObjectProperty(:p)",
    f"{AB} ObjectPropertyDomain(:p :A) ClassAssertion(ObjectComplementOf(:A) :a)",
    f"{AB} ObjectPropertyRange(:p :A) ClassAssertion(ObjectComplementOf(:A) :b)",
    f"{AB} ClassAssertion(ObjectComplementOf(ObjectHasValue(:p :b)) :a)",
    f"{AB} ClassAssertion(ObjectAllValuesFrom(ObjectInverseOf(:p) owl:Nothing) :b)",
    f"{AB} ObjectPropertyAssertion(:p :b :c) TransitiveObjectProperty(:p) NegativeObjectPropertyAssertion(:p :a :c)",
    f"{AB} ObjectPropertyAssertion(:q :b :c) NegativeObjectPropertyAssertion(:r :a :b) "
    "SubObjectPropertyOf(ObjectPropertyChain(:p :q ObjectInverseOf(:q)) :r)",
    "ReflexiveObjectProperty(:p) IrreflexiveObjectProperty(:p)",
    "ClassAssertion(ObjectHasSelf(:p) :a) IrreflexiveObjectProperty(:p)",
    "ClassAssertion(ObjectMinCardinality(2 :p) :a) FunctionalObjectProperty(:p)",
    "ClassAssertion(ObjectMinCardinality(2 ObjectInverseOf(:p)) :a) InverseFunctionalObjectProperty(:p)",
    "ClassAssertion(ObjectExactCardinality(2 :p :A) :a) SubClassOf(:A ObjectOneOf(:b))",
    "ClassAssertion(ObjectMinCardinality(3 :p :A) :a) SubClassOf(owl:Thing ObjectMaxCardinality(2 :p))",
    "DisjointUnion(:A :B :C) ClassAssertion(ObjectIntersectionOf(:B :C) :a)",
    "DisjointUnion(:A :B :C) ClassAssertion(:A :a) EquivalentClasses(:B :C owl:Nothing)",
]


@pytest.mark.parametrize("text", CONFLICTS)
def test_a_conflict_has_no_model_until_one_axiom_is_taken_out(hermit, text):
    axioms = parse(text).axioms
    assert not hermit.consistent(axioms) and not FINDER.exists(axioms)
    assert all(FINDER.exists([other for other in axioms if other != one]) for one in axioms)


@settings(max_examples=150)
@given(random_ontologies)
def test_hermit_agrees_with_every_model_that_is_found(hermit, ontology):
    assert not FINDER.exists(ontology.axioms) or hermit.consistent(ontology.axioms)


def test_only_data_keys_and_equality_are_left_to_hermit():
    left = [functional(axiom) for axiom in parse(EVERY_CONSTRUCT).axioms if not FINDER.exists([axiom])]
    assert len(left) > 10 and all(any(word in one for word in ("Data", "HasKey", "SameIndividual")) for one in left)
    assert not FINDER.exists(parse("SubObjectPropertyOf(owl:topObjectProperty :p)").axioms)
    assert not FINDER.exists([make("DisjointUnion", THING)]) and not FINDER.exists([make("DisjointClasses")])


@pytest.mark.parametrize("text", CONFLICTS)
def test_the_checker_catches_an_encoding_that_forgets_an_axiom(monkeypatch, text):
    axioms, clauses = parse(text).axioms, small_models._Solver._clauses
    for forgotten in {axiom.kind for axiom in axioms}:
        monkeypatch.setattr(
            small_models._Solver,
            "_clauses",
            lambda self, one, kind=forgotten: [] if one.kind == kind else clauses(self, one),
        )
        with pytest.raises(Invalid, match="The model breaks"):
            SmallModels().exists(axioms)
