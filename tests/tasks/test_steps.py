"""A derivation is read as models write it, and only steps that help earn credit."""

import json
import re
from functools import cache

import pytest
from support.ontologies import document
from support.projects import ROOT

import entailbench
from entailbench import score
from entailbench.english.facts import OBJECT, SUBJECT, Phrasebook
from entailbench.training import reward, task_of


@cache
def items():
    keys = {"kind": "generated", "answers": "derivation", "levels": [3], "sample": 5}
    rules = {"kind": "rules", "source": ROOT / "resources/chaos", "answers": "derivation", "sample": 24}
    family = {"kind": "ontology", "source": ROOT / "resources/kinship.ttl", "answers": "derivation", "sample": 8}
    return [item for one in (keys, rules, family | {"hops": 1}) for item in entailbench.prepare(one).items()[::2]]


def parts(item):
    *lines, answer = item.reference_reply.split("\n")
    return [line.removeprefix("STEP: ").split(" FROM ") for line in lines], answer.removeprefix("ANSWER: ")


def written(item, form, cite=str, ending="ANSWER: {}"):
    steps, answer = parts(item)
    lines = [form.format(n=n, fact=fact, cited=cite(cited)) for n, (fact, cited) in enumerate(steps, 1)]
    return "\n".join([*lines, ending.format(answer)])


@pytest.mark.parametrize(
    "form",
    [
        "**STEP:** {fact}. **FROM** {cited}.",
        "{n}. STEP: {fact} FROM {cited}",
        "STEP {n}: {fact}, from {cited}",
        "**Step {n}.** {fact} (from {cited})",
        "- step: {fact} from {cited}\n",
        "S{n}. STEP: {fact} FROM {cited}",
        "S{n}: {fact} FROM {cited}",
        "{n}) {fact} FROM: [{cited}]",
        "STEP: {fact} (S{n}) FROM {cited}",
        "STEP: {fact} FROM {cited} (S{n})",
        "STEP (S{n}): Therefore, {fact} FROM statements {cited}",
        "> `STEP: {fact} FROM {cited}`\r",
        "STEP: {fact} FROM {cited}\nThat is step {n}, and we go on.",
        "STEP\uff1a{fact} FROM {cited}",
        'STEP: "{fact}" FROM {cited} (which says that at least 2 things hold)',
    ],
)
def test_a_step_is_read_in_any_dress(form):
    for item in items():
        result = score(item, written(item, form))
        assert result.score == 1 and set(result.step_scores) == {1}, written(item, form)


@pytest.mark.parametrize(
    "cite",
    [
        lambda cited: cited.replace("S", "step "),
        lambda cited: cited.replace("S", "Step #").replace(", ", " and "),
        lambda cited: cited.replace("S", ""),
        lambda cited: cited.lower().replace(" ", ""),
        lambda cited: re.sub(r"\b(\d+)", r"rule \1", cited).replace(",", ";"),
    ],
)
def test_a_citation_is_read_in_any_dress(cite):
    for item in items():
        assert score(item, written(item, "STEP {n}: {fact} FROM {cited}", cite)).score == 1


def test_a_whole_reply_is_read_in_any_dress():
    for item in items():
        (steps, answer), right = parts(item), item.reference_reply
        draft = f"Step 1: From statement 3 we get nothing.\nSTEP: {steps[-1][0]} FROM 1\nNo, that is wrong. Again:"
        as_json = {"steps": [{"fact": fact, "from": cited.split(", ")} for fact, cited in steps], "answer": answer}
        in_words = written(item, "STEP: {fact} FROM {cited}", lambda cited, steps=steps: quoted(cited, steps))
        replies = [right.lower(), right.upper(), f"```\n{right}\n```", f"<think>{draft}</think>{right}"]
        replies += [f"{draft}\n\n{right}", right.replace("\n", " "), json.dumps(as_json), in_words]
        replies += [written(item, "STEP: {fact} FROM {cited}", ending=f"**Answer:** {steps[-1][0]}.")]
        for reply in replies:
            assert reward(task_of(item), reply) == 1, reply


def quoted(cited, steps):
    return re.sub(r"S(\d+)", lambda found: steps[int(found[1]) - 1][0].replace(",", ""), cited)


