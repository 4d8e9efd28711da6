"""Names each entity: readably for the natural setting, and by a number for the abstract setting."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from urllib.parse import unquote

from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.core.item import DEV, TEST, TRAIN
from entailbench.english.lexicon import is_english_word
from entailbench.english.nouns import may_be_noun, singular
from entailbench.english.phrases import CODE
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
from entailbench.wording.style import DEFAULT_STYLE, Style

# The wording, or the format of a reply, gives these words another meaning.
_RESERVED = {"nothing", "unknown", "thing", "individual", "class", "value", "true", "false", "answer", "confidence"}
_NOBODY = {"none", "nobody", "noone"}
_TEXT_TYPES = {XSD + name for name in ("normalizedString", "token", "language", "Name", "NCName", "NMTOKEN")}
# This is matched with each capital written as A, each small letter as a and each digit as 0. PhD and U0C2 stay whole.
_WORD_START = re.compile(r"(?<=[aA0])(?=Aa)|(?<=aa)(?=A|0)|(?<=^a)(?=A)")
_CODE = re.compile(
    r"[A-Za-z]{0,12}[ _:-]?[A-Z]?\d{5,}|[A-Z]+[_:]\d+|[PQ]\d{2,}|\d+|\w{0,10}(?:[\da-f]{4,}[_-]){4}[\da-f]{12}"
)
_CARDINALITY = re.compile(r"\s*[(\[](?:\d+ ?(?:\.\.+|:) ?(?:\d+|[*nNmM])|\*)[)\]]$")  # As in "has part (0..*)".
MOST_CODES = 0.9
_TEXT_FACETS = ("#length", "#minLength", "#maxLength", "#pattern")
NUMBERED = {
    CLASS: "Class",
    INDIVIDUAL: "Individual",
    PROPERTY: "Property",
    DATA_PROPERTY: "DataProperty",
    DATATYPE: "Datatype",
}


def _words(text: str, split_case: bool) -> list[str]:
    """Splits a name into words, without the characters that mark up answers. A comma stays with the word before it."""
    text = re.sub(r"""[\s_;:"`*#|<>\[\]{}\\]+""", " ", "".join(c if c.isprintable() else " " for c in text))
    if split_case:
        shape = "".join("A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else c for c in text)
        for start in reversed([found.start() for found in _WORD_START.finditer(shape)]):
            text = f"{text[:start]} {text[start:]}"
    return re.sub(r" ?,[ ,]*,| ,", ",", text).strip(" .,'-").split()


def _individual_name(entity: Term, label: str | None) -> str:
    local, words = unquote(split_iri(entity.value)[1]), _words(label or "", split_case=False)
    if not words and re.search(r"\w\.[a-z]", local):  # A host or a file.
        words = _words(local, split_case=False)
    words = words or [word[0].upper() + word[1:] for word in _words(local, split_case=True)]
    if re.fullmatch(r"[A-Z]|[XYZT]\d+", " ".join(words)):  # It would be taken for a variable.
        words.insert(0, "Individual")
    return " ".join(words)


def _term_name(entity: Term, label: str | None, style: Style) -> str:
    """Returns the name of a class, a property or a datatype, in lower case but for acronyms."""
    label = _CARDINALITY.sub("", label) if label else None
    is_phrase = bool(label) and len(str(label).split()) > 1
    words = _words(label or "", split_case=not is_phrase) or _words(unquote(split_iri(entity.value)[1]), True)
    if entity.kind != CLASS and not is_phrase:
        words = [part for word in words for part in word.split("-") if part]
    name = " ".join(_cased(word, entity, style) for word in words)
    return singular(name) if entity.kind == CLASS and name and style.is_english else name


def _lower(word: str) -> str:
    return word.lower() if word[1:].islower() else word


def _may_be_proper(word: str) -> bool:
    is_common = len(word) < 4 or word.endswith(("s", "tion", "ment", "ity", "ing", "ey"))
    return not is_common and not is_english_word(word.lower()) and may_be_noun(word.lower())


def _cased(word: str, entity: Term, style: Style) -> str:
    """Lowers each part of "Date-Time". In a class's name, a word that the dictionary lacks may be a proper noun."""
    parts = word.split("-")
    keeps = [entity.kind == CLASS and style.is_english and _may_be_proper(part) for part in parts]
    return "-".join(part if keep else _lower(part) for part, keep in zip(parts, keeps, strict=True))


def _without_codes(names: Mapping[Term, str]) -> Mapping[Term, str]:
    """Takes "P20i" off "P20i was purpose of", if most properties have such a code and the rest tells them apart."""
    bare = {entity: name[code.end() :] for entity, name in names.items() if (code := CODE.match(name))}
    uses = Counter({**names, **bare}.values())
    return (
        {**names, **{e: name for e, name in bare.items() if uses[name] == 1}} if 2 * len(bare) > len(names) else names
    )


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


def natural_names(ontology: Ontology, style: Style = DEFAULT_STYLE) -> dict[Term, str]:
    names: dict[Term, str] = {}
    for kind in NUMBERED:
        labels = {entity: label for entity, label in ontology.labels.items() if entity.kind == kind}
        plain: Mapping[Term, str] = {
            e: (_individual_name(e, label) if kind == INDIVIDUAL else _term_name(e, label, style)) or "unnamed"
            for e, label in labels.items()
        }
        plain = _without_codes(plain) if kind == PROPERTY else plain
        plain = {entity: style.own_name(entity) or name for entity, name in plain.items()}
        names |= _made_distinct(plain, _RESERVED | _NOBODY if kind == INDIVIDUAL else _RESERVED)
    return names


def terms_with_only_a_code(ontology: Ontology, style: Style) -> set[Term]:
    """Returns the classes and properties whose name is a code such as GO_0008150, unless nearly all have one."""
    terms = {e: label for e, label in ontology.labels.items() if e.kind in (CLASS, PROPERTY) and not is_builtin(e)}
    named = {entity for entity in terms if style.own_name(entity) or style.template(entity)}
    codes = {e for e, label in terms.items() if e not in named and _CODE.fullmatch(label or split_iri(e.value)[1])}
    return codes if len(codes) < MOST_CODES * len(terms) else set()


def fitted_style(ontology: Ontology, style: Style) -> Style:
    """Checks the style's `names` against the ontology, and notices names that are not English."""
    known = {key: entity for entity in ontology.labels for key in (entity.value, split_iri(entity.value)[1])}
    for key, text in style.names.items():
        if key not in known:
            close = get_close_matches(key, known, 1)
            fix = f"Did you mean {close[0]}?" if close else "Give an entity's whole IRI, or its last part."
            raise UserError(f"`names` has {key}, which no axiom of the ontology mentions. {fix}")
        if "{subject}" in text and known[key].kind not in (PROPERTY, DATA_PROPERTY):
            raise UserError(f"`names` has a clause for {key}, which is not a property. Give it a plain name.")
    return replace(style, language="und") if _looks_foreign(ontology) else style


def _looks_foreign(ontology: Ontology) -> bool:
    """Goes by the properties if there are a few, since the classes of an English ontology may all be jargon."""
    for kind, least_share in ((PROPERTY, 0.5), (CLASS, 0.2)):
        names = (_term_name(e, label, Style("und")) for e, label in ontology.labels.items() if e.kind == kind)
        words = {word for name in names for word in name.lower().split() if word.isalpha() and len(word) > 1}
        if len(words) >= 5:
            return sum(map(is_english_word, words)) < least_share * len(words)
    return False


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
