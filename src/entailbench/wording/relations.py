"""Chooses the words for each property of an ontology, such that no two properties can be confused."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from entailbench.english.nouns import indefinite
from entailbench.english.phrases import Phrase, linked_by, phrase_for
from entailbench.english.verbs import is_finite_verb
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, Term
from entailbench.wording.style import Style

_EQUALITY = re.compile(r"(is|was) (an? |the )?(same as|identical to|equal to) |equals +")


@dataclass(frozen=True)
class Frame:
    """A user's clause for a property, such as "{object} is the owner of {subject}", that is no plain verb phrase."""

    text: str

    def clause(self, subject: str, target: str) -> str:
        return re.sub(r"\{(subject|object)\}", lambda slot: subject if slot[1] == "subject" else target, self.text)


def from_template(entity: Term, template: str) -> Phrase | Frame:
    plain = re.fullmatch(r"\{subject\} (\S+)(.*) \{object\}", template)
    is_phrase = (
        plain and entity.kind == PROPERTY and is_finite_verb(plain[1]) and not re.search(r"\bno(t\b|\b)", template)
    )
    return Phrase(plain[1], plain[2].strip()) if plain and is_phrase else Frame(template)


def property_phrases(names: Mapping[Term, str], style: Style, restricted: Collection[Term]) -> dict[Term, Phrase]:
    """Returns a phrase for each object property. One that could be taken for something else quotes the name.

    Of a `restricted` property, "made by no sensor that ..." would seem to speak of the class of sensors alone.
    """
    links = {entity: name for entity, name in names.items() if entity.kind == PROPERTY}
    quoted = {entity: linked_by(f'"{name}"') for entity, name in links.items()}
    phrases = {e: phrase_for(name) if style.knows_grammar(e) else quoted[e] for e, name in links.items()}
    # "father" and "has father" give the same phrase. The name that spells out the verb keeps it.
    spelled = Counter(phrase.of("X").lower() for e, phrase in phrases.items() if links[e].startswith(phrase.verb))
    uses = Counter(phrase.of("X").lower() for phrase in phrases.values())
    people = {name.lower() for entity, name in names.items() if entity.kind == INDIVIDUAL}
    memberships = [f"is {indefinite(name)}".lower() for entity, name in names.items() if entity.kind == CLASS]

    def is_distinct(name: str, phrase: Phrase) -> bool:
        """Whether the phrase cannot be taken for another property, an equality, or a class like "head of sales"."""
        start = f"{phrase.verb} {phrase.before} ".lower()
        as_class = any(text.startswith(start) and text[len(start) :] in people for text in memberships)
        rivals = (spelled if name.startswith(phrase.verb) else uses)[phrase.of("X").lower()]
        is_extension = phrase.noun and uses[Phrase(phrase.verb, phrase.before).of("X").lower()]
        return rivals == 1 and not (as_class or is_extension or _EQUALITY.fullmatch(start))

    classes = {name.lower() for entity, name in names.items() if entity.kind == CLASS}
    unclear = {entity for entity in restricted if entity in phrases and phrases[entity].noun in classes}
    return {e: one if e not in unclear and is_distinct(links[e], one) else quoted[e] for e, one in phrases.items()}


def possessives(phrases: Mapping[Term, Phrase]) -> set[Term]:
    """Returns the properties for which "Y is X's mother" can stand for "X has Y as a mother".

    It cannot where another property reads "Y is a mother of X", as a reader would take the two for inverses.
    """
    taken = {re.sub(r"^(an?|the) | \w+$", "", one.before) for one in phrases.values() if one.verb in ("is", "was")}
    roles = {entity: one.role for entity, one in phrases.items() if one.verb == "has" and one.role}
    return {entity for entity, role in roles.items() if role not in taken and "(" not in role}
