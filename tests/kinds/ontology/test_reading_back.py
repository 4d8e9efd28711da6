"""Each sentence of the built-in English has one meaning, and it is that of its axiom."""

import random
from itertools import combinations

from support import read_back
from support.ontologies import NS
from support.read_back import CLASSES, HARD, INTEGER, LINKS, MEMBERS, VALUES

from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import ANY_VALUE, NOTHING, STRING, THING, XSD, Term, functional, make, variable
from entailbench.wording.english import natural_english
from entailbench.wording.style import Style

SCORE = Term("Datatype", (), NS + "score")
ENTITIES = [*CLASSES.values(), HARD, *MEMBERS.values(), *LINKS.values(), *VALUES.values(), SCORE]
TRAITS = ("Functional", "InverseFunctional", "Reflexive", "Irreflexive", "Symmetric", "Asymmetric", "Transitive")


class Drawing:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def one(self, things):
        return self.rng.choice(list(things.values() if isinstance(things, dict) else things))

    def some(self, draw, count):
        found = set()
        while len(found) < count:
            found.add(draw())
        return sorted(found)

    def named(self):
        return self.one([*CLASSES.values(), HARD])

    def member(self):
        return self.one(MEMBERS)

    def link(self):
        return make("ObjectInverseOf", self.one(LINKS)) if self.rng.random() < 0.25 else self.one(LINKS)

    def literal(self):
        return self.one(
            [Term("Literal", (INTEGER,), "7"), Term("Literal", (INTEGER,), "12"), Term("Literal", (STRING,), "red")]
        )

    def range(self, depth=1):
        facet = Term("Facet", (Term("Literal", (INTEGER,), "5"),), XSD + self.one(["minInclusive", "maxExclusive"]))
        simple = [
            INTEGER,
            STRING,
            make("DatatypeRestriction", INTEGER, facet),
            make("DataOneOf", *self.some(self.literal, 2)),
        ]
        if not depth or self.rng.random() < 0.6:
            return self.one(simple)
        kind, count = self.one([("DataUnionOf", 2), ("DataIntersectionOf", 2), ("DataComplementOf", 1)])
        return make(kind, *self.some(lambda: self.range(0), count))

    def expression(self, depth=2):
        if not depth or self.rng.random() < 0.3:
            return self.named()

        def inner():
            return self.expression(depth - 1)

        bound, number = self.one(["Min", "Max", "Exact"]), self.one("123")
        return self.one(
            [
                lambda: make(self.one(["ObjectIntersectionOf", "ObjectUnionOf"]), *self.some(inner, self.one([2, 3]))),
                lambda: make("ObjectComplementOf", inner()),
                lambda: make("ObjectOneOf", *self.some(self.member, self.one([1, 2]))),
                lambda: make(self.one(["ObjectSomeValuesFrom", "ObjectAllValuesFrom"]), self.link(), inner()),
                lambda: Term(f"Object{bound}Cardinality", (self.link(), self.one([inner(), THING])), number),
                lambda: make("ObjectHasValue", self.link(), self.member()),
                lambda: make("ObjectHasSelf", self.link()),
                lambda: make("DataHasValue", self.one(VALUES), self.literal()),
                lambda: make(self.one(["DataSomeValuesFrom", "DataAllValuesFrom"]), self.one(VALUES), self.range()),
                lambda: Term(
                    f"Data{bound}Cardinality", (self.one(VALUES), self.one([self.range(), ANY_VALUE])), number
                ),
            ]
        )()

    def axioms(self):
        """Yields one axiom of each form."""
        links, values, (x, y) = self.some(lambda: self.one(LINKS), 2), sorted(VALUES.values()), map(variable, (0, 1))
        yield make("SubClassOf", self.one([self.expression(), THING]), self.expression())
        yield make("SubClassOf", self.expression(), NOTHING)
        yield make("EquivalentClasses", *self.some(self.expression, 2))
        yield make("DisjointClasses", *self.some(self.expression, self.one([2, 3])))
        yield make("DisjointUnion", self.named(), *self.some(self.named, 2))
        yield make("ClassAssertion", self.expression(), self.member())
        yield make("HasKey", self.expression(1), self.one([*links, *values]))
        yield make("DatatypeDefinition", SCORE, self.range())
        yield make("SubObjectPropertyOf", make("ObjectPropertyChain", self.link(), self.link()), self.link())
        yield make("SubObjectPropertyOf", self.link(), self.link())
        yield make("SubDataPropertyOf", *values)
        yield make("InverseObjectProperties", *links)
        yield from (make(f"{trait}ObjectProperty", self.link()) for trait in TRAITS)
        yield make("FunctionalDataProperty", self.one(VALUES))
        yield from (make(f"ObjectProperty{end}", self.link(), self.expression()) for end in ("Domain", "Range"))
        yield make("DataPropertyDomain", self.one(VALUES), self.expression())
        yield make("DataPropertyRange", self.one(VALUES), self.range())
        for start in ("Equivalent", "Disjoint"):
            yield from (make(f"{start}ObjectProperties", *links), make(f"{start}DataProperties", *values))
        for start in ("", "Negative"):
            yield make(f"{start}ObjectPropertyAssertion", self.one(LINKS), self.member(), self.member())
            yield make(f"{start}DataPropertyAssertion", self.one(VALUES), self.member(), self.literal())
        yield from (
            make(kind, *self.some(self.member, self.one([2, 3]))) for kind in ("SameIndividual", "DifferentIndividuals")
        )
        body = [
            make("ClassAtom", self.named(), x),
            make("DifferentIndividualsAtom", x, y),
            make("ObjectPropertyAtom", links[0], x, y),
        ]
        yield make("DLSafeRule", make("Body", *body), make("Head", make("ObjectPropertyAtom", links[1], y, x)))


