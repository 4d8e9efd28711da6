"""SWRL rules, different individuals, and the families beyond the paper's three."""

import re

import pytest
from rdflib import RDF
from support.builds import Build, ontology_suite
from support.ontologies import NS, document, fact

import entailbench
from entailbench.core.tokens import estimate
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.owl.terms import Fact, Term, functional, make
from entailbench.tasks.registry import task_of

KEEP = ["swrl", "different_individuals"]
V = {name: f"Variable(<urn:v:{name}>)" for name in "xyzv"}
SWRLB = "http://www.w3.org/2003/11/swrlb#"
CLUB = f"""
TransitiveObjectProperty(:outranks) Declaration(DataProperty(:age))
DLSafeRule(Body(ObjectPropertyAtom(:outranks {V["x"]} {V["y"]}) ClassAtom(:Cadet {V["y"]}))
    Head(ClassAtom(:Mentor {V["x"]})))
DLSafeRule(Body(ObjectPropertyAtom(:trains {V["z"]} {V["x"]}) ObjectPropertyAtom(:trains {V["z"]} {V["y"]})
    DifferentIndividualsAtom({V["x"]} {V["y"]})) Head(ObjectPropertyAtom(:hasClassmate {V["x"]} {V["y"]})))
DLSafeRule(Body(DataPropertyAtom(:age {V["x"]} {V["v"]}) BuiltInAtom(<{SWRLB}greaterThan> {V["v"]} "17"^^xsd:integer))
    Head(ClassAtom(:Adult {V["x"]})))
SubClassOf(:Major ObjectSomeValuesFrom(:outranks :Cadet)) SubClassOf(:Adult :Voter)
ObjectPropertyAssertion(:outranks :ann :bo) ObjectPropertyAssertion(:outranks :bo :cy) ClassAssertion(:Cadet :cy)
ObjectPropertyAssertion(:trains :ann :bo) ObjectPropertyAssertion(:trains :ann :cy)
ObjectPropertyAssertion(:trains :ann :di)
ClassAssertion(:Major :ed) DifferentIndividuals(:bo :cy :far :off) ObjectPropertyAssertion(:trains :far :off)
DataPropertyAssertion(:age :bo "18"^^xsd:integer) DataPropertyAssertion(:age :di "17"^^xsd:integer)
"""


def built(hermit, tmp_path, axioms, **keys):
    (tmp_path / "t.ofn").write_text(document(axioms))
    return Build(hermit, ontology_suite(tmp_path / "t.ofn", **{"keep": KEEP} | keys))


def shown_axioms(context):
    return sorted(read_axioms([("context.ttl", context.encode())]).axioms)


def follows_as_shown(hermit, context, claim):
    axioms = shown_axioms(context)
    new = [one for one in set(shown_axioms(f"{context}\n{claim} .")) - set(axioms) if one.kind != "Declaration"]
    (asked,) = new or [None]
    if asked is None:
        return True
    if asked.kind not in ("SubClassOf", "DisjointClasses"):
        names = [NS + name[1:] if name[0] == ":" else str(RDF.type) for name in claim.split()]
        return hermit.entails(axioms, Fact(*names))
    first, second = asked.args
    second = make("ObjectComplementOf", second) if asked.kind == "SubClassOf" else second
    both = make("ObjectIntersectionOf", first, second)
    some = make("ObjectSomeValuesFrom", Term("ObjectProperty", (), "urn:p"), both)
    return not hermit.consistent([*axioms, make("ClassAssertion", some, Term("NamedIndividual", (), "urn:i"))])


def check_as_shown(hermit, items):
    """Reads each formal question and its context back from their text, and has HermiT answer."""
    for item in items.query("setting == 'formal' and answer_type != 'set'").itertuples():
        assert set(item.proof) <= set(map(functional, shown_axioms(item.context)))
        if found := re.search(r"VALUES \?x \{ (.*?) \} (.*) \}", item.question):
            names = [
                one for one in found[1].split() if follows_as_shown(hermit, item.context, found[2].replace("?x", one))
            ]
            assert [NS + name[1:] for name in names] == list(item.gold), item.question
        else:
            (claim,) = re.findall(r"ASK \{ (.*) \}", item.question)
            assert item.gold[0] == str(follows_as_shown(hermit, item.context, claim)).lower(), item.question


def test_a_swrl_rule_applies_to_named_individuals_and_sees_transitive_links(hermit, tmp_path):
    build = built(hermit, tmp_path, CLUB, hops=2)
    axioms, derived = build.plan.ontology.axioms, set(map(tuple, build.entailments.iloc[:, 1:4].values))
    true = [fact("ann", "a", "Mentor"), fact("bo", "hasClassmate", "cy"), fact("bo", "a", "Voter")]
    false = [fact("ed", "a", "Mentor"), fact("bo", "hasClassmate", "di"), fact("di", "a", "Adult")]
    assert list(hermit.entailed_among(axioms, true + false)) == true
    assert set(true[:2]) <= derived and derived.isdisjoint(false)
    assert not any(subject == NS + "Major" and target == NS + "Mentor" for subject, _, target in derived)


