"""Mirrors of an ontology's questions, and the keys that choose among its questions."""

import re
from collections import Counter

import pandas as pd
import pytest
from support.builds import Build, axioms_of, check_items, ontology_suite
from support.ontologies import document, every_fact, parse, whole
from support.projects import ROOT

import entailbench
from entailbench.core.tokens import estimate
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions import batches
from entailbench.kinds.ontology.questions.whole_source import WholeSource
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.datalog.matrices import WholeClosure
from entailbench.logic.datalog.rules import compile_rules
from entailbench.logic.hermit import small_models
from entailbench.logic.owl.terms import ASSERTION_KINDS, Fact, functional
from entailbench.metrics.standard import slices_of

KINSHIP = ROOT / "resources/kinship.ttl"


def build(hermit, source=KINSHIP, **keys):
    return Build(hermit, ontology_suite(source, **keys))


def test_every_mirror_is_right_and_a_group_has_one_question_and_two_answers(hermit):
    made = build(hermit, mirrors=True, sample=40)
    items = made.items
    check_items(hermit, items)
    assert len(made.formal) == 40 and set(items.family) == {"class_membership", "object_property"}
    assert set(items.answer_type) == {"boolean", "set"} and items.depth.min() >= 2
    for (_, setting), group in items.groupby(["group_id", "setting"]):
        assert group.context.nunique() == 4 and group.question.nunique() == 1
        first, second = map(set, golds := Counter(map(tuple, group.gold)))
        assert list(golds.values()) == [2, 2] and len(first & second) <= 0.2 * len(first | second)
        if setting != "formal":  # Turtle writes a repeated property once.
            assert len({tuple(sorted(re.findall(r"\w+", text))) for text in group.context}) == 1
    for _, group in items[items.setting == "abstract"].groupby("group_id"):
        # The masked fact and its decoy mention as many of the asked names.
        lines = Counter(line for text in group.context for line in text.splitlines())
        facts = [line for line, count in lines.items() if count < 4 and line.startswith("Individual")]
        asked = set(re.findall(r"Individual\d+", group.question.iloc[0]))
        assert len(facts) == 4 and len({len(asked.intersection(re.findall(r"\w+", line))) for line in facts}) == 1
    assert made.funnel["facts that could not be mirrored, and are not asked"] > 0


def test_a_larger_sample_keeps_the_prompts_of_a_smaller_one(hermit):
    small, large = ({item.prompt for item in build(hermit, mirrors=True, sample=n).part.items} for n in (12, 40))
    assert len(small) == 36 and small < large


def test_mirrors_work_with_three_labels_noise_and_a_small_context(hermit):
    items = build(hermit, mirrors=True, sample=16, answers="ternary", noise=0.3, max_context_tokens=1300).items
    check_items(hermit, items)
    assert {gold[0] for gold in items[items.answer_type == "ternary"].gold} == {"true", "false", "unknown"}
    assert items.clean_id.notna().any() and items.reduced.any() and items.context.map(estimate).max() <= 1300


def test_subsumptions_are_mirrored(hermit, tmp_path):
    pairs = ["Dog Mammal", "Cat Mammal", "Mammal Animal", "Animal Being", "Oak Tree", "Tree Plant", "Plant Being"]
    (source := tmp_path / "life.ofn").write_text(
        document("".join("SubClassOf(:{} :{})".format(*p.split()) for p in pairs))
    )
    items = build(hermit, source, mirrors=True, sample=12, open_share=0).items
    check_items(hermit, items)
    assert set(items.family) == {"subsumption"} and Counter(gold[0] for gold in items.gold) == {"true": 18, "false": 18}


def test_depth_family_and_tag_choose_the_questions(hermit):
    assert set(build(hermit, mirrors=True, min_depth=4, max_depth=4, sample=8).items.depth) == {4}
    assert set(build(hermit, max_depth=1).items.depth) == {0, 1}
    assert build(hermit, per_depth={1: 6, 3: 8}, sample=100).formal.depth.value_counts().to_dict() == {1: 6, 3: 8}
    assert set(build(hermit, families="class_membership").items.family) == {"class_membership"}
    chains = build(hermit, tags=["N"], sample=10).formal
    assert len(chains) == 10 and chains.tags.str.contains("N").all()
    short = build(hermit, per_depth={1: 4, 30: 4}).part.funnel.rows
    assert ["depth 30: 0 of 4"] in [row.detail for row in short if row.warning]


