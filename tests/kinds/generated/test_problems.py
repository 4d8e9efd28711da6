"""Generated answers are right, need their skill, and take the work of their level."""

import random
import re
from collections import Counter
from itertools import islice
from statistics import mean, median

import pytest
from pysat.solvers import Solver
from support.generated import groups_of, hermits_answer, ladder, parsed
from support.generated_english import Reader

import entailbench
from entailbench.core.tokens import estimate
from entailbench.guessers.bounded import bounded_guess
from entailbench.kinds.generated import forms, searches
from entailbench.kinds.generated.cases import search_world
from entailbench.kinds.generated.config import SKILLS, Settings
from entailbench.kinds.generated.drawn import drawn_world
from entailbench.kinds.generated.limits import expected_tokens
from entailbench.kinds.generated.problems import MirrorGroup
from entailbench.kinds.generated.puzzle import Puzzle
from entailbench.kinds.generated.structures import structure_of
from entailbench.logic.bounded import horn
from entailbench.logic.bounded.chase import Chase
from entailbench.logic.bounded.problems import FormalProblem
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.certificates.derivations import check_derivation
from entailbench.logic.certificates.forms import SAME, Invalid, Step
from entailbench.logic.certificates.models import check_model
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.logic.owl.terms import CLASS, PROPERTY, Term, individual, make, walk
from entailbench.wording.templates import Templates, templates_path

DEDUCTIVE = [skill for skill in SKILLS if skill != "cases"]
SORT_OF_AXIOM = {
    "cases": lambda axiom: any(part.kind == "ObjectUnionOf" for part in walk(axiom)),
    "counting": lambda axiom: any(re.search("Cardinality|Functional|HasKey", part.kind) for part in walk(axiom)),
    "unnamed": lambda axiom: axiom.kind == "SubClassOf" and axiom.args[1].kind == "ObjectSomeValuesFrom",
}
FORMS = {*forms.MOVING, *forms.PLAIN, *forms.BRANCHES, *forms.MERGING, "some_right"}


def puzzles(skill, level, form, count):
    for rng in map(random.Random, range(count)):
        yield Puzzle(search_world(level, rng) if skill == "cases" else drawn_world(skill, 2**level, rng), form, rng)


def draws(skill, levels, count, **keys):
    bench = entailbench.prepare({"kind": "generated", "answers": "choice", "levels": levels, **keys})
    return [bench.draw(seed, skill) for seed in range(count)]


@pytest.mark.parametrize("skill", SKILLS)
def test_hermit_agrees_and_the_skill_is_needed(hermit, skill):
    items = draws(skill, [1, 2] if skill == "cases" else [1, 3, 4], 16, settings="formal")
    assert skill != "cases" or {item.structure for item in items} == set(searches.FAMILIES)
    for item in items:
        assert hermits_answer(hermit, item) == item.gold
        if skill in SORT_OF_AXIOM:
            assert hermits_answer(hermit, item, [one for one in parsed(item) if not SORT_OF_AXIOM[skill](one)]) == []


@pytest.mark.parametrize("skill", ["chain", "cases", "counting", "unnamed"])
@pytest.mark.parametrize("level", [1, 2])
def test_hermit_agrees_on_ternary_answers(hermit, skill, level):
    group = ladder(skills=skill, levels=level, sample=9, settings="formal", answers="ternary")
    assert Counter(item.gold[0] for item in group) == {"true": 3, "false": 3, "unknown": 3}
    assert [hermits_answer(hermit, item) for item in group] == [item.gold for item in group]


@pytest.mark.slow
def test_hermit_agrees_with_a_thousand_answers():
    items = [
        *ladder(skills=tuple(DEDUCTIVE), levels=(1, 2, 3, 4), sample=48, settings="formal"),
        *ladder(skills=tuple(DEDUCTIVE), levels=(1, 2, 3, 4), sample=15, settings="formal", answers="choice"),
        *draws("cases", [1, 2, 3, 4], 44, settings="formal", answers="binary"),
    ]
    assert len(items) == 1040
    with HermiT(seconds=600) as hermit:  # Its steps on a search problem vary widely from run to run.
        assert [item.item_id for item in items if hermits_answer(hermit, item) != item.gold] == []


@pytest.mark.parametrize("skill", SKILLS)
def test_the_english_reads_back_to_the_same_axioms(skill):
    templates, other = Templates(templates_path("generated")), "set" if skill == "closure" else "ternary"
    for puzzle in [*puzzles(skill, 4, "boolean", 16), *puzzles(skill, 2, other, 4)]:
        group = MirrorGroup(puzzle, "s/level3/g", skill, 3, Settings(kind="generated"), templates, random.Random(0))
        numbered = {name: entity for entity, name in group.wording("abstract").names.items()}
        natural, formal, abstract = (one for _, one in islice(group.worded(["natural", "formal", "abstract"]), 3))
        assert Reader().axioms(natural.context) == Reader(numbered).axioms(abstract.context) == set(parsed(formal))


