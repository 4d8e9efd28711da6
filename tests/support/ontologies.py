"""Small ontologies for tests: written out in functional syntax, or drawn at random."""

from hypothesis import strategies as st

from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.owl.terms import CLASS, PROPERTY, TYPE, Fact, Term, individual, iris, make

NS = "http://example.org/t#"


def read_ontology(sources):
    reading = read_axioms(sources).for_contexts()
    return reading.ontology(), reading.left_out


def document(axioms):
    prefixes = f"Prefix(:=<{NS}>) Prefix(xsd:=<http://www.w3.org/2001/XMLSchema#>)"
    return f"{prefixes} Ontology(<http://example.org/t>\n{axioms}\n)"


def parse(axioms):
    return read_ontology([("test.ofn", document(axioms).encode())])[0]


def fact(subject, predicate, target):
    return Fact(NS + subject, TYPE if predicate == "a" else NS + predicate, NS + target)


def whole(ontology):
    """Returns the subgraph that has all of the ontology's assertions."""
    return ontology.fragment("", [i for i in range(len(ontology.axioms)) if i not in ontology.tbox])


def every_fact(ontology):
    """Returns each fact about individuals that can be written with the ontology's names, true or not."""
    members = ontology.individuals
    return [Fact(s, TYPE, c) for s in members for c in iris(ontology.labels, CLASS)] + [
        Fact(s, p, o) for s in members for p in iris(ontology.labels, PROPERTY) for o in members
    ]


def _built(kind, *parts):
    return st.builds(lambda *args: make(kind, *args), *parts)


def _pair(kind, part):
    return st.lists(part, min_size=2, max_size=2, unique=True).map(lambda args: make(kind, *sorted(args)))


_classes = st.sampled_from([Term(CLASS, (), NS + name) for name in "ABC"])
_people = st.sampled_from([individual(NS + name) for name in "abcd"])
# Only t is transitive or implied by a chain, which keeps every drawn ontology within OWL 2 DL.
_simple = st.sampled_from([Term(PROPERTY, (), NS + name) for name in "pq"])
_t = st.just(Term(PROPERTY, (), NS + "t"))
_links = _simple | _t
_expressions = st.one_of(
    _classes,
    _pair("ObjectIntersectionOf", _classes),
    _pair("ObjectUnionOf", _classes),
    _built("ObjectComplementOf", _classes),
    _built("ObjectSomeValuesFrom", _links | _built("ObjectInverseOf", _simple), _classes),
    _built("ObjectAllValuesFrom", _links, _classes),
    _built("ObjectHasValue", _simple, _people),
    _built("ObjectMaxCardinality", _simple, _classes).map(lambda term: term._replace(value="1")),
)
_rules = st.one_of(
    _built("SubClassOf", _expressions, _expressions),
    _built("SubClassOf", _classes, _expressions),
    _pair("EquivalentClasses", _expressions),
    _pair("DisjointClasses", _classes),
    _built("SubObjectPropertyOf", _simple, _links),
    _built("SubObjectPropertyOf", _built("ObjectPropertyChain", _simple, _simple), _t),
    _pair("InverseObjectProperties", _simple),
    _built("ObjectPropertyDomain", _links, _expressions),
    _built("ObjectPropertyRange", _links, _classes),
    _built("TransitiveObjectProperty", _t),
    *(_built(f"{trait}ObjectProperty", _simple) for trait in ("Symmetric", "Functional", "Asymmetric")),
)
_assertions = _built("ClassAssertion", _classes, _people) | _built("ObjectPropertyAssertion", _links, _people, _people)
random_ontologies = st.builds(
    lambda rules, facts: Ontology(sorted({*rules, *facts})),
    st.lists(_rules, min_size=3, max_size=7),
    st.lists(_assertions, min_size=3, max_size=6),
)

EVERY_CONSTRUCT = """
SubClassOf(:Cat ObjectIntersectionOf(:Animal ObjectComplementOf(:Dog)))
SubClassOf(ObjectSomeValuesFrom(:owns :Cat) ObjectUnionOf(:Person ObjectOneOf(:zoo :farm)))
SubClassOf(:Vegan ObjectAllValuesFrom(:eats :Plant))
SubClassOf(:Cat ObjectMaxCardinality(2 :hasParent))
SubClassOf(:Cat ObjectMinCardinality(1 :hasParent :Cat))
SubClassOf(:Dog ObjectExactCardinality(1 ObjectInverseOf(:owns) :Person))
SubClassOf(:Cat ObjectHasSelf(:likes))
SubClassOf(:Cat ObjectHasValue(:likes :zoo))
EquivalentClasses(:Adult
    DataSomeValuesFrom(:hasAge DatatypeRestriction(xsd:integer xsd:minInclusive "18"^^xsd:integer)))
SubClassOf(:Cat DataAllValuesFrom(:nickname DataUnionOf(xsd:string DataOneOf("1"^^xsd:integer))))
SubClassOf(:Cat DataMaxCardinality(3 :nickname DataComplementOf(xsd:integer)))
SubClassOf(:Dog DataHasValue(:nickname "Rex"@en))
DisjointClasses(:Cat :Plant) DisjointClasses(:Dog :Person :Plant) DisjointUnion(:Pet :Cat :Dog)
SubObjectPropertyOf(:hasParent :isRelatedTo)
SubObjectPropertyOf(ObjectPropertyChain(:hasParent :hasParent) :isRelatedTo)
EquivalentObjectProperties(:likes :loves) DisjointObjectProperties(:eats :owns) InverseObjectProperties(:owns :ownedBy)
ObjectPropertyDomain(:eats :Animal) ObjectPropertyRange(:hasParent :Animal)
FunctionalObjectProperty(:ownedBy) InverseFunctionalObjectProperty(:owns) ReflexiveObjectProperty(:knows)
IrreflexiveObjectProperty(:eats) SymmetricObjectProperty(:knows) AsymmetricObjectProperty(:owns)
TransitiveObjectProperty(:isRelatedTo)
SubDataPropertyOf(:nickname :name) EquivalentDataProperties(:name :title) DisjointDataProperties(:hasAge :name)
DataPropertyDomain(:hasAge :Animal) DataPropertyRange(:hasAge xsd:integer) FunctionalDataProperty(:hasAge)
HasKey(:Person (:owns) (:name))
ClassAssertion(:Cat :tom) ClassAssertion(ObjectSomeValuesFrom(:eats :Plant) :ann) SameIndividual(:ann :anne)
ObjectPropertyAssertion(:owns :ann :tom) NegativeObjectPropertyAssertion(:eats :ann :tom)
DataPropertyAssertion(:nickname :tom "Say \\"hi\\"
twice") NegativeDataPropertyAssertion(:hasAge :tom "3"^^xsd:integer)
"""
