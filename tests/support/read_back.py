"""Reads the built-in English back to axioms, with a grammar that shares no code with the writer.

Each function yields every reading of its whole text, so that an ambiguous sentence shows up as two.
"""

import re
from functools import cache
from itertools import product

from support.ontologies import NS

from entailbench.logic.owl.terms import ANY_VALUE, NOTHING, STRING, THING, XSD, Term, individual, make, variable

CLASSES = {name: Term("Class", (), NS + name.title()) for name in ("cat", "owl", "farm")}
MEMBERS = {name: individual(NS + name) for name in ("Ann", "Bo", "Cy")}
LINKS = {
    name: Term("ObjectProperty", (), NS + name) for name in ("feeds", "hasGuest", "partOf", "hadPlan", "worksOnSite")
}
VALUES = {name: Term("DataProperty", (), NS + name) for name in ("age", "size")}
HARD = Term("Class", (), NS + "Hard")
INTEGER = Term("Datatype", (), XSD + "integer")
# For each property: the clause around its object, its denial, and the start of a counted phrase with its noun, if any.
_FORMS = {
    "feeds": ("feeds? (.+)", "does not feed (.+)", "feeds?", None),
    "hasGuest": ("ha(?:s|ve) (.+) as a guest", "does not have (.+) as a guest", "ha(?:s|ve)", "guests?"),
    "partOf": ("(?:is|are) part of (.+)", "is not part of (.+)", "(?:is|are) part of", None),
    "hadPlan": ("had (.+) as a plan", "did not have (.+) as a plan", "had", "plans?"),
    "worksOnSite": ("works? on the site (.+)", "does not work on the site (.+)", "works? on", "sites?"),
}
_COUNT = r"(no|at least one|(?:at least|at most|exactly) (?:one|\d+))"
_BE, _HAVE = "(?:is|are)", "ha(?:s|ve)"


def _match(pattern, text):
    return [found.groups()] if (found := re.fullmatch(pattern, text)) else []


def _splits(text, word):
    """Yields each way to cut the text in two at the word, outside brackets."""
    for found in re.finditer(re.escape(word), text):
        if (left := text[: found.start()]).count("(") == left.count(")"):
            yield left, text[found.end() :]


def _lists(text, word, read, comma=", "):
    """Yields the readings of "A, B word C"."""
    for start, last in _splits(text, f" {word} "):
        for firsts, final in product(_runs(start, comma, read), read(last)):
            yield (*firsts, final)


def _runs(text, separator, read):
    yield from ((one,) for one in read(text))
    for first, rest in _splits(text, separator):
        yield from ((one, *others) for one in read(first) for others in _runs(rest, separator, read))


def _set(kind, parts):
    return make(kind, *sorted(parts))


def _not(expression):
    return make("ObjectComplementOf", expression)


def _inverse(link):
    return link.args[0] if link.args else make("ObjectInverseOf", link)


def _member(text):
    return [MEMBERS[text]] if text in MEMBERS else []


def _noun(text):
    word = re.sub(r"^an? ", "", text)
    known = CLASSES | {"thing": THING, 'instance of "hard"': HARD, 'instances of "hard"': HARD}
    return [found] if (found := known.get(word) or known.get(word.removesuffix("s"))) else []


def _literal(text):
    if re.fullmatch(r"\d+", text):
        return [Term("Literal", (INTEGER,), text)]
    return [Term("Literal", (STRING,), word) for (word,) in _match(r'"(\w+)"', text)]


def _range(text):
    yield from {"an integer": [INTEGER], "a string": [STRING], "a data value": [ANY_VALUE]}.get(text, [])
    for (inner,) in _match(r"\((.+)\)", text):
        yield from _range(inner)
        for word, kind in (("or", "DataUnionOf"), ("and also", "DataIntersectionOf")):
            yield from (_set(kind, parts) for parts in _lists(inner, word, _range))
    for (inner,) in _match(r"one of the values \((.+)\)", text):
        yield from (_set("DataOneOf", parts) for parts in _runs(inner, ", ", _literal))
    for (inner,) in _match("a data value other than (.+)", text):
        yield from (make("DataComplementOf", part) for part in _range(inner))
    facets = {"at least": "minInclusive", "less than": "maxExclusive"}
    for words, number in _match(r"an integer that is (at least|less than) (\d+)", text):
        yield make("DatatypeRestriction", INTEGER, Term("Facet", tuple(_literal(number)), XSD + facets[words]))


def _restriction(sort, count, link, filler):
    if count == "at least one":
        return make(f"{sort}SomeValuesFrom", link, filler)
    if count == "no":
        return make(f"{sort}AllValuesFrom", link, make(f"{sort}ComplementOf", filler))
    bound, number = count.rsplit(" ", 1)
    kind = {"at least": "Min", "at most": "Max", "exactly": "Exact"}[bound]
    return Term(f"{sort}{kind}Cardinality", (link, filler), number.replace("one", "1"))


def _fillers(text):
    """Reads what follows a counted noun: nothing, or a relative clause."""
    return [one for (rest,) in _match(" that (.+)", text) for one in _bracketed(rest)] if text else [THING]


