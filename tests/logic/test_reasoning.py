import os
import signal

import pytest
from hypothesis import given, settings
from support.ontologies import every_fact, fact, parse, random_ontologies, whole

from entailbench.core.errors import UserError
from entailbench.kinds.ontology.reasoning.entailments import Deriver
from entailbench.kinds.ontology.reasoning.roots import Root
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.lemmas import learn_lemmas
from entailbench.logic.datalog.rules import compile_rules
from entailbench.logic.hermit.entailments import EntailmentFinder, Inconsistent
from entailbench.logic.hermit.proofs import ProofChecker
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl import tags
from entailbench.logic.owl.modules import Modules
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import CLASS, SUBCLASS, TYPE, Fact, Term, iris, signature, substitute
from entailbench.logic.subsets import minimise
from entailbench.logic.theory import Claim
from entailbench.wording.names import abstract_names


def closure_of(ontology, lemmas=()):
    return Engine(ontology, [*compile_rules(ontology.axioms), *lemmas]).saturate(whole(ontology))


def is_satisfiable(hermit, ontology, iri):
    return hermit.consistent([*ontology.terms(ontology.tbox), Fact("urn:x", TYPE, iri).axiom()])


@settings(max_examples=120)
@given(random_ontologies)
def test_whatever_the_rules_derive_follows_from_its_justifications(hermit, ontology):
    closure = closure_of(ontology)
    justifications = justify(closure, 5, range(len(closure.atoms)))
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
    facts = set(closure_of(ontology, learn_lemmas(ontology, hermit, ontology.individuals).lemmas).facts)
    assert fact(*needs_a_lemma.split()) in facts
    assert facts == {f for f in every_fact(ontology) if hermit.entails(ontology.axioms, f)}


@settings(max_examples=60)
@given(random_ontologies)
def test_every_stored_justification_is_minimal(hermit, ontology):
    if hermit.consistent(ontology.axioms):
        engine = Engine(
            ontology, [*compile_rules(ontology.axioms), *learn_lemmas(ontology, hermit, ontology.individuals).lemmas]
        )
        deriver = Deriver(ontology, engine, hermit, 2, 5)
        roots = [*map(Root, ontology.individuals), *(Root(iri, True) for iri in iris(ontology.labels, CLASS))]
        roots = [root for root in roots if not root.is_class or is_satisfiable(hermit, ontology, root.iri)]
        rows = [row for root in roots for row in deriver.rows(root, deriver.justified(root))]
        claims = {(Fact(*row[1:4]), ids) for row in rows for ids in row[7]}
        for claim, ids in claims:
            assert hermit.entails(ontology.terms(ids), claim)
            assert not any(hermit.entails(ontology.terms([i for i in ids if i != spare]), claim) for spare in ids)


def test_justifications_come_smallest_first_with_their_tags():
    ontology = parse(
        "SubClassOf(:A :B) SubClassOf(:B :C) ObjectPropertyDomain(:p :C) ClassAssertion(:A :a) "
        "ObjectPropertyAssertion(:p :a :b)"
    )
    closure = closure_of(ontology)
    found = justify(closure, 5, closure.facts.values())[closure.facts[fact("a", "a", "C")]]
    assert [tags.tag_string([tags.tag(axiom) for axiom in ontology.terms(ids)]) for ids in found] == [
        "DR",
        "DHHM",
    ]
    assert len(justify(closure, 1, closure.facts.values())[closure.facts[fact("a", "a", "C")]]) == 1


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


def test_a_worker_that_is_killed_for_its_memory_is_undecided_and_the_next_one_works():
    axioms = parse("ClassAssertion(:A :a)").axioms
    with HermiT(seconds=30) as hermit:
        assert hermit.consistent(axioms)
        os.kill(hermit._worker.pid, signal.SIGKILL)
        with pytest.raises(Undecided):
            hermit.consistent(axioms)
        assert hermit.consistent(axioms)


@settings(max_examples=40)
@given(random_ontologies)
def test_the_finder_finds_in_a_module_the_facts_that_the_whole_ontology_entails(hermit, ontology):
    assertions, finder = ontology.terms(whole(ontology).assertions), EntailmentFinder(hermit)
    context = ontology.terms(Modules(ontology).around(signature(assertions))) + assertions
    if not hermit.consistent(ontology.axioms):
        with pytest.raises(Inconsistent):
            list(finder.entailed(context, every_fact(ontology)))
        return
    expected = {one for one in every_fact(ontology) if hermit.entails(ontology.axioms, one)}
    for order in (context, context[::-1]):  # The second pass starts from the groups that the first one found.
        assert set(finder.entailed(order, every_fact(ontology))) == expected
    for some in (every_fact(ontology)[::2], every_fact(ontology)[1::3]):  # These reuse the outcomes of earlier tests.
        assert set(finder.entailed(context, some)) == expected.intersection(some)


@settings(max_examples=30)
@given(random_ontologies)
def test_abstraction_leaves_every_answer_as_it_is(hermit, ontology):
    names = {
        entity: Term(entity.kind, (), f"urn:abstract:{name}") for entity, name in abstract_names(ontology, 3).items()
    }
    renamed = Ontology([substitute(axiom, names.get) for axiom in ontology.axioms])
    new = {entity.value: name.value for entity, name in names.items()}
    assert len(set(new.values())) == len(ontology.labels) and not renamed.labels.keys() & ontology.labels.keys()
    for one in every_fact(ontology)[::3]:
        other = Fact(*(new.get(iri, iri) for iri in one))
        assert hermit.entails(ontology.axioms, one) == hermit.entails(renamed.axioms, other)
        assert hermit.refutes(ontology.axioms, one) == hermit.refutes(renamed.axioms, other)


@pytest.mark.parametrize(
    "axioms",
    [
        "SubClassOf(ObjectOneOf(:a) :A) ClassAssertion(:B :a) ClassAssertion(:B :b)",
        'SubClassOf(DataHasValue(:d "x") :A) DataPropertyAssertion(:d :a "x") DataPropertyAssertion(:d :b "y")',
    ],
)
def test_a_checked_proof_is_not_reused_for_another_nominal_or_value(hermit, axioms):
    ontology = parse(axioms)
    checker = ProofChecker(hermit, ontology.axioms)
    assert checker.proof_of(Claim(fact("a", "a", "A")), [0, 2])
    assert checker.proof_of(Claim(fact("b", "a", "A")), [1, 2]) is None


def test_a_subsumption_may_go_through_an_unnamed_individual():
    ontology = parse("SubClassOf(:A ObjectSomeValuesFrom(:p :B)) SubClassOf(ObjectSomeValuesFrom(:p :B) :C)")
    assert [
        one.object[-1] for one in Engine(ontology, compile_rules(ontology.axioms)).saturate_class(fact(*"AaA")[0]).facts
    ] == ["C"]


def test_a_key_does_not_apply_to_every_member_of_a_class(hermit):
    axioms = "HasKey(:A (:p) ()) SubClassOf(:A ObjectHasValue(:p :x)) "
    axioms += "SubClassOf(ObjectOneOf(:a) ObjectIntersectionOf(:A :B))"
    assert not hermit.entails(parse(axioms).axioms, fact(*"AaB")._replace(predicate=SUBCLASS))
    assert hermit.entails(parse(axioms + " ClassAssertion(:A :b)").axioms, fact(*"baB"))