def test_facts_joined_counts_the_assertions_of_the_proof(hermit):
    true = build(hermit).formal.query("evidence == 'entailed' and answer_type == 'boolean'")
    for item in true.itertuples():
        facts = [one for one in axioms_of(item) if one.kind in ASSERTION_KINDS and functional(one) in item.proof]
        assert item.facts_joined == len(facts)
    slices = pd.concat(slices_of(true))
    assert true.facts_joined.nunique() > 1 and (slices == "facts_joined=2").sum() == (true.facts_joined == 2).sum()


def test_false_questions_that_the_whole_source_gives_are_marked_or_left_out(hermit):
    def verdicts(**keys):
        made = build(hermit, sample=60, **keys)
        false = made.formal.query("evidence != 'entailed'")
        facts = map(Fact, false.subject, false.predicate, false.object)
        assert [hermit.entails(made.plan.ontology.axioms, fact) for fact in facts] == false.true_in_source.tolist()
        slices = Counter(pd.concat(slices_of(made.formal)))
        assert (slices["true_in_source=yes"], slices["true_in_source=no"]) == (
            sum(false.true_in_source),
            sum(~false.true_in_source),
        )
        return false.true_in_source.tolist()

    assert any(verdicts()) and verdicts(skip_true_in_source=True) == [False] * len(verdicts())


def test_matrices_derive_what_the_engine_does(hermit):
    odd = parse("""SubClassOf(:A ObjectHasValue(:p :d)) SubClassOf(ObjectHasSelf(:q) :B) FunctionalObjectProperty(:q)
        SubClassOf(ObjectSomeValuesFrom(:p ObjectIntersectionOf(:B ObjectSomeValuesFrom(:q :A))) :C)
        ClassAssertion(:A :a) ObjectPropertyAssertion(:q :d :d) ObjectPropertyAssertion(:q :d :a)
        ObjectPropertyAssertion(:p :b :c)""")
    for ontology in (build(hermit).plan.ontology, odd):
        rules = compile_rules(ontology.axioms)
        closure, facts = WholeClosure(ontology, rules), Engine(ontology, rules).saturate(whole(ontology)).facts
        assert closure.is_complete and set(filter(closure.holds, every_fact(ontology))) == set(facts)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"mirrors": True, "skip_true_in_source": True}, "would leave nothing"),
        ({"min_depth": 3, "max_depth": 2}, "below `min_depth`"),
        ({"mirrors": True, "sample": 3}, "come in fours"),
        ({"tags": ["chain"]}, "not a tag; choose from D, H"),
    ],
)
def test_keys_that_disagree_are_refused(keys, message):
    with pytest.raises(entailbench.UserError, match=message):
        entailbench.prepare({"kind": "ontology", "source": KINSHIP, **keys})


def test_the_whole_source_keeps_apart_the_values_that_an_axiom_names(hermit):
    ontology = parse(
        'SubClassOf(DataHasValue(:d "x") :A) DataPropertyDomain(:d :B) SameIndividual(:b :c) '
        'DataPropertyAssertion(:d :a "x") DataPropertyAssertion(:d :b "y") DataPropertyAssertion(:e :d1 "z")'
    )
    whole = WholeSource(PartPlan(ontology, [], None, 1, True, 0))
    facts = every_fact(ontology)
    found = [bool(whole.by_rules(one)) for one in facts]
    assert found == [hermit.entails(ontology.axioms, one) for one in facts] and sum(found) == 4


def test_a_fact_that_the_rules_may_miss_is_not_said_to_be_false_in_the_source():
    def verdict(axioms):
        return WholeSource(PartPlan(parse(axioms), [], None, 1, True, 0)).by_rules(fact)

    horn = "SubClassOf(:B :D) SubClassOf(:C :D) ClassAssertion(:A :a)"
    (fact,) = [one for one in every_fact(parse(horn)) if one.object.endswith("D")]
    assert verdict(horn) is False and verdict(f"{horn} SubClassOf(:A ObjectUnionOf(:B :C))") is None


def test_joined_tests_and_small_models_save_hermit_calls_and_change_no_item(hermit, monkeypatch):
    def built():
        tests, consistent = [], hermit.consistent
        with monkeypatch.context() as patch:
            patch.setattr(hermit, "consistent", lambda axioms: tests.append(1) or consistent(axioms))
            return Build(hermit, ontology_suite(KINSHIP, sample=60), shared=False).formal, len(tests)

    monkeypatch.setattr(small_models, "MOST_AXIOMS", 0)
    apart, many = built()
    monkeypatch.setattr(batches, "SMALLEST_TBOX", 0)
    joined, fewer = built()
    pd.testing.assert_frame_equal(apart, joined)
    assert fewer < many
    monkeypatch.undo()
    with_models, fewest = built()
    pd.testing.assert_frame_equal(apart, with_models)
    assert fewest < fewer