def _bracketed(text):
    """A bare "and" or "or" cannot be inside a relative clause."""
    if inner := _match(r"\((.+)\)", text):
        return phrase(inner[0][0])
    return [one for one in phrase(text) if not one.kind.endswith(("IntersectionOf", "UnionOf"))]


def _links(text):
    for name, (whole, _, start, noun) in _FORMS.items():
        link = LINKS[name]
        for (target,) in _match(f"(?:each )?{whole}", text):
            yield from (make("ObjectHasValue", link, one) for one in _member(target))
            yield from [make("ObjectHasSelf", link)] if target in ("itself", "themselves") else []
        for count, rest in _match(
            f"{start} {_COUNT} {noun or 'things?'}( that .+|)", text.replace("nothing", "no thing", 1)
        ):
            yield from (_restriction("Object", count, link, filler) for filler in _fillers(rest))
        for count, rest in [] if noun else _match(f"{start} {_COUNT} (.+)", text):
            yield from (_restriction("Object", count, link, filler) for filler in _noun(rest))
        for it, rest in _match(r"(?:is|are each) a thing (T\d) such that (.+)", text):
            ending = whole.replace("(.+)", it)
            for (name,) in _match(rf"(\w+) {ending}", rest):
                yield from (make("ObjectHasValue", _inverse(link), one) for one in _member(name))
            for count, clause in _match(
                rf"{_COUNT} things?( that .+|) {ending}", rest.replace("nothing", "no thing", rest[:3] == "not")
            ):
                yield from (_restriction("Object", count, _inverse(link), filler) for filler in _fillers(clause))
            for count, noun_phrase in _match(f"{_COUNT} (.+) {ending}", rest):
                yield from (_restriction("Object", count, _inverse(link), filler) for filler in _noun(noun_phrase))


def _values(text):
    for value, name in _match(rf'{_HAVE} the value (\S+) for "(\w+)"', text):
        yield from (make("DataHasValue", VALUES[name], one) for one in _literal(value))
    for count, name, rest in _match(rf'{_HAVE} {_COUNT} values? for "(\w+)"(?: that (?:is|are each) (.+))?', text):
        if count == "no":
            yield from (make("DataAllValuesFrom", VALUES[name], one) for one in _range(rest.removeprefix("not ")))
        else:
            yield from (_restriction("Data", count, VALUES[name], one) for one in _range(rest or "a data value"))


@cache
def phrase(text):
    """Returns the class expressions that a verb phrase can mean."""
    found = [*_links(text), *_values(text)]
    for (rest,) in _match(f"{_BE} (.+)", text):
        found += [*_noun(rest), *([NOTHING] if rest == "impossible" else [])]
        for (names,) in _match(r"identical to (?:one of \()?([\w, ]+)\)?", rest):
            found += [_set("ObjectOneOf", parts) for parts in _runs(names, ", ", _member)]
        for (denied,) in _match("not (.+)", rest):
            found += [_not(one) for one in phrase(f"is {denied}") if one.kind in ("Class", "ObjectOneOf")]
            found += [
                _not(one) for (own,) in _match(r"(?:something|things) that \((.+)\)", denied) for one in phrase(own)
            ]
        for (nouns,) in _match("neither (.+)", rest):
            found += [_not(_set("ObjectUnionOf", parts)) for parts in _runs(nouns, " nor ", _noun)]
    for word, kind in (("and", "ObjectIntersectionOf"), ("or", "ObjectUnionOf")):
        found += [_set(kind, parts) for parts in _lists(text, word, _bracketed)]
        found += [_set(kind, parts) for (rest,) in _match(f"{_BE} (.+)", text) for parts in _lists(rest, word, _noun)]
    return found


def clause(text):
    """Yields (property, subject, object, holds) for a clause between names, values or variables."""
    for name, (whole, denial, _, _) in _FORMS.items():
        for pattern, holds in ((whole, True), (denial, False)):
            yield from ((LINKS[name], a, b, holds) for a, b in _match(r"(\w+) " + pattern.replace(".+", r"\w+"), text))
    yield from ((LINKS["hasGuest"], a, b, not no) for b, no, a in _match(r"(\w+) is (not )?(\w+)'s guest", text))
    for a, verb, b, name in _match(r'(\w+) (has|does not have) the value (\S+) for "(\w+)"', text):
        yield VALUES[name], a, b, verb == "has"


def _link(text, first, second):
    """Reads a clause as a property, or an inverse, from one variable to another."""
    for link, a, b, holds in clause(text):
        if holds and {a, b} == {first, second}:
            yield link if a == first else _inverse(link)


def _of(subject, text):
    return [one for (rest,) in _match(f"{subject} (.+)", text) for one in phrase(rest)]


def _sorted(kind, link):
    return kind.format("Data" if link.kind == "DataProperty" else "Object")


