"""Writes axioms as Turtle, by OWL 2's mapping to RDF."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from entailbench.logic.owl import terms
from entailbench.logic.owl.terms import CLASS, DATA_PROPERTY, DATATYPE, INDIVIDUAL, LITERAL, PROPERTY, Term

_DECLARED_AS = {
    CLASS: "owl:Class",
    PROPERTY: "owl:ObjectProperty",
    DATA_PROPERTY: "owl:DatatypeProperty",
    DATATYPE: "rdfs:Datatype",
    INDIVIDUAL: "owl:NamedIndividual",
}
_SWRL = "http://www.w3.org/2003/11/swrl#"
_PREDICATES = {
    "SubClassOf": "rdfs:subClassOf",
    "SubPropertyOf": "rdfs:subPropertyOf",
    "EquivalentClasses": "owl:equivalentClass",
    "DatatypeDefinition": "owl:equivalentClass",
    "EquivalentProperties": "owl:equivalentProperty",
    "InverseProperties": "owl:inverseOf",
    "DisjointClasses": "owl:disjointWith",
    "DisjointProperties": "owl:propertyDisjointWith",
    "PropertyDomain": "rdfs:domain",
    "PropertyRange": "rdfs:range",
    "SameIndividual": "owl:sameAs",
    "DifferentIndividuals": "owl:differentFrom",
}


def _plain_kind(term: Term) -> str:
    """Returns the term's kind without "Object" or "Data", since RDF writes both variants alike."""
    return term.kind if term.kind.startswith("Datatype") else term.kind.replace("Object", "").replace("Data", "")


def _lower_first(word: str) -> str:
    return word[0].lower() + word[1:]


