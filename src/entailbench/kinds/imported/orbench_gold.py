"""HermiT's verdict on each of LLM-ORBench's questions, in the subgraph that it was asked about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.progress import tracked
from entailbench.kinds.imported.orbench_files import Entry
from entailbench.logic.datalog.engine import Engine, TooLarge
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.lemmas import learn_lemmas
from entailbench.logic.datalog.rules import compile_rules
from entailbench.logic.hermit.entailments import Inconsistent
from entailbench.logic.hermit.proofs import ProofChecker
from entailbench.logic.hermit.reasoner import HermiT, Undecided
from entailbench.logic.owl.ontology import Ontology, Subgraph, stated
from entailbench.logic.owl.terms import TYPE, Fact, Term, split_iri
from entailbench.logic.theory import Claim

MOST_HOPS = 3


@dataclass(frozen=True)
class Verdict:
    """HermiT's answer to one question. `proofs` has a proof for each entailed object, and `stated` the stated ones."""

    proofs: dict[str, list[Term]]
    stated: set[str]
    is_refuted: bool


class Judge:
    """Checks the release's questions against an ontology with HermiT. The rules only propose proofs."""

    def __init__(self, ontology: Ontology, hermit: HermiT) -> None:
        self._ontology, self._hermit = ontology, hermit
        self._checker = ProofChecker(hermit, ontology.axioms)
        self._iris: dict[str, set[str]] = defaultdict(set)
        for entity in ontology.labels:
            self._iris[split_iri(entity.value)[1]].add(entity.value)

    def _iri(self, name: str) -> str:
        """Finds the ontology's IRI for a name by its local part, since some queries have the wrong namespace."""
        found = self._iris.get(split_iri(name)[1], set())
        if name == TYPE or name in found:
            return name
        if len(found) != 1:
            raise UserError(
                f"The results ask about {name}, and `ontology` has {len(found) or 'no'} things of that name. "
                "Give the ontology that the results were made from."
            )
        return next(iter(found))

    def infer_hops(self, entries: Iterable[Entry]) -> int:
        """Returns the hop count that best fits the subgraph sizes in the files, whose task ids all claim 1 hop."""
        sizes = {self._iri(entry.root): entry.size for entry in entries}
        fits = Counter(
            hops
            for root, size in list(sizes.items())[:50]
            for hops in range(1, MOST_HOPS + 1)
            if len(self._ontology.subgraph(root, hops).individuals) == size
        )
        if not fits:
            raise UserError("The results do not show their hops. Put the files in a folder named 1hop or 2hop.")
        return min(fits, key=lambda hops: (-fits[hops], hops))

    def verdicts(self, entries: Sequence[Entry], hops: int, counts: Funnel) -> dict[str, Verdict]:
        """Returns each entry's verdict by its key. Entries whose subgraph is inconsistent or too hard get none."""
        roots: dict[str, dict[str, Entry]] = defaultdict(dict)
        for entry in entries:
            roots[self._iri(entry.root)][entry.key] = entry
        lemmas = learn_lemmas(self._ontology, self._hermit, sorted(roots), []).lemmas
        engine = Engine(self._ontology, [*compile_rules(self._ontology.axioms), *lemmas])
        found, failed, other_size = dict[str, Verdict](), defaultdict[str, list[str]](list), []
        for root in tracked("Subgraphs", sorted(roots)):
            subgraph, own = self._ontology.subgraph(root, hops), list(roots[root].values())
            if own[0].size not in (None, len(subgraph.individuals)):
                other_size.append(root)
            try:
                found |= self._judge_subgraph(engine, subgraph, own)
            except (Inconsistent, Undecided, TooLarge) as error:
                failed["is inconsistent" if isinstance(error, Inconsistent) else "is too hard"] += roots[root]
        for why, keys in failed.items():
            counts.warn(f"questions that are not checked, as their subgraph {why}", keys)
        counts.warn(f"roots whose {hops}-hop subgraph has another size in `ontology` than the results say", other_size)
        return found

    def _candidate_facts(self, entry: Entry, subgraph: Subgraph) -> list[Fact]:
        subject, predicate = self._iri(entry.subject), self._iri(entry.predicate)
        candidates = subgraph.classes if predicate == TYPE else subgraph.individuals
        return [Fact(subject, predicate, one) for one in ([self._iri(entry.object)] if entry.object else candidates)]

    def _judge_subgraph(self, engine: Engine, subgraph: Subgraph, entries: Sequence[Entry]) -> dict[str, Verdict]:
        asked = {entry.key: self._candidate_facts(entry, subgraph) for entry in entries}
        facts, closure = sorted({fact for own in asked.values() for fact in own}), engine.saturate(subgraph)
        derived = {fact: closure.facts[fact] for fact in facts if fact in closure.facts}
        proposed, context = justify(closure, 1, derived.values()), self._ontology.context(subgraph)
        proofs = {
            fact: self._checker.proof_of(Claim(fact), proposed[position][0]) for fact, position in derived.items()
        }
        for fact in self._checker.finder.entailed(context, [fact for fact in facts if not proofs.get(fact)]):
            proofs[fact] = self._checker.proof_of(Claim(fact), self._ontology.tbox + subgraph.assertions)
        unproved = [asked[entry.key][0] for entry in entries if entry.object and not proofs.get(asked[entry.key][0])]
        none_is_refuted = not unproved or self._hermit.consistent([*context, *(fact.axiom() for fact in unproved)])
        refuted = set() if none_is_refuted else {fact for fact in unproved if self._hermit.refutes(context, fact)}
        asserted = stated(context)
        return {
            key: Verdict(
                {fact.object: self._ontology.terms(proof) for fact in own if (proof := proofs.get(fact))},
                {fact.object for fact in own if fact in asserted},
                len(own) == 1 and own[0] in refuted,
            )
            for key, own in asked.items()
        }
