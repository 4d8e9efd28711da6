"""Sets the review queue beside the source and the owner's decisions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, product

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.decisions import ACCEPTED, WRONG, Decision
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.results import tables
from entailbench.results.tables import TEXT, Row

DECISIONS = tables.schema(**dict.fromkeys(["suite", *Decision._fields, "state"], TEXT))
TO_FIX, GONE, UNMATCHED = "still in the source", "not in the source", "matches no concept"


class Curation:
    """`names` has what the questions call each concept. A decision may use that, the source's label, or the id."""

    def __init__(
        self, source: Statements, decisions: Sequence[Decision] = (), names: Mapping[str, str] | None = None
    ) -> None:
        self._source, self._decisions = source, decisions
        self._meanings: dict[str, set[str]] = defaultdict(set)
        for entity, name in (*source.labels.items(), *(names or {}).items()) if decisions else ():
            self._meanings[name.casefold()].add(entity)
        self._by_pair: dict[tuple[str, str], Decision] = {}
        for decision in decisions:
            for pair in self._pairs(decision):
                earlier = self._by_pair.get(pair, decision)
                if {earlier.verdict, decision.verdict} == {ACCEPTED, WRONG}:
                    raise UserError(f"{decision.place} contradicts {earlier.place}. Keep one of the two decisions.")
                notes = "; ".join(dict.fromkeys(filter(None, (earlier.note, decision.note))))
                self._by_pair[pair] = decision._replace(verdict=decision.verdict or earlier.verdict, note=notes)

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for child, parent, _ in sorted(self._source.edges):
            found[child].append(parent)
        return found

    @property
    def knows_edges(self) -> bool:
        return bool(self._source.edges)

    def _pairs(self, decision: Decision) -> list[tuple[str, str]]:
        """Of the pairs that two names could mean, an edge of the source is meant if there is one."""
        ends = [
            {text} if text in self._source.labels else self._meanings.get(text.casefold(), ()) for text in decision[:2]
        ]
        pairs = [(child, parent) for child, parent in product(*map(sorted, ends))]
        return [(child, parent) for child, parent in pairs if parent in self._parents.get(child, ())] or pairs

    def ancestors(self, concept: str) -> list[str]:
        """Returns the concept and those above it, nearest first."""
        found = {concept: None}
        for node in (queue := [concept]):  # The list grows.
            queue += (fresh := [parent for parent in self._parents.get(node, ()) if parent not in found])
            found |= dict.fromkeys(fresh)
        return queue

    def place(self, path: Sequence[str]) -> str:
        return "; ".join(filter(None, map(self._source.places.get, pairwise(path))))

    def decision(self, subject: str, target: str) -> Decision | None:
        return self._by_pair.get((subject, target))

    def holds(self, subject: str, target: str) -> bool:
        """Says whether the source puts the subject under the target, or gives it that value."""
        above = self.ancestors(subject)
        return target in above[1:] or any((one, target) in self._source.values for one in above)

    def rows(self, suite: str) -> Iterator[Row]:
        """Yields each decision with its state. A wrong edge is fixed once the source no longer states it."""
        for decision in self._decisions:
            pairs, state = self._pairs(decision), decision.verdict or "noted"
            if not pairs:
                state = UNMATCHED
            elif decision.verdict == WRONG:
                is_stated = any(b in self._parents.get(a, ()) or (a, b) in self._source.values for a, b in pairs)
                state = TO_FIX if is_stated else GONE
            yield {"suite": suite, **decision._asdict(), "state": state}
