"""Builds generated suites, and puts their formal contexts to HermiT."""

from collections import defaultdict
from functools import cache

import entailbench
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.owl.terms import Fact


@cache
def ladder(**keys):
    return entailbench.prepare({"kind": "generated", **keys}).items()


def parsed(item):
    reading = read_axioms([("context", item.context.encode())])
    assert not reading.left_out
    return sorted(reading.axioms)


def hermits_answer(hermit, item, axioms=None):
    """Returns the gold that a formal item should have, given its own context or else the `axioms`."""
    axioms = parsed(item) if axioms is None else axioms
    assert hermit.consistent(axioms)
    if item.answer_type in ("set", "choice"):
        facts = {Fact(item.subject or one, item.predicate, item.object or one): one for one in item.options}
        return [facts[fact] for fact in hermit.entailed_among(axioms, list(facts))]
    if hermit.entails(axioms, fact := Fact(item.subject, item.predicate, item.object)):
        return ["true"]
    return ["false"] if item.answer_type == "boolean" or hermit.refutes(axioms, fact) else ["unknown"]


def groups_of(items):
    """Returns the items of each group and setting."""
    found = defaultdict(list)
    for item in items:
        found[item.group_id, item.setting].append(item)
    return list(found.values())
