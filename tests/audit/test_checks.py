"""Each check passes a sound suite, and finds a fault that is planted in it."""

import pytest

from entailbench.results import tables
from entailbench.audit.checks import audit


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


def warnings(folder, items, names):
    tables.write(folder / "items.parquet", ITEMS, items)
    tables.write(folder / "names.parquet", NAMES, names)
    audit({"s": [str(folder / "items.parquet")]}, folder / "audit.parquet", folder / "shortcuts.parquet")
    rows = tables.read(folder / "audit.parquet")
    assert len(rows) == 6 and "not checked" not in {row["status"] for row in rows}
    return {row["check"]: row["count"] for row in rows if row["status"] == "warning"}


def test_a_sound_suite_has_no_warning(tmp_path):
    assert warnings(tmp_path, *sound()) == {}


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
def test_one_spoiled_item_is_found(tmp_path, position, change, check):
    items, names = sound()
    items[position] |= change
    assert warnings(tmp_path, items, names) == {check: 1}


def test_two_things_with_one_name_are_found(tmp_path):
    items, names = sound()
    assert warnings(tmp_path, items, [*names, names[0] | {"entity": "urn:x#b", "name": "ann lee"}]) == {
        "colliding_names": 1
    }


def test_a_word_that_gives_the_answer_away_is_found(tmp_path):
    items, names = sound()
    items = [item | {"question": item["question"] + " Surely?" * (item["gold"] == ["true"])} for item in items]
    assert warnings(tmp_path, items, names) == {"shortcut_baselines": 1}


def test_lopsided_labels_are_found(tmp_path):
    items, names = sound()
    kept = [item for n, item in enumerate(items) if item["gold"] == ["true"] or n < 100]
    assert warnings(tmp_path, kept, names).keys() == {"label_balance", "shortcut_baselines"}