def test_an_unreadable_line_is_not_a_wrong_one():
    item = items()[0]
    lines = item.reference_reply.split("\n")
    result = score(item, "\n".join([lines[0], "STEP: and so it goes FROM 3", *lines[2:]]))
    assert (result.score, result.status, result.error_kind) == (0, "unreadable", "unreadable_line")
    assert result.wrong_step == "STEP: and so it goes FROM 3" and result.step_scores[:2] == [1, 0]
    result = score(item, item.reference_reply.replace(" FROM ", " FROM 9999, ", 1))
    assert (result.status, result.error_kind, result.proof_note) == ("ok", "fact_invented", "Step 1 invents a fact.")


def test_repeated_idle_and_padded_steps_earn_nothing(tmp_path):
    (source := tmp_path / "t.ofn").write_text(
        document("""SubClassOf(:A :B) SubClassOf(:B :C) SubClassOf(:A :D) SubClassOf(:D :C) SubClassOf(:A :Idle)
        EquivalentClasses(:B :Loop) ClassAssertion(:A :a) ObjectPropertyAssertion(:p :a :b) ClassAssertion(:F :b)""")
    )
    keys = {"answers": "derivation", "settings": "formal", "about": "individuals", "mirrors": False, "hops": 1}
    found = entailbench.prepare({"kind": "ontology", "source": source} | keys).items()
    item = next(item for item in found if item.object.endswith("#C"))

    def step(name, rule, premise):
        number = next(n for n, line in enumerate(item.statements, 1) if re.fullmatch(rf":{rule} \.", line))
        return f"STEP: :a a :{name} FROM {number}, {premise}"

    stated = item.statements.index(":a a :A .") + 1
    steps = [
        f"STEP: :a a :A FROM {stated}",
        step("Idle", "A .* :Idle", stated),
        step("D", "A .* :D", stated),
        step("D", "A .* :D", stated),
        step("B", "A .* :B", f"{stated}, S2"),
        step("Loop", "B .* :Loop", "S5"),
        step("C", "B .* :C", "S5"),
    ]
    result = score(item, "\n".join([*steps, "ANSWER: :a"]))
    assert result.score == 1 and result.step_scores == [0, 0, 1, 0, 0, 0, 1]
    everything = score(item, f"{steps[2]}, 1-{item.size}\nANSWER: :a")
    assert (everything.score, everything.error_kind, everything.step_scores) == (0, "padded", [0])
    assert score(item, "\n".join([*steps, "ANSWER: :b"])).error_kind == "names_confused"


def test_names_that_are_words_or_differ_only_in_case_are_told_apart():
    forms = {"A": [f"{SUBJECT} is an A"], "B": [f"{SUBJECT} is a B"], "p": [f"{SUBJECT} borrows from {OBJECT}"]}
    book = Phrasebook(forms, {"a": ["a"], "b": ["b"], "Bo": ["Bo"], "BO": ["BO"], "c++": ["C++"], "c": ["C"]})
    facts = [("A", "a", ""), ("B", "a", ""), ("A", "b", ""), ("p", "Bo", "BO"), ("p", "c++", "c"), ("p", "a", "a")]
    assert [book.read(book.write(fact)) for fact in facts] == facts
    forms = {"has": [f"{OBJECT} is {SUBJECT}'s aunt", f"{OBJECT} is the aunt of {SUBJECT}"]}
    aunts = Phrasebook(forms | {"of": [f"{SUBJECT} is an aunt of {OBJECT}"]}, {"a": ["Al"], "b": ["Bo"]})
    assert [aunts.read(text) for text in ("Al is Bo's aunt", "Al is the aunt of Bo")] == [
        ("has", "b", "a"),
        ("of", "a", "b"),
    ]
    assert book.read("bo borrows from C") is None and book.read("C does not borrow from C++") is None


@pytest.mark.parametrize(
    "loop", ["STEP: ", "\nSTEP: x FROM 1", " from", "(", "1, ", "S1 ", "\n", "_", '{"steps": [', "* "]
)
def test_a_reply_that_loops_ends(loop):
    item = items()[0]
    assert reward(task_of(item), item.reference_reply.partition("\n")[0] + loop * 30_000) == 0
