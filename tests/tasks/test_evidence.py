"""Derivations, missing facts and repairs: any answer that works earns 1, and no cheap one earns anything."""

import random
import re
from collections import Counter
from functools import cache
from itertools import combinations
from statistics import fmean

import pytest
from support.planted_errors import PLANTERS, Draft, with_error
from support.projects import ROOT

import entailbench
from entailbench import score
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.logic.owl.terms import individual, make
from entailbench.logic.sat.formulas import atoms_of, value_of
from entailbench.tasks.stepwise import read_key
from entailbench.training import reward, step_rewards, task_of

TASKS = ["derivation", "missing", "repair"]
KINSHIP = ROOT / "resources/kinship.ttl"
SUITES = {
    "generated": {"kind": "generated", "levels": [1, 2, 3], "sample": 5},
    "worlds": {"kind": "generated", "source": KINSHIP, "levels": [3], "skills": "chain", "sample": 10},
    "ontology": {"kind": "ontology", "source": KINSHIP, "hops": 1, "sample": 48},
    "rules": {"kind": "rules", "source": ROOT / "resources/chaos", "sample": 120},
}


@cache
def suite(name, task):
    return entailbench.prepare(SUITES[name] | {"answers": task}).items()


@cache
def three_hundred(task):
    keys = {"kind": "generated", "levels": [3, 4, 5], "answers": task, "settings": "natural"}
    return entailbench.prepare(keys | {"sample": 50 if task == "derivation" else 35}).items()[:300]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", SUITES)
def test_the_reference_earns_everything_in_every_setting_and_each_setting_has_the_same_problem(name, task):
    items = suite(name, task)
    settings = {"open_book", "abstract"} if name == "rules" else {"natural", "formal", "abstract"}
    assert len(items) >= 20 and {item.answer_type for item in items} == {task}
    assert set(Counter(item.question_id for item in items).values()) == {len(settings)}
    assert {item.setting for item in items} == settings
    problems = {}
    for item in items:
        assert all(f"\n{number}. {text}\n" in item.prompt for number, text in enumerate(item.statements, 1))
        assert reward(task_of(item), item.reference_reply) == 1
        assert step_rewards(task_of(item), item.reference_reply) == [1] * item.reference_reply.count("STEP:")
        statements = set(read_key(item.proof_key).statements)
        assert problems.setdefault(item.question_id, statements) == statements


def cheap_replies(item, rng):
    """Each trick as its task's form would have it. The right label is given away wherever the form has one."""
    lines, key = item.statements, read_key(item.proof_key)
    names = Counter(re.findall(r"\b[A-Z][a-z]+\b", " ".join(line for line in lines if not re.match("If|Every", line))))
    about_goal = key.phrases.names[key.goal[1]][0]
    nearest = [n for n, line in enumerate(lines, 1) if about_goal in line]
    commonest = names.most_common(1)[0][0]
    picks = {
        "every statement": range(1, len(lines) + 1),
        "a random statement": [rng.randrange(len(lines)) + 1],
        "the first": [1],
        "the last": [len(lines)],
        "the nearest": [rng.choice(nearest)],
        "all that are near": nearest,
        "the commonest name": [n for n, line in enumerate(lines, 1) if commonest in line],
    }
    replies = {"nothing": "", "the prompt": item.prompt}
    for trick, numbers in picks.items():
        cited = ", ".join(map(str, numbers))
        replies[trick] = {
            "derivation": f"STEP: {key.phrases.write(key.goal)} FROM {cited}\nANSWER: {item.gold[0]}",
            "missing": f"ANSWER: {' '.join(lines[n - 1] for n in numbers)}",
            "repair": f"REMOVE: {cited}",
        }[item.answer_type]
    if item.answer_type == "missing":
        allowed = sorted(item.options, key=lambda one: (-names[one.split()[0]], rng.random()))
        replies |= {"the commonest name": f"ANSWER: {allowed[0]}", "the goal": f"ANSWER: {key.phrases.write(key.goal)}"}
        replies |= {"any allowed fact": f"ANSWER: {rng.choice(allowed)}", "all": f"ANSWER: {', '.join(allowed)}"}
    elif item.answer_type == "derivation":
        replies["the label alone"] = f"ANSWER: {item.gold[0]}"
    return replies


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_no_cheap_reply_earns_a_tenth(task):
    items, rng = three_hundred(task), random.Random(0)
    assert len(items) == 300 and all(score(item, item.reference_reply).score == 1 for item in items)
    earned = [{name: score(item, text).score for name, text in cheap_replies(item, rng).items()} for item in items]
    means = {name: fmean(own[name] for own in earned) for name in earned[0]}
    print(task, means)
    assert max(means.values()) <= 0.1, means


