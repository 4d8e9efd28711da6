"""Works out which values of the property each concept inherits."""

from collections.abc import Mapping

from entailbench.core.funnel import Funnel
from entailbench.kinds.hierarchy.hierarchy import Hierarchy

ADD, REPLACE = "add", "replace"


class Inheritance:
    """With the rule "replace", a concept's own values hide those of its ancestors. With "add", it has both.

    With no rule, only what holds under both is asked.
    """

    def __init__(self, hierarchy: Hierarchy, rule: str | None, counts: Funnel) -> None:
        self._hierarchy, self._own, self._rule = hierarchy, dict(hierarchy.values), rule
        clashes = [
            f"{hierarchy.names[concept]} has {self._listed(own)}, under {self._listed(above)}"
            for concept, own in self._own.items()
            if (above := {v for owner in self._nearest_owners(concept) for v in self._own[owner]} - set(own))
        ]
        if not rule:
            step = "concepts whose own values may add to those that they inherit, or replace them"
            counts.warn(f"{step}, which is not asked until `own_values` is `add` or `replace`", clashes)
        elif clashes:
            verb = "add to" if rule == ADD else "replace"
            counts.note(f"concepts whose own values {verb} those that they inherit", clashes)

    def _listed(self, values: "set[str] | list[str]") -> str:
        return " and ".join(sorted(self._hierarchy.value_names[value] for value in values))

    def _nearest_owners(self, concept: str) -> list[str]:
        parents, seen, found = self._hierarchy.sure_parents, set(), []
        for node in (queue := list(parents[concept])):  # The list grows.
            if node not in seen:
                seen.add(node)
                if node in self._own:
                    found.append(node)
                else:
                    queue += parents[node]
        return sorted(found)

    def inherited(self, concept: str) -> Mapping[str, str]:
        """Maps each value that the concept has only by inheritance to an ancestor that states it."""
        own = self._own.get(concept, ())
        if self._rule == ADD:
            owners = self._hierarchy.ancestors(concept)
        else:
            owners = [] if own else self._nearest_owners(concept)
            if len({tuple(self._own[owner]) for owner in owners}) > 1:  # Its parents disagree, so it is not asked.
                owners = []
        owners = [owner for owner in owners if owner not in self._hierarchy.ambiguous]
        return {value: owner for owner in owners for value in self._own.get(owner, ()) if value not in own}

    def lacks(self, concept: str, value: str) -> bool:
        """Says whether the concept has other values, and neither it nor anything under it may have this one.

        A concept with no value at all may only have been left blank, so nothing is denied of it.
        """
        hierarchy, has = self._hierarchy, {*self._own.get(concept, ()), *self.inherited(concept)}
        if concept in hierarchy.ambiguous or not has or value in has:
            return False
        above = () if self._rule == REPLACE else hierarchy.possible_ancestors(concept)
        return not any(
            value in hierarchy.stated_values.get(one, ()) for one in (*above, *hierarchy.descendants(concept))
        )
