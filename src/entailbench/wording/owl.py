"""Writes contexts and questions in each setting: English, Turtle and SPARQL, or English with numbered names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Protocol

from entailbench.english.facts import OBJECT, SUBJECT
from entailbench.english.made_up import word_number
from entailbench.english.nouns import indefinite
from entailbench.english.phrases import listed
from entailbench.logic.owl.ontology import Ontology, mentioned
from entailbench.logic.owl.terms import (
    CLASS,
    FACT_KINDS,
    OWL,
    PROPERTY,
    SUBCLASS,
    TYPE,
    Term,
    class_of,
    individual,
    split_iri,
)
from entailbench.logic.owl.turtle import Turtle
from entailbench.wording.descriptions import in_a_list
from entailbench.wording.english import English, natural_english
from entailbench.wording.names import NUMBERED, abstract_names
from entailbench.wording.style import DEFAULT_STYLE, Style
from entailbench.wording.templates import Templates, templates_named

SAME_AS, DIFFERENT_FROM = (Term(PROPERTY, (), OWL + name) for name in ("sameAs", "differentFrom"))


class Triple(Protocol):
    """A triple of IRIs. An open question lacks its object or, if it asks for a class's members, its subject."""

    @property
    def subject(self) -> str | None: ...

    @property
    def predicate(self) -> str: ...

    @property
    def object(self) -> str | None: ...


class OwlWording(Protocol):
    def statement(self, axiom: Term) -> str: ...

    def context(self, axioms: Sequence[Term]) -> str:
        """Returns the context's text. The TBox comes first, so that a provider can cache the start of the prompts."""

    def preamble(self) -> str:
        """Returns what a reader needs before a list of bare statements."""

    def question(self, question: Triple) -> str: ...

    def choice(self, question: Triple, candidates: Sequence[Term]) -> str:
        """Asks which of the candidates is the triple's missing subject or object."""

    def fact_forms(self, predicate: Term) -> list[str]:
        """Returns ways to write a fact of the class or property, with SUBJECT and OBJECT for names. Ours is first."""

    def spellings(self, member: Term) -> list[str]:
        """Returns ways to write the individual. Ours is first."""

    def value_and_spelling(self, entity: Term) -> tuple[str, str]:
        """Returns a class or individual as `gold` holds it, and as the context spells it."""


def owl_wording(
    name: str,
    ontology: Ontology,
    templates: Templates,
    seed: int,
    style: Style = DEFAULT_STYLE,
    aliases: Sequence[Term] = (),
    split: str | None = None,
) -> OwlWording:
    """Returns the setting's wording. `aliases` are further entities, whose local names are made-up words."""
    if name == "formal":
        return TurtleWording(ontology.labels, templates, ontology.has_rules)
    words = {alias: split_iri(alias.value)[1] for alias in aliases}
    if name == "natural":
        return EnglishWording(natural_english(ontology, style, words), templates)
    # An alias's number depends only on its word, so that a larger sample leaves the other prompts as they were.
    names, others = abstract_names(ontology, seed, split), 3 if split else 1
    numbers = {
        alias: f"{NUMBERED[alias.kind]}{others * len(names) + 1 + word_number(word)}" for alias, word in words.items()
    }
    return EnglishWording(English(names | numbers, True), templates)


def _template_key(question: Triple) -> str:
    if question.subject is None:
        return "members"
    key = {TYPE: "class", SUBCLASS: "subclass"}.get(question.predicate, "link")
    return f"{key}_open" if question.object is None else key


def _excluded_class(question: Triple) -> Term | None:
    """Returns the second class if the question is whether two classes are disjoint."""
    expression = class_of(question.object or "")
    return expression.args[0] if expression.kind == "ObjectComplementOf" else None


def _tbox_and_assertions(axioms: Sequence[Term]) -> tuple[tuple[Term, ...], list[Term]]:
    return tuple(a for a in axioms if a.kind not in FACT_KINDS), [a for a in axioms if a.kind in FACT_KINDS]


