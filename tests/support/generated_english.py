"""Reads a generated context's English back into axioms, with none of the code that wrote it."""

import re

from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, THING, Term

NAMESPACE = "https://example.org/world#"


def _make(kind, *args, value="", unordered=False):
    return Term(kind, tuple(sorted(args) if unordered else args), value)


def _plain(text):
    """Rewrites the abstract wording in the form of the natural one."""
    text = re.sub(r"is linked by (Property\d+) to", r"\1", text)
    return re.sub(r"members? of (Class\d+)", r"\1", text)


class Reader:
    def __init__(self, entities=None):
        """`entities` maps abstract names to terms. A natural name is the end of its IRI."""
        self._entities = entities or {}

    def _named(self, kind, word):
        return THING if word == "thing" else self._entities.get(word) or Term(kind, (), NAMESPACE + word)

    def _class(self, word):
        return self._named(CLASS, word)

    def _link(self, word):
        return self._named(PROPERTY, word)

    def _one(self, word):
        return self._named(INDIVIDUAL, word)

    def phrase(self, text):
        if found := re.fullmatch(r"(is an? \w+) or \((.+)\)", text):
            return _make("ObjectUnionOf", *map(self.phrase, found.groups()), unordered=True)
        if found := re.fullmatch(r"(\w+) at least one thing that (is not an? \w+)", text):
            return _make("ObjectSomeValuesFrom", self._link(found[1]), self.phrase(found[2]))
        if found := re.fullmatch(r"is (an? \w+(?:, an? \w+)*) (and|or) an? (\w+)", text):
            words = [*re.findall(r"an? (\w+)", found[1]), found[3]]
            kind = {"and": "ObjectIntersectionOf", "or": "ObjectUnionOf"}[found[2]]
            return _make(kind, *map(self._class, words), unordered=True)
        if " and " in text:
            return _make("ObjectIntersectionOf", *map(self.phrase, re.split(", | and ", text)), unordered=True)
        if found := re.fullmatch(r"is (not )?an? (\w+)", text):
            return _make("ObjectComplementOf", self._class(found[2])) if found[1] else self._class(found[2])
        if found := re.fullmatch(r"(\w+) at least one (\w+)", text):
            return _make("ObjectSomeValuesFrom", self._link(found[1]), self._class(found[2]))
        if found := re.fullmatch(r"(\w+) nothing that is not an? (\w+)", text):
            return _make("ObjectAllValuesFrom", self._link(found[1]), self._class(found[2]))
        link, bound, number, noun = re.fullmatch(r"(\w+) at (least|most) (\d) (\w+?)(?:e?s)?", text).groups()
        kind = {"least": "ObjectMinCardinality", "most": "ObjectMaxCardinality"}[bound]
        return _make(kind, self._link(link), self._class(noun), value=number)

    def axiom(self, sentence):
        link, one, text = self._link, self._one, _plain(sentence).removesuffix(".")
        forms = {
            r"If X (\w+) Y, then X (\w+) Y": lambda p, q: _make("SubObjectPropertyOf", link(p), link(q)),
            r"If X (\w+) Y and Y \1 Z, then X \1 Z": lambda p: _make("TransitiveObjectProperty", link(p)),
            r"If X (\w+) Y and Y (\w+) Z, then X (\w+) Z": lambda p, q, r: _make(
                "SubObjectPropertyOf", _make("ObjectPropertyChain", link(p), link(q)), link(r)
            ),
            r"If X (\w+) Y and X \1 Z, then Y and Z are the same": lambda p: _make("FunctionalObjectProperty", link(p)),
            r"If X (\w+) Z and Y \1 Z, then X and Y are the same": lambda p: _make(
                "InverseFunctionalObjectProperty", link(p)
            ),
            r"If X (\w+) Y, then Y \1 X": lambda p: _make("SymmetricObjectProperty", link(p)),
            r"X (\w+) Y if and only if Y (\w+) X": lambda p, q: _make(
                "InverseObjectProperties", link(p), link(q), unordered=True
            ),
            r"If X (\w+) Y, then X is an? (\w+)": lambda p, c: _make("ObjectPropertyDomain", link(p), self._class(c)),
            r"If X (\w+) Y, then Y is an? (\w+)": lambda p, c: _make("ObjectPropertyRange", link(p), self._class(c)),
            r"If X and Y are named individuals, each of which is an? (\w+); and X (\w+) Z and Y \2 Z for some named "
            r"individual Z, then X and Y are the same individual": lambda c, p: _make(
                "HasKey", self._class(c), link(p)
            ),
            r"If X (.+), then X (.+)": lambda a, b: _make("SubClassOf", self.phrase(a), self.phrase(b)),
            r"Every ?(\w+) (.+)": lambda a, b: _make("SubClassOf", self._class(a), self.phrase(b)),
            r"(?:At most one of these is true of any X:|Nothing is both) (.+)": lambda rest: _make(
                "DisjointClasses", *map(self._class, re.findall(r"\ban? (\w+)", rest)), unordered=True
            ),
            r"(\w+) and (\w+) are different individuals": lambda a, b: _make(
                "DifferentIndividuals", one(a), one(b), unordered=True
            ),
            r"(\w+) and (\w+) are the same individual": lambda a, b: _make(
                "SameIndividual", one(a), one(b), unordered=True
            ),
            r"(\w+) is an? (\w+)": lambda a, c: _make("ClassAssertion", self._class(c), one(a)),
            r"(\w+) (\w+) (\w+)": lambda a, p, b: _make("ObjectPropertyAssertion", link(p), one(a), one(b)),
        }
        return next(build(*found.groups()) for form, build in forms.items() if (found := re.fullmatch(form, text)))

    def axioms(self, context):
        return {self.axiom(line) for line in context.splitlines() if line not in ("Rules:", "Facts:", "")}
