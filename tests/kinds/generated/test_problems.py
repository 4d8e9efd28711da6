"""Generated answers are right, need their skill, and take the work of their level."""

import random
import re
from collections import Counter
from itertools import islice
from statistics import mean, median

import networkx as nx
import pytest
from pysat.solvers import Solver
from support.generated import groups_of, hermits_answer, ladder, parsed
from support.generated_english import Reader

from entailbench.core.tokens import estimate
from entailbench.guessers.bounded import bounded_guess
from entailbench.kinds.generated import cases, moves, walks
from entailbench.kinds.generated.config import SKILLS, Settings
from entailbench.kinds.generated.limits import expected_tokens
from entailbench.kinds.generated.problems import MirrorGroup
from entailbench.logic.bounded import horn
from entailbench.logic.bounded.problems import FormalProblem
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.certificates.forms import Invalid
from entailbench.logic.owl.terms import walk
from entailbench.wording.templates import Templates, templates_path

SHAPES = {skill: set(shapes) for skill, shapes in walks.SHAPES.items()} | {"cases": set(cases.SHAPES)}
SORT_OF_AXIOM = {
    "cases": lambda axiom: any(part.kind == "ObjectUnionOf" for part in walk(axiom)),
    "counting": lambda axiom: any(re.search("Cardinality|Functional", part.kind) for part in walk(axiom)),
    "unnamed": lambda axiom: axiom.kind == "SubClassOf" and axiom.args[1].kind == "ObjectSomeValuesFrom",
}


def one_group_of_each_shape(skill, **keys):
    groups = groups_of(ladder(skills=skill, settings="formal", **keys))
    return list({group[0].shape: group for group in groups}.values())


def puzzles(skill, level, outcomes, count):
    for rng in map(random.Random, range(count)):
        yield (
            cases.cases_puzzle(level, outcomes, rng)
            if skill == "cases"
            else walks.walk_puzzle(skill, level, outcomes, rng)
        )


@pytest.mark.parametrize("skill", SKILLS)
def test_hermit_agrees_on_every_shape_and_the_skill_is_needed(hermit, skill):
    groups = one_group_of_each_shape(skill, levels=3, sample=60)
    assert {group[0].shape for group in groups} == SHAPES[skill] and len(groups) >= 3
    for item in (item for group in groups for item in group):
        assert hermits_answer(hermit, item) == item.gold
        if item.gold == ["true"] and skill in SORT_OF_AXIOM:
            rest = [axiom for axiom in parsed(item) if not SORT_OF_AXIOM[skill](axiom)]
            assert hermits_answer(hermit, item, rest) == ["false"]


@pytest.mark.parametrize("skill", ["chain", "cases", "counting", "unnamed"])
@pytest.mark.parametrize("level", [1, 3])
def test_hermit_agrees_on_ternary_answers(hermit, skill, level):
    group = ladder(skills=skill, levels=level, sample=9, settings="formal", answers="ternary")
    assert Counter(item.gold[0] for item in group) == {"true": 3, "false": 3, "unknown": 3}
    assert [hermits_answer(hermit, item) for item in group] == [item.gold for item in group]


@pytest.mark.slow
def test_hermit_agrees_with_a_thousand_answers(hermit):
    items = ladder(levels=(1, 2, 3, 4), sample=52, settings="formal")
    assert len(items) == 1040
    assert [item.item_id for item in items if hermits_answer(hermit, item) != item.gold] == []


@pytest.mark.parametrize("skill", SKILLS)
def test_the_english_reads_back_to_the_same_axioms(skill):
    templates = Templates(templates_path("generated"))
    for puzzle in [*puzzles(skill, 3, 2, 12), *puzzles(skill, 2, 2 if skill == "closure" else 3, 4)]:
        group = MirrorGroup(puzzle, "s/level3/g", skill, 3, Settings(kind="generated"), templates, random.Random(0))
        numbered = {name: entity for entity, name in group.wording("abstract").names.items()}
        natural, formal, abstract = (one for _, one in islice(group.worded(["natural", "formal", "abstract"]), 3))
        assert Reader().axioms(natural.context) == Reader(numbered).axioms(abstract.context) == set(parsed(formal))


def test_mirrors_have_the_same_question_and_words_and_other_answers():
    for group in groups_of(ladder(levels=(1, 4), sample=16)):
        assert len({item.context for item in group}) == 4 and len({item.question for item in group}) == 1
        assert len({tuple(sorted(re.findall(r"\w+", item.context))) for item in group}) == 1
        first, second = (golds := Counter(tuple(item.gold) for item in group))
        assert list(golds.values()) == [2, 2] and set(first).isdisjoint(second)


