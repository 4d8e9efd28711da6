"""Subsumptions, reduced contexts, `min_depth`, noise and roots, each checked on the context that a model sees."""

from itertools import combinations

import pytest
from support.builds import Build, axioms_of, check_items, counts_by_step, ontology_suite
from support.ontologies import NS, document
from support.projects import KINSHIP

from entailbench.core import tokens
from entailbench.core.errors import UserError
from entailbench.kinds.ontology.stages import GATHER
from entailbench.logic.owl.terms import ASSERTION_KINDS, Fact
from entailbench.results.parts import write_part

TREE = " ".join(f"SubClassOf(:C{n} :C{n // 2})" for n in range(2, 60))
TBOX = TREE + " SubClassOf(:C40 ObjectSomeValuesFrom(:p :C9)) EquivalentClasses(:D ObjectSomeValuesFrom(:p :C2))"
TBOX += " DisjointClasses(:C2 :C3) SubClassOf(:Odd :C4) SubClassOf(:Odd :C7)"


@pytest.fixture
def build(tmp_path, hermit):
    """Builds from a path, or from axioms in functional syntax."""

    def built(source, seed=0, shared=True, **keys):
        if isinstance(axioms := source, str):
            (source := tmp_path / "source.ofn").write_text(document(axioms))
        return Build(hermit, ontology_suite(source, **keys), seed=seed, shared=shared)

    return built


def assert_balanced(items):
    assert (items.gold.str[0] == "true").sum() == (items.gold.str[0] == "false").sum() > 0


def test_an_ontology_with_no_individuals_gets_subsumptions(build, hermit):
    built = build(TBOX, sample=60)
    check_items(hermit, built.items)
    assert_balanced(built.items)
    assert set(built.items.family) == {"subsumption"} and len(built.items) == 180
    assert (NS + "C40", NS + "D") in set(built.entailments[["subject", "object"]].itertuples(index=False))
    assert built.funnel["classes dropped as they can have no member"] == 1
    assert NS + "Odd" not in set(built.items.subject)
    assert built.items[built.items.setting == "natural"].question.str.match(r"Is every|Which of the other").all()


@pytest.mark.parametrize(
    ("source", "limit"), [(KINSHIP, 1100), (KINSHIP, 600), (TBOX, 500)], ids=["facts", "both", "tbox"]
)
def test_a_context_over_the_budget_is_reduced_certified_and_marked(build, hermit, source, limit):
    built = build(source, hops=2, max_context_tokens=limit)
    check_items(hermit, built.items)
    assert_balanced(built.items)
    sizes, reduced = built.items.context.map(tokens.estimate), built.items.reduced
    assert sizes.max() <= limit and sizes[reduced].groupby(built.items.question_id).max().min() > 0.7 * limit
    assert built.funnel["questions whose context is reduced to fit `max_context_tokens`"] == reduced.sum() / 3 > 10
    for item in built.formal.itertuples():
        assert all(
            ":" + iri.split("#")[1] in item.context for iri in (item.subject, item.object) if isinstance(iri, str)
        )


def test_min_depth_leaves_no_shorter_proof(build, hermit):
    links = [f"(:p :n{n} :n{n + step})" for n in range(9) for step in (1, 2 + n % 2)]
    axioms = "TransitiveObjectProperty(:p) SubObjectPropertyOf(:p :q)" + " ObjectPropertyAssertion".join(["", *links])
    built = build(axioms, hops=2, min_depth=3, open_share=0.1, sample=20)
    check_items(hermit, built.items)
    assert_balanced(built.items)
    true = built.formal[built.formal.gold.str[0] == "true"]
    assert built.items.depth.min() >= 3 and (true.removed.map(len) > 0).sum() >= 2
    for item in true[true.removed.map(len) > 0][:5].itertuples():
        fact, axioms = Fact(item.subject, item.predicate, item.object), axioms_of(item)
        rules = [axiom for axiom in axioms if axiom.kind not in ASSERTION_KINDS]
        near = [axiom for axiom in axioms if {fact.subject, fact.object} & {arg.value for arg in axiom.args}]
        assert not any(hermit.entails(some, fact) for some in combinations(rules + near, 3) if set(some) & set(rules))
        assert fact.axiom() not in axioms


@pytest.mark.parametrize(
    ("source", "keys"),
    [(KINSHIP, {}), (KINSHIP, {"noise_kinds": "irrelevant"}), (KINSHIP, {"answers": "ternary"}), (TBOX, {})],
    ids=["mixed", "irrelevant", "ternary", "classes"],
)
def test_noise_gives_each_item_a_twin_with_the_same_gold(build, hermit, source, keys):
    built = build(source, noise=0.5, sample=18, **keys)
    noisy, clean = built.items.dropna(subset="clean_id"), built.items.set_index("item_id")
    check_items(hermit, noisy)
    assert len(noisy) == 3 * 18 == len(clean) / 2
    for item in noisy.itertuples():
        twin = clean.loc[item.clean_id]
        assert (list(item.gold), item.question, item.depth) == (list(twin.gold), twin.question, twin.depth)
        assert item.size == twin["size"] + len(item.noise) > twin["size"]
        if item.setting != "formal":
            assert set(item.noise) <= set(item.context.split("\n")) - set(twin.context.split("\n"))
    for item in noisy[noisy.setting == "formal"].itertuples():
        axioms = axioms_of(clean.loc[item.clean_id])
        count = sum(axiom.kind in ASSERTION_KINDS for axiom in axioms) or len(axioms)
        assert len(item.noise) == max(1, round(count / 2))
        if "noise_kinds" in keys:
            assert not any(":" + item.subject.split("#")[1] in statement for statement in item.noise)


