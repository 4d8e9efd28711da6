"""Learns the rules that plain compilation misses: those that need unnamed individuals or case splits.

HermiT is asked what the rules missed in a few small fragments. A missed fact's premises, with individuals
turned into variables, imply it anywhere that the same TBox axioms hold, so they become a new rule.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from entailbench import seeds
from entailbench.progress import log
from entailbench.suites.ontology.owl.ontology import Ontology, Subgraph
from entailbench.suites.ontology.owl.terms import (
    CLASS,
    INDIVIDUAL,
    PROPERTY,
    THING,
    TYPE,
    Fact,
    Term,
    individual,
    iris,
    make,
    signature,
)
from entailbench.suites.ontology.reasoning.engine import Closure, Engine
from entailbench.suites.ontology.reasoning.hermit import HermiT, Undecided, denials, minimise
from entailbench.suites.ontology.reasoning.rules import (
    SAME,
    Argument,
    Atom,
    Rule,
    atom_of,
    compile_rules,
    member,
)

FRAGMENT_ASSERTIONS = 30
CLEAN_PROBES = 12  # Learning ends after this many random probes in a row show no miss.
MOST_PROBES = 150
MOST_LEMMAS = 200
MOST_TIMEOUTS = 3
MISSES_COMPARED = 12
SUPPORTS = 3


@dataclass
class Learned:
    lemmas: list[Rule] = field(default_factory=list)
    probes: int = 0
    timeouts: int = 0
    settled: bool = False


def learn_lemmas(ontology: Ontology, hermit: HermiT, hops: int) -> Learned:
    learner, learned = _Learner(ontology, hermit), Learned()
    clean = 0
    for fragment, is_random in learner.probes(hops):
        if learned.probes >= MOST_PROBES or len(learned.lemmas) >= MOST_LEMMAS or learned.timeouts >= MOST_TIMEOUTS:
            return learned
        learned.probes += 1
        clean += is_random
        try:
            while len(learned.lemmas) < MOST_LEMMAS and (lemmas := learner.learn(fragment)):
                learned.lemmas += lemmas
                clean = 0
                log.info("Learned %d rules from %d probes", len(learned.lemmas), learned.probes)
        except Undecided:
            learned.timeouts += 1
        if clean >= CLEAN_PROBES:
            break
    learned.settled = len(learned.lemmas) < MOST_LEMMAS
    return learned


def _assertion(atom: Atom) -> Term:
    predicate, subject, target = atom[0], individual(str(atom[1])), individual(str(atom[2]))
    if predicate.kind == PROPERTY:
        return make("ObjectPropertyAssertion", predicate, subject, target)
    return make("SameIndividual", subject, target) if predicate == SAME else make("ClassAssertion", predicate, subject)


class _Learner:
    def __init__(self, ontology: Ontology, hermit: HermiT) -> None:
        self._ontology, self._hermit = ontology, hermit
        self._engine = Engine(ontology, compile_rules(ontology.axioms))
        self._tbox = ontology.terms(ontology.tbox)
        self._properties = iris(ontology.labels, PROPERTY)
        self._empty = ontology.fragment("", [])

    def probes(self, hops: int) -> Iterator[tuple[Subgraph, bool]]:
        """First the smallest fragments that show something new, then random ones."""
        ontology = self._ontology
        roots = list(ontology.individuals)
        seeds.generator("probes").shuffle(roots)  # Not the user's seed: entailments must not depend on it.
        seen: set[object] = set()
        for reach in range(1, hops + 1):
            fragments = [self._fragment(root, reach) for root in roots]
            for fragment in sorted(fragments, key=lambda fragment: len(fragment.assertions)):
                if not (shapes := self._shapes(fragment)) <= seen:
                    seen |= shapes
                    yield fragment, False
        for root in roots:
            yield self._fragment(root, hops), True

    def _fragment(self, root: str, hops: int) -> Subgraph:
        around = self._ontology.assertions_around(root, hops)
        return self._ontology.fragment(root, around[:FRAGMENT_ASSERTIONS])

    def _shapes(self, fragment: Subgraph) -> set[object]:
        """Which pairs of roles one individual plays, and whether it plays one more than once."""
        roles: dict[Argument, Counter[tuple[Term, int]]] = {}
        for predicate, *ends in map(atom_of, self._ontology.terms(fragment.assertions)):
            shape = make(predicate.kind, predicate.args[0]) if predicate.kind == "DataHasValue" else predicate
            for side, end in enumerate(ends):
                roles.setdefault(end, Counter())[shape, side] += 1
        return {None} | {
            (a, b, min(n, 3) if a == b else 0) for held in roles.values() for a, n in held.items() for b in held
        }

    def learn(self, fragment: Subgraph) -> list[Rule]:
        """Rules for the one missed fact that brings most with it. None if nothing is missed."""
        closure = self._engine.saturate(fragment)
        context = self._ontology.context(fragment)
        if closure.clashes or not self._hermit.consistent(context):
            return []
        members = fragment.individuals
        candidates = [Fact(s, TYPE, c) for s in members for c in fragment.classes]
        candidates += [Fact(s, p, o) for s in members for p in self._properties for o in members]
        open_facts = [fact for fact in candidates if fact not in closure.facts]
        misses = list(islice(self._hermit.entailed_among(context, open_facts), MISSES_COMPARED))
        if not misses:
            return []
        miss = max(misses, key=lambda fact: self._reach(fragment, fact))
        miss, premises = self._plainest(self._premises(fragment, miss), miss)
        lemmas = [self._generalise(premises, miss, support) for support in self._supports(premises, miss)]
        for lemma in lemmas:
            self._engine.add(lemma)
        return lemmas

    def _reach(self, fragment: Subgraph, fact: Fact) -> int:
        return len(self._engine.saturate(fragment, [atom_of(fact.axiom())]).atoms)

    def _atoms(self, closure: Closure, given: Collection[Atom]) -> list[Atom]:
        """A closure's atoms that can be said in OWL, those that imply least first."""
        atoms = [
            atom
            for atom in map(closure.atom, range(len(closure.atoms)))
            if atom in given or (atom[0].kind in (CLASS, PROPERTY) and atom[0] != THING)
        ]
        return sorted(atoms, key=lambda atom: (len(self._engine.saturate(self._empty, [atom]).atoms), atom))

    def _plainest(self, premises: list[Atom], miss: Fact) -> tuple[Fact, list[Atom]]:
        """The equivalent lemma that needs fewest axioms. Steps that plain rules can take are left to them."""
        atoms = self._atoms(self._engine.saturate(self._empty, premises), premises)
        implied = self._engine.saturate(self._empty, [atom_of(miss.axiom())]).facts
        alike = [f for f in implied if miss in self._engine.saturate(self._empty, [atom_of(f.axiom())]).facts]
        assertions = {_assertion(atom): atom for atom in atoms}
        choices = []
        for head in sorted(alike)[:MISSES_COMPARED]:
            needed = self._hermit.conflict([*assertions, *self._tbox], denials([head]))
            body = [assertions[axiom] for axiom in needed if axiom in assertions]
            choices.append((len(needed) - len(body), head, body))
        return min(choices)[1:]

    def _premises(self, fragment: Subgraph, miss: Fact) -> list[Atom]:
        """The weakest atoms of the closure that give the miss, so that the rule applies as widely as it can."""
        denial = denials([miss])
        stated = minimise(
            fragment.assertions,
            lambda some: not self._hermit.consistent([*self._tbox, *self._ontology.terms(some), *denial]),
        )
        small = self._engine.saturate(self._ontology.fragment(fragment.root, stated))
        atoms = self._atoms(small, {atom_of(axiom) for axiom in self._ontology.terms(stated)})
        return minimise(atoms, lambda some: not self._hermit.consistent([*self._tbox, *map(_assertion, some), *denial]))

    def _supports(self, premises: Sequence[Atom], miss: Fact) -> list[tuple[int, ...]]:
        """A few minimal sets of TBox axioms by which the premises give the miss (a hitting-set search)."""
        extra = [*map(_assertion, premises), *denials([miss])]

        def suffices(ids: list[int]) -> bool:
            return not self._hermit.consistent([*self._ontology.terms(ids), *extra])

        found = [tuple(sorted(minimise(self._ontology.tbox, suffices)))]
        for banned in found[0]:
            rest = [i for i in self._ontology.tbox if i != banned]
            if len(found) < SUPPORTS and all(banned in support for support in found) and suffices(rest):
                found.append(tuple(sorted(minimise(rest, suffices))))
        return found

    def _generalise(self, premises: Sequence[Atom], miss: Fact, support: tuple[int, ...]) -> Rule:
        mentioned = signature([*self._ontology.terms(support), *(atom[0] for atom in premises)])
        constants = set(iris(mentioned, INDIVIDUAL))
        variables: dict[Argument, int] = {}

        def lifted(atom: Atom) -> Atom:
            a, b = (end if end in constants else variables.setdefault(end, len(variables)) for end in atom[1:])
            return (atom[0], a, b)

        body = [lifted(atom) for atom in premises]
        head = lifted(atom_of(miss.axiom()))
        bound = {end for atom in body for end in atom[1:]}
        body += [member(THING, end) for end in dict.fromkeys(head[1:]) if end not in bound]
        return Rule(tuple(body), head, support)