@pytest.mark.parametrize("skill", SKILLS)
@pytest.mark.parametrize("levels", [range(1, 7), pytest.param(range(7, 11), marks=pytest.mark.slow)], ids=str)
def test_work_and_length_follow_the_level(skill, levels):
    for level in levels:
        items = ladder(skills=skill, levels=level, sample=32 if level < 7 else 12)
        for label in {item.gold[0] for item in items} & {"true", "false"} or [None]:
            assert (
                2 ** (level - 1) <= median(one.work for one in items if label in (None, *one.gold)) <= 2 ** (level + 1)
            )
        assert max(estimate(item.context) for item in items) <= expected_tokens(skill, level, False)
    assert skill != "cases" or max(estimate(item.prompt) for item in items) <= 8000


@pytest.mark.parametrize("skill", SKILLS)
def test_a_bounded_reasoner_is_right_below_its_level_and_lost_two_above(skill):
    def answers(level):
        items = ladder(skills=skill, levels=level, sample=32)
        return [(set(bounded_guess(2**4, item)[0]), item) for item in items]

    assert all(answer == set(item.gold) for level in (1, 2, 3) for answer, item in answers(level))
    if skill == "closure":
        assert all(answer < set(item.gold) and len(answer) <= len(item.gold) / 2 for answer, item in answers(6))
    else:
        assert {tuple(answer) for answer, _ in answers(6)} == {("false",)}


@pytest.mark.parametrize("solver", ["minisat22", "glucose4", "cadical153"])
@pytest.mark.parametrize("order", ["as grounded", "by class", "random"])
def test_one_model_does_not_give_a_search_problems_answer(solver, order):
    right, rng = [], random.Random(0)
    for item in ladder(skills="cases", levels=(2, 5), sample=120, settings="formal"):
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
    print(solver, order, mean(right))
    assert mean(right) <= 0.6


def test_a_search_problems_two_extra_links_look_alike():
    for puzzle in puzzles("cases", 3, 2, 20):
        graph = nx.Graph(axiom.args[1:] for axiom in puzzle.mirrors.shared if axiom.kind == "ObjectPropertyAssertion")
        pairs = [axiom.args[1:] for axiom in puzzle.mirrors.facts[0]]
        assert len({(len(nx.common_neighbors(graph, a, b)), graph.degree(a) + graph.degree(b)) for a, b in pairs}) == 1


def test_a_fault_in_a_generator_is_caught(monkeypatch):
    monkeypatch.setattr(moves.Relay, "connect", lambda self, route, start, end, elsewhere: None)
    with pytest.raises(Invalid):
        next(one for one in puzzles("chain", 3, 2, 30) if one.shape == "relay").solved((0, 0))


@pytest.mark.parametrize("mirror", [(0, 0), (0, 1)])
@pytest.mark.parametrize("fault", ["drops a condition", "drops a rule"])
def test_a_fault_in_the_reasoner_is_caught_by_the_checker(monkeypatch, fault, mirror):
    def faulty(axiom):
        rules = horn.rules_of(axiom)
        return [] if fault == "drops a rule" else [rule._replace(body=rule.body[:1]) for rule in rules]

    puzzle = next(one for one in puzzles("chain", 3, 2, 30) if one.shape == "relay")
    monkeypatch.setattr("entailbench.logic.bounded.chase.rules_of", faulty)
    with pytest.raises(Invalid, match=r"A step does not follow|The model breaks"):
        puzzle.solved(mirror)


@pytest.mark.parametrize("fault", [lambda clauses: clauses[: len(clauses) // 2], lambda clauses: [*clauses, [1], [-1]]])
def test_a_fault_in_the_search_is_caught_by_the_checker(monkeypatch, fault):
    puzzle, ground = next(puzzles("cases", 3, 2, 1)), Grounding.__init__

    def faulty(self, axioms):
        ground(self, axioms)
        self.clauses = fault(self.clauses)

    monkeypatch.setattr(Grounding, "__init__", faulty)
    with pytest.raises(Invalid, match=r"The model breaks|A second solver"):
        puzzle.solved((0, 1))


def test_a_second_solver_refuses_a_refutation_that_does_not_hold(monkeypatch):
    puzzle, decide = next(puzzles("cases", 3, 2, 1)), Grounding.decide

    def always_follows(self, goal):
        found = decide(self, goal)
        return found if goal[0].startswith("not ") else found._replace(follows=True)

    monkeypatch.setattr(Grounding, "decide", always_follows)
    with pytest.raises(Invalid, match="A second solver"):
        puzzle.solved((0, 1))
