"""Simulated models that copy the reference derivation, and make one kind of error in it.

They work on the reply's text and the item's names, and share nothing with the code that names errors.
"""

import re

from entailbench.tasks.stepwise import read_key


class Draft:
    def __init__(self, item):
        self.key, self.item = read_key(item.proof_key), item
        *lines, self.answer = item.reference_reply.split("\n")
        parts = (line.removeprefix("STEP: ").rpartition(" FROM ") for line in lines)
        self.steps = [[self.key.phrases.read(fact), cited.split(", ")] for fact, _, cited in parts]
        self.stated = {
            str(number): facts[0]
            for number, one in enumerate(self.key.statements, 1)
            if (facts := self.key.logic.facts_in(one))
        }

    def fact(self, citation):
        return self.steps[int(citation[1:]) - 1][0] if citation[0] == "S" else self.stated.get(citation)

    def premises(self, at):
        return [one for one in self.steps[at][1] if self.fact(one)]

    def rule(self, at):
        return [one for one in self.steps[at][1] if not self.fact(one)]

    def __str__(self):
        lines = [f"STEP: {self.key.phrases.write(fact)} FROM {', '.join(cited)}" for fact, cited in self.steps]
        return "\n".join([*lines, self.answer])


def link_backwards(draft, at, rng):
    """Follows a link of the right name that points the other way, and concludes the fact of its other end."""
    fact, cited = draft.steps[at]
    for citation in draft.premises(at):
        name, a, b = draft.fact(citation)
        if not b or name in ("=", "!=") or not draft.rule(at):
            continue
        for number, (other, c, d) in rng.sample(sorted(draft.stated.items()), len(draft.stated)):
            for own, far, new, end in [(a, b, d, c), (b, a, c, d)]:
                if other == name and end == far and own in fact[1:] and far not in fact[1:] and new != far:
                    moved = tuple(new if one == own else one for one in fact)
                    if all(own not in draft.fact(one)[1:] for one in draft.premises(at) if one != citation):
                        draft.steps[at] = [moved, [number if one == citation else one for one in cited]]
                        return True
    if fact[2] and fact[0] != "=":
        draft.steps[at][0] = fact[0], fact[2], fact[1]
        return True


def condition_skipped(draft, at, rng):
    if len(premises := draft.premises(at)) > 1 and draft.rule(at):
        draft.steps[at][1].remove(rng.choice(premises))
        return True


def fact_invented(draft, at, rng):
    """Puts in a step that states a random fact, and cites a random fact or a number that does not exist."""
    name, _, target = rng.choice(sorted(draft.stated.values()))
    people = sorted(draft.key.phrases.names)
    fact = name, rng.choice(people), target and rng.choice(people)
    if name not in ("=", "!=") and fact not in draft.stated.values():
        draft.steps.insert(at, [fact, [rng.choice([*draft.stated, "9999"])]])
        return True


def rule_reversed(draft, at, rng):
    """Goes from a step's conclusion back to one of its conditions, for an individual that it does not hold of."""
    premises = [one for one in draft.premises(at) if draft.fact(one)[0] not in ("=", "!=", draft.steps[at][0][0])]
    if premises and draft.rule(at):
        name, subject, target = draft.fact(gone := rng.choice(premises))
        fact = name, rng.choice(sorted(set(draft.key.phrases.names) - {subject})), target
        draft.steps.insert(at + 1, [fact, [*(one for one in draft.steps[at][1] if one != gone), f"S{at + 1}"]])
        return True


def names_confused(draft, at, rng):
    """Writes another individual's name in a conclusion, or cites a fact about another individual."""
    name, subject, target = draft.steps[at][0]
    citation = rng.choice(draft.premises(at))
    own = draft.fact(citation)
    alike = [n for n, one in sorted(draft.stated.items()) if sum(map(str.__ne__, one, own)) == 1 and one[0] != "!="]
    if alike and rng.random() < 0.5:
        draft.steps[at][1] = [rng.choice(alike) if one == citation else one for one in draft.steps[at][1]]
    else:
        draft.steps[at][0] = name, rng.choice(sorted(set(draft.key.phrases.names) - {subject})), target
    return True


def jump(draft, at, rng):
    """Leaves out a step. The one that needed it cites that step's premises instead, with or without its rule."""
    label = f"S{at + 1}"
    instead = draft.steps[at][1] if rng.random() < 0.5 else draft.premises(at)
    if at == len(draft.steps) - 1:
        return False
    for step in draft.steps[at + 1 :]:
        cited = [new for one in step[1] for new in (instead if one == label else [one])]
        step[1] = [f"S{int(one[1:]) - 1}" if one[0] == "S" and int(one[1:]) > at else one for one in cited]
    del draft.steps[at]
    return True


def stopped_early(draft, at, rng):
    del draft.steps[at:]
    return at > 0


PLANTERS = {
    one.__name__: one
    for one in (link_backwards, condition_skipped, fact_invented, rule_reversed, names_confused, jump, stopped_early)
}


def with_error(item, kind, rng):
    """Returns the item's derivation with one such error at a random step, or as it is if no step can have one."""
    count = len(re.findall(r"(?m)^STEP", item.reference_reply))
    for at in rng.sample(range(count), count):
        if PLANTERS[kind](draft := Draft(item), at, rng):
            return str(draft)
    return item.reference_reply