@pytest.mark.parametrize("keys", [{"mirrors": True}, {"answers": "proof", "noise": 0.5}])
def test_contexts_show_rules_and_the_differences_among_their_own_members(hermit, tmp_path, keys):
    items = built(hermit, tmp_path, CLUB, about="individuals", sample=40, **keys).items
    check_as_shown(hermit, items)
    natural = items.query("setting == 'natural'")
    rule = "For any named individuals X and Y, if X is a cadet and Y outranks X, then Y is a mentor."
    assert natural.context.str.contains(rule).all()
    assert natural.context.str.contains("Bo and Cy are different individuals.").any()
    assert not natural.context.str.contains("Far.* different").any() or "noise" in keys
    assert items.proof.map(" ".join).str.contains("DLSafeRule").any()


def test_without_the_key_they_are_left_out_and_listed(hermit, tmp_path):
    axioms = (
        CLUB
        + f"DLSafeRule(Body(DataPropertyAtom(:age {V['x']} {V['v']})) Head(DataPropertyAtom(:years {V['x']} {V['v']})))"
    )
    steps = built(hermit, tmp_path, axioms, keep=[]).funnel
    assert steps["left out of the source: axioms with a SWRL rule"] == 3
    assert steps["left out of the source: axioms with DifferentIndividuals"] == 1
    assert steps.filter(like="does more with data values").tolist() == [1]


def test_different_individuals_can_refute_a_fact_and_be_counted(hermit, tmp_path):
    axioms = """FunctionalObjectProperty(:hasOwner) InverseObjectProperties(:hasOwner :owns)
    DifferentIndividuals(:a :b :c :d)
    SubClassOf(ObjectMinCardinality(2 :owns) :Collector) ObjectPropertyAssertion(:hasOwner :c :a)
    ObjectPropertyAssertion(:hasOwner :d :a) ObjectPropertyAssertion(:knows :a :b)"""
    build = built(hermit, tmp_path, axioms, about="individuals", answers="ternary", open_share=0)
    assert fact("a", "a", "Collector") in set(map(tuple, build.entailments.iloc[:, 1:4].values))
    assert build.formal.query("evidence == 'refuted'").proof.map(" ".join).str.contains("DifferentIndividuals").any()


def anatomy():
    lines = ["TransitiveObjectProperty(:partOf) DisjointClasses(:Organ0 :Organ1)"]
    for n in range(2, 40):
        lines.append(f"SubClassOf(:Organ{n} :Organ{n // 2 - 1})")
        lines.append(f"SubClassOf(:Organ{n} ObjectSomeValuesFrom(:partOf :Region{n % 12}))" if n < 14 else "")
    return "\n".join(
        lines + [f"SubClassOf(:Region{n} ObjectSomeValuesFrom(:partOf :Region{n // 3}))" for n in range(1, 12)]
    )


@pytest.mark.parametrize("keys", [{"mirrors": True}, {"answers": "proof", "noise": 0.3}])
def test_restrictions_and_disjointness_are_asked_in_balanced_pairs(hermit, tmp_path, keys):
    families = ["subsumption", "existential", "disjointness"]
    build = built(hermit, tmp_path, anatomy(), families=families, class_context_tokens=600, sample=32, **keys)
    items = build.items
    assert set(items.family) == set(families)
    check_as_shown(hermit, items)
    further = items.query("setting == 'natural' and family != 'subsumption'")
    if "answers" in keys:
        assert further.depth.min() >= 1 and further.options.map(len).min() >= 3
        assert all(entailbench.score(i, task_of(i.answer_type).reference_reply(i)).score == 1 for i in build.part.items)
        return
    forms = r"Is every \w+ \d+ part of at least one region \d+\?"
    forms += r"|Is it true that nothing is both an? \w+ \d+ and an? \w+ \d+\?"
    assert further.question.str.fullmatch(forms).all() and further.depth.min() >= 1
    assert (further.gold.str[0] == "true").groupby([further.predicate, further.object]).mean().eq(0.5).all()
    assert max(map(estimate, items[items.clean_id.isna()].context)) < 750
    assert all(
        entailbench.score(item, task_of(item.answer_type).reference_reply(item)).score == 1 for item in build.part.items
    )


def test_thresholds_are_asked_on_both_sides(hermit, tmp_path):
    def ages(*limits):
        facets = " ".join(f'xsd:{name} "{number}"^^xsd:integer' for name, number in limits)
        return f"DataSomeValuesFrom(:age DatatypeRestriction(xsd:integer {facets}))"

    axioms = (
        f"EquivalentClasses(:Adult {ages(('minInclusive', 18))}) SubClassOf(:Adult :Voter) SubClassOf(:Pupil :Teen)"
    )
    axioms += f"SubClassOf(:Teen {ages(('minExclusive', 12), ('maxInclusive', 19))})"
    for name, age in {"ann": 18, "bo": 17, "cy": 60, "di": 3}.items():
        axioms += f'DataPropertyAssertion(:age :{name} "{age}"^^xsd:integer)'
    items = built(hermit, tmp_path, axioms, families="threshold").items
    check_as_shown(hermit, items)
    gold = {item.question: item.gold[0] for item in items.query("setting == 'natural'").itertuples()}
    assert (gold["Is Ann a voter?"], gold["Is Bo a voter?"]) == ("true", "false")
    assert {answer for text, answer in gold.items() if text.startswith("Does every pupil have")} == {"true", "false"}
