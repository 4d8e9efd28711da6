"""Class expressions and data ranges as English verb phrases. Brackets keep every scope unambiguous."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from entailbench.english.nouns import indefinite, is_count_noun, plural
from entailbench.english.phrases import Phrase, linked_by, listed
from entailbench.logic.owl.terms import (
    ANY_VALUE,
    CLASS,
    DATA_PROPERTY,
    DATATYPE,
    NOTHING,
    OWL,
    PROPERTY,
    STRING,
    THING,
    XSD,
    Term,
    make,
    quoted,
    split_iri,
)
from entailbench.wording.relations import Frame, from_template, possessives, property_phrases
from entailbench.wording.style import DEFAULT_STYLE, Style

_BOUNDS = {"Min": "at least", "Max": "at most", "Exact": "exactly"}
_FACETS = {
    "minInclusive": "at least",
    "maxInclusive": "at most",
    "minExclusive": "greater than",
    "maxExclusive": "less than",
    "length": "of length",
    "minLength": "of length at least",
    "maxLength": "of length at most",
    "pattern": "matching the pattern",
    "langRange": "in the language",
}
_BUILTIN = {
    OWL + "topObjectProperty": "the relation that links everything to everything",
    OWL + "bottomObjectProperty": "the relation that links nothing",
    OWL + "topDataProperty": "the attribute that has every value",
    OWL + "bottomDataProperty": "the attribute that has no value",
}
_COMPOUND = ("IntersectionOf", "UnionOf")


def in_a_list(name: str) -> str:
    """Quotes a name that has a comma, so that it reads as one."""
    return f'"{name}"' if "," in name else name


class Describer:
    def __init__(
        self, names: Mapping[Term, str], abstract: bool, style: Style = DEFAULT_STYLE, restricted: Collection[Term] = ()
    ) -> None:
        self.names, self._abstract, self._style = names, abstract, style
        self._nouns: dict[tuple[Term, bool], str] = {}
        if abstract:
            self._phrases = {entity: linked_by(name) for entity, name in names.items() if entity.kind == PROPERTY}
        else:
            self._phrases = property_phrases(names, style, restricted)
        own = {e: from_template(e, text) for e in names if style.names and (text := style.template(e))}
        self._phrases |= {entity: phrase for entity, phrase in own.items() if isinstance(phrase, Phrase)}
        self._frames = {entity: frame for entity, frame in own.items() if isinstance(frame, Frame)}
        self._possessives = possessives(self._phrases)
        self._class_names = {name.lower() for entity, name in names.items() if entity.kind == CLASS}
        attributes = {entity: name for entity, name in names.items() if entity.kind == DATA_PROPERTY}
        short = {entity: name.removeprefix("has ") for entity, name in attributes.items()}
        shared = Counter(short.values())
        self._attributes = {e: name if shared[name] == 1 else attributes[e] for e, name in short.items()}

    def name(self, member: Term) -> str:
        return in_a_list(self.names[member])

    def phrase(self, link: Term) -> Phrase:
        return self._phrases.get(link) or linked_by(_BUILTIN[link.value])

    def attribute(self, entity: Term) -> str:
        if entity not in self._attributes:
            return _BUILTIN[entity.value]
        return self._attributes[entity] if self._abstract else f'"{self._attributes[entity]}"'

    def _is_possessive(self, link: Term, subject: str) -> bool:
        return link in self._possessives and subject[-1].isalnum()

    def link_clause(self, link: Term, subject: str, target: str, holds: bool = True) -> str:
        """Returns a clause such as "X has Y as a parent", or its denial if `holds` is false."""
        if link.kind == "ObjectInverseOf":
            return self.link_clause(link.args[0], target, subject, holds)
        if frame := self._frames.get(link):
            return frame.clause(subject, target) if holds else f"it is not true that {frame.clause(subject, target)}"
        if link.kind == DATA_PROPERTY:
            return f"{subject} {'has' if holds else 'does not have'} the value {target} for {self.attribute(link)}"
        if self._is_possessive(link, subject):
            return f"{target} {'is' if holds else 'is not'} {subject}'s {self.phrase(link).role}"
        return f"{subject} {self.phrase(link).of(target) if holds else self.phrase(link).denied(target)}"

    def link_asked(self, link: Term, subject: str, target: str | None) -> str:
        """Asks whether the link holds. With no `target`, it returns what follows "Which individuals"."""
        if frame := self._frames.get(link):
            return (
                f"is it true that {frame.clause(subject, target)}"
                if target
                else f"Y are such that {frame.clause(subject, 'Y')}"
            )
        if self._is_possessive(link, subject):
            role = self.phrase(link).role
            return f"is {target} {subject}'s {role}" if target else f"are {subject}'s {plural(role)}"
        phrase = self.phrase(link)
        if phrase.noun and not target:
            return f"{Phrase(phrase.verb, phrase.before).asked(subject)} as the {phrase.noun}"
        return phrase.asked(subject, target or "")

    def class_asked(self, expression: Term, subject: str) -> str:
        """Asks whether the subject is in a named class or a restriction."""
        if expression.kind == "ObjectSomeValuesFrom" and expression.args[0] not in self._frames:
            phrase, target = self._object_restriction(expression, 0)
            return phrase.asked(subject, target)
        verb, _, rest = self.describe(expression).partition(" ")
        return Phrase(verb).asked(subject, rest)

    def noun(self, named: Term, many: bool = False) -> str:
        """Returns a noun for the class's members. A name that is no count noun, such as "hard", is quoted."""
        if (named, many) not in self._nouns:
            self._nouns[named, many] = self._noun(named, many)
        return self._nouns[named, many]

    def _noun(self, named: Term, many: bool) -> str:
        if named != THING and self._abstract:
            return f"{'members' if many else 'member'} of {self.names[named]}"
        name, style = "thing" if named == THING else self.names[named], self._style
        if (
            named == THING
            or style.own_name(named)
            or (style.is_english and "," not in name and is_count_noun(name, is_wary=True))
        ):
            return plural(name) if many else name
        return f'{"instances" if many else "instance"} of "{name}"'

    def literal(self, value: Term) -> str:
        (tag,) = value.args
        text = quoted(self.names.get(value, value.value)).replace("\n", "\\n").replace("\r", "\\r")
        if tag.kind == "Language":
            return f"{text} (in the language {tag.value})"
        if tag.value in (XSD + "integer", XSD + "boolean") and re.fullmatch(r"[-+]?\d+|true|false", value.value):
            return value.value
        return text if tag == STRING else f"{text} ({self.data_range(tag)})"

    def data_range(self, expression: Term) -> str:
        """Returns a data range as a noun phrase, such as "an integer that is at least 18"."""
        kind, args = expression.kind, expression.args
        if kind == DATATYPE:
            name = self.names.get(expression) or split_iri(expression.value)[1]
            if not self._abstract and expression not in self.names:  # Such as "nonNegativeInteger".
                name = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda found: f" {found[0].lower()}", name).replace(
                    "non ", "non-"
                )
            return "a data value" if expression == ANY_VALUE else indefinite(name)
        if kind == "DataOneOf":
            return f"one of the values ({', '.join(sorted(map(self.literal, args)))})"
        if kind == "DatatypeRestriction":
            limits = [f"{_FACETS[split_iri(facet.value)[1]]} {self.literal(facet.args[0])}" for facet in args[1:]]
            return f"{self.data_range(args[0])} that is {listed(limits)}"
        parts = [self.data_range(arg) if arg.kind == DATATYPE else f"({self.data_range(arg)})" for arg in args]
        if kind == "DataComplementOf":
            return f"a data value other than {parts[0]}"
        return f"({listed(parts, 'or' if kind == 'DataUnionOf' else 'and also')})"

    def describe(self, expression: Term, many: bool = False, level: int = 0) -> str:
        """Returns a class expression as a verb phrase, such as "has at least one child that is a man".

        `many` makes it plural. `level` is the number of variables (T1, T2, ...) that enclosing phrases already use.
        """
        kind, args = expression.kind, expression.args
        be, have = ("are", "have") if many else ("is", "has")
        if expression == NOTHING:
            return f"{be} impossible"
        if kind == CLASS:
            return f"{be} {self.noun(expression, many) if many else indefinite(self.noun(expression))}"
        if kind.endswith(_COMPOUND):
            return self._intersection_or_union(expression, many, level)
        if kind == "ObjectComplementOf":
            if args[0].kind == "ObjectUnionOf" and args[0].args[1:] and all(c.kind == CLASS for c in args[0].args):
                nouns = sorted(self.describe(named, many).split(" ", 1)[1] for named in args[0].args)
                return f"{be} neither {' nor '.join(nouns)}"
            if args[0].kind in (CLASS, "ObjectOneOf"):
                return self.describe(args[0], many).replace(be, f"{be} not", 1)
            return f"{be} not {'things' if many else 'something'} that ({self.describe(args[0], many, level)})"
        if kind == "ObjectOneOf":
            members = sorted(map(self.name, args))
            return f"{be} identical to " + (members[0] if len(args) == 1 else f"one of ({', '.join(members)})")
        if (args[0].args or args)[0] in self._frames:
            return self._framed_restriction(expression, many, level)
        if kind == "DataHasValue":
            return f"{have} the value {self.literal(args[1])} for {self.attribute(args[0])}"
        if kind.startswith("Data"):
            return f"{have} {self._data_restriction(expression)}"
        if kind == "ObjectHasSelf":
            link = args[0].args[0] if args[0].args else args[0]
            return ("each " if many else "") + self.phrase(link).of("themselves" if many else "itself", many)
        if args[0].kind == "ObjectInverseOf":
            return self._inverse_restriction(expression, many, level)
        if kind == "ObjectHasValue":
            return self.phrase(args[0]).of(self.name(args[1]), many)
        phrase, target = self._object_restriction(expression, level)
        return phrase.of(target, many)

    def _intersection_or_union(self, expression: Term, many: bool, level: int) -> str:
        word = "and" if expression.kind.endswith("IntersectionOf") else "or"
        parts = sorted((part.kind != CLASS, self.bracketed(part, many, level)) for part in expression.args)
        texts = [text for _, text in sorted(parts, key=lambda part: (part[0], " that " in part[1]))]
        if not any(is_complex for is_complex, _ in parts):
            return texts[0].split()[0] + " " + listed([text.split(" ", 1)[1] for text in texts], word)
        # A relative clause would swallow whatever follows it.
        closed = [f"({text})" if " that " in text and text[0] != "(" else text for text in texts[:-1]]
        return listed([*closed, texts[-1]], word)

    def bracketed(self, expression: Term, many: bool = False, level: int = 0) -> str:
        """Returns the phrase from `describe`, in brackets if it is an intersection or a union."""
        text = self.describe(expression, many, level)
        return f"({text})" if expression.kind.endswith(_COMPOUND) else text

    def _quantity(self, expression: Term) -> tuple[str, bool, Term]:
        """Returns a restriction's count in words, whether it is plural, and what is counted. "Only C" is "no not-C"."""
        filler = expression.args[1]
        if expression.kind.endswith("SomeValuesFrom"):
            return "at least one", False, filler
        if expression.kind.endswith("AllValuesFrom"):
            negated = make("ObjectComplementOf", filler)
            return "no", False, filler.args[0] if filler.kind == "ObjectComplementOf" else negated
        bound = next(words for name, words in _BOUNDS.items() if name in expression.kind)
        return f"{bound} {'one' if expression.value == '1' else expression.value}", expression.value != "1", filler

    def _object_restriction(self, expression: Term, level: int) -> tuple[Phrase, str]:
        """Returns the restriction's verb phrase, and the object that it takes."""
        phrase = self.phrase(expression.args[0])
        count, several, filler = self._quantity(expression)
        clause = "" if filler == THING else f" that {self.bracketed(filler, several, level)}"
        if count == "no" and phrase.role in self._class_names:  # Not "no input but an input".
            return Phrase(phrase.verb, f"as {indefinite(phrase.role)}"), f"nothing{clause}"
        if noun := phrase.noun or (phrase.role if phrase.verb in ("has", "had") else ""):
            return Phrase(phrase.verb, phrase.before), f"{count} {plural(noun) if several else noun}{clause}"
        if filler.kind == CLASS and filler != NOTHING:
            return phrase, f"{count} {self.noun(filler, several)}"
        return phrase, ("nothing" if count == "no" else f"{count} {self.noun(THING, several)}") + clause

    def _inverse_restriction(self, expression: Term, many: bool, level: int) -> str:
        phrase, it = self.phrase(expression.args[0].args[0]), f"T{level + 1}"
        start = f"{'are each' if many else 'is'} a thing {it} such that"
        if expression.kind == "ObjectHasValue":
            return f"{start} {self.name(expression.args[1])} {phrase.of(it)}"
        count, several, filler = self._quantity(expression)
        if not self._abstract and filler.kind == CLASS and filler != NOTHING:
            return f"{start} {count} {self.noun(filler, several)} {phrase.of(it, several)}"
        if not self._abstract and count == "no" and expression.args[1].kind == CLASS:
            return f"{start} nothing that {self.describe(filler)} {phrase.of(it)}"
        clause = "" if filler == THING else f" that ({self.describe(filler, several, level + 1)})"
        return f"{start} {count} {self.noun(THING, several)}{clause} {phrase.of(it, several)}"

    def _framed_restriction(self, expression: Term, many: bool, level: int) -> str:
        """Words a restriction on a property whose clause the user wrote. Variables stand at both of its ends."""
        kind, (link, *rest), it, other = expression.kind, expression.args, f"T{level + 1}", f"T{level + 2}"
        start = f"{'are each' if many else 'is'} a thing {it} such that"
        if kind.endswith(("HasValue", "HasSelf")):
            target = it if not rest else self.literal(rest[0]) if kind == "DataHasValue" else self.name(rest[0])
            return f"{start} {self.link_clause(link, it, target)}"
        count, several, filler = self._quantity(expression)
        if kind.startswith("Object"):
            noun, condition = "thing", f"{other} {self.bracketed(filler, False, level + 2)}"
        else:
            noun, verb = "value", "is not" if kind == "DataAllValuesFrom" else "is"
            condition = f"{other} {verb} {self.data_range(rest[0])}"
        both = self.link_clause(link, it, other) + ("" if filler in (THING, ANY_VALUE) else f" and {condition}")
        some = f"are {count} {plural(noun)}" if several else f"is {count} {noun}"
        return f"{start} there {some} {other} for which ({both})"

    def _data_restriction(self, expression: Term) -> str:
        count, several, _ = self._quantity(expression)
        link, filler = expression.args
        start = f"{count} {'values' if several else 'value'} for {self.attribute(link)}"
        if expression.kind == "DataAllValuesFrom":
            return f"{start} that is not {self.data_range(filler)}"
        if filler == ANY_VALUE:
            return start
        return f"{start} that {'are each' if several else 'is'} {self.data_range(filler)}"