def inverse(link):
    return link.args[0] if link.args else make("ObjectInverseOf", link)


def canonical(term):
    """Picks one of the forms that OWL itself makes equivalent, such as "some" for "at least 1"."""
    kind, args, value = term._replace(args=tuple(map(canonical, term.args)))
    if kind.endswith("MinCardinality") and value == "1":
        return make(kind.replace("MinCardinality", "SomeValuesFrom"), *args)
    if kind == "ObjectComplementOf" and args[0].kind == kind:
        return args[0].args[0]
    if kind == "ClassAssertion" and args[0].kind.endswith("HasValue"):
        link, target = args[0].args
        ends = (inverse(link), target, args[1]) if link.args else (link, args[1], target)
        return make(args[0].kind.replace("HasValue", "PropertyAssertion"), *ends)
    if kind == "ObjectHasSelf":
        return make(kind, min(args[0], inverse(args[0])))
    if kind == "InverseObjectProperties":
        return canonical(make("EquivalentObjectProperties", args[0], inverse(args[1])))
    if kind == "EquivalentObjectProperties":
        return make(kind, *min(sorted(args), sorted(map(inverse, args))))
    if kind.endswith("ObjectProperty") and args:
        (link,), itself = args, canonical(make("ObjectHasSelf", *args))
        return {
            "Symmetric": make("SubObjectPropertyOf", link, inverse(link)),
            "Transitive": make("SubObjectPropertyOf", make("ObjectPropertyChain", link, link), link),
            "Reflexive": make("SubClassOf", THING, itself),
            "Irreflexive": make("SubClassOf", itself, NOTHING),
        }.get(kind.removesuffix("ObjectProperty"), make(kind, link))
    is_set = kind.endswith(("IntersectionOf", "UnionOf", "Classes"))
    return Term(kind, tuple(sorted(args)) if is_set else args, value)


def inclusions(axioms):
    """Writes the axioms out, with "every A is B and C" as two."""
    found = set()
    for axiom in axioms:
        is_split = axiom.kind == "SubClassOf" and axiom.args[1].kind == "ObjectIntersectionOf"
        parts = [make("SubClassOf", axiom.args[0], part) for part in axiom.args[1].args] if is_split else []
        found |= inclusions(parts) or {functional(axiom)}
    return found


def test_the_english_reads_back_to_its_axiom_and_to_no_other():
    english = natural_english(Ontology([], dict.fromkeys(ENTITIES)), Style())
    for axiom in (axiom for seed in range(150) for axiom in Drawing(seed).axioms()):
        text, meant = english.sentence(axiom), [axiom]
        if axiom.kind == "DisjointUnion":
            whole, *parts = axiom.args
            meant = [make("EquivalentClasses", whole, make("ObjectUnionOf", *parts))]
            meant += [make("DisjointClasses", *pair) for pair in combinations(parts, 2)]
        read = {canonical(one) for sentence in text.split(". ") for one in read_back.sentence(sentence)}
        assert inclusions(read) == inclusions(map(canonical, meant)), text
