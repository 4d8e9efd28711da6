"""Each check passes a sound suite, and finds a fault that is planted in it."""

import pytest

from entailbench.audit.checks import audit_suite
from entailbench.core.item import partial_item
from entailbench.core.part import Name


def sound():
    items = [
        {"item_id": f"s/all/{n}/{setting}", "question_id": str(n), "group_id": str(n // 2), "turn": 0, "family": "f"}
        | {"setting": setting, "answer_type": "boolean", "context": f"{name} is a member.", "question": f"Is it {n}?"}
        | {"gold": [gold], "options": ["true", "false"], "spellings": ["TRUE", "FALSE"], "stated": ["false"]}
        | {"subject": f"s{n // 2}", "predicate": "p", "evidence": evidence, "proof": ["axiom"], "depth": 1}
        for n in range(200)
        for gold, evidence in [("true", "entailed") if n % 2 else ("false", "undetermined")]
        for setting, name in (("natural", "Ann Lee"), ("abstract", "Individual1"))
    ]
    names = [
        ("natural", "urn:x#a", "Ann Lee"),
        ("abstract", "urn:x#a", "Individual1"),
        ("natural", "urn:x#m", "member"),
    ]
    return items, [{"setting": setting, "entity": iri, "sort": "x", "name": name} for setting, iri, name in names]


def warnings(rows, names):
    items = list(map(partial_item, rows))
    findings, _ = audit_suite([items], [Name(**name) for name in names], lambda: items, has_foreign_gold=True)
    assert len(findings) == 8 and "not checked" not in {finding.status for finding in findings}
    return {finding.check: finding.count for finding in findings if finding.status == "warning"}


def test_a_sound_suite_has_no_warning():
    assert warnings(*sound()) == {}


@pytest.mark.parametrize(
    ("position", "change", "check"),
    [
        (2, {"gold": ["false"]}, "wrong_gold"),
        (2, {"proof": []}, "wrong_gold"),
        (2, {"evidence": "refuted"}, "wrong_gold"),
        (2, {"question": "Is it 3?"}, "duplicates"),
        (3, {"context": "Individual1 knows ann_lee."}, "leaked_names"),
        (3, {"question": "Is AnnLee one?"}, "leaked_names"),
    ],
)
def test_one_spoiled_item_is_found(position, change, check):
    items, names = sound()
    items[position] |= change
    assert warnings(items, names) == {check: 1}


def test_two_things_with_one_name_are_found():
    items, names = sound()
    assert warnings(items, [*names, names[0] | {"entity": "urn:x#b", "name": "ann lee"}]) == {"colliding_names": 1}


def test_a_word_that_gives_the_answer_away_is_found():
    items, names = sound()
    items = [item | {"question": item["question"] + (" Surely?" if item["gold"] == ["true"] else "")} for item in items]
    assert warnings(items, names) == {"shortcut_baselines": 1, "trained_guessers": 1}


def test_lopsided_labels_are_found():
    items, names = sound()
    kept = [item for n, item in enumerate(items) if item["gold"] == ["true"] or n < 100]
    assert warnings(kept, names).keys() == {"label_balance", "shortcut_baselines"}


def test_a_shared_concept_excuses_no_repeated_prompt():
    items, names = sound()
    items = [item | {"concept_id": "c"} for item in items]
    items[2] |= {"question": "Is it 3?"}
    assert warnings(items, names) == {"duplicates": 1}


def test_gold_with_no_second_source_gets_no_check_that_could_only_pass():
    items = list(map(partial_item, sound()[0]))
    assert "wrong_gold" not in {finding.check for finding in audit_suite([items], [], lambda: items)[0]}


def test_a_datatype_is_no_leak_of_a_property_that_is_named_after_it():
    items, names = sound()
    items[3] |= {"context": "Individual1 has a value that is a dateTime."}
    assert warnings(items, [*names, names[0] | {"entity": "urn:x#startDateTime", "name": "start date time"}]) == {}
