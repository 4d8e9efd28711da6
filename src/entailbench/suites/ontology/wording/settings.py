"""The three settings: one context and question, in English, in Turtle and SPARQL, or with no names."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Protocol

from entailbench.suites.ontology.owl.ontology import Ontology, Subgraph
from entailbench.suites.ontology.owl.terms import CLASS, PROPERTY, TYPE, Term, individual, signature
from entailbench.suites.ontology.questions.question import Question
from entailbench.suites.ontology.wording.english import English
from entailbench.suites.ontology.wording.names import abstract_names, natural_names
from entailbench.suites.ontology.wording.turtle import Turtle
from entailbench.templates import Templates


class Setting(Protocol):
    def statement(self, axiom: Term) -> str: ...

    def context(self, subgraph: Subgraph) -> str:
        """The TBox comes first, so that all prompts start alike and a provider can cache the start."""

    def question(self, question: Question) -> str: ...

    def member(self, entity: Term) -> tuple[str, str]:
        """A class or individual as `gold` holds it, and as the context spells it."""


def make_setting(name: str, ontology: Ontology, templates: Templates, seed: int) -> Setting:
    if name == "formal":
        return _Formal(ontology, templates)
    abstract = name == "abstract"
    return _Prose(
        ontology, templates, abstract_names(ontology, seed) if abstract else natural_names(ontology), abstract
    )


def _form(question: Question) -> str:
    return ("class" if question.predicate == TYPE else "link") + ("_open" if question.object is None else "")


def in_reading_order(texts: Sequence[str]) -> list[str]:
    """Sorted by the text alone, with Class2 before Class10. The source's order would tell on the names."""
    return sorted(texts, key=_reading_key)


@cache
def _reading_key(text: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda found: found[0].zfill(12), text), text


class _Prose:
    def __init__(self, ontology: Ontology, templates: Templates, names: Mapping[Term, str], abstract: bool) -> None:
        self._ontology, self._templates, self._names = ontology, templates, names
        self._english = English(names, abstract)
        self._rules = self._lines(ontology.tbox)

    def statement(self, axiom: Term) -> str:
        return self._english.sentence(axiom)

    def _lines(self, ids: Sequence[int]) -> str:
        return "\n".join(in_reading_order([self.statement(axiom) for axiom in self._ontology.terms(ids)]))

    def context(self, subgraph: Subgraph) -> str:
        classes = in_reading_order([self._names[Term(CLASS, (), iri)] for iri in subgraph.classes])
        facts = self._lines(subgraph.assertions)
        return self._templates.fill("english.context", rules=self._rules, classes=", ".join(classes), facts=facts)

    def question(self, question: Question) -> str:
        subject = self._names[individual(question.subject)]
        if question.predicate != TYPE:
            target = self._names[individual(question.object)] if question.object else ""
            clause = self._english.phrase(Term(PROPERTY, (), question.predicate)).asked(subject, target)
        elif question.object:
            clause = self._english.describe(Term(CLASS, (), question.object)).replace("is", f"is {subject}", 1)
        else:
            clause = ""
        text = self._templates.fill(f"english.{_form(question)}", clause=clause, subject=subject)
        return text[0].upper() + text[1:]

    def member(self, entity: Term) -> tuple[str, str]:
        return self._names[entity], self._names[entity]


class _Formal:
    def __init__(self, ontology: Ontology, templates: Templates) -> None:
        self._ontology, self._templates, self._turtle = ontology, templates, Turtle(ontology.labels)
        tbox = ontology.terms(ontology.tbox)
        self._declared = signature(tbox)
        lines = [*self._turtle.header(), "", *self._turtle.declarations(self._declared), ""]
        self._start = "\n".join([*lines, *sorted(map(self.statement, tbox)), ""])

    def statement(self, axiom: Term) -> str:
        return self._turtle.statement(axiom)

    def context(self, subgraph: Subgraph) -> str:
        assertions = self._ontology.terms(subgraph.assertions)
        return "\n".join([self._start, *self._turtle.facts(assertions, signature(assertions) - self._declared)])

    def question(self, question: Question) -> str:
        turtle = self._turtle
        parts = {
            "subject": question.subject,
            "predicate": question.predicate,
            "object": question.object or TYPE,
        }
        query = self._templates.fill(f"sparql.{_form(question)}", **{k: turtle.name(v) for k, v in parts.items()})
        used = set(re.findall(r"(?<![\w/#<])(\w*):", query))
        prefixes = [f"PREFIX {p}: {turtle.full(space)}" for space, p in turtle.prefixes.items() if p in used]
        return "\n".join([*prefixes, query])

    def member(self, entity: Term) -> tuple[str, str]:
        return entity.value, self._turtle.name(entity.value)