def in_reading_order(texts: Iterable[str]) -> list[str]:
    """Sorts texts, with Class2 before Class10. The source's order would give away what abstract names stand for."""
    return sorted(texts, key=_reading_key)


def in_prompt_order(wording: OwlWording, axioms: Iterable[Term]) -> list[Term]:
    """Sorts the axioms by their wording, with the TBox first."""
    return sorted(set(axioms), key=lambda one: (one.kind in FACT_KINDS, _reading_key(wording.statement(one)), one))


@lru_cache(maxsize=200_000)
def _reading_key(text: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda found: found[0].zfill(12), text), text


class EnglishWording:
    """The natural or the abstract setting. `reworded` maps built-in sentences to the verbalizer's replacements."""

    def __init__(self, english: English, templates: Templates) -> None:
        self._english, self._templates, self.names = english, templates, english.names
        self.reworded: Mapping[str, str] = {}
        self._cached_tbox = lru_cache(maxsize=1)(lambda rules: (self._lines(rules), mentioned(rules)))

    def statement(self, axiom: Term) -> str:
        return self.reworded.get(sentence := self._english.sentence(axiom), sentence)

    def preamble(self) -> str:
        return ""

    def _lines(self, axioms: Iterable[Term]) -> str:
        return "\n".join(in_reading_order(map(self.statement, axioms)))

    def context(self, axioms: Sequence[Term]) -> str:
        tbox, facts = _tbox_and_assertions(axioms)
        rules, entities = self._cached_tbox(tbox)
        names = in_reading_order(self.names[e] for e in entities | mentioned(facts) if e.kind == CLASS)
        classes = ", ".join(map(in_a_list, names))
        if not facts:
            return self._templates.fill("english.context_without_facts", rules=rules, classes=classes)
        return self._templates.fill("english.context", rules=rules, classes=classes, facts=self._lines(facts))

    def question(self, question: Triple) -> str:
        english, clause, fill = self._english, "", self._templates.fill
        if question.subject is None:
            return fill("english.members", noun=english.noun(Term(CLASS, (), str(question.object)), many=True))
        is_class = question.predicate == SUBCLASS
        own = (
            english.noun(Term(CLASS, (), question.subject)) if is_class else english.name(individual(question.subject))
        )
        subject = f"every {own}" if is_class else own
        if question.predicate not in (TYPE, SUBCLASS):
            target = english.name(individual(question.object)) if question.object else None
            clause = english.link_asked(Term(PROPERTY, (), question.predicate), subject, target)
        elif question.object:
            clause = english.class_asked(class_of(question.object), subject)
        if other := _excluded_class(question):
            text = fill("disjoint.english", first=indefinite(own), second=indefinite(english.noun(other)))
        else:
            text = fill(f"english.{_template_key(question)}", clause=clause, subject=subject)
        return self.reworded.get(text := text[0].upper() + text[1:], text)

    def choice(self, question: Triple, candidates: Sequence[Term]) -> str:
        english, fill = self._english, templates_named("choices").fill
        names = listed(in_reading_order(map(english.name, candidates)), "or")
        if question.subject is None:
            key = "subclass" if question.predicate == SUBCLASS else "member"
            return fill(key, phrase=english.describe(class_of(str(question.object))), names=names)
        link, subject = Term(PROPERTY, (), question.predicate), english.name(individual(question.subject))
        return fill("link", clause=english.link_clause(link, subject, "Y"), names=names)

    def fact_forms(self, predicate: Term) -> list[str]:
        english, name = self._english, self.names.get(predicate, "")
        if predicate == DIFFERENT_FROM:
            return [f"{SUBJECT} and {OBJECT} are different individuals", f"{SUBJECT} is different from {OBJECT}"]
        if predicate == SAME_AS:
            ways = ["same individual as", "same as", "identical to", "equal to", "="]
            together = [f"{SUBJECT} and {OBJECT} are the same{ending}" for ending in (" individual", "")]
            return [*together, *(f"{SUBJECT} is the {way} {OBJECT}" for way in ways)]
        if predicate.kind == CLASS:
            ways = [f"{SUBJECT} is {way} {name}" for way in ("", "in", "a member of", "of type")]
            return [f"{SUBJECT} {english.describe(predicate)}", *ways, f"{name}({SUBJECT})"]
        forms = [english.link_clause(predicate, subject, OBJECT) for subject in (SUBJECT, f"({SUBJECT})")]
        if role := english.phrase(predicate).role:
            forms += [f"{OBJECT} is the {role} of {SUBJECT}", f"{SUBJECT}'s {role} is {OBJECT}"]
            forms += [f"{OBJECT} is {SUBJECT}'s {role}", f"{SUBJECT} has the {role} {OBJECT}"]
        return [*forms, f"{name}({SUBJECT}, {OBJECT})"]

    def spellings(self, member: Term) -> list[str]:
        return [self._english.name(member)]

    def value_and_spelling(self, entity: Term) -> tuple[str, str]:
        return self.names[entity], self.names[entity]


