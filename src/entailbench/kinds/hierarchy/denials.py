"""Decides whether "no" is the right answer to "Is A under B?". For an OWL source, HermiT must confirm it."""

from collections import defaultdict
from functools import cached_property
from typing import Self

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.statements import SUBCLASS, UNKNOWN_LINKS, Statements
from entailbench.logic.hermit.reasoner import HermiT, Undecided, denials
from entailbench.logic.owl import terms
from entailbench.logic.owl.modules import Modules
from entailbench.logic.owl.ontology import Ontology, mentioned

MOST_FAILURES = 5  # After so many in a row, HermiT is not tried again.
_ENTAILED = "noes dropped, as the source implies a yes, or a class can have no member"
_UNCHECKED = "noes dropped, as HermiT could not confirm them"


class Denials:
    def __init__(self, hierarchy: Hierarchy, source: Statements, seconds: float) -> None:
        self._hierarchy, self._source, self._hermit = hierarchy, source, HermiT(seconds)
        self._verdicts: dict[tuple[str, str], bool] = {}
        self._subjects: dict[tuple[str, str], str] = {}
        self._dropped: dict[str, list[str]] = defaultdict(list)
        self._failures, self._cause = 0, ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._hermit.__exit__(*error)

    def allow(self, child: str, parent: str) -> bool:
        """Says whether nothing in the source puts `child` under `parent`, or a namesake of one under the other's.

        It also refuses a no that the brackets in the parent's name give away, or that reads the same as an earlier one.
        """
        label, names = self._hierarchy.labels[child].casefold(), self._hierarchy.names
        brackets = names[parent].casefold().removeprefix(self._hierarchy.labels[parent].casefold())
        if label in brackets or self._subjects.setdefault((label, parent), child) != child:
            return False
        if (child, parent) not in self._verdicts:
            fault = self._fault(child, parent)
            self._verdicts[child, parent] = not fault
            if fault:
                self._dropped[fault].append(f"{names[child]} under {names[parent]}")
        return self._verdicts[child, parent]

    def record(self, counts: Funnel) -> None:
        if self._source.axioms:
            counts.count("noes that HermiT confirmed", sum(self._verdicts.values()))
        if self._dropped[_ENTAILED]:
            counts.note(_ENTAILED, self._dropped[_ENTAILED])
        counts.warn(_UNCHECKED, [f"{case}: {self._cause}" for case in self._dropped[_UNCHECKED]])

    def _fault(self, child: str, parent: str) -> str | None:
        if self._hierarchy.may_be_under(child, parent):
            return _ENTAILED
        if not self._source.axioms:
            return None
        if self._failures >= MOST_FAILURES:
            return _UNCHECKED
        try:
            is_confirmed, self._failures = self._has_counterexample(child, parent), 0
        except (Undecided, UserError) as error:
            if isinstance(error, Undecided):
                error.require_repeatable()
            self._failures, self._cause = self._failures + 1, str(error) or "it takes too many steps"
            return _UNCHECKED
        return None if is_confirmed else _ENTAILED

    @cached_property
    def _ontology(self) -> tuple[Ontology, Modules]:
        """The source's axioms, with its SKOS links and identities as subclass axioms."""
        links = {edge[:2] for edge in self._source.edges if edge[2] == SUBCLASS} | self._source.implied
        axioms = {
            terms.Fact(a, terms.SUBCLASS, b).axiom()
            for a, b in links
            if not terms.is_reserved(b) and UNKNOWN_LINKS not in (a, b)
        }
        ontology = Ontology(sorted(axioms | set(map(terms.from_json, self._source.axioms))))
        return ontology, Modules(ontology)

    def _has_counterexample(self, child: str, parent: str) -> bool:
        """Says whether something can be in `child` and outside `parent`, while `parent` has a member too."""
        (ontology, modules), ends = self._ontology, [terms.Term(terms.CLASS, (), iri) for iri in (child, parent)]
        axioms = ontology.terms(modules.around(ends))
        if any(entity.kind == terms.INDIVIDUAL for entity in mentioned(axioms)):  # Then the facts about them matter.
            facts = [axiom for axiom in ontology.axioms if axiom.kind in terms.ASSERTION_KINDS]
            axioms = [*ontology.terms(modules.around([*ends, *mentioned(facts)])), *facts]
        members = [terms.Fact(child, terms.SUBCLASS, parent), terms.Fact(parent, terms.SUBCLASS, terms.NOTHING.value)]
        return self._hermit.consistent([*axioms, *denials(members)])
