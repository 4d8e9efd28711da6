"""Words a hierarchy's facts as English questions and statements."""

import re
from collections.abc import Sequence
from functools import cache
from string import Template

from entailbench.english.lexicon import is_english_word, lemmas
from entailbench.english.nouns import head_of, indefinite, is_mass, is_plural, may_be_mass, may_be_noun
from entailbench.english.phrases import phrase_for
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.statements import INSTANCE
from entailbench.logic.theories.hierarchy import SUBCONCEPT, Link
from entailbench.wording.setting import Frame
from entailbench.wording.templates import Templates

BUILT_IN = 6  # The number of built-in templates for each form of question.
_PLAIN_VALUE = re.compile(r"(?i)yes|no|true|false|[yn]")


class Wording:
    def __init__(
        self, hierarchy: Hierarchy, templates: Templates, proposed: Sequence[str] = (), label_only: bool = False
    ) -> None:
        self._label_only = label_only
        self._hierarchy, self._templates, self._proposed = hierarchy, templates, proposed
        self._relation = hierarchy.relation
        self._has_instances = any(edge["link"] == INSTANCE for edge in hierarchy.graph.edges.values())
        label = re.sub(r"\(s\)", "", hierarchy.property_label or "").strip()
        self._property = label[:1].lower() + label[1:] if label[1:].islower() else label
        self._takes_no_article, self._lists_mass_nouns = cache(self._is_uncounted), cache(self._has_mass_children)

    def link_name(self, link: str) -> str:
        return f"{link} of" if self._relation == "kind_of" else self._relation.replace("_", " ")

    def _form(self, fact: Link) -> str:
        """Returns the key of the fact's templates."""
        if fact.predicate != SUBCONCEPT:
            return "attribute" if _PLAIN_VALUE.fullmatch(self.name(fact.object)) else "property"
        return "subconcept" if self._relation == "kind_of" else self._relation

    def name(self, entity: str) -> str:
        return self._hierarchy.names.get(entity) or self._hierarchy.value_names[entity]

    def subject_name(self, concept: str) -> str:
        """Returns the name without the parents that tell it from its namesakes, since those would give the answer."""
        return self._hierarchy.labels[concept]

    def _is_uncounted(self, entity: str) -> bool:
        """Says whether the entity takes no article: it is a mass noun, an instance ("jazz") or under one ("bebop")."""
        hierarchy = self._hierarchy
        is_concept = entity in hierarchy.names
        above = [entity, *hierarchy.ancestors(entity)] if is_concept and self._has_instances else []
        edges = (edge for one in above if one not in hierarchy.tops for edge in hierarchy.graph[one].values())
        if is_mass(name := self.name(entity)) or any(edge["link"] == INSTANCE for edge in edges):
            return True
        return is_concept and may_be_mass(name) and any(map(self._lists_mass_nouns, hierarchy.graph[entity]))

    def _has_mass_children(self, parent: str) -> bool:
        """Says whether the concept is a mass noun that lists mostly others. Among "jazz" and "yoga", so is "rock"."""
        known = self._hierarchy.names
        if parent not in known or not is_mass(known[parent]):
            return False
        names = [known[child] for child in self._hierarchy.graph.predecessors(parent) if child in known]
        return sum(map(is_mass, names)) > sum(
            not (is_mass(name) or may_be_mass(name)) and is_english_word(head_of(name)) for name in names
        )

    def _name_slots(self, letter: str, entity: str, name: str) -> dict[str, str]:
        """Returns the name with and without articles. Plurals and headings are quoted, so as to fit any sentence."""
        head = head_of(name).lower()
        is_many = (
            is_plural(name)
            or re.search(r"[^suia']s$", head)
            or re.search(r" (and|&) ", name.partition(" (")[0].partition(" of ")[0])
        )
        is_heading = (is_many or (lemmas(head) and not may_be_noun(head))) and not is_mass(name)
        bare = f'"{name}"' if is_heading else name
        phrase = bare if is_heading or self._takes_no_article(entity) else indefinite(name)
        return {letter: name, f"bare_{letter}": bare, f"a_{letter}": phrase, f"an_{letter}": indefinite(name)}

    def slots(self, fact: Link) -> dict[str, str]:
        """Returns the values that fill a template about the fact: `x` is its subject, and `y` is its object."""
        values = self._name_slots("x", fact.subject, self.subject_name(fact.subject))
        values |= self._name_slots("y", fact.object, self.name(fact.object))
        if fact.predicate == SUBCONCEPT:
            return values
        if re.fullmatch(r"(is )?(made|composed) (of|from)|consists of", self._property):  # These take a material.
            values["a_y"] = values["bare_y"]
        phrase = phrase_for(self._property)
        clause = phrase.asked(values["a_x"], values["a_y"])
        statement = f"{values['a_x']} {phrase.of(values['a_y'])}"
        return values | {"property": self._property, "clause": clause[0].upper() + clause[1:], "statement": statement}

    def questions(self, fact: Link, count: int) -> list[str]:
        """Returns up to `count` distinct wordings of the question. Those from proposed templates come first."""
        values, form = self.slots(fact), self._form(fact)
        own = [Template(text).substitute(values) for text in self._proposed] if fact.predicate == SUBCONCEPT else []
        built_in = [self._templates.fill(f"{form}.q{number + 1}", **values) for number in range(BUILT_IN)]
        return list(dict.fromkeys([*own, *built_in]))[:count]

    def statement(self, fact: Link, holds: bool) -> str:
        key = self._form(fact) + (".holds" if holds else ".fails")
        text = self._templates.fill(key, **self.slots(fact))
        return text[0].upper() + text[1:]

    def frame(self, facts: Sequence[str] = ()) -> Frame:
        """The questions are closed-book, so instructions stand in the context's place. Any `facts` follow them."""
        fill, domain = self._templates.fill, self._hierarchy.domain
        context = fill("instructions") + (" " + fill("domain", domain=domain) if domain else "")
        if facts:
            context += "\n\n" + fill("known", facts="\n".join(facts))
        return Frame(self._templates, is_label_only=self._label_only, says_yes=True, values={"context": context})