@pytest.mark.slow
@pytest.mark.parametrize("kind", PLANTERS)
def test_a_planted_error_is_named(kind):
    rng = random.Random(0)
    scores = [score(item, with_error(item, kind, rng)) for item in three_hundred("derivation")]
    found = Counter(one.error_kind for one in scores if one.score < 1)
    print(kind, found)
    assert found.total() >= 150 and found[kind] >= 0.9 * found.total(), found


def follows(hermit, key, statements, fact):
    if fact[0] == "=":
        return not hermit.consistent([*statements, make("DifferentIndividuals", *map(individual, fact[1:]))])
    return hermit.entails(statements, key.logic.claim(fact).fact)


def is_repair(hermit, key, numbers):
    """The definition, decided by HermiT alone. A problem that clashes has its denial among the statements."""

    def rest(gone):
        return [one for number, one in enumerate(key.statements, 1) if number not in gone]

    def is_faulty(some):
        return not hermit.consistent(some) or follows(hermit, key, some, key.goal)

    kept = all(follows(hermit, key, rest(numbers), fact) for fact in key.facts("kept"))
    is_minimal = (is_faulty(rest(set(numbers) - {one})) for one in numbers)
    return kept and key.own["denial"] not in numbers and not is_faulty(rest(numbers)) and all(is_minimal)


def is_missing_fact(hermit, key, fact):
    statements = [*key.statements, key.logic.stating(fact)]
    return hermit.consistent(statements) and follows(hermit, key, statements, key.goal)


def is_derivation(hermit, draft):
    for at, (fact, cited) in enumerate(draft.steps):
        key = draft.key
        own = [key.logic.stating(draft.fact(one)) if one[0] == "S" else key.statements[int(one) - 1] for one in cited]
        is_known = fact in draft.stated.values() or fact in (step[0] for step in draft.steps[:at])
        facts = [one for one in own if not key.logic.is_rule(one)]
        choices = [[one, *facts] for one in own if key.logic.is_rule(one)] or [facts]
        if not (is_known or any(follows(hermit, key, some, fact) for some in choices)):
            return False
    return draft.key.goal in (step[0] for step in draft.steps)


def altered(hermit, item, rng):
    """Returns a reply near the reference, and whether HermiT finds it right."""
    key = read_key(item.proof_key)
    anything = rng.randrange(len(key.statements)) + 1
    if item.answer_type == "missing":
        alike = [one for one in item.options if key.phrases.read(one)[0] == key.phrases.read(item.gold[0])[0]]
        text = rng.choice(rng.choice([alike, item.options]))
        return f"ANSWER: {text}", is_missing_fact(hermit, key, key.phrases.read(text))
    if item.answer_type == "repair":
        horn = [one for number, one in enumerate(key.statements, 1) if number != key.own["denial"]]
        proof = key.logic.used_for(key.goal, key.logic.chase(horn), horn)
        other = rng.choice([anything, *(key.statements.index(rng.choice(proof)) + 1 for _ in range(3))])
        numbers = {*rng.sample(list(map(int, item.gold)), len(item.gold) - (rng.random() < 0.8)), other}
        return f"REMOVE: {', '.join(map(str, numbers))}", is_repair(hermit, key, numbers)
    draft = Draft(item)
    step = rng.choice(draft.steps)
    match rng.randrange(4):
        case 0:
            step[1].append(str(anything))
        case 1:
            step[1][rng.randrange(len(step[1]))] = str(anything)
        case 2:
            step[1] = rng.sample(step[1], len(step[1]) - 1) or step[1]
        case 3:
            step[0] = step[0][0], rng.choice(sorted(key.phrases.names)), step[0][2]
    return str(draft), is_derivation(hermit, draft)


