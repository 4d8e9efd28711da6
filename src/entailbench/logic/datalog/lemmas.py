"""Learns the rules that plain compilation misses: those that need unnamed individuals or case splits.

HermiT is asked what the rules missed in a few small fragments. A missed fact's premises, with individuals
turned into variables, imply it anywhere that the same TBox axioms hold, so they become a new rule.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice

from entailbench.core.progress import log
from entailbench.logic.datalog.engine import Closure, Engine, TooLarge
from entailbench.logic.datalog.gaps import Gaps, Probe
from entailbench.logic.datalog.probes import probes_of
from entailbench.logic.datalog.rules import NAMED, SAME, Argument, Atom, Rule, atom_of, compile_rules, member
from entailbench.logic.hermit.entailments import Inconsistent
from entailbench.logic.hermit.reasoner import HermiT, Undecided, denials
from entailbench.logic.owl import terms
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import CLASS, PROPERTY, THING, Fact, Term, individual, make
from entailbench.logic.subsets import minimise

CLEAN_PROBES = 12  # Learning ends after this many random probes in a row show no miss.
MOST_LEMMAS = 300
MOST_TIMEOUTS = 3
MOST_WORK = 2_000_000  # In the units of `HermiT.work`.
MISSES_COMPARED = 6
MOST_TRIES = 3  # A fact that one probe misses more often than this is given up.
SUPPORTS = 3  # A missed fact gets one lemma for each of up to this many sets of TBox axioms.


@dataclass
class Learned:
    lemmas: list[Rule] = field(default_factory=list)
    probes: int = 0
    timeouts: int = 0
    settled: bool = False  # False if learning stopped at one of its limits.


def learn_lemmas(
    ontology: Ontology, hermit: HermiT, individuals: Sequence[str], classes: Sequence[str] = ()
) -> Learned:
    """Learns rules from one probe after another, until random probes show no more misses or a limit is reached."""
    learner, learned = _Learner(ontology, hermit), Learned()
    clean, work_limit = 0, hermit.work + MOST_WORK

    def is_over_budget() -> bool:
        return len(learned.lemmas) >= MOST_LEMMAS or learned.timeouts >= MOST_TIMEOUTS or hermit.work > work_limit

    for probe, is_random in probes_of(ontology, individuals, classes):
        if learner.gaps.is_too_hard(probe):
            continue
        learned.probes += 1
        clean += is_random
        try:
            while not is_over_budget() and (lemmas := learner.learn(probe)):
                learned.lemmas += lemmas
                clean = 0
                log.info("Learned %d rules from %d probes", len(learned.lemmas), learned.probes)
        except TooLarge:
            learned.timeouts += 1
        except Undecided as error:
            error.require_repeatable()
            learned.timeouts += 1
        if is_over_budget() or clean >= CLEAN_PROBES:
            break
    learned.settled = not is_over_budget()
    return learned


def _as_assertion(atom: Atom) -> Term:
    predicate, subject, target = atom[0], individual(str(atom[1])), individual(str(atom[2]))
    if predicate.kind == PROPERTY:
        return make("ObjectPropertyAssertion", predicate, subject, target)
    return make("SameIndividual", subject, target) if predicate == SAME else make("ClassAssertion", predicate, subject)


class _Learner:
    def __init__(self, ontology: Ontology, hermit: HermiT) -> None:
        self._ontology, self._hermit = ontology, hermit
        self._engine = Engine(ontology, compile_rules(ontology.axioms))
        self.gaps = Gaps(ontology, self._engine, hermit)
        self._tries: Counter[object] = Counter()

    def learn(self, probe: Probe) -> list[Rule]:
        """Adds and returns lemmas for one fact that the rules miss in the probe, or returns [] if it finds none.

        Of the first few missed facts, it takes the one from which the rules derive most.
        """
        closure = self.gaps.closure(probe)
        try:
            if closure.clashes or not (first := next(self.gaps.missed(probe, closure), None)):
                return []
        except Inconsistent:
            return []
        self._tries[first, *probe.assertions] += 1
        if self._tries[first, *probe.assertions] > MOST_TRIES:  # The lemmas learned for this fact do not fire here.
            return []
        probe = Probe(minimise(probe.assertions, lambda some: self._entails(some, first)), [first.subject])
        others = islice(self.gaps.missed(probe, closure), MISSES_COMPARED)
        given = list(map(atom_of, probe.assertions))
        miss = max([first, *others], key=lambda fact: len(self._closure([*given, atom_of(fact.axiom())]).atoms))
        miss, premises = self._simplest_lemma(self._weakest_premises(probe, miss), miss)
        supports = self._supports(premises, miss, 1 if probe.is_of_class else SUPPORTS)
        lemmas = [self._generalise(premises, miss, support) for support in supports]
        for lemma in lemmas:
            self._engine.add(lemma)
        return lemmas

    def _closure(self, atoms: Sequence[Atom]) -> Closure:
        return self._engine.saturate(self._engine.empty, atoms)

    def _module_axioms(self, assertions: Sequence[Term]) -> list[Term]:
        return self._ontology.terms(self.gaps.module(assertions))

    def _entails(self, assertions: Sequence[Term], fact: Fact) -> bool:
        return self._hermit.entails([*self._module_axioms(assertions), *assertions], fact)

    def _expressible_atoms(self, given: Collection[Atom]) -> list[Atom]:
        """Returns the given atoms and their consequences for named classes and properties, weakest first."""
        closure = self._closure(list(given))
        atoms = [
            atom
            for atom in map(closure.atom, range(len(closure.atoms)))
            if atom in given or (atom[0].kind in (CLASS, PROPERTY) and atom[0] != THING)
        ]
        return sorted(atoms, key=lambda atom: (len(self._closure([atom]).atoms), atom))

    def _simplest_lemma(self, premises: list[Atom], miss: Fact) -> tuple[Fact, list[Atom]]:
        """Among facts equivalent to the miss, returns the one that needs fewest TBox axioms, with its premises."""
        assertions = {_as_assertion(atom): atom for atom in self._expressible_atoms(premises)}
        tbox, implied = self._module_axioms(list(assertions)), self._closure([atom_of(miss.axiom())]).facts
        equivalent = [fact for fact in implied if miss in self._closure([atom_of(fact.axiom())]).facts]
        choices = []
        for head in sorted(equivalent)[:MISSES_COMPARED]:
            needed = self._hermit.conflict([*assertions, *tbox], denials([head]))
            body = [assertions[axiom] for axiom in needed if axiom in assertions]
            choices.append((len(needed) - len(body), head, body))
        return min(choices)[1:]

    def _weakest_premises(self, probe: Probe, miss: Fact) -> list[Atom]:
        """Returns a minimal set of weak atoms that entails the miss, so that the lemma applies as widely as it can."""
        atoms = self._expressible_atoms(list(map(atom_of, probe.assertions)))
        return minimise(atoms, lambda some: self._entails(list(map(_as_assertion, some)), miss))

    def _supports(self, premises: Sequence[Atom], miss: Fact, most: int) -> list[tuple[int, ...]]:
        """Returns up to `most` minimal sets of TBox axiom ids under which the premises entail the miss."""
        assertions = list(map(_as_assertion, premises))
        module, extra = self.gaps.module(assertions), [*assertions, *denials([miss])]

        def suffices(ids: list[int]) -> bool:
            return not self._hermit.consistent([*self._ontology.terms(ids), *extra])

        found = [tuple(sorted(minimise(module, suffices)))]
        for banned in found[0]:
            rest = [i for i in module if i != banned]
            if len(found) < most and all(banned in support for support in found) and suffices(rest):
                found.append(tuple(sorted(minimise(rest, suffices))))
        return found

    def _generalise(self, premises: Sequence[Atom], miss: Fact, support: tuple[int, ...]) -> Rule:
        """Makes a rule in which individuals become variables, except those that an axiom or a predicate names."""
        mentioned = terms.signature([*self._ontology.terms(support), *(atom[0] for atom in premises)])
        constants = set(terms.iris(mentioned, terms.INDIVIDUAL))
        variables: dict[Argument, int] = {}

        def lifted(atom: Atom) -> Atom:
            a, b = (end if end in constants else variables.setdefault(end, len(variables)) for end in atom[1:])
            return (atom[0], a, b)

        body = [lifted(atom) for atom in premises]
        head = lifted(atom_of(miss.axiom()))
        bound = {end for atom in body for end in atom[1:]}
        body += [member(THING, end) for end in dict.fromkeys(head[1:]) if end not in bound]
        if any(axiom.kind == terms.RULE for axiom in self._ontology.terms(support)):
            body += [member(NAMED, number) for number in variables.values()]
        return Rule(tuple(body), head, support)