def _conditionals(condition, result):
    yield from (make("SubClassOf", a, b) for a, b in product(_of("X", condition), _of("X", result)))
    for link in _link(condition, "X", "Y"):
        yield from (make(_sorted("Sub{}PropertyOf", link), link, wide) for wide in _link(result, "X", "Y"))
        yield from (make(_sorted("{}PropertyDomain", link), link, one) for one in _of("X", result))
        yield from (make("ObjectPropertyRange", link, one) for one in _of("Y", result))
        yield from (
            make("DataPropertyRange", link, one) for (rest,) in _match("Y is (.+)", result) for one in _range(rest)
        )
        for denied, a, b, holds in clause(result):
            if not holds and (link, a, b) in ((denied, "Y", "X"), (_inverse(denied), "X", "Y")):
                yield make("AsymmetricObjectProperty", link)
    for first, second in _splits(condition, " and "):
        for a, b, whole in product(_link(first, "X", "Y"), _link(second, "Y", "Z"), _link(result, "X", "Z")):
            yield make("SubObjectPropertyOf", make("ObjectPropertyChain", a, b), whole)
        if result == "Y and Z are the same":
            both = set(_link(first, "X", "Y")) & set(_link(second, "X", "Z"))
            yield from (make(_sorted("Functional{}Property", link), link) for link in both)
        if result == "X and Y are the same":
            both = set(_link(first, "X", "Z")) & set(_link(second, "Y", "Z"))
            yield from (make("InverseFunctionalObjectProperty", link) for link in both)


def _atoms(text):
    ends = MEMBERS | {letter: variable(number) for number, letter in enumerate("XYZ")}
    yield from (make("ObjectPropertyAtom", link, ends[a], ends[b]) for link, a, b, _ in clause(text))
    for a, b in _match(r"(\w+) is different from (\w+)", text):
        yield make("DifferentIndividualsAtom", ends[a], ends[b])
    for name, rest in _match(r"(\w+) is (an? .+)", text):
        yield from (make("ClassAtom", one, ends[name]) for one in _noun(rest))


def sentence(text):
    """Yields the axioms that one sentence can mean."""
    text = text.removesuffix(".")
    for link, a, b, holds in clause(text):
        for subject, target in product(_member(a), _member(b) or _literal(b)):
            yield make(
                _sorted("{}PropertyAssertion" if holds else "Negative{}PropertyAssertion", link), link, subject, target
            )
    for name, one in MEMBERS.items():
        yield from (make("ClassAssertion", expression, one) for expression in _of(name, text))
    for names, how in _match("(.+) are (the same individual|(?:all )?different individuals)", text):
        kind = "SameIndividual" if "same" in how else "DifferentIndividuals"
        yield from (_set(kind, parts) for parts in _lists(names, "and", _member))
    for (rest,) in _match("Every (.+)", text):
        for noun, said in _splits(rest, " "):
            yield from (make("SubClassOf", a, b) for a in _noun(noun) for b in phrase(said))
    yield from (make("SubClassOf", THING, one) for one in _of("Everything", text))
    yield from (make("SubClassOf", one, NOTHING) for one in _of("Nothing", text))
    for (rest,) in _match("Nothing is both (.+)", text):
        yield from (_set("DisjointClasses", parts) for parts in _lists(rest, "and", _noun))
    for pattern, separator in (
        ("There is no X such that (.+)", ", and also "),
        ("At most one of these is true of any X: (.+)", "; "),
    ):
        for (rest,) in _match(pattern, text):
            yield from (_set("DisjointClasses", parts) for parts in _runs(rest, separator, lambda part: _of("X", part)))
    for first, second in _match("It is never true both that (.+) and that (.+)", text):
        pairs = product(_link(first, "X", "Y"), _link(second, "X", "Y"))
        yield from (_set(_sorted("Disjoint{}Properties", pair[0]), pair) for pair in pairs)
    for first, second in _splits(text, " if and only if "):
        yield from (_set("EquivalentClasses", pair) for pair in product(_of("X", first), _of("X", second)))
        pairs = product(_link(first, "X", "Y"), _link(second, "X", "Y"))
        yield from (_set(_sorted("Equivalent{}Properties", pair[0]), pair) for pair in pairs)
    for condition, result in _match("If (.+), then (.+)", text):
        yield from _conditionals(condition, result)
    for owner, shared in _match(
        r"If X and Y are named individuals, each of which (.+); and (.+) for some [\w ]+ Z, "
        "then X and Y are the same individual",
        text,
    ):
        for first, second in _splits(shared, " and "):
            keys = set(_link(first, "X", "Z")) & set(_link(second, "Y", "Z"))
            yield from (make("HasKey", one, key) for one in _bracketed(owner) for key in keys)
    for definition in _match("A value is a score if and only if it is (.+)", text):
        yield from (make("DatatypeDefinition", Term("Datatype", (), NS + "score"), one) for one in _range(*definition))
    for condition, result in _match("For any named individuals [XYZ, and]+, if (.+), then (.+)", text):
        for body, head in product(_lists(condition, "and", _atoms), _atoms(result)):
            yield make("DLSafeRule", _set("Body", body), make("Head", head))
