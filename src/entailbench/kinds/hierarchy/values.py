"""Works out which values of the property each concept inherits."""

import re
from collections.abc import Mapping

from entailbench.core.funnel import Funnel
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.statements import DIRECT

ADD, REPLACE = "add", "replace"
_RELATION = re.compile(r"(?i)^(has|[a-z]{3,}[^\Wsui]s)\b|\b(for|of|from|by|with|in|on|to)$")


def _usual_rule(hierarchy: Hierarchy) -> str:
    """A relation such as "used for" can have many values. An attribute such as "returnable" has one."""
    is_plain = all(re.fullmatch(r"(?i)yes|no|true|false|[yn]|[\W\d]+", one) for one in hierarchy.value_names.values())
    has_many = any(own[1:] for own in hierarchy.values.values()) or str(hierarchy.property).startswith(DIRECT)
    return ADD if has_many or (_RELATION.search(hierarchy.property_label or "") and not is_plain) else REPLACE


class Inheritance:
    """With the rule "replace", a concept's own values hide those of its ancestors. With "add", it has both."""

    def __init__(self, hierarchy: Hierarchy, rule: str | None, counts: Funnel) -> None:
        self._hierarchy, self._own = hierarchy, dict(hierarchy.values)
        self.rule = rule or _usual_rule(hierarchy)
        clashes = [
            f"{hierarchy.names[concept]} has {self._listed(own)}, under {self._listed(above)}"
            for concept, own in self._own.items()
            if (above := {v for owner in self._nearest_owners(concept) for v in self._own[owner]} - set(own))
        ]
        verb, other = ("add to", REPLACE) if self.rule == ADD else ("replace", ADD)
        step = f"concepts whose own values {verb} those that they inherit"
        if clashes and rule:
            counts.note(step, clashes)
        else:
            counts.warn(f"{step} (`own_values: {self.rule}` confirms that, and `{other}` changes it)", clashes)

    def _listed(self, values: "set[str] | list[str]") -> str:
        return " and ".join(sorted(self._hierarchy.value_names[value] for value in values))

    def _nearest_owners(self, concept: str) -> list[str]:
        parents, seen, found = self._hierarchy.parents, set(), []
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
        if self.rule == ADD:
            owners = self._hierarchy.ancestors(concept)
        else:
            owners = [] if own else self._nearest_owners(concept)
            if len({tuple(self._own[owner]) for owner in owners}) > 1:  # Its parents disagree, so it is not asked.
                owners = []
        return {value: owner for owner in owners for value in self._own.get(owner, ()) if value not in own}

    def lacks(self, concept: str, value: str) -> bool:
        """Says whether the concept has other values, and neither it nor anything under it may have this one.

        A concept with no value at all may only have been left blank, so nothing is denied of it.
        """
        hierarchy, has = self._hierarchy, {*self._own.get(concept, ()), *self.inherited(concept)}
        above = hierarchy.possible_ancestors(concept) if self.rule == ADD else ()
        related = (*above, *hierarchy.descendants(concept))
        return bool(has) and value not in has and not any(value in hierarchy.stated_values.get(c, ()) for c in related)
