"""Checks and completes RDF triples before OWLAPI reads them as OWL."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import networkx
from rdflib import OWL, RDF, RDFS, SH, SKOS, XSD, BNode, Literal, URIRef
from rdflib.term import Node

from entailbench.core.errors import UserError
from entailbench.logic.owl import terms
from entailbench.logic.owl.terms import Term, make
from entailbench.sources.rdf import SKOS_XL, Triple, read_triples, writable
from entailbench.sources.syntax import DEEPEST, TURTLE, too_deep

METADATA = ("http://www.w3.org/", "http://purl.org/dc/")  # Names in these namespaces are not the ontology's own.
_SHAPE_WORDS = (str(SH), "http://datashapes.org/dash#")
MOST_PARTS = 1_000_000
_SORTS = (OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty)  # The three sorts of property.
_PART_LINKS = {
    *(RDF.first, RDF.rest, OWL.intersectionOf, OWL.unionOf, OWL.complementOf, OWL.datatypeComplementOf),
    *(OWL.someValuesFrom, OWL.allValuesFrom, OWL.onClass, OWL.onDataRange),
}
_OBSOLETE = URIRef("http://www.geneontology.org/formats/oboInOwl#ObsoleteClass")
_RETIRED_SORTS = (OWL.DeprecatedClass, OWL.DeprecatedProperty, _OBSOLETE)
_RETIRING_LINKS = ("schema.org/supersededBy", "/isReplacedBy", "/retired", "#retired")
# What the SKOS Reference says of its relations, which files that use them take for granted.
_SKOS = f"""@prefix : <{SKOS}> . @prefix owl: <{OWL}> . @prefix rdfs: <{RDFS}> .
:broader a owl:ObjectProperty ; rdfs:label "has broader concept"@en ; rdfs:subPropertyOf :broaderTransitive .
:narrower a owl:ObjectProperty ; rdfs:label "has narrower concept"@en ; owl:inverseOf :broader .
:broaderTransitive a owl:ObjectProperty, owl:TransitiveProperty ; rdfs:label "falls under"@en .
:narrowerTransitive a owl:ObjectProperty ; rdfs:label "covers"@en ; owl:inverseOf :broaderTransitive .
:related a owl:ObjectProperty, owl:SymmetricProperty ; rdfs:label "is related to"@en .
"""


def check_nesting(name: str, triples: Sequence[Triple]) -> None:
    """Refuses an expression that is cyclic, too deep or too large. Shared blank nodes can make a vast one."""
    graph: networkx.DiGraph[Node] = networkx.DiGraph()
    for subject, link, value in triples:
        if type(subject) is BNode and type(value) is BNode and link in _PART_LINKS:
            uses = graph.get_edge_data(subject, value, {"uses": 0})["uses"] + 1
            graph.add_edge(subject, value, uses=uses, step=link not in (RDF.first, RDF.rest))
    if not networkx.is_directed_acyclic_graph(graph):
        raise too_deep(name)
    depths, sizes = dict[Node, int](), dict[Node, int]()
    for node in reversed(list(networkx.topological_sort(graph))):
        depths[node] = max((depths[part] + edge["step"] for part, edge in graph[node].items()), default=0)
        sizes[node] = 1 + sum(sizes[part] * edge["uses"] for part, edge in graph[node].items())
        if depths[node] > DEEPEST:
            raise too_deep(name)
        if sizes[node] > MOST_PARTS:
            raise UserError(f"{name} has an expression of over {MOST_PARTS:,} parts. Name its repeated parts.")


def deprecated_in(triples: Sequence[Triple]) -> set[str]:
    """Returns the IRIs that are marked as deprecated, obsolete, superseded or retired."""
    found = set()
    for subject, link, value in triples:
        if link == OWL.deprecated:
            is_marked = str(value).strip().lower() in ("true", "1")
        else:
            is_marked = (
                value in _RETIRED_SORTS if link in (RDF.type, RDFS.subClassOf) else str(link).endswith(_RETIRING_LINKS)
            )
        if is_marked:
            found.add(str(subject))
    return found | set(map(str, _RETIRED_SORTS))


def _instances_by_type(triples: Sequence[Triple]) -> dict[Node, set[Node]]:
    found, is_a = defaultdict(set), RDF.type
    for subject, link, value in triples:
        if link == is_a:
            found[value].add(subject)
    return found


def with_plain_labels(triples: Sequence[Triple]) -> list[Triple]:
    """Turns SKOS-XL's preferred labels into SKOS's, and drops its label objects, which would become individuals."""
    forms = {s: o for s, p, o in triples if p == SKOS_XL.literalForm}
    labels = [(s, SKOS.prefLabel, forms[o]) for s, p, o in triples if p == SKOS_XL.prefLabel and o in forms]
    return [*(t for t in triples if t[0] not in forms and t[2] not in forms), *labels] if forms else list(triples)


def split_shapes(triples: Sequence[Triple]) -> tuple[list[Triple], list[Triple]]:
    """Returns the triples that are not SHACL, and those that are. A shape checks data, and says nothing of a class."""
    shapes = {s for s, p, o in triples if str(o if p == RDF.type else p).startswith(_SHAPE_WORDS)}
    if not shapes:
        return list(triples), []
    schema = {s for s, p, o in triples if p == RDFS.subClassOf or (p == RDF.type and terms.is_reserved(str(o)))}
    parts: networkx.DiGraph[Node] = networkx.DiGraph()
    parts.add_edges_from((s, o) for s, _, o in triples if isinstance(s, BNode) and isinstance(o, BNode))
    parts.add_edges_from(
        (SH.Shape, o) for _, p, o in triples if str(p).startswith(_SHAPE_WORDS) and isinstance(o, BNode)
    )
    own = (shapes - schema) | (networkx.descendants(parts, SH.Shape) if parts.has_node(SH.Shape) else set())
    kept: list[Triple] = []
    dropped: list[Triple] = []
    for subject, link, value in triples:
        is_shape = subject in own or str(value if link == RDF.type else link).startswith(_SHAPE_WORDS)
        (dropped if is_shape else kept).append((subject, link, value))
    return kept, dropped


def implied_schema(triples: Sequence[Triple]) -> list[Triple]:
    """Returns declarations that SKOS and RDFS files omit. Without them, OWLAPI reads properties as annotations."""
    types = _instances_by_type(triples)
    sorts: dict[Node, Node] = {link: sort for sort in _SORTS for link in types[sort]}
    added = read_triples("SKOS", TURTLE, _SKOS) if _needs_skos_axioms(triples, types, sorts) else []
    added += _inferred_declarations(triples, types, sorts)
    sorts |= {link: sort for link, _, sort in added if sort in _SORTS}
    ends = {(RDFS.domain, OWL.DatatypeProperty), *((end, OWL.ObjectProperty) for end in (RDFS.domain, RDFS.range))}
    classes = (o for s, p, o in triples if s in sorts and (p, sorts[s]) in ends and isinstance(o, URIRef))
    return added + [(name, RDF.type, OWL.Class) for name in classes if not str(name).startswith((str(XSD), str(RDFS)))]


def _needs_skos_axioms(triples: Sequence[Triple], types: dict[Node, set[Node]], sorts: dict[Node, Node]) -> bool:
    """Says whether SKOS's relations link concepts in a file that does not say what they mean.

    Between classes or properties that are not also concepts, they are only notes.
    """
    relations = {SKOS[name] for name in ("broader", "narrower", "related", "broaderTransitive", "narrowerTransitive")}
    schema = {*sorts, *types[OWL.Class], *types[RDFS.Class]} - types[SKOS.Concept]
    is_defined = any(s in (SKOS.broader, SKOS.narrower) and p == RDFS.subPropertyOf for s, p, _ in triples)
    used = {p for s, p, _ in triples if p in relations and s not in schema}
    return bool(used) and not is_defined and used.isdisjoint(types[OWL.AnnotationProperty])


def without_second_sort(triples: Sequence[Triple]) -> list[Triple]:
    """Drops the declaration of an object or data property as an annotation property, which would hide its facts."""
    types, declaration = _instances_by_type(triples), (RDF.type, OWL.AnnotationProperty)
    both = types[OWL.AnnotationProperty] & (types[OWL.ObjectProperty] | types[OWL.DatatypeProperty])
    schema = {one for sort in (*_SORTS, OWL.Class, RDFS.Class) for one in types[sort]}
    both -= {p for s, p, _ in triples if p in both and s in schema}  # It is in use as an annotation.
    return [triple for triple in triples if triple[0] not in both or triple[1:] != declaration]


def _inferred_declarations(
    triples: Sequence[Triple], types: dict[Node, set[Node]], sorts: dict[Node, Node]
) -> Iterator[Triple]:
    """Declares each undeclared property as an object, data or annotation property, by its range and its uses.

    Properties that axioms connect get the same type, or none if the evidence about them conflicts.
    """
    joins, ends = {RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf}, {RDFS.domain, RDFS.range}
    graph: networkx.Graph[Node] = networkx.Graph()
    graph.add_edges_from((s, o) for s, p, o in triples if p in joins)
    graph.add_nodes_from(s for s, p, _ in triples if p in ends)
    graph.add_nodes_from([*types[RDF.Property], *types[OWL.FunctionalProperty]])
    graph.remove_nodes_from([one for one in graph if one not in sorts and str(one).startswith(METADATA)])
    undeclared = {link for link in graph if link not in sorts and isinstance(link, URIRef)}
    schema = {*graph, *sorts, *types[OWL.Class], *types[RDFS.Class], *types[OWL.Ontology]}
    evidence: dict[Node, set[Node]] = defaultdict(set, {link: {sort} for link, sort in sorts.items()})
    for subject, link, value in triples if undeclared else ():
        if link in undeclared:
            by_value = OWL.DatatypeProperty if isinstance(value, Literal) else OWL.ObjectProperty
            evidence[link].add(OWL.AnnotationProperty if subject in schema else by_value)
        elif subject in undeclared and link == RDFS.range:
            is_data = str(value).startswith((str(XSD), str(RDF), str(RDFS.Literal))) or value in types[RDFS.Datatype]
            evidence[subject].add(OWL.DatatypeProperty if is_data else OWL.ObjectProperty)
    for group in networkx.connected_components(graph):
        found = {sort for link in group for sort in evidence[link]} or {OWL.ObjectProperty}
        if len(found) == 1:
            yield from ((link, RDF.type, sort) for link in sorted(group & undeclared, key=str) for sort in found)


def plain_assertions(triples: Sequence[Triple]) -> tuple[list[Term], list[Triple]]:
    """Converts simple assertions and individuals to terms, as OWLAPI is slow. Returns them and the other triples."""
    types, is_a, named = _instances_by_type(triples), RDF.type, OWL.NamedIndividual
    links, attributes, notes = ({one for one in types[sort] if not terms.is_reserved(str(one))} for sort in _SORTS)
    links, attributes = links - attributes - notes, attributes - links - notes
    classes = {one for one in types[OWL.Class] if not str(one).startswith(METADATA)}
    headers, texts, entities = types[OWL.Ontology], (None, XSD.string), dict[tuple[str, Node], Term]()

    def entity(kind: str, node: Node) -> Term:
        return entities.get((kind, node)) or entities.setdefault((kind, node), Term(kind, (), writable(str(node))))

    def assertion(subject: Term, link: Node, value: Node) -> Term | None:
        if isinstance(value, Literal):
            if link in attributes and value.datatype in texts and not value.language:
                text = Term(terms.LITERAL, (terms.STRING,), writable(str(value)))
                return make("DataPropertyAssertion", entity(terms.DATA_PROPERTY, link), subject, text)
        elif isinstance(value, URIRef):
            if link in links:
                target = entity(terms.INDIVIDUAL, value)
                return make("ObjectPropertyAssertion", entity(terms.PROPERTY, link), subject, target)
            if link == is_a and value in classes:
                return make("ClassAssertion", entity(terms.CLASS, value), subject)
            if link == is_a and value == named:
                return subject
        return None

    found, rest = [], []
    for triple in triples:
        is_named = isinstance(triple[0], URIRef) and triple[0] not in headers
        if is_named and (term := assertion(entity(terms.INDIVIDUAL, triple[0]), *triple[1:])):
            found.append(term)
        else:
            rest.append(triple)
    return found, rest
