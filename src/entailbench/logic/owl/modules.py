"""Finds the part of a TBox that bears on some names: its syntactic bottom-locality module.

Every other axiom is true when all names outside the module are empty. So for assertions over those names, the module
entails the same memberships and links as the whole TBox.
"""

from collections.abc import Collection, Iterable, Sequence

from entailbench.logic.owl import terms
from entailbench.logic.owl.ontology import Ontology, entities_of, mentioned
from entailbench.logic.owl.terms import CLASS, DATA_PROPERTY, NOTHING, PROPERTY, THING, TOP_PROPERTIES, Term


class Modules:
    def __init__(self, ontology: Ontology) -> None:
        self._axioms = ontology.axioms
        self._users = ontology.users(ontology.tbox)
        self._in_every_module = [i for i in ontology.tbox if not _is_local(ontology.axioms[i], ())]

    def around(self, seeds: Iterable[Term]) -> list[int]:
        """Returns the ids of the axioms in the module of the seed entities, nearest to the seeds first."""
        module = dict.fromkeys(self._in_every_module)
        names = {*seeds, *(entity for i in module for entity in entities_of(self._axioms[i]))}
        for name in (waiting := sorted(names)):  # The list grows.
            for i in self._users.get(name, ()):
                if i not in module and not _is_local(self._axioms[i], names):
                    module[i] = None
                    waiting += [entity for entity in entities_of(self._axioms[i]) if entity not in names]
                    names.update(entities_of(self._axioms[i]))
        return list(module)


def may_entail(axioms: Sequence[Term], seeds: Iterable[Term], goal: Term) -> bool:
    """Returns False if the axioms plainly allow the class or property `goal` to be empty while the seeds are not."""
    names, waiting = set(seeds), list(axioms)
    while used := [axiom for axiom in waiting if axiom.kind in terms.ASSERTION_KINDS or not _is_local(axiom, names)]:
        names |= mentioned(used)
        waiting = [axiom for axiom in waiting if axiom not in used]
    return goal in names


def _is_empty(term: Term, names: Collection[Term]) -> bool:
    """Returns whether the expression must be empty when every class and property outside `names` is."""
    kind, args = term.kind, term.args
    if kind in (CLASS, PROPERTY, DATA_PROPERTY):
        return term == NOTHING or not (term in names or term == THING or term in TOP_PROPERTIES)
    if kind == "ObjectUnionOf":
        return all(_is_empty(arg, names) for arg in args)
    if kind == "ObjectComplementOf":
        return _is_everything(args[0], names)
    needs_all = kind in ("ObjectIntersectionOf", "ObjectInverseOf", "ObjectPropertyChain", "ObjectHasSelf") or (
        kind.endswith(("SomeValuesFrom", "HasValue", "MinCardinality", "ExactCardinality")) and term.value != "0"
    )
    return needs_all and any(_is_empty(arg, names) for arg in args)


def _is_everything(term: Term, names: Collection[Term]) -> bool:
    """Returns whether the expression must hold of everything when all entities outside `names` are empty."""
    kind, args = term.kind, term.args
    if kind in ("ObjectUnionOf", "ObjectIntersectionOf"):
        return (any if "Union" in kind else all)(_is_everything(arg, names) for arg in args)
    if kind == "ObjectComplementOf" or kind.endswith("MaxCardinality"):
        return any(_is_empty(arg, names) for arg in args)
    if kind.endswith("AllValuesFrom"):
        return _is_empty(args[0], names) or _is_everything(args[1], names)
    return term == THING


def _is_local(axiom: Term, names: Collection[Term]) -> bool:
    """Returns whether the axiom is trivially true when every class and property outside `names` is empty."""
    if axiom.kind == terms.RULE:
        return any(_is_empty(atom.args[0], names) for atom in axiom.args[0].args)
    kind, empty = axiom.kind, [_is_empty(arg, names) for arg in axiom.args]
    if kind.startswith("Sub") or kind.endswith(("Domain", "Range")):
        return empty[0] or _is_everything(axiom.args[1], names)
    if kind.startswith("Disjoint") and kind != "DisjointUnion":
        return empty.count(False) < min(2, len(empty))
    if kind == "HasKey":
        return any(empty)
    return all(empty) and not kind.startswith("Reflexive")
