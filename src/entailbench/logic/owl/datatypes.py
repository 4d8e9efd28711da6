"""Finds the axioms that depend on a datatype outside OWL 2, such as xsd:date.

HermiT treats such values as unknown, and would certify as unprovable what any reader of the context can infer.
"""

from collections.abc import Callable, Collection

from entailbench.logic.owl.terms import DATA_PROPERTY, DATATYPE, LITERAL, Term, walk

_HIERARCHY = ("SubDataPropertyOf", "EquivalentDataProperties")
_IGNORE_VALUES = (*_HIERARCHY, "DataPropertyDomain", "DataPropertyAssertion")


def with_unknown_datatypes(axioms: Collection[Term], is_known: Callable[[Term], bool]) -> set[Term]:
    """Returns the axioms that use an unknown datatype, except stated values that no axiom constrains."""
    definitions = [axiom for axiom in axioms if axiom.kind == "DatatypeDefinition"]
    defined: set[Term] = set()

    def is_supported(term: Term) -> bool:
        has_datatype = term.kind in (LITERAL, "DatatypeRestriction") and term.args[0].kind == DATATYPE
        if has_datatype and not is_known(term.args[0]):
            return False
        return (is_known(term) or term in defined) if term.kind == DATATYPE else all(map(is_supported, term.args))

    while more := {axiom.args[0] for axiom in definitions if is_supported(axiom.args[1])} - defined:
        defined |= more
    unsupported = {axiom for axiom in axioms if not is_supported(axiom)}
    rest = [axiom for axiom in axioms if axiom not in unsupported and axiom.kind not in _IGNORE_VALUES]
    checked = {part for axiom in rest for part in walk(axiom) if part.kind == DATA_PROPERTY}
    hierarchy = [axiom for axiom in axioms if axiom.kind in _HIERARCHY]
    while more := {link for axiom in hierarchy if checked.intersection(axiom.args) for link in axiom.args} - checked:
        checked |= more
    return {axiom for axiom in unsupported if axiom.kind != "DataPropertyAssertion" or axiom.args[0] in checked}
