"""Takes out of a context the assertions that give a proof of less than `min_depth`."""

from dataclasses import replace

from entailbench.kinds.ontology.questions.contexts import entities_asked
from entailbench.kinds.ontology.questions.question import Candidate
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.datalog.justify import Justification, justify
from entailbench.logic.owl import tags
from entailbench.logic.owl.ontology import Ontology, Subgraph, mentioned
from entailbench.logic.owl.terms import ASSERTION_KINDS, Fact, fact_of

SHORTCUTS_AT_ONCE = 50


def _depth(ontology: Ontology, fact: Fact, proof: Justification | list[int]) -> int:
    return tags.depth(len(proof), len(proof) == 1 and fact_of(ontology.axioms[proof[0]]) == fact)


def without_shortcuts(
    ontology: Ontology, engine: Engine, subgraph: Subgraph, candidate: Candidate, min_depth: int
) -> Candidate | None:
    """Takes assertions out of the candidate's context, listing them in `removed`, until no proof is under `min_depth`.

    Returns None if such a proof has no assertion that can be spared, or the context would lose a name that is asked.
    """
    true, needed, removed = candidate.questions[0], set(candidate.proof_axioms), set[int]()
    deep = [f for f, proof in zip(true.facts, true.proofs, strict=True) if _depth(ontology, f, proof) >= min_depth]
    while True:
        kept = [i for i in subgraph.assertions if i not in removed]
        if candidate.is_about_class:
            closure = engine.saturate_class(candidate.root)
        else:
            closure = engine.saturate(ontology.fragment("", kept))
        if any(fact not in closure.facts for fact in deep):  # The rules cannot derive a fact that only Pellet found.
            return None
        found = justify(closure, SHORTCUTS_AT_ONCE, [closure.facts[fact] for fact in deep], min_depth)
        shortcuts = [ids for f in deep for ids in found[closure.facts[f]] if _depth(ontology, f, ids) < min_depth]
        if not shortcuts:
            has_all_names = entities_asked(candidate) <= mentioned(ontology.terms(kept)) | ontology.tbox_signature
            return replace(candidate, removed=sorted(removed)) if has_all_names else None
        for ids in (ids for ids in shortcuts if removed.isdisjoint(ids)):
            spare = [i for i in ids if i not in needed and ontology.axioms[i].kind in ASSERTION_KINDS]
            if not spare:
                return None
            removed.add(spare[0])
