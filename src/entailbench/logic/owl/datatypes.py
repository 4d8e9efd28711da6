"""Finds the axioms that depend on a datatype outside OWL 2, such as xsd:date.

HermiT treats such values as unknown, and would certify as unprovable what any reader of the context can infer.
"""

from collections.abc import Callable, Collection

from entailbench.logic.owl.terms import DATA_PROPERTY, DATATYPE, LITERAL, Term, walk

_HIERARCHY = ("SubDataPropertyOf", "EquivalentDataProperties")
_BLIND_TO_VALUES = (*_HIERARCHY, "DataPropertyDomain", "DataPropertyAssertion")


def beyond_hermit(axioms: Collection[Term], is_known: Callable[[Term], bool]) -> set[Term]:
    """A stated value of such a type is harmless, and stays, where no axiom looks at that property's values."""
    definitions = [axiom for axiom in axioms if axiom.kind == "DatatypeDefinition"]
    defined: set[Term] = set()

    def is_clear(term: Term) -> bool:
        if (
            term.kind in (LITERAL, "DatatypeRestriction")
            and term.args[0].kind == DATATYPE
            and not is_known(term.args[0])
        ):
            return False
        return (is_known(term) or term in defined) if term.kind == DATATYPE else all(map(is_clear, term.args))

    while more := {axiom.args[0] for axiom in definitions if is_clear(axiom.args[1])} - defined:
        defined |= more
    unclear = {axiom for axiom in axioms if not is_clear(axiom)}
    rest = [axiom for axiom in axioms if axiom not in unclear and axiom.kind not in _BLIND_TO_VALUES]
    watched = {part for axiom in rest for part in walk(axiom) if part.kind == DATA_PROPERTY}
    hierarchy = [axiom for axiom in axioms if axiom.kind in _HIERARCHY]
    while more := {link for axiom in hierarchy if watched.intersection(axiom.args) for link in axiom.args} - watched:
        watched |= more
    return {axiom for axiom in unclear if axiom.kind != "DataPropertyAssertion" or axiom.args[0] in watched}
