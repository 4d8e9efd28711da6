import json
import re

import pytest
from support.rule_bases import CHAOS, BruteForce, merged, rule_base

from entailbench.core.errors import UserError
from entailbench.english import verbs

BASE = """
predicates: {Square: is a square, Rhombus: is a rhombus, Kite: is a kite, Red: is red}
rules:
  - {if: Square, then: Rhombus}
  - {if: [Red, Square], then: Kite}
  - {if: Rhombus, then: Kite}
entities:
  tile: {facts: [Square]}
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "[Square]",
            "[Square, not Red, not Kite]",
            "base.yaml: entities.tile is Square and not Kite, against the rules Square(x) -> Rhombus(x); "
            "Rhombus(x) -> Kite(x). Mend",
        ),
        ("[Square]", "[Square, Red, not Kite]", "against the rule Red(x) & Square(x) -> Kite(x). Mend"),
        ("{facts: [Square]}", "{regimes: {wet: {when: if wet, facts: [Square, not Rhombus]}}}", "tile, regime wet, is"),
        ("[Square]", "[Sqare]", "names Sqare, which is no predicate; did you mean Square?"),
        ("[Square]", "{Square: maybe}", "write yes, no or disputed"),
        ("[Square]", "[Square, not Square]", "has both Square and not Square"),
        ("then: Rhombus", "then: Rombus", "rule 1 names Rombus, which is not known; did you mean Rhombus?"),
        ("then: Rhombus", "than: Rhombus", "than is not a setting; did you mean then?"),
        (", then: Rhombus", "", "rule 1 needs either `if` and `then`"),
        ("then: Rhombus", "then: [Rhombus, not Kite]", "no thing can exist that is Square"),
        ("is red", "red", "start it with a verb"),
        ("is red", "always floats", "start it with a verb"),
        ("is red", "is never red", "word it in the positive"),
        ("is red", "is not red", "word it in the positive"),
        ("is red", "is a kite", "Red is worded like Kite"),
        ("{facts: [Square]}", "{regimes: {wet: {}}}", "needs `when`"),
        ("{facts: [Square]}", "{facts: [Square]}\n  other: {name: Tile}", "other and tile are both"),
        ("{facts: [Square]}", "{}\n  tile: {}", "line 9: tile is given twice"),
        ("entities:", "misconceptions: {m: {cues: Square, suggests: Kite}}\nentities:", "is not a misconception"),
    ],
)
def test_a_fault_is_named(old, new, message):
    with pytest.raises(UserError, match=re.escape(message)):
        rule_base(BASE.replace(old, new))


def test_an_entitys_facts_override_its_regimes_table():
    entity = "{facts: not Red, regimes: {r: {when: now, table: t}}}\ntables: {t: [Red, Kite]}"
    assert rule_base(BASE.replace("{facts: [Square]}", entity)).cases["tile/r"].table == {"Red": False, "Kite": True}


def test_a_fact_that_the_rules_entail_is_known_unless_it_is_marked_disputed():
    assert rule_base(BASE).cases["tile"].known == {"Square": True, "Rhombus": True, "Kite": True}
    assert "Kite" not in rule_base(BASE.replace("[Square]", "{Square: Yes, Kite: disputed}")).cases["tile"].known


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["No", "007", "null", "Hénon"])
def test_a_name_stays_as_it_is_written(name, encoding):
    assert list(rule_base(BASE.replace("tile", name).replace("\n", "\r\n").encode(encoding)).cases) == [name]


@pytest.mark.parametrize(
    ("wording", "denial", "question"),
    [
        ("is red", "is not red", "is it red"),
        ("has wings", "does not have wings", "does it have wings"),
        ("has been fed", "has not been fed", "has it been fed"),
        ("has passed the exam", "has not passed the exam", "has it passed the exam"),
        ("has curved sides", "does not have curved sides", "does it have curved sides"),
        ("can fly", "cannot fly", "can it fly"),
        ("defies forecasts", "does not defy forecasts", "does it defy forecasts"),
        ("freezes", "does not freeze", "does it freeze"),
        ("focuses light", "does not focus light", "does it focus light"),
    ],
)
def test_a_predicates_wording_becomes_a_denial_and_a_question(wording, denial, question):
    assert (verbs.denied(wording), verbs.asked(wording, "it")) == (denial, question)


def test_the_chaos_base_has_the_releases_tables_but_for_the_documented_corrections(data):
    tree = merged(CHAOS)
    ours = BruteForce(tree).tables
    renamed = {"logistic_r4": "logistic/r4", "logistic_r2_8": "logistic/r2.8", "duffing_chaotic": "duffing"}
    renamed |= {"circle_map_quasiperiodic": "circle_map", "damped_driven_pendulum_nonchaotic": "driven_pendulum"}
    differences, systems = {}, list((data / "chaosbench/v1/systems").glob("*.json"))
    for path in systems:
        name = renamed.get(path.stem, path.stem)
        table = next(table for case, table in ours.items() if name in (case, case.split("/")[0]))
        theirs = json.loads(path.read_text())["truth_assignment"]
        assert set(theirs) == set(table)
        if changed := {key for key in theirs if theirs[key] != table[key]}:
            differences[path.stem] = changed
    assert len(systems) == 30 and sum(len(e.get("regimes", ())) > 1 for e in tree["entities"].values()) >= 10
    chaos = {"Chaotic", "PosLyap", "Sensitive", "StrangeAttr", "PointUnpredictable"}
    assert differences == {
        "standard_map": {"QuasiPeriodic"},
        "double_pendulum": {"StrangeAttr"},
        "logistic_r4": {"StrangeAttr"},
        "oregonator": {*chaos, "Periodic"},
        "sine_gordon": {"QuasiPeriodic", "Periodic"},
    }
