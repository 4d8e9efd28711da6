"""Names each entity: readably for the natural setting, and by a number for the abstract setting."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from entailbench.core import seeds
from entailbench.core.item import DEV, TEST, TRAIN
from entailbench.english.phrases import singular
from entailbench.english.spelling import normal_form
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import (
    CLASS,
    DATA_PROPERTY,
    DATATYPE,
    INDIVIDUAL,
    LITERAL,
    PROPERTY,
    STRING,
    XSD,
    Term,
    is_builtin,
    split_iri,
    walk,
)

# The wording, or the format of a reply, gives these words another meaning.
_RESERVED = {"nothing", "unknown", "thing", "individual", "class", "value", "true", "false", "answer", "confidence"}
_NOBODY = {"none", "nobody", "noone"}
_TEXT_TYPES = {XSD + name for name in ("normalizedString", "token", "language", "Name", "NCName", "NMTOKEN")}
# This is matched with each capital written as A, each small letter as a and each digit as 0. PhD and U0C2 stay whole.
_WORD_START = re.compile(r"(?<=[aA0])(?=Aa)|(?<=aa)(?=A|0)|(?<=^a)(?=A)")
_TEXT_FACETS = ("#length", "#minLength", "#maxLength", "#pattern")
NUMBERED = {
    CLASS: "Class",
    INDIVIDUAL: "Individual",
    PROPERTY: "Property",
    DATA_PROPERTY: "DataProperty",
    DATATYPE: "Datatype",
}


def _words(text: str, split_case: bool) -> list[str]:
    """Splits a name into words, without the characters that separate or mark up answers."""
    text = re.sub(r"""[\s_,;:"`*#|<>\[\]{}\\]+""", " ", "".join(c if c.isprintable() else " " for c in text))
    if split_case:
        shape = "".join("A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else c for c in text)
        for start in reversed([found.start() for found in _WORD_START.finditer(shape)]):
            text = f"{text[:start]} {text[start:]}"
    return text.strip(" .'-").split()


def _readable_name(entity: Term, label: str | None, in_english: bool) -> str:
    local = unquote(split_iri(entity.value)[1])
    if entity.kind == INDIVIDUAL:
        words = _words(label or "", split_case=False)
        if not words and re.search(r"\w\.[a-z]", local):  # A host or a file.
            words = _words(local, split_case=False)
        words = words or [word[0].upper() + word[1:] for word in _words(local, split_case=True)]
        if re.fullmatch(r"[A-Z]|[XYZT]\d+", " ".join(words)):  # It would be taken for a variable.
            words.insert(0, "Individual")
    else:
        is_phrase = bool(label) and len(str(label).split()) > 1
        words = _words(label or "", split_case=not is_phrase) or _words(local, split_case=True)
        if entity.kind != CLASS and not is_phrase:
            words = [part for word in words for part in word.split("-") if part]
        words = [word.lower() if word[1:].islower() else word for word in words]
        if entity.kind == CLASS and words and in_english:
            return singular(" ".join(words))
    return " ".join(words) or "unnamed"


def is_english(language: str) -> bool:
    return language.lower().split("-")[0] == "en"


def _made_distinct(names: Mapping[Term, str], reserved: Iterable[str]) -> dict[Term, str]:
    """Adds " (1)", " (2)", ... to names that are reserved, or that a reader or the scorer could not tell apart."""
    alike: dict[str, list[Term]] = defaultdict(list)
    for entity in sorted(names):
        alike[normal_form(names[entity])].append(entity)
    taken, result = {*alike, *reserved}, {}
    for form, entities in alike.items():
        if len(entities) == 1 and form not in reserved:
            result[entities[0]] = names[entities[0]]
            continue
        number = 0
        for entity in entities:
            while normal_form(name := f"{names[entity]} ({(number := number + 1)})") in taken:
                pass
            taken.add(normal_form(name))
            result[entity] = name
    return result


def natural_names(ontology: Ontology, language: str = "en") -> dict[Term, str]:
    names: dict[Term, str] = {}
    in_english = is_english(language)
    for kind in NUMBERED:
        plain = {e: _readable_name(e, label, in_english) for e, label in ontology.labels.items() if e.kind == kind}
        names |= _made_distinct(plain, _RESERVED | _NOBODY if kind == INDIVIDUAL else _RESERVED)
    return names


def axioms_depend_on_text(ontology: Ontology) -> bool:
    """Whether some axiom depends on the characters in a text value, so that values must not be replaced."""
    terms = (term for axiom in ontology.axioms for term in walk(axiom))
    return any(t.value in _TEXT_TYPES or (t.kind == "Facet" and t.value.endswith(_TEXT_FACETS)) for t in terms)


def abstract_names(ontology: Ontology, seed: int, split: str | None = None) -> dict[Term, str]:
    """Returns names such as Class7 for entities and text values, in a seeded order. Other values get none.

    Each split has its own order and its own numbers, so that a name learned in one is of no use in another.
    """
    groups: dict[str, set[Term]] = defaultdict(set)
    for entity in ontology.labels:
        groups[NUMBERED[entity.kind]].add(entity)
    if not axioms_depend_on_text(ontology):
        for value in (part for axiom in ontology.axioms for part in walk(axiom) if part.kind == LITERAL):
            (tag,) = value.args
            if tag == STRING or tag.value.endswith(("#anyURI", "#XMLLiteral", "#HTML")) or not is_builtin(tag):
                groups["Value"].add(value)
    names: dict[Term, str] = {}
    for word, members in groups.items():
        order = sorted(members)
        seeds.generator("abstract", seed, word, *filter(None, [split])).shuffle(order)
        first = 1 + len(order) * (TRAIN, DEV, TEST).index(split or TRAIN)
        names |= {member: f"{word}{number}" for number, member in enumerate(order, first)}
    return names