class TurtleWording:
    def __init__(self, entities: Iterable[Term], templates: Templates, has_rules: bool = False) -> None:
        self._templates, self._turtle = templates, Turtle(entities, has_rules)
        self._cached_tbox = lru_cache(maxsize=1)(self._tbox)

    def statement(self, axiom: Term) -> str:
        return self._turtle.statement(axiom)

    def preamble(self) -> str:
        return "\n".join(self._turtle.header())

    def _tbox(self, axioms: tuple[Term, ...]) -> tuple[str, set[Term]]:
        lines = [*self._turtle.header(), "", *self._turtle.declarations(declared := mentioned(axioms)), ""]
        return "\n".join([*lines, *sorted(map(self.statement, axioms)), ""]), declared

    def context(self, axioms: Sequence[Term]) -> str:
        tbox, facts = _tbox_and_assertions(axioms)
        start, declared = self._cached_tbox(tbox)
        return "\n".join([start, *self._turtle.facts(sorted(facts), mentioned(facts) - declared)])

    def question(self, question: Triple) -> str:
        turtle = self._turtle
        iris = {"subject": question.subject, "predicate": question.predicate, "object": question.object}
        names = {position: turtle.name(iri or TYPE) for position, iri in iris.items()}
        key = f"sparql.{_template_key(question)}"
        if other := _excluded_class(question):
            key, names["object"] = "disjoint.sparql", turtle.node(other)
        elif question.object:
            names["object"] = turtle.node(class_of(question.object))
        return self._with_prefixes(self._templates.fill(key, **names))

    def choice(self, question: Triple, candidates: Sequence[Term]) -> str:
        turtle = self._turtle
        subject, predicate = (turtle.name(iri) if iri else "?x" for iri in (question.subject, question.predicate))
        triple = f"{subject} {predicate} {turtle.node(class_of(question.object)) if question.object else '?x'}"
        names = " ".join(sorted(turtle.name(one.value) for one in candidates))
        return self._with_prefixes(templates_named("choices").fill("sparql", names=names, triple=triple))

    def fact_forms(self, predicate: Term) -> list[str]:
        if predicate.kind == CLASS:
            return [f"{SUBJECT} {verb} {name}" for name in self.spellings(predicate) for verb in ("a", "rdf:type")]
        return [f"{SUBJECT} {name} {OBJECT}" for name in self.spellings(predicate)]

    def spellings(self, member: Term) -> list[str]:
        name = self._turtle.name(member.value)
        return [name, *([] if name.startswith("<") else [self._turtle.full(member.value)])]

    def _with_prefixes(self, query: str) -> str:
        turtle = self._turtle
        used = set(re.findall(r"(?<![\w/#<])(\w*):", query))
        prefixes = [f"PREFIX {p}: {turtle.full(space)}" for space, p in turtle.prefixes.items() if p in used]
        return "\n".join([*prefixes, query])

    def value_and_spelling(self, entity: Term) -> tuple[str, str]:
        return entity.value, self._turtle.name(entity.value)
