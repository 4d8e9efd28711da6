"""Any valid proof counts, a spare statement costs, and no trick pays."""

import json
import random
import re
from functools import cache
from statistics import fmean

import pytest
from support.builds import Build, ontology_suite
from support.in_process import InProcess
from support.ontologies import document
from support.projects import ROOT, baseline
from support.server import completion
from support.tricks import TRICKS

import entailbench
from entailbench.logic.owl.terms import Fact, from_tree
from entailbench.logic.subsets import minimise
from entailbench.training import reward, task_of

SUITES = {
    "generated": {"kind": "generated", "levels": [1, 2, 3], "sample": 4},
    "worlds": {"kind": "generated", "source": ROOT / "resources/kinship.ttl", "levels": [3], "sample": 4},
    "ontology": {"kind": "ontology", "source": ROOT / "resources/kinship.ttl", "hops": 1, "sample": 20},
    "mirrored ontology": {
        "kind": "ontology",
        "source": ROOT / "resources/kinship.ttl",
        "hops": 1,
        "sample": 40,
        "mirrors": True,
    },
    "rules": {"kind": "rules", "source": ROOT / "resources/chaos", "sample": 60},
    "mirrored rules": {"kind": "rules", "source": ROOT / "resources/chaos", "sample": 90, "mirrors": True},
}


@cache
def suite(name, times=1):
    keys = SUITES[name] | {"answers": "proof", "sample": times * SUITES[name]["sample"]}
    return entailbench.prepare(keys).items()


def proof_items(name, times=1):
    return [item for item in suite(name, times) if item.answer_type == "proof"]


def cite(item, numbers):
    label = "TRUE" if item.gold == ["false"] else spelled(item)
    return entailbench.score(item, f"ANSWER: {label}\nPROOF: {', '.join(map(str, numbers)) or 'none'}")


def spelled(item):
    return item.spellings[item.options.index(item.gold[0])]


def reference(item):
    return list(map(int, re.findall(r"\d+", item.reference_reply.partition("PROOF")[2])))


def check_grading(items, rng):
    for item in items:
        assert all(f"\n{number}. {text}\n" in item.prompt for number, text in enumerate(item.statements, 1))
        assert entailbench.score(item, item.reference_reply).score == 1
        if item.gold == ["false"]:
            assert cite(item, range(1, len(item.statements) + 1)).score == 0
            continue
        numbers = reference(item)
        for gone in rng.sample(numbers, min(3, len(numbers))):
            result = cite(item, [number for number in numbers if number != gone])
            assert (result.score, result.proof_valid, result.answer) == (0, 0, item.gold)
            assert result.proof_note.endswith(f"also needs {gone}.")
        spare = rng.choice([number for number in range(1, len(item.statements) + 1) if number not in numbers])
        result = cite(item, [spare, *numbers])
        assert result.proof_valid == 1 and result.score <= len(numbers) / (len(numbers) + 1)
    for name, trick in TRICKS.items():
        earned = fmean(reward(task_of(item), trick(item)) for item in items)
        assert earned <= 0.1, name
    assert not any(entailbench.score(item, f"ANSWER: {spelled(item)}").score for item in items)


@pytest.mark.parametrize("name", ["generated", "mirrored ontology", "rules", "mirrored rules"])
def test_the_reference_is_minimal_and_no_trick_beats_chance(name):
    items = proof_items(name)[::2]
    assert len(items) >= 20
    check_grading(items, random.Random(0))


@pytest.mark.slow
def test_a_thousand_proofs():
    items = [item for name in SUITES for item in proof_items(name, 3)]
    assert len(items) > 1000
    check_grading(items, random.Random(0))


@pytest.mark.parametrize(
    ("name", "times", "step"), [("generated", 1, 2), pytest.param("ontology", 3, 1, marks=pytest.mark.slow)]
)
def test_a_proof_that_hermit_finds_by_itself_gets_full_marks(hermit, name, times, step):
    rng, others = random.Random(0), 0
    items = [item for item in proof_items(name, times) if item.gold != ["false"] and item.setting == "formal"]
    for item in items[::step]:
        _, trees, goal, *_ = json.loads(item.proof_key)
        axioms, fact = list(map(from_tree, trees)), Fact(*goal)
        found = minimise(rng.sample(axioms, len(axioms)), lambda some, fact=fact: hermit.entails(some, fact))
        numbers = sorted(1 + axioms.index(axiom) for axiom in found)
        others += numbers != reference(item)
        assert cite(item, numbers).score == 1
    assert others, f"None of the {len(items)} items showed a second proof, so nothing was tested."


def test_a_proof_by_cases_counts_though_the_reference_is_another(hermit, tmp_path):
    (source := tmp_path / "t.ofn").write_text(
        document("""SubClassOf(:A :D) SubClassOf(:E ObjectUnionOf(:B :C)) SubClassOf(:B :D) SubClassOf(:C :D)
        ClassAssertion(:A :a) ClassAssertion(:E :a) ObjectPropertyAssertion(:p :a :b) ClassAssertion(:F :b)""")
    )
    keys = {"answers": "proof", "settings": "formal", "about": "individuals", "open_share": 0}
    items = Build(hermit, ontology_suite(source, **keys)).part.items
    item = next(item for item in items if item.object.endswith("#D"))
    by_cases = [n for n, text in enumerate(item.statements, 1) if re.search(r":[BCE]\b", text)]
    assert len(item.proof) == 2 and len(by_cases) == 4
    assert cite(item, by_cases).score == 1 and cite(item, by_cases[1:]).score == 0