@pytest.mark.parametrize(("answers", "counts"), [("binary", [2, 2]), ("ternary", [3, 3, 3]), ("choice", [1] * 5)])
def test_mirrors_have_the_same_question_and_words_and_each_answer_as_often(answers, counts):
    for group in groups_of(ladder(levels=(1, 5), sample=10, answers=answers)):
        assert len({item.context for item in group}) == len(group) and len({item.question for item in group}) == 1
        assert len({tuple(sorted(re.findall(r"\w+", item.context))) for item in group}) == 1
        assert len({item.structure for item in group}) == 1
        if group[0].family == "closure":
            assert len(group) == 4 and set(Counter(one for item in group for one in item.gold).values()) == {1}
        else:
            assert list(Counter(item.gold[0] for item in group).values()) == counts
            assert len({item.work for item in group}) == 1 or (answers, group[0].family) == ("ternary", "cases")


def test_every_form_of_question_is_about_the_same_worlds():
    def rules(answers):
        items = ladder(levels=3, sample=4, settings="natural", answers=answers)
        return {item.family: set(item.context.split("Facts:")[0].splitlines()) for item in items}

    assert rules("binary") == rules("choice") == rules("proof")
    assert all(own <= rules("ternary")[skill] for skill, own in rules("choice").items())


def test_proofs_mix_every_form_and_branch_and_are_a_small_share_of_their_context():
    items = [item for skill in DEDUCTIVE for item in draws(skill, [1, 2, 3, 4, 5, 6], 120)]
    assert {form for item in items for form in item.structure.split("+")} == FORMS
    assert len({item.structure for item in items}) >= 200
    assert max(len(item.proof) / item.size for item in items) <= 0.25
    assert median(item.depth / item.work for item in items if item.family == "chain" and item.level > 3) < 0.8


@pytest.mark.parametrize("skill", DEDUCTIVE[:1] + DEDUCTIVE[2:])
def test_a_structure_has_just_the_forms_that_its_proof_cannot_do_without(skill):
    for item in draws(skill, [2, 4], 12):
        problem = FormalProblem.from_json(item.formal_problem)
        goal = problem.claims[item.options.index(item.gold[0])]
        needed = Chase(problem.axioms, keeps_all=True).needed_axioms(goal)
        assert structure_of(needed) == item.structure


@pytest.mark.parametrize("levels", [range(1, 7), pytest.param(range(7, 11), marks=pytest.mark.slow)], ids=str)
def test_work_depth_and_length_follow_the_level(levels):
    for level in levels:
        by_skill = {skill: draws(skill, level, 12 if level < 9 else 6) for skill in SKILLS}
        for skill, items in by_skill.items():
            assert all(2 ** (level - 1) <= item.work <= 2 ** (level + 1) for item in items)
            others = [item for name in ("formal", "abstract") for item in draws(skill, level, 2, settings=name)]
            for item in [*items, *others]:
                assert estimate(item.context) <= expected_tokens(skill, level, [item.setting])
        depths = [median(item.depth for item in by_skill[skill]) for skill in DEDUCTIVE]
        assert max(depths) <= 2 * min(depths)


@pytest.mark.parametrize("skill", SKILLS)
@pytest.mark.parametrize("answers", ["binary", "choice"])
def test_a_bounded_reasoner_is_right_below_its_level_and_lost_two_above(skill, answers):
    def right(level):
        items = ladder(skills=skill, levels=level, sample=20, answers=answers, settings="natural")
        return mean(sorted(bounded_guess(2**4, item)[0]) == item.gold for item in items)

    assert [right(level) for level in (1, 2, 3)] == [1, 1, 1]
    assert right(6) == (0 if skill == "closure" else {"binary": 0.5, "choice": 0.2}[answers])


@pytest.mark.parametrize("solver", ["minisat22", "glucose4", "cadical153"])
@pytest.mark.parametrize("order", ["as grounded", "by class", "random"])
def test_one_model_does_not_give_a_search_problems_answer(solver, order):
    right, rng = [], random.Random(0)
    for item in ladder(skills="cases", levels=(2, 5), sample=80, settings="formal"):
        grounding = Grounding(FormalProblem.from_json(item.formal_problem).axioms)
        count, size = max(map(max, grounding.clauses)), item.context.count("owl:NamedIndividual")
        keys = {
            "as grounded": [0] * count,
            "by class": [key for key in (rng.random() for _ in range(count)) for _ in range(size)],
        }
        keys = keys.get(order) or [rng.random() for _ in range(count)]
        numbers = {old + 1: new for new, old in enumerate(sorted(range(count), key=keys.__getitem__), 1)}
        numbers |= {-old: -new for old, new in numbers.items()}
        with Solver(solver, [[numbers[one] for one in clause] for clause in grounding.clauses]) as search:
            assert search.solve()
            is_true = numbers[grounding.variable(item.object, item.subject)] in search.get_model()
        right.append(is_true == (item.gold == ["true"]))
    assert mean(right) <= 0.6