def test_a_noisy_twin_of_a_reduced_context_keeps_its_axioms_and_fits_the_limit(build):
    items = build(KINSHIP, hops=2, noise=0.3, max_context_tokens=1000, sample=12).items.set_index("item_id")
    assert items.reduced.all() and items.context.map(tokens.estimate).max() <= 1000
    for item in items.dropna(subset="clean_id").query("setting == 'formal'").itertuples():
        assert set(axioms_of(items.loc[item.clean_id])) < set(axioms_of(item))


def test_a_fact_that_holds_of_every_individual_is_not_asked(build):
    people = " ".join(
        f"ClassAssertion(:C{n + 30} :n{n}) ObjectPropertyAssertion(:p :n{n} :n{n + 1})" for n in range(25)
    )
    axioms = (
        TREE + " SubClassOf(:C2 :All) SubClassOf(ObjectComplementOf(:C2) :All) ReflexiveObjectProperty(:p) " + people
    )
    built = build(axioms, sample=200, about=["individuals", "classes"])
    closed = built.formal[built.formal.answer_type == "boolean"]
    assert built.funnel["entailments that hold of everything, and are not asked"] > 100
    assert NS + "All" not in set(closed.object) and not (closed.subject == closed.object).any()
    answers = built.formal.query("answer_type == 'set' and family != 'object_property'").gold
    assert len(answers) and all(NS + "All" in gold for gold in answers)


def test_roots_are_a_seeded_sample_and_shards_change_nothing(build, tmp_path):
    one, three, other = (build(KINSHIP, roots=8, sample=20, **keys) for keys in ({}, {"shards": 3}, {"seed": 1}))
    for number, built in enumerate((one, three)):
        write_part(tmp_path / f"{number}/items.parquet", "s", built.part)
    assert one.file(GATHER).read_bytes() == three.file(GATHER).read_bytes()
    for name in ("items", "funnel"):
        assert (tmp_path / f"0/{name}.parquet").read_bytes() == (tmp_path / f"1/{name}.parquet").read_bytes()
    roots = set(one.entailments.root)
    assert len(roots) == one.funnel["roots"] == 8 and roots != set(other.entailments.root)


def test_the_audit_reports_what_the_rules_miss(build, monkeypatch):
    axioms = TREE + " SubClassOf(:C1 ObjectSomeValuesFrom(:p :B)) ObjectPropertyDomain(:p :Owner) "
    axioms += " ".join(f"ClassAssertion(:C{n} :n{n})" for n in range(8, 16))

    def audit():
        return counts_by_step(build(axioms, about="individuals", shared=False).reasoning_rows)

    assert audit()["audit: missed by the rules, a miss rate of 0.00%"] == 0
    monkeypatch.setattr("entailbench.logic.datalog.lemmas.MOST_LEMMAS", 0)
    assert audit()["audit: missed by the rules, a miss rate of 20.00%"] == 8


def test_an_inconsistent_subgraph_is_reported_with_a_minimal_conflict_and_gives_no_item(build):
    people = " ".join(f"ClassAssertion(:C{n} :n{n})" for n in range(8, 40))
    built = build(TBOX + people + " ClassAssertion(:C3 :n8) ClassAssertion(:C59 :n8)", about="individuals")
    ((report,),) = (row.detail for row in built.part.funnel.rows if row.step == "subgraphs dropped as inconsistent")
    assert report.startswith(NS + "n8, by") and len(report.split("\n")) == 1 + 5
    assert NS + "n8" not in set(built.items.group_id)
    with pytest.raises(UserError, match=r"inconsistent. Mend one of these:(\n.*){3}$"):
        build(TREE + " SubClassOf(ObjectOneOf(:a) :C2) SubClassOf(ObjectOneOf(:a) :C3) DisjointClasses(:C2 :C3)")


def test_an_axiom_that_cannot_be_worded_is_left_out_and_listed(build):
    limit = 'DatatypeRestriction(xsd:decimal xsd:totalDigits "3"^^xsd:integer)'
    built = build(f"{TREE} DataPropertyRange(:d {limit})", ignore_axioms=["#C59>", "nowhere"], sample=6)
    assert built.funnel["left out of the source: axioms that cannot be put into English"] == 1
    assert built.funnel["left out of the source: axioms that match #C59>"] == 1
    assert built.funnel["patterns in `ignore_axioms` that match nothing"] == 1


def test_pellet_and_the_rules_give_the_same_entailments_on_a_plain_ontology(build):
    ours, pellets = (build(KINSHIP, roots=2, sample=6, reasoner=name) for name in ("rules", "pellet"))
    assert len(ours.entailments) > 20 and not pellets.disagreements
    assert pellets.entailments.equals(ours.entailments)