class Turtle:
    def __init__(self, entities: Iterable[Term], has_rules: bool = False) -> None:
        self.prefixes = {terms.OWL: "owl", terms.RDF: "rdf", terms.RDFS: "rdfs", terms.XSD: "xsd"}
        if has_rules:
            self.prefixes |= {_SWRL: "swrl", terms.split_iri(terms.variable(0).value)[0]: "var"}
        uses = Counter(terms.split_iri(entity.value)[0] for entity in entities)
        shared = [space for space in sorted(uses, key=lambda s: (-uses[s], s)) if space not in self.prefixes]
        for number, space in enumerate(shared[:20]):
            self.prefixes[space] = f"ns{number}" if number else ""
        self.name, self.statement, self.node = (
            cache(self._prefixed_name),
            cache(self._statement),
            cache(self._expression),
        )

    def _prefixed_name(self, iri: str) -> str:
        space, local = terms.split_iri(iri)
        if space in self.prefixes and re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_-]*", local):
            return f"{self.prefixes[space]}:{local}"
        return self.full(iri)

    @staticmethod
    def full(iri: str) -> str:
        """Writes the IRI in angle brackets, with escapes for the characters that Turtle forbids there."""
        return "<" + re.sub(r'[\x00-\x20<>"{}|^`\\]', lambda found: f"\\u{ord(found[0]):04X}", iri) + ">"

    def header(self) -> list[str]:
        lines = [f"@prefix {prefix}: {self.full(space)} ." for space, prefix in self.prefixes.items()]
        return [*lines, "# A SWRL rule applies to named individuals only."] if _SWRL in self.prefixes else lines

    def declarations(self, entities: Iterable[Term]) -> list[str]:
        order = sorted(entities, key=lambda entity: (list(_DECLARED_AS).index(entity.kind), entity))
        return [f"{self.name(entity.value)} a {_DECLARED_AS[entity.kind]} ." for entity in order]

    def facts(self, assertions: Sequence[Term], undeclared: Iterable[Term]) -> list[str]:
        """Writes the assertions, and declares the `undeclared`, in one statement per subject, which saves tokens."""
        objects: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for entity in sorted(undeclared):
            objects[self.name(entity.value)]["a"].append(_DECLARED_AS[entity.kind])
        others = []
        for axiom in assertions:
            nodes = [self.node(arg) for arg in axiom.args]
            if _plain_kind(axiom) == "ClassAssertion":
                objects[nodes[1]]["a"].append(nodes[0])
            elif _plain_kind(axiom) == "PropertyAssertion":
                objects[nodes[1]][nodes[0]].append(nodes[2])
            else:
                others.append(self.statement(axiom))
        return [
            f"{subject} {' ; '.join(link + ' ' + ', '.join(values) for link, values in links.items())} ."
            for subject, links in sorted(objects.items())
        ] + others

    def _statement(self, axiom: Term) -> str:
        kind, args = _plain_kind(axiom), axiom.args
        if kind == terms.RULE:
            variables = "".join(f"{self.node(one)} a swrl:Variable . " for one in terms.variables_of(axiom))
            body, head = (" ".join(map(self._atom, side.args)) for side in args)
            return f"{variables}[] a swrl:Imp ; swrl:body ( {body} ) ; swrl:head ( {head} ) ."
        if kind == "DifferentIndividuals" and len(args) > 2:
            return f"[] a owl:AllDifferent ; owl:distinctMembers {self._list(args)} ."
        if args[0].kind == "ObjectPropertyChain":
            return f"{self.node(args[1])} owl:propertyChainAxiom {self._list(args[0].args)} ."
        nodes = [self.node(arg) for arg in args]
        if kind == "ClassAssertion":
            return f"{nodes[1]} a {nodes[0]} ."
        if kind == "PropertyAssertion":
            return f"{nodes[1]} {nodes[0]} {nodes[2]} ."
        if kind == "NegativePropertyAssertion":
            target = "targetValue" if args[2].kind == LITERAL else "targetIndividual"
            return (
                f"[] a owl:NegativePropertyAssertion ; owl:sourceIndividual {nodes[1]} ; "
                f"owl:assertionProperty {nodes[0]} ; owl:{target} {nodes[2]} ."
            )
        if kind in ("DisjointUnion", "HasKey"):
            return f"{nodes[0]} owl:{'hasKey' if kind == 'HasKey' else 'disjointUnionOf'} {self._list(args[1:])} ."
        if kind.startswith("Disjoint") and len(args) > 2:
            return f"[] a owl:All{kind} ; owl:members {self._list(args)} ."
        if kind in _PREDICATES:
            return " ".join(f"{a} {_PREDICATES[kind]} {b} ." for a, b in pairwise(nodes if nodes[1:] else nodes * 2))
        return f"{nodes[0]} a owl:{kind} ."

    def _atom(self, atom: Term) -> str:
        nodes = list(map(self.node, atom.args))
        sort = atom.kind.replace("Object", "Individual")
        link = {"ClassAtom": "classPredicate", "ObjectPropertyAtom": "propertyPredicate"}.get(atom.kind)
        parts = [f"swrl:{link} {nodes.pop(0)}"] if link else []
        parts += [f"swrl:argument{number} {node}" for number, node in enumerate(nodes, 1)]
        return f"[ a swrl:{sort} ; {' ; '.join(parts)} ]"

    def _list(self, members: Sequence[Term]) -> str:
        return f"( {' '.join(map(self.node, members))} )"

    def _expression(self, term: Term) -> str:
        kind, args = _plain_kind(term), term.args
        if term.kind in terms.ENTITY_KINDS or term.kind == terms.VARIABLE:
            return self.name(term.value)
        if kind == LITERAL:
            text = terms.quoted(term.value).replace("\n", "\\n").replace("\r", "\\r")
            if args[0].kind == "Language":
                return f"{text}@{args[0].value}"
            return text if args[0] == terms.STRING else f"{text}^^{self.node(args[0])}"
        if kind == "Facet":
            return f"[ {self.name(term.value)} {self.node(args[0])} ]"
        if kind == "InverseOf":
            return f"[ owl:inverseOf {self.node(args[0])} ]"
        sort = "rdfs:Datatype" if term.kind.startswith("Data") else "owl:Class"
        if kind == "DatatypeRestriction":
            limits = self._list(args[1:])
            return f"[ a {sort} ; owl:onDatatype {self.node(args[0])} ; owl:withRestrictions {limits} ]"
        if kind == "ComplementOf":
            word = "complementOf" if sort == "owl:Class" else "datatypeComplementOf"
            return f"[ a {sort} ; owl:{word} {self.node(args[0])} ]"
        if kind in ("IntersectionOf", "UnionOf", "OneOf"):
            return f"[ a {sort} ; owl:{_lower_first(kind)} {self._list(args)} ]"
        return f"[ a owl:Restriction ; owl:onProperty {self.node(args[0])} ; {self._restriction(term)} ]"

    def _restriction(self, term: Term) -> str:
        kind = _plain_kind(term)
        if kind == "HasSelf":
            return "owl:hasSelf true"
        filler = self.node(term.args[1])
        if not kind.endswith("Cardinality"):
            return f"owl:{_lower_first(kind)} {filler}"
        kind, number = kind.removeprefix("Exact"), f'"{term.value}"^^xsd:nonNegativeInteger'
        if term.args[1] in (terms.THING, terms.ANY_VALUE):
            return f"owl:{_lower_first(kind)} {number}"
        on = "onDataRange" if term.kind.startswith("Data") else "onClass"
        return f"owl:{_lower_first(kind.replace('Card', 'QualifiedCard'))} {number} ; owl:{on} {filler}"
