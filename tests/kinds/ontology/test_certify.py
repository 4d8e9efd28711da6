from dataclasses import replace

import pytest
from support.ontologies import NS, fact, parse

from entailbench.core.errors import UserError
from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.kinds.ontology.questions.certify import TOO_HARD, Certifier
from entailbench.kinds.ontology.questions.contexts import Contexts
from entailbench.kinds.ontology.questions.question import Candidate, Question
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.hermit.reasoner import HermiT, denials
from entailbench.logic.hermit.small_models import ModelsFirst

AXIOMS = """SubClassOf(:A :B) DisjointClasses(:B :C) SubClassOf(:D :E) ClassAssertion(:A :a)
SubClassOf(:A ObjectUnionOf(:F :G))"""
EVERYTHING = list(range(5))


def true(target="", members=""):
    subject, predicate, name = fact("a", "a", target)
    proofs = [EVERYTHING] * max(len(members), 1)
    return Question(subject, predicate, name if target else None, ENTAILED, [NS + one for one in members], proofs)


def false(target, evidence=UNDETERMINED):
    return Question(*fact("a", "a", target), evidence, proofs=[EVERYTHING] * (evidence == REFUTED))


def certified(hermit, candidates, axioms=AXIOMS, ternary=False):
    ontology = parse(axioms)
    certifier = Certifier(Contexts(ontology, 1), Engine(ontology, []), hermit, ternary)
    return certifier.certify([Candidate(number, NS + "a", questions) for number, questions in enumerate(candidates)])


def test_proofs_are_made_minimal_and_hermit_decides_the_evidence(hermit):
    (candidate,) = certified(hermit, [[true("B"), false("C"), false("D")]])
    assert [q.evidence for q in candidate.questions] == [ENTAILED, REFUTED, UNDETERMINED]
    assert [[len(proof) for proof in q.proofs] for q in candidate.questions] == [[2], [3], []]
    assert (candidate.depth, candidate.tags, candidate.fault) == (1, "DH", None)


def test_two_unproved_facts_are_both_kept_although_one_of_them_must_hold(hermit):
    candidates = [[true(members="AB")], [true("B"), false("F")], [true("A"), false("G")]]
    assert [candidate.fault for candidate in certified(hermit, candidates)] == [None] * 3


@pytest.mark.parametrize(
    ("questions", "reason"),
    [
        ([true("D"), false("E")], "HermiT does not confirm the proof"),
        ([true("A"), false("B")], "HermiT proves a fact that the rules missed"),
        ([true(members="A")], "HermiT proves a fact that the rules missed"),
        ([true(members="ABD")], "HermiT does not confirm the proof"),
        ([true("B"), false("D", REFUTED)], "HermiT does not confirm the proof"),
        ([replace(true("B"), proofs=[[0]]), false("D")], "HermiT does not confirm the proof"),
        ([true("B"), false("C")], "HermiT and the rules disagree on a refutation"),
    ],
)
def test_a_wrong_candidate_is_dropped_and_the_others_of_its_batch_are_kept(hermit, questions, reason):
    sound = [true("B"), false("E")]
    assert [candidate.fault for candidate in certified(hermit, [sound, questions, sound], ternary=True)] == [
        None,
        reason,
        None,
    ]


def test_unproved_facts_are_tested_without_the_axioms_that_cannot_bear_on_them(hermit, monkeypatch):
    tests, consistent = [], ModelsFirst.consistent
    monkeypatch.setattr(ModelsFirst, "consistent", lambda own, axioms: tests.append(axioms) or consistent(own, axioms))
    (candidate,) = certified(ModelsFirst(hermit), [[true("B"), false("F")]])
    (unrelated,), (denial,) = parse("SubClassOf(:D :E)").axioms, denials(false("F").facts)
    assert candidate.fault is None and [unrelated in axioms for axioms in tests if denial in axioms] == [False]


def test_a_near_miss_brings_its_own_axioms_into_the_test(hermit):
    axioms = f"{AXIOMS} SubClassOf(:X :Y) SubClassOf(:Y :C)"
    (candidate,) = certified(hermit, [[replace(true("B"), proofs=[list(range(7))]), false("X")]], axioms)
    assert [question.evidence for question in candidate.questions] == [ENTAILED, REFUTED]


def test_an_inconsistent_context_gives_no_question_and_names_its_conflict(hermit):
    axioms = AXIOMS.replace("DisjointClasses(:B :C)", "DisjointClasses(:A :F :G)")
    for candidate in certified(hermit, [[true(members="AB")], [true("B"), false("D")]], axioms):
        reason, *conflict = candidate.fault.split("\n")
        assert reason == "the context is inconsistent" and len(conflict) == 3


def test_a_question_that_takes_too_many_steps_is_dropped():
    holes = " ".join(f":h{i}" for i in range(14))
    axioms = AXIOMS.replace("SubClassOf(:D :E)", f"SubClassOf(:D ObjectMinCardinality(15 :p ObjectOneOf({holes})))")
    with HermiT(seconds=1) as impatient:
        candidates = certified(impatient, [[true("B"), false("D")], [true("B"), false("F")]], axioms)
    assert [candidate.fault for candidate in candidates] == [TOO_HARD, None]


def test_the_clock_stops_the_build_and_never_changes_the_items(monkeypatch):
    monkeypatch.setattr("entailbench.logic.hermit.reasoner.PATIENCE", 1e-6)  # As on a very slow machine.
    with HermiT(seconds=30) as slow, pytest.raises(UserError, match="Raise the suite's `reasoner_seconds`"):
        certified(slow, [[true("B"), false("D")]], AXIOMS)
