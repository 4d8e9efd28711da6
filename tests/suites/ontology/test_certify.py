from dataclasses import replace

import pytest
from support.ontologies import NS, fact, parse

from entailbench.suites.ontology.questions.certify import Certifier
from entailbench.suites.ontology.questions.question import ENTAILED, REFUTED, UNDETERMINED, Question

AXIOMS = """SubClassOf(:A :B) DisjointClasses(:B :C) SubClassOf(:D :E) ClassAssertion(:A :a)
SubClassOf(:A ObjectUnionOf(:F :G))"""


def question(ontology, target, evidence=ENTAILED, members=""):
    everything = list(range(len(ontology.axioms)))
    subject, predicate, name = fact("a", "a", target)
    return Question(
        *(1, subject, subject, predicate, name if target else None, evidence, 9, 1, "c1s1"),
        members=[NS + member for member in members],
        proofs=[everything] * max(len(members), 1) if evidence == ENTAILED else [],
    )


@pytest.fixture
def ontology():
    return parse(AXIOMS)


def test_proofs_are_cut_to_the_minimum_and_evidence_is_hermits(hermit, ontology):
    unit = [
        question(ontology, "B"),
        question(ontology, "C", UNDETERMINED),
        question(ontology, "D", UNDETERMINED),
    ]
    kept = Certifier(ontology, hermit, 1, ternary=False).take([unit], 3)
    assert [q.evidence for q in kept] == [ENTAILED, REFUTED, UNDETERMINED]
    assert [[len(proof) for proof in q.proofs] for q in kept] == [[2], [3], []]
    assert {(q.depth, q.tags) for q in kept} == {(1, "DH")}


def test_an_open_answer_stands_although_one_of_two_non_members_must_hold(hermit, ontology):
    assert len(Certifier(ontology, hermit, 1, ternary=False).take([[question(ontology, "", members="AB")]], 1)) == 1


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda o: [question(o, "D"), question(o, "C", UNDETERMINED)], "HermiT does not confirm the fact"),
        (
            lambda o: [question(o, "A"), question(o, "B", UNDETERMINED)],
            "HermiT proves a fact that the rules missed",
        ),
        (lambda o: [question(o, "", members="A")], "HermiT proves a fact that the rules missed"),
        (lambda o: [question(o, "", members="ABD")], "HermiT does not confirm the fact"),
        (
            lambda o: [question(o, "B"), question(o, "D", REFUTED)],
            "HermiT and the rules disagree on a refutation",
        ),
        (
            lambda o: [replace(question(o, "B"), proofs=[[0]]), question(o, "D", UNDETERMINED)],
            "HermiT does not confirm the proof",
        ),
    ],
)
def test_a_wrong_proposal_is_dropped_and_counted(hermit, ontology, make, reason):
    certifier, unit = Certifier(ontology, hermit, 1, ternary=False), make(ontology)
    assert certifier.take([unit], 10) == []
    assert {why: len(dropped) for why, dropped in certifier.dropped.items()} == {reason: len(unit)}


def test_an_inconsistent_context_gives_no_question(hermit):
    ontology = parse(AXIOMS + " DisjointClasses(:A :F) DisjointClasses(:A :G)")
    certifier = Certifier(ontology, hermit, 1, ternary=False)
    assert certifier.take([[question(ontology, "", members="ABCDEFG")]], 10) == []
    assert list(certifier.dropped) == ["the context is inconsistent"]
