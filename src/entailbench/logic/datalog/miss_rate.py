"""Measures how many facts the rules miss, by comparing them with HermiT on a fresh sample of subgraphs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from entailbench.core import seeds
from entailbench.logic.datalog.engine import Engine, TooLarge
from entailbench.logic.datalog.gaps import Gaps, Probe
from entailbench.logic.hermit.entailments import Inconsistent
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.ontology import Ontology, mentioned
from entailbench.logic.owl.terms import INDIVIDUAL, SUBCLASS, TYPE, Fact, iris

ROOTS, SUBJECTS, MOST_ASSERTIONS = 30, 4, 400
MOST_WORK, MOST_TIMEOUTS = 600_000, 3


@dataclass
class Audit:
    roots: int = 0
    found: int = 0
    timeouts: int = 0
    too_hard: int = 0
    missed: list[Fact] = field(default_factory=list)


def audit_rules(
    ontology: Ontology, engine: Engine, hermit: HermiT, individuals: Sequence[str], classes: Sequence[str], hops: int
) -> Audit:
    """Counts the facts that the rules find, and lists those that they miss, around a sample of roots."""
    gaps, audit, rng = Gaps(ontology, engine, hermit), Audit(), seeds.generator("audit", hops)
    roots = [(iri, False) for iri in individuals] + [(iri, True) for iri in classes]
    work_limit = hermit.work + MOST_WORK
    for iri, is_class in rng.sample(roots, min(ROOTS, len(roots))):
        if hermit.work > work_limit or audit.timeouts >= MOST_TIMEOUTS:
            break
        probe = Probe.of_class(iri)
        if not is_class:
            ids = [i for ring in ontology.rings_around(iri, hops) for i in rng.sample(ring, len(ring))]
            assertions = ontology.terms(ids[:MOST_ASSERTIONS])
            members = [one for one in iris(mentioned(assertions), INDIVIDUAL) if one != iri]
            probe = Probe(assertions, [iri, *rng.sample(members, min(len(members), SUBJECTS - 1))])
        if gaps.is_too_hard(probe):
            audit.too_hard += 1
            continue
        try:
            if (closure := gaps.closure(probe)).clashes:
                continue
            missed = list(gaps.missed(probe, closure))
        except (Inconsistent, TooLarge):
            continue
        except Undecided:
            audit.timeouts += 1
            continue
        audit.roots += 1
        audit.missed += [Fact(iri, SUBCLASS, fact.object) for fact in missed] if is_class else missed
        own = [fact for fact in closure.facts if fact.subject in probe.subjects]
        audit.found += sum(fact.predicate == TYPE and fact.object != iri for fact in own) if is_class else len(own)
    return audit
