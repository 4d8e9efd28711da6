"""The workflow stores these values between its jobs, and each must be read back as it was."""

from dataclasses import replace

from support.ontologies import EVERY_CONSTRUCT, NS, fact, parse

from entailbench.core.item import ENTAILED, UNDETERMINED
from entailbench.kinds.ontology import files
from entailbench.kinds.ontology.questions.question import Candidate, Question
from entailbench.logic.datalog.lemmas import learn_lemmas


def test_an_ontology_is_read_back_with_its_labels(tmp_path):
    ontology = parse(EVERY_CONSTRUCT + 'AnnotationAssertion(<http://www.w3.org/2000/01/rdf-schema#label> :tom "Tom")')
    files.save_ontology(ontology, *(paths := (tmp_path / "axioms.parquet", tmp_path / "entities.parquet")))
    loaded = files.load_ontology(*paths)
    assert (loaded.axioms, loaded.labels) == (ontology.axioms, ontology.labels)


def test_lemmas_are_read_back(tmp_path, hermit):
    ontology = parse("SubClassOf(:A ObjectSomeValuesFrom(:p :B)) ObjectPropertyDomain(:p :C) ClassAssertion(:A :a)")
    lemmas = learn_lemmas(ontology, hermit, ontology.individuals).lemmas
    files.save_lemmas(tmp_path / "lemmas.parquet", lemmas)
    assert lemmas and list(files.load_lemmas(tmp_path / "lemmas.parquet")) == lemmas


def test_candidates_are_read_back_with_their_reduced_contexts_noise_and_faults(tmp_path):
    questions = [Question(*fact(*"aaB"), ENTAILED, proofs=[[0, 1]]), Question(*fact(*"aaC"), UNDETERMINED)]
    plain = Candidate(0, NS + "a", questions, depth=1, complexity=2, stratum="s", tags="DH")
    candidates = [
        plain,
        replace(plain, removed=[3], axioms=[0, 1], noise=[fact(*"apb").axiom()]),
        replace(plain, questions=[Question(NS + "a", NS + "p", None, ENTAILED, [NS + "b"], [[2]])], fault="a reason"),
    ]
    files.save_candidates(tmp_path / "candidates.parquet", candidates)
    assert files.load_candidates(tmp_path / "candidates.parquet") == candidates