def test_propagation_does_not_give_a_search_problems_answer():
    for item in draws("cases", [1, 2, 3], 40):
        problem = FormalProblem.from_json(item.formal_problem)
        assert Grounding(problem.axioms).decide(problem.claims[item.options.index(item.gold[0])]).conflicts > 1


def test_the_latin_square_is_one_and_no_groups():
    square, symbols = searches._SQUARE, list(range(5))
    assert all(sorted(line) == symbols for line in (*square, *zip(*square, strict=True)))
    # Two rows of a group of five elements never hold a square of two.
    rows = [(a, b) for a in square for b in square if a != b]
    assert any((a[i], a[j]) == (b[j], b[i]) for a, b in rows for i in symbols for j in symbols)


def test_a_key_merges_named_members_only():
    owner, link, start = Term(CLASS, (), "K"), Term(PROPERTY, (), "p"), Term(CLASS, (), "S")
    key, (a, b, c, value) = make("HasKey", owner, link), map(individual, "abcv")
    facts = [make("ObjectPropertyAssertion", link, one, value) for one in (a, b, c)]
    facts += [make("ClassAssertion", owner, one) for one in (a, b)]
    chase = Chase([key, *facts])
    assert {atom[1:] for atom in chase.proofs if atom[0] == SAME} == {("a", "b"), ("b", "a")}
    check_derivation([key, *facts], chase.proof_of([(SAME, "a", "b")]).steps, [(SAME, "a", "b")])
    with pytest.raises(Invalid, match="does not follow"):
        check_derivation([key, *facts], [Step(key, (("p", "a", "v"), ("p", "c", "v")), ((SAME, "a", "c"),))], [])
    with pytest.raises(Invalid, match="HasKey"):
        check_model([key], Chase(facts).model())
    unnamed = make("SubClassOf", start, make("ObjectSomeValuesFrom", make("ObjectInverseOf", link), owner))
    chase = Chase([key, unnamed, make("ClassAssertion", start, value), facts[0], facts[3]])
    assert not any(atom[0] == SAME for atom in chase.proofs)


def test_a_fault_in_a_form_is_caught(monkeypatch):
    def backwards(step, start, result, x, y, gate):
        forms.some_left(step, start, result, y, x, gate)

    monkeypatch.setattr(forms, "MOVING", {"some_left": backwards, "only": backwards})
    with pytest.raises(Invalid, match="does not have its outcome"):
        next(puzzles("chain", 2, "choice", 1)).solved((0, 0))


@pytest.mark.parametrize("mirror", [(0, 0), (0, 1)])
@pytest.mark.parametrize("fault", ["drops a condition", "drops a rule"])
def test_a_fault_in_the_reasoner_is_caught_by_the_checker(monkeypatch, fault, mirror):
    def faulty(axiom):
        rules = horn.rules_of(axiom)
        links = [rule._replace(body=[one for one in rule.body if one[2] != horn.NONE] or rule.body) for rule in rules]
        return [] if fault == "drops a rule" else links

    puzzle = next(puzzles("chain", 3, "boolean", 1))
    monkeypatch.setattr("entailbench.logic.bounded.chase.rules_of", faulty)
    with pytest.raises(Invalid, match=r"A step does not follow|The model breaks"):
        puzzle.solved(mirror)


@pytest.mark.parametrize("fault", [lambda clauses: clauses[: len(clauses) // 2], lambda clauses: [*clauses, [1], [-1]]])
def test_a_fault_in_the_search_is_caught_by_the_checker(monkeypatch, fault):
    puzzle, ground = next(puzzles("cases", 3, "boolean", 1)), Grounding.__init__

    def faulty(self, axioms):
        ground(self, axioms)
        self.clauses = fault(self.clauses)

    monkeypatch.setattr(Grounding, "__init__", faulty)
    with pytest.raises(Invalid, match=r"The model breaks|A second solver"):
        puzzle.solved((0, 1))


def test_a_second_solver_refuses_an_answer_that_one_solution_has_and_another_lacks(monkeypatch):
    fill = searches.Search._fill

    def too_few(self):
        is_sound = fill(self)
        self.constraints = dict(list(self.constraints.items())[: 2 * len(self.constraints) // 3])
        return is_sound

    monkeypatch.setattr(searches.Search, "_fill", too_few)
    faults = []
    for puzzle in puzzles("cases", 1, "choice", 12):
        try:
            puzzle.solved((0, 0))
        except Invalid as fault:
            faults.append(str(fault))
    assert any("A second solver" in fault for fault in faults)
