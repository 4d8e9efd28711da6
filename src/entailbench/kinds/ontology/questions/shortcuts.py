"""Takes out of a context the assertions that give a proof of less than `min_depth`."""

from dataclasses import replace

from entailbench.kinds.ontology.questions.contexts import entities_asked
from entailbench.kinds.ontology.questions.question import Problem
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.datalog.justify import Justification, justify
from entailbench.logic.owl import tags
from entailbench.logic.owl.ontology import Ontology, Subgraph, mentioned
from entailbench.logic.owl.terms import ASSERTION_KINDS, Fact, fact_of

SHORTCUTS_AT_ONCE = 50


def depth_of(ontology: Ontology, fact: Fact, proof: Justification | list[int]) -> int:
    return tags.depth(len(proof), len(proof) == 1 and fact_of(ontology.axioms[proof[0]]) == fact)


def without_shortcuts(
    ontology: Ontology, engine: Engine, subgraph: Subgraph, problem: Problem, least: int
) -> Problem | None:
    """None if a shortcut uses no assertion that the problem can do without."""
    true, needed, removed = problem.questions[0], set(problem.proof_axioms), set[int]()
    deep = [
        fact for fact, proof in zip(true.facts, true.proofs, strict=True) if depth_of(ontology, fact, proof) >= least
    ]
    while True:
        kept = [i for i in subgraph.assertions if i not in removed]
        closure = (
            engine.about_class(problem.root) if problem.is_of_class else engine.saturate(ontology.fragment("", kept))
        )
        if any(fact not in closure.facts for fact in deep):  # Only Pellet proposed it.
            return None
        found = justify(closure, SHORTCUTS_AT_ONCE, [closure.facts[fact] for fact in deep], least)
        shortcuts = [
            ids for fact in deep for ids in found[closure.facts[fact]] if depth_of(ontology, fact, ids) < least
        ]
        if not shortcuts:
            is_whole = entities_asked(problem) <= mentioned(ontology.terms(kept)) | ontology.tbox_signature
            return replace(problem, removed=sorted(removed)) if is_whole else None
        for ids in (ids for ids in shortcuts if removed.isdisjoint(ids)):
            spare = [i for i in ids if i not in needed and ontology.axioms[i].kind in ASSERTION_KINDS]
            if not spare:
                return None
            removed.add(spare[0])
