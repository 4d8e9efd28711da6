"""The trained guessers find a planted cue, in its own setting only, and find nothing where there is none."""

import random
from dataclasses import replace

import pytest
from support.builds import Build, ontology_suite
from support.generated import ladder
from support.projects import ROOT

from entailbench.audit.guessers import trained_guessers
from entailbench.core.item import partial_item


def findings(items, names=()):
    return {(one.setting, one.answer_type): one for one in trained_guessers(items, list(names), items, {})}


def best_score(finding):
    return float(finding.finding.split("scores ")[1].split("%")[0])


def planted(cue, setting, seed=0):
    """Makes questions about two individuals among random links. The true ones have the `cue`."""
    rng = random.Random(seed)
    for number in range(160):
        is_true, (a, b, c, d, *others) = number % 2, (f"Individual{n}" for n in rng.sample(range(99), 12))
        lines = [f"{rng.choice(others)} {rng.choice(['likes', 'knows'])} {rng.choice(others)}." for _ in range(6)]
        lines.append(f"{a} {'likes' if cue == 'roles' and is_true else 'knows'} {c}.")
        lines.append(f"{c if cue == 'paths' and is_true else d} knows {b}.")
        words = rng.sample(["red", "blue"], 2) if cue != "words" else ["red", "blue"][:: 1 if is_true else -1]
        fields = {
            "item_id": f"s/all/{number}/{setting}",
            "group_id": str(number // 2),
            "setting": setting,
            "family": "f",
        }
        fields |= {"context": "\n".join(lines), "question": f"Is {a} {words[0]} if {b} is {words[1]}?"}
        yield partial_item(fields | {"answer_type": "boolean", "gold": ["true" if is_true else "false"]})


@pytest.mark.parametrize("cue", ["roles", "paths", "words"])
def test_a_cue_is_found_in_the_one_setting_that_has_it(cue):
    found = findings([*planted(cue, "natural"), *planted(None, "abstract")])
    assert found["abstract", "boolean"].status == "passed" and found["natural", "boolean"].status == "warning"
    assert float(found["natural", "boolean"].detail[0].split(f"{cue} ")[1].split("%")[0]) > 90


def test_the_order_of_rare_words_is_a_cue():
    def with_order(number, item):
        first, second = f"a{number}", f"b{number}"
        last = f"{first} {second}" if item.gold == ["true"] else f"{second} {first}"
        return replace(item, context=f"{first} {second}.\n{item.context}\n{last}.")

    (finding,) = findings([with_order(*pair) for pair in enumerate(planted(None, "natural"))]).values()
    assert finding.status == "warning" and best_score(finding) > 90


def test_a_small_suite_is_not_said_to_pass():
    assert findings(list(planted("roles", "natural"))[:20])["natural", "boolean"].status == "not checked"


def test_kinship_is_guessable_until_it_is_mirrored(hermit):
    for mirrors, status in [(False, "warning"), (True, "passed")]:
        keys = {"sample": 160, "open_share": 0, "settings": "formal", "mirrors": mirrors}
        part = Build(hermit, ontology_suite(ROOT / "resources/kinship.ttl", **keys)).part
        assert findings(part.items, part.names)["formal", "boolean"].status == status


@pytest.mark.parametrize("skill", ["chain", "cases", "counting", "unnamed"])
def test_no_guesser_beats_the_ladder(skill):
    (finding,) = findings(ladder(skills=skill, levels=(1, 2, 3), sample=100, settings="abstract")).values()
    assert finding.status == "passed" and best_score(finding) <= 54