@pytest.mark.slow
def test_the_checker_agrees_with_hermit_on_altered_answers(hermit):
    rng, verdicts = random.Random(0), Counter()
    for task in TASKS:
        items = [item for name in ("generated", "worlds", "ontology") for item in suite(name, task)]
        for item in rng.choices(items, k=170):
            reply, is_right = altered(hermit, item, rng)
            assert score(item, reply).score == is_right, (item.prompt, reply)
            verdicts[task, is_right] += 1
    print(verdicts)
    assert verdicts.total() >= 500 and len(verdicts) == 6 and min(verdicts.values()) >= 15


def models_of(key, statements):
    """Returns each way to make a rule base's statements true, by trying all."""
    atoms, ways = atoms_of(*key.statements, key.logic.stating(key.goal)), [{}]
    for atom in atoms:
        ways = [way | {atom: holds} for way in ways for holds in (True, False)]
        ways = [way for way in ways if False not in (value_of(one, way) for one in statements)]
    return lambda fact: all(value_of(key.logic.stating(fact), way) for way in ways), bool(ways)


def test_every_missing_fact_that_works_earns_1(hermit):
    others = 0
    for item in suite("ontology", "missing")[::6]:
        key = read_key(item.proof_key)
        right = {text for text in item.options if is_missing_fact(hermit, key, key.phrases.read(text))}
        assert right == {text for text in item.options if score(item, f"ANSWER: {text}").score} >= set(item.gold)
        others += len(right) - 1
    for item in suite("rules", "missing")[:10]:
        key = read_key(item.proof_key)
        for text in item.options:
            holds, is_possible = models_of(key, [*key.statements, key.logic.stating(key.phrases.read(text))])
            assert score(item, f"ANSWER: {text}").score == (is_possible and holds(key.goal))
    assert others


def test_every_repair_that_works_earns_1(hermit):
    item = min(suite("ontology", "repair"), key=lambda item: (len(item.gold), item.size))
    key = read_key(item.proof_key)
    pairs = list(combinations(range(1, item.size + 1), 2))
    right = {pair for pair in pairs if is_repair(hermit, key, pair)}
    assert right == {pair for pair in pairs if score(item, f"REMOVE: {pair[0]}, {pair[1]}").score} and len(right) > 1
    assert not any(score(item, f"REMOVE: {number}").score for number in range(1, item.size + 1))


def test_every_short_derivation_that_works_earns_1(hermit):
    """Tries each fact as the one step before the goal, with each rule, in problems that take two steps."""
    others = 0
    for item in [one for one in suite("ontology", "derivation") if one.reference_reply.count("STEP") == 3][:9:3]:
        draft = Draft(item)
        (first, cited), rules = draft.steps[0], [str(n) for n in range(1, item.size + 1) if str(n) not in draft.stated]
        for fact in [fact for fact in draft.key.logic.chase(draft.key.statements).proofs if fact[0] != "="]:
            draft.steps[0] = [fact, cited]
            assert score(item, str(draft)).score == is_derivation(hermit, draft)
        for rule in rules:
            draft.steps[0] = [first, [rule, *draft.premises(0)]]
            assert score(item, str(draft)).score == is_derivation(hermit, draft)
    for item in suite("ontology", "derivation")[::3]:
        others += sum(score(item, reply).score == 1 for reply in other_derivations(item))
    assert others


