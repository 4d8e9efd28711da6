"""Finds the facts that HermiT proves from some assertions but that the Datalog rules miss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from entailbench.logic.datalog.engine import CLASS_REACH, PROTOTYPE, Closure, Engine
from entailbench.logic.datalog.rules import atom_of
from entailbench.logic.hermit.entailments import EntailmentFinder
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.logic.owl.modules import Modules
from entailbench.logic.owl.ontology import Ontology, among_members, mentioned
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, RULE, TYPE, Fact, Term, individual, iris

LARGEST_MODULE = 1000


@dataclass(frozen=True)
class Probe:
    """Assertions on which the rules are compared with HermiT. Only facts about `subjects` are compared."""

    assertions: Sequence[Term]
    subjects: Sequence[str]

    @staticmethod
    def of_class(iri: str) -> "Probe":
        return Probe([Fact(PROTOTYPE, TYPE, iri).axiom()], [PROTOTYPE])

    @property
    def is_of_class(self) -> bool:
        return list(self.subjects) == [PROTOTYPE]


class Gaps:
    def __init__(self, ontology: Ontology, engine: Engine, hermit: HermiT) -> None:
        self._ontology, self._engine = ontology, engine
        self._finder, self._modules = EntailmentFinder(hermit), Modules(ontology)

    def module(self, assertions: Sequence[Term]) -> list[int]:
        """Returns the ids of the TBox axioms that bear on the assertions."""
        ids = self._modules.around(names := mentioned(assertions))
        if individual(PROTOTYPE) in names:  # HermiT would take it for a named individual, and apply the rules to it.
            return [i for i in ids if self._ontology.axioms[i].kind != RULE]
        return ids

    def is_too_hard(self, probe: Probe) -> bool:
        """Returns whether the probe is of a class with so large a module that HermiT could take minutes."""
        return probe.is_of_class and len(self.module(probe.assertions)) > LARGEST_MODULE

    def closure(self, probe: Probe) -> Closure:
        atoms = list(map(atom_of, probe.assertions))
        everyone = (*self._engine.empty.individuals, *iris(mentioned(probe.assertions), INDIVIDUAL))
        subgraph = replace(self._engine.empty, individuals=everyone)
        return self._engine.saturate(subgraph, atoms, CLASS_REACH if probe.is_of_class else 0)

    def missed(self, probe: Probe, closure: Closure) -> Iterator[Fact]:
        """Yields the subjects' entailed facts that the closure lacks. Raises Inconsistent on a contradiction."""
        context = among_members([*self._ontology.terms(self.module(probe.assertions)), *probe.assertions])
        names, derived = mentioned(context), closure.facts
        individuals = sorted({*iris(names, INDIVIDUAL), *self._engine.empty.individuals})
        places = [(TYPE, iris(names, CLASS))]
        places += [] if probe.is_of_class else [(link, individuals) for link in iris(names, PROPERTY)]
        facts = (Fact(one, link, target) for link, targets in places for one in probe.subjects for target in targets)
        return self._finder.entailed(context, (fact for fact in facts if fact not in derived))
