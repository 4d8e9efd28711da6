"""HermiT mishandles property chains, so they are encoded for it. The Datalog rules check the encoding."""

import random

import pytest
from hypothesis import given, settings
from support.ontologies import NS, every_fact, fact, parse, random_ontologies, whole

from entailbench.core.errors import UserError
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.datalog.rules import compile_rules
from entailbench.logic.hermit.chains import without_chains
from entailbench.logic.hermit.reasoner import denials
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import PROPERTY, Term, individual, make

LOST = "TransitiveObjectProperty(:s) SubObjectPropertyOf(:s :q) SubObjectPropertyOf(ObjectPropertyChain(:r :s) :q) "


@pytest.mark.parametrize(
    ("axioms", "entailed"),
    [
        ("ObjectPropertyAssertion(:s :a :b) ObjectPropertyAssertion(:s :b :c)", "a q c"),
        (
            "ClassAssertion(ObjectSomeValuesFrom(:s ObjectSomeValuesFrom(:s :B)) :a) "
            "EquivalentClasses(:C ObjectSomeValuesFrom(:q :B))",
            "a a C",
        ),
        ("ClassAssertion(ObjectSomeValuesFrom(:r ObjectHasValue(:s :b)) :a) ObjectPropertyDomain(:q :C)", "a a C"),
        (
            "ClassAssertion(ObjectSomeValuesFrom(:s ObjectHasValue(:s :b)) :a) "
            "ClassAssertion(ObjectUnionOf(:C ObjectComplementOf(ObjectHasValue(:q :b))) :a)",
            "a a C",
        ),
    ],
)
def test_a_fact_that_needs_both_a_chain_and_transitivity_is_entailed(hermit, axioms, entailed):
    assert hermit.entails(parse(LOST + axioms).axioms, fact(*entailed.split()))
    assert hermit.consistent(parse(LOST + axioms).axioms)


def random_links(rng):
    links, people = [Term(PROPERTY, (), NS + name) for name in "pqrst"], [individual(NS + name) for name in "abcde"]
    axioms = {make("ObjectPropertyAssertion", rng.choice(links), *rng.sample(people, 2)) for _ in range(9)}
    for _ in range(rng.randint(2, 6)):
        p, q, r = rng.sample(links, 3)
        choices = [
            make(kind, p, q)
            for kind in ("EquivalentObjectProperties", "InverseObjectProperties", "SubObjectPropertyOf")
        ]
        choices += [make(f"{trait}ObjectProperty", p) for trait in ("Transitive", "Transitive", "Symmetric")]
        choices += [make("SubObjectPropertyOf", make("ObjectPropertyChain", p, q), one) for one in (p, q, r)]
        axioms.add(rng.choice(choices))
    return Ontology(sorted(axioms))


def test_the_certifier_and_the_rules_agree_on_random_property_hierarchies(hermit):
    rng, checked = random.Random(0), 0
    while checked < 150:
        ontology = random_links(rng)
        if without_chains(ontology.axioms) is not ontology.axioms:
            derived = list(Engine(ontology, compile_rules(ontology.axioms)).saturate(whole(ontology)).facts)
            assert all(hermit.entails(ontology.axioms, one) for one in derived[-4:])
            assert hermit.consistent([*ontology.axioms, *denials(set(every_fact(ontology)) - set(derived))])
            checked += 1


@settings(max_examples=40)
@given(random_ontologies)
def test_the_encoding_loses_no_entailment_and_adds_none_to_an_ontology_without_chains(hermit, ontology):
    axioms = [*ontology.axioms, *parse("TransitiveObjectProperty(:t)").axioms]
    facts = every_fact(ontology)[::4]
    ours = [hermit.entails(axioms, one) for one in facts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("entailbench.logic.hermit.reasoner.without_chains", list)
        assert all(mine for one, mine in zip(facts, ours, strict=True) if hermit.entails(axioms, one))
        simple = [axiom for axiom in axioms if axiom.args[0].kind != "ObjectPropertyChain"]
        theirs = [hermit.entails(simple, one) for one in facts]
    assert theirs == [hermit.entails(simple, one) for one in facts]


def test_chains_that_depend_on_each_other_are_an_error(hermit):
    cycle = "SubObjectPropertyOf(ObjectPropertyChain(:p :q) :r) SubObjectPropertyOf(ObjectPropertyChain(:r :s) :p)"
    with pytest.raises(UserError, match="OWL 2 DL"):
        hermit.consistent(parse(cycle + " ClassAssertion(ObjectAllValuesFrom(:p :A) :a)").axioms)
