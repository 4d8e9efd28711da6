"""Conflicts and repairs, against answers worked out on paper and by brute force."""

import random

import pytest
import yaml
from support.rule_bases import BruteForce, holds, random_tree, rule_base, subsets

from entailbench.kinds.rules.commitments import Commitments
from entailbench.kinds.rules.question import Form
from entailbench.kinds.rules.repair import fewest_flips
from entailbench.logic.sat.formulas import ANY, all_of, implies, literal, negated, shown

A, B, C, D = (literal(ANY, name) for name in "ABCD")
RULES = [implies([A], B), implies([B], C), implies([D], negated(A))]


def fact(name, case="x"):
    return Form(literal(case, name[-1], not name.startswith("not")))


def law(premise, conclusion):
    return Form(conclusion, (premise,), True)


@pytest.mark.parametrize(
    ("dialogue", "expected"),
    [
        ([(fact("A"), True), (fact("B"), True), (fact("A"), True)], []),
        ([(fact("A"), True), (fact("B"), True), (fact("not A"), True)], [("contradiction", (0, 2), [])]),
        ([(fact("A"), True), (fact("A", "y"), False)], []),
        ([(fact("A"), True), (fact("A"), None), (fact("C"), None)], []),
        (
            [(fact("D"), False), (fact("A"), True), (fact("C"), False)],
            [("axiom_violation", (1, 2), ["A(x) -> B(x)", "B(x) -> C(x)"])],
        ),
        ([(fact("C"), True), (law(C, A), True), (fact("A"), False)], [("contradiction", (0, 1, 2), [])]),
        ([(fact("C"), True), (law(C, A), False), (fact("A"), True)], []),
        ([(law(A, B), False)], [("axiom_violation", (0,), ["A(x) -> B(x)"])]),
        (
            [(fact("A"), True), (fact("A"), False), (fact("D"), True)],
            [("contradiction", (0, 1), []), ("axiom_violation", (0, 2), ["D(x) -> ~A(x)"])],
        ),
    ],
)
def test_a_conflict_is_the_smallest_set_of_answers_and_rules(dialogue, expected):
    found = Commitments(RULES).conflicts(tuple(dialogue))
    assert [(one.kind, one.positions, list(map(shown, one.rules))) for one in found] == expected


def test_implication_consistency_counts_the_answers_that_another_settles():
    answers = [(fact("A"), True), (fact("not B"), False), (fact("C"), False), (fact("D"), None)]
    kept = [is_kept for _, is_kept in Commitments(RULES).implications(answers)]
    # A gives B (kept) and C. B gives C. Not C gives not A and not B. D has no answer.
    assert sorted(kept) == [False] * 4 + [True]


@pytest.mark.parametrize("seed", range(25))
def test_the_repair_is_as_small_as_brute_force_finds(seed):
    rng = random.Random(seed)
    tree = random_tree(rng)
    lawful, names = BruteForce(tree).lawful, list(tree["predicates"])

    def some(case):
        return [literal(case, name, rng.random() < 0.6) for name in rng.sample(names, 2)]

    forms = [Form(some("x")[0]) for _ in range(5)] + [Form(all_of(some("x"))), law(*some(ANY)), law(*some(ANY))]
    answers = [(form, rng.choice([True, False, True, False, None])) for form in forms]

    def is_consistent(flips):
        said = [(form, yes != (n in flips)) for n, (form, yes) in enumerate(answers) if yes is not None]
        left = [w for w in lawful if all(holds(f.law, {ANY: w}) for f, yes in said if f.is_inference and yes)]
        denied = [form.law for form, yes in said if form.is_inference and not yes]
        return all(any(not holds(one, {ANY: world}) for world in left) for one in denied) and any(
            all(holds(form.claim, {"x": world}) == yes for form, yes in said if not form.is_inference) for world in left
        )

    flips = fewest_flips(rule_base(yaml.safe_dump(tree)).rules, answers)
    assert is_consistent(set(flips))
    assert len(flips) == len(next(filter(is_consistent, subsets(range(len(answers))))))