@pytest.mark.parametrize(
    "form",
    [
        "**ANSWER:** TRUE\n**PROOF:** {}",
        "<think>PROOF: 1</think>Let me see.\nProof: I think.\n\nANSWER: TRUE\nPROOF: [{}].\n\nThat took 12 steps.",
        "ANSWER: TRUE PROOF: {}",
        "answer: true\r\nproof: statements {}\r\nCOUNTEREXAMPLE: none",
        "ANSWER: TRUE\nPROOF:\n{}\nThose 2 lines say it all.",
        "PROOF: {}\nFinal answer: TRUE",
        "Counterexample: none exists.\nSo, ANSWER: TRUE\nPROOF: {}\n\nProof: rule 1 applies twice.",
        "ANSWER: TRUE, Proof: <{}>",
        '{{"answer": "TRUE", "proof": [{}], "confidence": 1}}',
    ],
)
def test_a_proof_is_read_as_models_write_it(form):
    for item in {item.family: item for item in proof_items("generated") if item.gold != ["false"]}.values():
        text = re.sub("(?i)true", spelled(item), form)
        assert entailbench.score(item, text.format(", ".join(map(str, reference(item))))).score == 1


def test_a_proof_may_quote_its_statements_and_a_loop_ends():
    item = next(item for item in proof_items("generated") if item.gold == ["true"])
    quoted = "".join(f"\n- {number}. {item.statements[number - 1]}" for number in reference(item))
    assert entailbench.score(item, f"ANSWER: TRUE\nPROOF:{quoted}").score == 1
    for loop in ("\n-", "\n.", " ", "\n", "1, ", "\nPROOF: 1"):
        assert reward(task_of(item), f"ANSWER: TRUE\nPROOF: 1{loop * 50_000}x") == 0


def test_a_spare_statement_does_not_count_against_the_label(server, tmp_path):
    keys = SUITES["generated"] | {"answers": "proof", "skills": "cases", "settings": "natural"}
    items = {item.prompt: item for item in entailbench.prepare(keys, "s").items()}

    def respond(body):
        item = items[body["messages"][0]["content"]]
        spare = min(set(range(1, len(item.statements) + 1)) - set(reference(item)))
        return completion(item.reference_reply.replace("PROOF: ", f"PROOF: {spare}, "))

    server.respond = respond
    project = InProcess(tmp_path, suites={"s": keys}, models={"m": server.entry()}).run()
    names = ["label_accuracy", "proof_valid", "balanced_accuracy", "mcc", "unproved_label"]
    assert [project.metric("m", name).value for name in names] == [1, 1, 1, 1, 0] and project.metric("m").value < 1


def test_a_shortcut_is_credited_with_what_it_would_score_and_a_bounded_reasoner_gives_proofs(tmp_path):
    keys = {"kind": "generated", "answers": "proof", "skills": ["chain", "cases"], "levels": 1, "sample": 4}
    models = {name: baseline(name) for name in ("always_true", "always_false")}
    project = InProcess(tmp_path, suites={"s": keys}, models=models | {"b": baseline("bounded") | {"steps": 4}}).run()
    assert [project.metric(name).value for name in (*models, "b")] == [0, 0, 1]
    assert project.table("shortcuts")[list(models)].mean().tolist() == [0, 0]


def test_what_is_not_a_proof_scores_nothing_and_says_why():
    item = next(item for item in proof_items("generated") if item.gold == ["true"])
    assert entailbench.score(item, "ANSWER: TRUE").proof_note == "No proof is given."
    assert "not among the" in cite(item, [*reference(item), 0]).proof_note
    assert "not among the" in cite(item, ["1-999999999"]).proof_note
    assert cite(item, [f"1-{len(item.statements)}"]).score == 0
    assert entailbench.score(item, None).proof_valid == 0


@pytest.mark.parametrize("name", ["generated", "rules"])
def test_a_counterexample_is_evaluated(name):
    noes = [item for item in proof_items(name) if "COUNTEREXAMPLE" in item.reference_reply]
    assert noes and (name == "rules" or {item.family for item in noes} == {"cases"})
    for item in noes:
        bare = entailbench.score(item, "Counterexample: I see one.\nFinal answer: FALSE")
        assert bare.answer == ["false"] and entailbench.score(item, "ANSWER: FALSE").proof_valid == 0
        assert entailbench.score(item, f"{item.reference_reply}\nThen F1 fails: {item.question}").score == 1
        if name == "generated":  # All in the first individual's class.
            pairs = [pair.split(": ") for pair in item.reference_reply.split("COUNTEREXAMPLE: ")[1].split(", ")]
            wrong = ", ".join(f"{one}: {pairs[0][1]}" for one, _ in pairs)
        else:
            wrong = ", ".join(re.findall(r"(?m)^F\d+", item.prompt))
        assert entailbench.score(item, f"ANSWER: FALSE\nCOUNTEREXAMPLE: {wrong}").proof_valid == 0


def test_a_question_with_no_short_counterexample_is_a_choice():
    for name in ("generated", "worlds", "ontology"):
        for item in (item for item in proof_items(name) if item.family != "cases"):
            assert 2 <= len(item.options) <= 5 and all(name in item.question for name in item.spellings)
            other = next(name for name in item.spellings if name != spelled(item))
            assert entailbench.score(item, item.reference_reply.replace(spelled(item), other, 1)).score == 0


def test_other_questions_keep_their_form():
    assert {item.answer_type for item in suite("generated") if item.family == "closure"} == {"set"}
    plain = {item.answer_type for item in suite("rules") if item.setting == "closed_book" or item.dialogue_id}
    assert plain == {"boolean"}