def other_derivations(item):
    """Yields derivations that do without one of the reference's rules, found by trying every rule on all facts."""
    draft = Draft(item)
    key, rules = draft.key, [str(n) for n in range(1, item.size + 1) if str(n) not in draft.stated]
    for banned in {rule for at in range(len(draft.steps)) for rule in draft.rule(at)}:
        known, lines, size = {fact: number for number, fact in draft.stated.items()}, [], 0
        while size < len(known) and key.goal not in known:
            size = len(known)
            for rule in (one for one in rules if one != banned):
                chase = key.logic.chase([key.statements[int(rule) - 1], *map(key.logic.stating, known)])
                for _, premises, (fact, *_) in (step for step in chase.steps if step.conclusions[0] not in known):
                    lines.append(f"STEP: {key.phrases.write(fact)} FROM {', '.join([rule, *map(known.get, premises)])}")
                    known[fact] = f"S{len(lines)}"
        if key.goal in known:
            reply = "\n".join([*lines, draft.answer])
            assert score(item, reply).score == 1
            yield reply


@pytest.mark.parametrize("task", TASKS)
def test_grading_a_generated_problem_needs_no_java(task, monkeypatch):
    items, rng = suite("generated", task) + suite("worlds", task), random.Random(0)
    monkeypatch.setattr(HermiT, "consistent", None)
    for item in items[::4]:
        replies = [f"ANSWER: {rng.choice(item.spellings)}", f"REMOVE: {rng.randrange(item.size) + 1}, {item.size}"]
        replies += [with_error(item, kind, rng) for kind in PLANTERS] if task == "derivation" else []
        assert {score(item, reply).status for reply in replies} <= {"ok", "unreadable"}


def test_a_wrong_missing_fact_or_repair_is_told_apart():
    item = suite("generated", "missing")[0]
    key, wrong = read_key(item.proof_key), next(one for one in item.options if one not in item.gold)
    replies = [key.phrases.write(key.goal), wrong, "the moon is cheese"]
    assert [score(item, f"ANSWER: {one}").error_kind for one in replies] == [
        "not_allowed",
        "not_enough",
        "unreadable_line",
    ]
    kinds = {score(item, f"ANSWER: {one}").error_kind for item in suite("rules", "missing")[:9] for one in item.options}
    assert "clash" in kinds
    items = suite("generated", "repair")
    assert 0.2 < fmean("contradict each other" in item.question for item in items) < 0.8
    item = items[0]
    assert score(item, f"REMOVE: {item.gold[0]}").error_kind == "fault_remains"
    assert score(item, f"REMOVE: 1-{item.size}").error_kind == "conclusion_lost"
    assert "spare_removal" in {score(item, f"REMOVE: {n}, {', '.join(item.gold)}").error_kind for n in item.options}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "generated", "skills": ["cases"]}, "cannot ask cases with `answers: derivation`"),
        ({"kind": "rules", "source": ROOT / "resources/leave.yaml"}, "a policy has none"),
        ({"kind": "rules", "source": ROOT / "resources/chaos", "settings": "closed_book"}, "needs the setting open"),
        ({"kind": "hierarchy", "source": ROOT / "resources/appliances.csv"}, "shows no statements"),
        ({"kind": "ontology", "source": KINSHIP, "about": "classes", "hops": 1, "sample": 8}, "about a class"),
    ],
)
def test_a_suite_that_has_no_derivations_is_refused_with_the_reason(keys, message):
    with pytest.raises(entailbench.UserError, match=message):
        entailbench.prepare(keys | {"answers": "derivation"}).items()


def test_a_draw_keeps_to_the_skills_that_the_task_can_ask():
    benchmark = entailbench.prepare({"kind": "generated", "answers": "derivation", "levels": [2]})
    assert {benchmark.draw(seed).family for seed in range(12)} == set(benchmark.levels()) == {"chain", "counting"}
    with pytest.raises(entailbench.UserError, match="have no name"):
        benchmark.draw(0, "unnamed")


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_a_real_tbox_gives_each_task(data, task):
    keys = {"kind": "generated", "source": data / "ontologies/pizza/pizza.owl", "levels": 2, "sample": 5}
    items = entailbench.prepare(keys | {"answers": task, "settings": "natural"}).items()
    assert len(items) >= 10 and all(score(item, item.reference_reply).score == 1 for item in items)
