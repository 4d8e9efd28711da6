import json

import pytest

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.kinds.imported.chaosbench import read_questions
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.sources.files import SourceFile
from entailbench.wording.templates import Templates, templates_path

BASE = SourceFile("base.yaml", b"predicates: {A: is a, B: is b}\nrules: [{if: A, then: B}]\nentities: {e: {}}")
TEMPLATES = Templates(templates_path("rules"))


def question(name, answer="YES", **more):
    return {"id": name, "question": f"Is {name} é?", "ground_truth": answer, **more}


def read(*records, encoding="utf-8"):
    text = "\r\n\r\n".join(one if isinstance(one, str) else json.dumps(one, ensure_ascii=False) for one in records)
    return read_questions([SourceFile("q.jsonl", text.encode(encoding))], RuleBase([BASE]), "s", TEMPLATES, Funnel())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_turns_are_put_in_order_and_labels_read_in_any_spelling(encoding):
    records = [
        question("b", False, dialogue_id="d", turn=2),
        question(7, " true"),
        question("a", dialogue_id="d", turn=1),
    ]
    found = [(item.question, item.turn, item.gold) for item in read(*records, encoding=encoding)]
    assert found == [("Is a é?", 0, ["true"]), ("Is b é?", 1, ["false"]), ("Is 7 é?", 0, ["true"])]


def test_a_dialogue_with_an_unscorable_turn_is_left_out_and_named(caplog):
    items = read(question("a", "MAYBE", dialogue_id="d", turn=1), question("b", dialogue_id="d", turn=2), question("c"))
    assert [item.item_id for item in items] == ["s/all/c"]
    assert "a has the answer MAYBE" in caplog.text and "unscorable turn: 1, such as b" in caplog.text


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("{broken", "q.jsonl, line 3 is not JSON"),
        ({"id": "b", "ground_truth": "NO"}, "line 3: question: Field required"),
        (question("a"), "line 3 has the id a, as q.jsonl, line 1 has"),
        (question("b", dialogue_id="d"), "Dialogue d has a turn with no `turn`"),
    ],
)
def test_a_fault_is_named(second, message):
    with pytest.raises(UserError, match=message):
        read(question("a"), second)
