"""Takes out of a context the assertions that give a proof of less than `min_depth`."""

from dataclasses import replace

from entailbench.suites.ontology.owl.ontology import Ontology, Subgraph, mentioned
from entailbench.suites.ontology.owl.terms import ASSERTION_KINDS, Fact, fact_of
from entailbench.suites.ontology.questions.contexts import entities_asked
from entailbench.suites.ontology.questions.question import Unit
from entailbench.suites.ontology.reasoning import tags
from entailbench.suites.ontology.reasoning.engine import Engine
from entailbench.suites.ontology.reasoning.justify import Justification, justify

SHORTCUTS_AT_ONCE = 50


def depth_of(ontology: Ontology, fact: Fact, proof: Justification | list[int]) -> int:
    return tags.depth(len(proof), len(proof) == 1 and fact_of(ontology.axioms[proof[0]]) == fact)


def without_shortcuts(ontology: Ontology, engine: Engine, subgraph: Subgraph, unit: Unit, least: int) -> Unit | None:
    """None if a shortcut uses no assertion that the unit can do without."""
    true, needed, removed = unit.questions[0], set(unit.proof_axioms), set[int]()
    deep = [
        fact for fact, proof in zip(true.facts, true.proofs, strict=True) if depth_of(ontology, fact, proof) >= least
    ]
    while True:
        kept = [i for i in subgraph.assertions if i not in removed]
        closure = engine.about_class(unit.root) if unit.is_of_class else engine.saturate(ontology.fragment("", kept))
        if any(fact not in closure.facts for fact in deep):  # Only Pellet proposed it.
            return None
        found = justify(closure, SHORTCUTS_AT_ONCE, [closure.facts[fact] for fact in deep], least)
        shortcuts = [
            ids for fact in deep for ids in found[closure.facts[fact]] if depth_of(ontology, fact, ids) < least
        ]
        if not shortcuts:
            is_whole = entities_asked(unit) <= mentioned(ontology.terms(kept)) | ontology.tbox_signature
            return replace(unit, removed=sorted(removed)) if is_whole else None
        for ids in (ids for ids in shortcuts if removed.isdisjoint(ids)):
            spare = [i for i in ids if i not in needed and ontology.axioms[i].kind in ASSERTION_KINDS]
            if not spare:
                return None
            removed.add(spare[0])
